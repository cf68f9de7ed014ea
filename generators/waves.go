package generators

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// Argo CD starts a sync wave only when the objects of the wave before it are
// healthy, and takes no new commit while it waits. It does not wait after the
// last wave, so every object that can be unhealthy is in that one.
const (
	foundationWave = "-2"
	fenceWave      = "-1"
	defaultWave    = "0"
	lastWave       = manifest.LastSyncWave
)

var inWave = map[string]manifest.Marks{
	foundationWave: manifest.Annotations(manifest.ArgoSyncWaveAnnotation, foundationWave),
	fenceWave:      manifest.Annotations(manifest.ArgoSyncWaveAnnotation, fenceWave),
	lastWave:       manifest.Annotations(manifest.ArgoSyncWaveAnnotation, lastWave),
}

// setWave leaves a wave that a patch has set.
func setWave(resolved *fleet.Fleet, id manifest.ID, object *yaml.RNode) {
	wave := waveOf(resolved, id)
	if wave != defaultWave && manifest.Annotation(object, manifest.ArgoSyncWaveAnnotation) == "" {
		inWave[wave].PutOn(object)
	}
}

func waveOf(resolved *fleet.Fleet, id manifest.ID) string {
	switch stage := id.Stage(); {
	case id.Kind == "AppProject":
		return foundationWave
	case deliveredByArgoCD(resolved):
		// With several waves, Argo CD also waits for health after an apply has failed in the last.
		// Within one wave it goes by kind: Namespaces first, and NetworkPolicies second.
		return lastWave
	// The user's own Application may hold other objects, in the default wave, that need these.
	case stage == manifest.StageFoundation:
		return foundationWave
	case stage == manifest.StageFence, strings.HasSuffix(id.Group, ".istio.io"):
		return fenceWave
	case id.Group == rbacv1.GroupName, id.Group == fluxGroup:
		return defaultWave
	case id.Group == "" && (id.Kind == "ServiceAccount" || id.Kind == "ConfigMap" || id.Kind == "Secret"):
		return defaultWave
	}
	return lastWave
}
