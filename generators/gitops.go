package generators

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// keep marks objects that neither Argo CD nor Flux may ever prune or delete.
func keep(objects ...*yaml.RNode) {
	for _, object := range objects {
		manifest.PutAnnotation(object, "argocd.argoproj.io/sync-options", "Prune=false,Delete=false")
		manifest.PutAnnotation(object, "kustomize.toolkit.fluxcd.io/prune", "disabled")
	}
}

// keepContent marks an object that is created empty and never overwritten.
func keepContent(object *yaml.RNode) {
	keep(object)
	manifest.PutAnnotation(object, "kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent")
}

func markForGitOps(*yaml.RNode) {}
