package generators

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/scope"
	"tenantset.dev/tenantset/schemas"
)

const (
	argoSyncOptions    = "argocd.argoproj.io/sync-options"
	argoCompareOptions = "argocd.argoproj.io/compare-options"
	argoSyncWave       = "argocd.argoproj.io/sync-wave"
	fluxGroup          = "kustomize.toolkit.fluxcd.io"
)

// keep marks objects that neither Argo CD nor Flux may ever prune or delete.
func keep(objects ...*yaml.RNode) {
	for _, object := range objects {
		addOptions(object, argoSyncOptions, "Prune=false", "Delete=false")
		// Otherwise one that has left its unit would keep the Application OutOfSync for ever.
		addOptions(object, argoCompareOptions, "IgnoreExtraneous")
		manifest.PutAnnotation(object, manifest.FluxPruneAnnotation, "disabled")
	}
}

// keepContent marks an object that is created empty and never overwritten.
func keepContent(object *yaml.RNode) {
	keep(object)
	manifest.PutAnnotation(object, fluxGroup+"/ssa", "IfNotPresent")
}

// recreateOnSync has Argo CD delete and create an object in each full sync.
func recreateOnSync(object *yaml.RNode) {
	addOptions(object, argoSyncOptions, "Force=true", "Replace=true")
}

// syncsWithoutPruning reports whether Argo CD leaves in the cluster what a unit no longer holds.
func syncsWithoutPruning(fleet *schemas.Fleet) bool {
	delivery := fleet.Spec.Delivery
	return delivery != nil && delivery.ArgoCD != nil && !*delivery.ArgoCD.Prune
}

// addOptions adds to one of Argo CD's lists, in which a source or a patch may have options too.
func addOptions(object *yaml.RNode, annotation string, options ...string) {
	nameOf := func(option string) string {
		name, _, _ := strings.Cut(strings.TrimSpace(option), "=")
		return name
	}
	var others []string
	for present := range strings.SplitSeq(manifest.Annotation(object, annotation), ",") {
		if present != "" && !slices.ContainsFunc(options, func(option string) bool { return nameOf(option) == nameOf(present) }) {
			others = append(others, present)
		}
	}
	manifest.PutAnnotation(object, annotation, strings.Join(append(others, options...), ","))
}

// markForGitOps tells Argo CD and Flux how to apply a finished object.
func markForGitOps(object *yaml.RNode) {
	if wave := waveOf(object); wave != configurationWave && manifest.Annotation(object, argoSyncWave) == "" {
		manifest.PutAnnotation(object, argoSyncWave, strconv.Itoa(wave))
	}
	// A Job cannot be changed. Ours are named by their content, and an operator's must be made anew.
	if node := object.YNode(); manifest.Text(node, "kind") == "Job" && manifest.Text(node, "spec", "template", "metadata", "labels", scope.OperatorLabel) != "" {
		recreateOnSync(object)
		manifest.PutAnnotation(object, fluxGroup+"/force", "enabled")
	}
	if looksLikeSubstitution(object.YNode()) {
		manifest.PutAnnotation(object, fluxGroup+"/substitute", "disabled")
	}
}

// looksLikeSubstitution reports whether Flux's postBuild would rewrite any text, to which "$$" is an escape.
func looksLikeSubstitution(node *yaml.Node) bool {
	if strings.IndexByte(node.Value, '$') >= 0 && (strings.Contains(node.Value, "${") || strings.Contains(node.Value, "$$")) {
		return true
	}
	return slices.ContainsFunc(node.Content, looksLikeSubstitution)
}

// Argo CD starts a wave only when the one before is healthy, so nothing may need
// a later wave to become healthy. It prunes in reverse.
const (
	foundationWave = iota - 2
	fenceWave
	configurationWave
	// originWave is what Secrets are filled from: a CA's certificate, or an ExternalSecret.
	originWave
	authorityWave
	certificateWave
	workloadWave
	// servedWave is what is of no use, or not healthy, before the workloads run.
	servedWave
	customWave
)

func waveOf(object *yaml.RNode) int {
	switch id, node := manifest.IDOf(object), object.YNode(); {
	case id.Kind == "AppProject":
		return foundationWave
	case strings.HasSuffix(id.Group, ".istio.io"):
		return fenceWave
	case id.Kind == "ExternalSecret", id.Kind == "Certificate" && manifest.Text(node, "spec", "isCA") == "true":
		return originWave
	case strings.HasSuffix(id.Group, "external-secrets.io"), id.Group == fluxGroup:
		return configurationWave
	case strings.HasSuffix(id.Kind, "Issuer") && manifest.Get(node, "spec", "ca") != nil:
		return authorityWave
	case id.Kind == "PersistentVolumeClaim":
		// It may stay Pending until a pod mounts it.
		return workloadWave
	case id.Kind == "PodDisruptionBudget", id.Kind == "HorizontalPodAutoscaler", id.Kind == "Ingress":
		return servedWave
	}
	return [...]int{
		manifest.StageFoundation:    foundationWave,
		manifest.StageFence:         fenceWave,
		manifest.StageConfiguration: configurationWave,
		manifest.StageCertificate:   certificateWave,
		manifest.StageWorkload:      workloadWave,
		manifest.StageWebhook:       servedWave,
		manifest.StageCustom:        customWave,
	}[manifest.StageOf(object)]
}
