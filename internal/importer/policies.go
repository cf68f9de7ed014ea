package importer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	knativeNamespace = "knative-serving"
	activatorPort    = 8012
)

// importLocalCalls lets tenants call the activator only if the dump does. NetworkPolicies add up, so ours would
// admit them whatever the cluster's own say.
func (m *importer) importLocalCalls(namespaces []string) {
	m.spec.Mesh.Knative = &v1alpha1.Knative{LocalCalls: v1alpha1.OwnTenantBestEffort}
	policies := m.activatorPolicies()
	for _, name := range namespaces {
		admits := func(policy networkingv1.NetworkPolicySpec) bool { return m.admitsToActivator(policy, name) }
		if len(policies) > 0 && !slices.ContainsFunc(policies, admits) {
			m.spec.Mesh.Knative.LocalCalls = v1alpha1.NoLocalCalls
			m.notes.addFor(name, toProvide, "a NetworkPolicy keeps the namespace off Knative's activator, "+
				"so knative.localCalls is None. Any other value opens the activator to it.")
		}
	}
	admitted := "the namespaces of Knative and the gateways"
	if m.spec.Mesh.Knative.LocalCalls != v1alpha1.NoLocalCalls {
		admitted += ", and opens the activator to every tenant,"
	}
	m.notes.add(afterwards, "The first tenant that leaves `isolation: Open` puts NetworkPolicies on Knative's activator "+
		"and local gateway. That opens them to %s even where a policy of yours keeps those out, since policies add up. "+
		"It closes them to all others that no policy of yours admits. Before that, list the other namespaces that "+
		"call Knative Services in knative.exemptNamespaces, and have tenants call NAME-predictor.NAMESPACE.", admitted)
}

// activatorPolicies returns the NetworkPolicies that limit who may call the activator.
func (m *importer) activatorPolicies() (policies []networkingv1.NetworkPolicySpec) {
	pod := map[string]string{
		"app": "activator", "role": "activator",
		"app.kubernetes.io/component": "activator", "app.kubernetes.io/name": knativeNamespace,
	}
	deployment := m.byID[manifest.ID{Group: "apps", Kind: "Deployment", Namespace: knativeNamespace, Name: "activator"}]
	maps.Copy(pod, manifest.TextMap(deployment.node, "spec", "template", "metadata", "labels"))
	for _, found := range m.all(networkingv1.GroupName, "NetworkPolicy") {
		var policy networkingv1.NetworkPolicy
		if found.Namespace != knativeNamespace || manifest.Decode(found.node, &policy) != nil {
			continue
		}
		types := policy.Spec.PolicyTypes
		if selects(&policy.Spec.PodSelector, pod) &&
			(len(types) == 0 || slices.Contains(types, networkingv1.PolicyTypeIngress)) {
			policies = append(policies, policy.Spec)
		}
	}
	return policies
}

// admitsToActivator reports whether a policy lets all of a namespace's pods call the activator.
func (m *importer) admitsToActivator(policy networkingv1.NetworkPolicySpec, namespace string) bool {
	namespaceLabels := manifest.TextMap(m.namespace(namespace).node, "metadata", "labels")
	namespaceLabels[corev1.LabelMetadataName] = namespace
	isWholeNamespace := func(peer networkingv1.NetworkPolicyPeer) bool {
		allPods := peer.PodSelector == nil || len(peer.PodSelector.MatchLabels)+len(peer.PodSelector.MatchExpressions) == 0
		return allPods && selects(peer.NamespaceSelector, namespaceLabels)
	}
	takesRequests := func(port networkingv1.NetworkPolicyPort) bool {
		return port.Port == nil || port.Port.StrVal == "http1" || port.Port.IntVal == activatorPort ||
			port.EndPort != nil && port.Port.IntVal < activatorPort && activatorPort <= *port.EndPort
	}
	return slices.ContainsFunc(policy.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
		return (len(rule.From) == 0 || slices.ContainsFunc(rule.From, isWholeNamespace)) &&
			(len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, takesRequests))
	})
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

// noteTenantsPolicies says that a tenant's own policies will no longer be the only ones.
func (m *importer) noteTenantsPolicies() {
	for _, policy := range slices.Concat(
		m.all(networkingv1.GroupName, "NetworkPolicy"), m.all("security.istio.io", "AuthorizationPolicy"),
	) {
		if m.tenants[policy.Namespace] != nil {
			m.notes.addFor(policy.Namespace, afterwards,
				"your %s objects stay, and the generated policies add to what they allow. "+
					"Those open each operator's webhook port, and without `isolation: Open` also admit the tenant's own pods "+
					"and its operators' callers, even where yours keep them out.", policy.Kind)
		}
	}
}
