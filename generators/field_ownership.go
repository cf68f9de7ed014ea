package generators

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
)

var (
	ownsLastApplied = manifest.Annotations(corev1.LastAppliedConfigAnnotation, "")
	mergedByFlux    = manifest.Annotations(manifest.FluxApplyAnnotation, "Merge")
)

// holdsData reports whether an operator's object is created empty for someone else to fill.
func holdsData(object *yaml.RNode) bool {
	id := manifest.IDOf(object)
	return id.Group == "" && (id.Kind == "Secret" || id.Kind == "PersistentVolumeClaim")
}

// isEmptyConfigMap reports whether an operator's object is a ConfigMap in which it keeps its own state.
// It is still applied in each sync, since settings or a patch may give it keys and take them away again.
func isEmptyConfigMap(object *yaml.RNode) bool {
	node := object.YNode()
	return manifest.Text(node, "kind") == "ConfigMap" &&
		len(manifest.TextMap(node, "data"))+len(manifest.TextMap(node, "binaryData")) == 0
}

// isAddedTo reports whether an object is of a kind in which people and controllers put fields beside ours.
func isAddedTo(id manifest.ID) bool {
	return id.Group == "" && (id.Kind == "Namespace" || id.Kind == "ServiceAccount" || id.Kind == "ConfigMap")
}

// preventOverwriting marks an object that is created empty and never overwritten.
func preventOverwriting(object *yaml.RNode) {
	preventPruning(object)
	manifest.PutAnnotation(object, manifest.FluxApplyAnnotation, manifest.FluxIfNotPresent)
}

// preserveOthersFields keeps what people add with kubectl to the kinds that they add to.
//
// After a server-side apply, kubectl and Argo CD take over all fields of whoever owns
// the annotation last-applied-configuration, and drop those that they do not set.
// Setting that annotation makes them its owner, which leaves nobody to take over from.
// Flux drops the fields of every kubectl command, unless it is told to merge.
func preserveOthersFields(id manifest.ID, object *yaml.RNode) {
	policy := manifest.Annotation(object, manifest.FluxApplyAnnotation)
	if !isAddedTo(id) && policy != manifest.FluxIfNotPresent {
		return
	}
	ownsLastApplied.PutOn(object)
	if policy == "" {
		mergedByFlux.PutOn(object)
	}
}

// isLeftToTenant reports whether an operator's object is left out, for the tenant to create.
// Only Flux can create an object and never apply it again. Under Argo CD, keeping
// its content would rest on an option that the user's Application may lack.
func isLeftToTenant(resolved *fleet.Fleet, object *yaml.RNode) bool {
	byFlux := resolved.Spec.Delivery != nil && resolved.Spec.Delivery.Flux != nil
	return !byFlux && manifest.Annotation(object, manifest.FilledByAnnotation) == "tenant"
}

// LeftToTenants returns the objects that a release needs in a namespace, and that no unit holds.
func (g *Generator) LeftToTenants(release *fleet.Release) []manifest.ID {
	var ids []manifest.ID
	for _, object := range g.Template(release).Instantiate(operator.Instance{Watches: []string{"any"}}).Objects {
		if id := manifest.IDOf(object); isLeftToTenant(g.fleet, object) {
			ids = append(ids, manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name})
		}
	}
	return ids
}
