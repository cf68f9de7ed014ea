package generators

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// networkPolicies returns a namespace's network fence, and a policy for each opening in it.
func networkPolicies(s namespaceScope) []*yaml.RNode {
	if !s.namespace.Fenced() {
		return nil
	}
	fence := networkPolicy(s.meta(fenceName), metav1.LabelSelector{}, networkingv1.NetworkPolicyIngressRule{
		From: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: namespacesNamed(admittedNamespaces(s.namespace)...)}},
	})
	preventPruning(fence)
	objects := []*yaml.RNode{fence}
	for _, opening := range openingsOf(s) {
		var rules []networkingv1.NetworkPolicyIngressRule
		for _, grant := range networkGrants(s, opening) {
			if peers, needed := networkPeers(grant.Callers); needed {
				rules = append(rules, networkingv1.NetworkPolicyIngressRule{From: peers, Ports: tcpPorts(grant.Ports)})
			}
		}
		if len(rules) > 0 {
			objects = append(objects, withIntent(networkPolicy(s.meta(policyName(opening.Name)), podSelector(s, opening), rules...), opening.Intent))
		}
	}
	return objects
}

func podSelector(s namespaceScope, opening netplan.Opening) metav1.LabelSelector {
	// Under a mesh both layers keep to the selectors that Istio has, so that they open the same pods.
	if opening.LabelKey != "" && !s.fleet.Mesh().Identity {
		return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: opening.LabelKey, Operator: metav1.LabelSelectorOpExists}}}
	}
	selector := metav1.LabelSelector{MatchLabels: opening.PodLabels}
	for _, key := range slices.Sorted(maps.Keys(opening.Except)) {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: opening.Except[key]})
	}
	return selector
}

// networkGrants adds the port on which a sidecar serves its pod's metrics with its
// own. Istio points Prometheus there by default, and none of its policies covers it.
func networkGrants(s namespaceScope, opening netplan.Opening) []netplan.Grant {
	const mergedMetricsPort = 15020
	if opening.Intent != netplan.MonitoringIntent || opening.OutsideMesh || !s.fleet.Mesh().Sidecars {
		return opening.Grants
	}
	// Monitoring's grants all have the same callers, and the network knows no paths.
	merged := netplan.Grant{Callers: opening.Grants[0].Callers, Ports: []v1alpha1.Port{mergedMetricsPort}}
	for _, grant := range opening.Grants {
		merged.Ports = append(merged.Ports, grant.Ports...)
	}
	slices.Sort(merged.Ports)
	merged.Ports = slices.Compact(merged.Ports)
	return []netplan.Grant{merged}
}

// networkPeers returns no peers both where anyone may call and where the fence
// admits every caller already. Only the first needs a rule.
func networkPeers(callers []netplan.Caller) (peers []networkingv1.NetworkPolicyPeer, needed bool) {
	for i, caller := range callers {
		samePods := func(other netplan.Caller) bool {
			return other.Namespace == caller.Namespace && maps.Equal(other.PodLabels, caller.PodLabels)
		}
		switch {
		case caller.Local:
		case caller.Namespace == "":
			return nil, true
		case !slices.ContainsFunc(callers[:i], samePods):
			peer := networkingv1.NetworkPolicyPeer{NamespaceSelector: namespacesNamed(caller.Namespace)}
			if len(caller.PodLabels) > 0 {
				peer.PodSelector = &metav1.LabelSelector{MatchLabels: caller.PodLabels}
			}
			peers = append(peers, peer)
			if caller.Namespace == routerNamespace && len(caller.PodLabels) == 0 {
				peers = append(peers, hostNetworkRouters())
			}
		}
	}
	return peers, len(peers) > 0
}

// routerNamespace is where OpenShift's routers run.
const routerNamespace = "openshift-ingress"

// hostNetworkRouters selects OpenShift's routers where they use the nodes' network. Their calls then count as
// coming from openshift-host-network, which has this label only in that case. The label alone would
// admit any tenant that can label its own Namespace.
func hostNetworkRouters() networkingv1.NetworkPolicyPeer {
	namespace := namespacesNamed("openshift-host-network")
	namespace.MatchLabels["policy-group.network.openshift.io/ingress"] = ""
	return networkingv1.NetworkPolicyPeer{NamespaceSelector: namespace}
}

func networkPolicy(meta metav1.ObjectMeta, pods metav1.LabelSelector, rules ...networkingv1.NetworkPolicyIngressRule) *yaml.RNode {
	return manifest.From(networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "NetworkPolicy"},
		ObjectMeta: meta,
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: pods,
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     rules,
		},
	})
}

// namespacesNamed selects by the one label that the API server keeps true.
func namespacesNamed(names ...string) *metav1.LabelSelector {
	if len(names) == 1 {
		return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: names[0]}}
	}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: names},
	}}
}

func tcpPorts(ports []v1alpha1.Port) []networkingv1.NetworkPolicyPort {
	var entries []networkingv1.NetworkPolicyPort
	for _, port := range ports {
		entries = append(entries, tcpPort(port))
	}
	return entries
}

func tcpPort(port v1alpha1.Port) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(int32(port)))}
}

// withIntent marks an object as intended if there is a reason.
func withIntent(object *yaml.RNode, reason string) *yaml.RNode {
	if reason != "" {
		markIntended(object, reason)
	}
	return object
}
