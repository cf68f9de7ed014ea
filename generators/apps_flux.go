package generators

import (
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

type fluxRepository struct {
	URL       string                  `json:"url"`
	Ref       fluxReference           `json:"ref"`
	Interval  string                  `json:"interval"`
	SecretRef *v1alpha1.NameReference `json:"secretRef,omitempty"`
	Suspend   bool                    `json:"suspend,omitempty"`
}

type fluxReference struct {
	Branch string `json:"branch,omitempty"`
	Name   string `json:"name,omitempty"`
	Commit string `json:"commit,omitempty"`
}

type fluxApp struct {
	fluxSpec
	TargetNamespace string `json:"targetNamespace"`
	Suspend         bool   `json:"suspend,omitempty"`
}

// addFluxApps gives each app a source and a Kustomization in its own namespace. It comes after
// the patches, one of which could otherwise take the ServiceAccount away and leave Flux's own rights.
func (g *Generator) addFluxApps(draft *Draft) {
	if len(draft.tenant.Apps) == 0 || g.fleet.Spec.Delivery.Flux == nil {
		return
	}
	for _, namespace := range draft.tenant.Namespaces {
		for _, app := range draft.tenant.Apps {
			if app.Namespace != namespace.Name {
				continue
			}
			objects := fluxAppObjects(app, g.fleet.Spec.Delivery.Flux.Interval)
			for _, object := range objects {
				draft.labels.PutOn(object)
			}
			draft.add(namespace, "apps", objects)
		}
	}
}

func fluxAppObjects(app fleet.ResolvedApp, interval string) []*yaml.RNode {
	// Flux labels what it applies with the name.
	name := manifest.TruncateWithHash("tenantset."+app.Name, manifest.MaxLabelLength)
	meta := metav1.ObjectMeta{Name: name, Namespace: app.Namespace}
	return []*yaml.RNode{
		kinds.CustomObject("source.toolkit.fluxcd.io/v1", "GitRepository", meta, fluxRepository{
			URL: app.RepoURL, Ref: fluxReferenceTo(app.Revision), Interval: "1m", SecretRef: app.SecretRef, Suspend: app.Retired,
		}),
		kinds.CustomObject(fluxGroup+"/v1", "Kustomization", meta, fluxApp{
			fluxSpec: fluxSpec{
				SourceRef: v1alpha1.FluxSource{Kind: "GitRepository", Name: name},
				Path:      strings.TrimSuffix("./"+app.Path, "/."), Interval: interval, RetryInterval: "1m",
				Prune: true, DeletionPolicy: "Orphan", ServiceAccountName: appsAccount,
			},
			TargetNamespace: app.Namespace, Suspend: app.Retired,
		}),
	}
}

var commitHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func fluxReferenceTo(revision string) fluxReference {
	switch {
	case commitHash.MatchString(revision):
		return fluxReference{Commit: revision}
	case strings.HasPrefix(revision, "refs/"):
		return fluxReference{Name: revision}
	}
	return fluxReference{Branch: revision}
}
