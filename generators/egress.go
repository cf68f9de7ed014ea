package generators

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// egressPolicies returns a namespace's egress fence. Unlike the other fences it is pruned, or it would go on denying
// after a return to Allow. It holds all of its own exceptions, so no sync leaves the fence without them.
func egressPolicies(s namespaceScope) []*yaml.RNode {
	plan, plugin := s.namespace.Network.Egress, s.fleet.Spec.Network.Plugin
	if plan == nil {
		return nil
	}
	spec := networkingv1.NetworkPolicySpec{PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress}}
	for _, destination := range plan.Destinations {
		// A rule without peers would open everything.
		if peers := egressPeers(destination, plugin); len(peers) > 0 {
			spec.Egress = append(spec.Egress, networkingv1.NetworkPolicyEgressRule{To: peers, Ports: egressPorts(destination)})
		}
	}
	fence := kinds.Object(&networkingv1.NetworkPolicy{ObjectMeta: s.meta(manifest.EgressFenceName), Spec: spec})
	manifest.PutAnnotation(fence, manifest.APIServerAnnotation, apiServerEndpoints(s.fleet.Spec.Network))
	objects := []*yaml.RNode{fence}
	switch {
	case plugin == v1alpha1.Cilium:
		objects = append(objects, ciliumEgress(s, plan))
	case plugin == v1alpha1.OVN && plan.NamesHosts():
		objects = append(objects, egressFirewall(s, plan))
	}
	// The tenant's own workloads outlive its entry.
	if s.namespace.State == v1alpha1.Retired {
		preventPruning(objects...)
	}
	return objects
}

// apiServerEndpoints gives the first address of each range, which stands for the rest.
func apiServerEndpoints(network v1alpha1.Network) string {
	var endpoints []string
	for _, cidr := range network.APIServer {
		address, _, _ := strings.Cut(cidr, "/")
		for _, port := range portTexts(network.APIServerPorts) {
			if strings.Contains(address, ":") {
				endpoints = append(endpoints, "["+address+"]:"+port)
			} else {
				endpoints = append(endpoints, address+":"+port)
			}
		}
	}
	return strings.Join(endpoints, ",")
}

func egressPeers(to netplan.Destination, plugin v1alpha1.NetworkPlugin) (peers []networkingv1.NetworkPolicyPeer) {
	block := func(cidr string, except ...string) {
		peers = append(peers, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: cidr, Except: except}})
	}
	for _, cidr := range to.CIDRs {
		block(cidr)
	}
	// Under OVN a call must pass both the NetworkPolicy and the EgressFirewall, which alone knows the names.
	byFirewall := len(to.Hosts) > 0 && plugin == v1alpha1.OVN
	for _, family := range netplan.AddressFamilies() {
		if byFirewall && to.MayBePrivate {
			block(family.All)
		} else if byFirewall || to.Internet {
			block(family.All, family.Private...)
		}
	}
	if len(to.Namespaces)+len(to.NamespaceLabels) == 0 {
		return peers
	}
	peer := networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{MatchLabels: to.NamespaceLabels}}
	if len(to.Namespaces) > 0 {
		peer = namespacesNamed(to.Namespaces...)
	}
	if len(to.PodLabels) > 0 {
		peer.PodSelector = &metav1.LabelSelector{MatchLabels: to.PodLabels}
	}
	return append(peers, peer)
}

func egressPorts(to netplan.Destination) (ports []networkingv1.NetworkPolicyPort) {
	for _, number := range to.Ports {
		port := tcpPort(number)
		if ports = append(ports, port); to.UDP {
			ports = append(ports, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolUDP), Port: port.Port})
		}
	}
	return ports
}
