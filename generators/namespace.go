package generators

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	quotaName          = "tenantset"
	enforcePodSecurity = fleet.EnforcePodSecurityLabel
	warnPodSecurity    = "pod-security.kubernetes.io/warn"
)

func namespaceObjects(s namespaceScope) []*yaml.RNode {
	var objects []*yaml.RNode
	if s.namespace.Owner == v1alpha1.OwnedByTenantSet {
		objects = append(objects, newNamespace(metav1.ObjectMeta{
			Name: s.namespace.Name, Labels: namespaceLabels(s), Annotations: s.namespace.Annotations,
		}))
	}
	if len(s.namespace.Quota) > 0 && s.namespace.Owner != v1alpha1.OwnedByKubeflow {
		quota := kinds.Object(&corev1.ResourceQuota{
			ObjectMeta: s.meta(quotaName),
			Spec:       corev1.ResourceQuotaSpec{Hard: s.namespace.Quota},
		})
		// The tenant's own workloads outlive its entry. Until then, a quota that leaves the TenantSet must go.
		if s.namespace.State == v1alpha1.Retired {
			preventPruning(quota)
		}
		objects = append(objects, quota)
	}
	return objects
}

func namespaceLabels(s namespaceScope) map[string]string {
	// Istio's init container is beyond "baseline" unless its CNI plugin is
	// installed, and a namespace that is being migrated may run anything.
	mode := enforcePodSecurity
	if s.fleet.Mesh().Sidecars || !s.namespace.Fenced() {
		mode = warnPodSecurity
	}
	labels := podSecurityLabels(s.fleet, mode)
	// Pod Security knows no exception for a capability, so guardrails enforce the rest of its level in its place.
	if len(s.namespace.Allow.Capabilities) > 0 && s.fleet.Spec.Platform != v1alpha1.OpenShift {
		labels[enforcePodSecurity], labels[warnPodSecurity] = "privileged", "baseline"
	}
	// Istio's label for injection would override a choice of revision.
	if s.fleet.Mesh().Sidecars && s.namespace.State != v1alpha1.Staged && s.namespace.Labels["istio.io/rev"] == "" {
		labels["istio-injection"] = "enabled"
	}
	maps.Copy(labels, s.namespace.Labels)
	maps.Copy(labels, s.fleet.CallerLabels(s.namespace))
	for _, fence := range s.namespace.FenceLabels() {
		labels[fence] = s.namespace.Name
	}
	return labels
}

// podSecurityLabels keeps pods off the node's network and disk, where no policy
// would hold. The model pods that operators make cannot meet "restricted".
// OpenShift does this through its own constraints, and writes these labels itself.
func podSecurityLabels(resolved *fleet.Fleet, mode string) map[string]string {
	if resolved.Spec.Platform == v1alpha1.OpenShift {
		return map[string]string{}
	}
	return map[string]string{mode: "baseline"}
}

func newNamespace(meta metav1.ObjectMeta) *yaml.RNode {
	object := kinds.Object(&corev1.Namespace{ObjectMeta: meta})
	manifest.Delete(object.YNode(), "spec")
	preventPruning(object)
	return object
}
