package generators

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// fenceName is the name of a namespace's fence in each layer, and begins those of its other policies.
const fenceName = "tenantset"

func policyName(name string) string {
	return manifest.TruncateWithHash(fenceName+"."+name, manifest.MaxNameLength)
}

type networkRule = networkingv1.NetworkPolicyIngressRule

// networkPolicies returns a namespace's network fence, and a policy for each opening in it.
func networkPolicies(s namespaceScope) []*yaml.RNode {
	if !s.namespace.Fenced() {
		return nil
	}
	fence := networkPolicy(s.meta(fenceName), metav1.LabelSelector{}, ingressRule(nil, namespacesNamed(s.admitted...)))
	preventPruning(fence)
	objects := []*yaml.RNode{fence}
	for _, opening := range s.openings {
		var rules []networkRule
		for _, grant := range opening.NetworkGrants(s.fleet.Mesh()) {
			if peers, needed := networkPeers(grant.Callers); needed {
				rules = append(rules, ingressRule(grant.Ports, peers...))
			}
		}
		if len(rules) > 0 {
			policy := networkPolicy(s.meta(policyName(opening.Name)), podSelector(s, opening), rules...)
			objects = append(objects, markIntended(policy, opening.Intent))
		}
	}
	return objects
}

func podSelector(s namespaceScope, opening netplan.Opening) metav1.LabelSelector {
	// Under a mesh both layers keep to the selectors that Istio has, so that they open the same pods.
	if opening.LabelKey != "" && !s.fleet.Mesh().Identity {
		hasKey := metav1.LabelSelectorRequirement{Key: opening.LabelKey, Operator: metav1.LabelSelectorOpExists}
		return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{hasKey}}
	}
	selector := metav1.LabelSelector{MatchLabels: opening.PodLabels}
	for _, key := range slices.Sorted(maps.Keys(opening.Except)) {
		selector.MatchExpressions = append(selector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpNotIn, Values: opening.Except[key]})
	}
	return selector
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
			peer := namespacesNamed(caller.Namespace)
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
	peer := namespacesNamed("openshift-host-network")
	peer.NamespaceSelector.MatchLabels["policy-group.network.openshift.io/ingress"] = ""
	return peer
}

func networkPolicy(meta metav1.ObjectMeta, pods metav1.LabelSelector, rules ...networkRule) *yaml.RNode {
	return kinds.Object(&networkingv1.NetworkPolicy{
		ObjectMeta: meta,
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: pods,
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     rules,
		},
	})
}

// namespacesNamed selects by the one label that the API server keeps true.
func namespacesNamed(names ...string) networkingv1.NetworkPolicyPeer {
	selector := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: names},
	}}
	if len(names) == 1 {
		selector = metav1.SetAsLabelSelector(labels.Set{corev1.LabelMetadataName: names[0]})
	}
	return networkingv1.NetworkPolicyPeer{NamespaceSelector: selector}
}

// ingressRule admits the peers to the TCP ports. No ports stands for all, and no peers for anyone.
func ingressRule(ports []v1alpha1.Port, peers ...networkingv1.NetworkPolicyPeer) networkRule {
	rule := networkRule{From: peers}
	for _, port := range ports {
		rule.Ports = append(rule.Ports, tcpPort(port))
	}
	return rule
}

func tcpPort(port v1alpha1.Port) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(int32(port)))}
}

// markIntended gives the reason, if there is one, for which an object opens something on purpose.
// An audit then warns and does not fail.
func markIntended(object *yaml.RNode, reason string) *yaml.RNode {
	if reason != "" {
		manifest.PutAnnotation(object, manifest.IntendedAnnotation, reason)
	}
	return object
}
