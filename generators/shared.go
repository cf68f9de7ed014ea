package generators

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// Shared returns what the cluster has once for the whole set.
func (g *Generator) Shared() *manifest.Unit {
	unit := &manifest.Unit{Name: manifest.SharedUnit}
	unit.Add("namespaces", adminNamespace(g.fleet))
	for _, shared := range g.releases.Shared {
		object, component := manifest.CloneObject(shared.Object), "operator-"
		if manifest.IDOf(object).Kind == "CustomResourceDefinition" {
			// Deleting a CRD deletes every tenant's objects of its kind.
			preventPruning(object)
			component = "crds-"
		}
		unit.Add(component+shared.Owner.Release.ProfileName, object)
	}
	unit.Add("etcd", sharedEtcdObjects(g.fleet)...)
	unit.Add("policies", sharedPolicies(g.fleet)...)
	return g.markSetUnit(unit)
}

// adminNamespace is there even before a Job needs it, so that the unit is never
// empty and etcd's admin Secret has somewhere to go first.
func adminNamespace(resolved *fleet.Fleet) *yaml.RNode {
	return newNamespace(metav1.ObjectMeta{Name: resolved.Spec.AdminNamespace, Labels: podSecurityLabels(resolved, enforcePodSecurity)})
}

func newNamespace(meta metav1.ObjectMeta) *yaml.RNode {
	object := manifest.From(corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: meta})
	manifest.Delete(object.YNode(), "spec")
	preventPruning(object)
	return object
}
