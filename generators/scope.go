package generators

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
)

// namespaceScope is what the generators of one namespace work from.
type namespaceScope struct {
	fleet     *fleet.Fleet
	namespace *fleet.ResolvedNamespace
	// controllers is the operators' workloads that run in the namespace.
	controllers []operator.Controller
}

// meta names an object in the namespace.
func (s namespaceScope) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: s.namespace.Name}
}

// markIntended marks an object that opens something on purpose, so that an audit warns and does not fail.
func markIntended(object *yaml.RNode, reason string) {
	manifest.PutAnnotation(object, manifest.IntendedAnnotation, reason)
}

// applyImageSettings gives a workload of our own the set's mirrors and pull Secrets.
func applyImageSettings(resolved *fleet.Fleet, object *yaml.RNode) {
	operator.UseImages(object, resolved.Spec.Images)
}
