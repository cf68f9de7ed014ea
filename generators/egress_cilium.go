package generators

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The fields of a CiliumNetworkPolicy that the egress fence uses.
type (
	ciliumSpec struct {
		EndpointSelector metav1.LabelSelector `json:"endpointSelector"`
		Egress           []ciliumRule         `json:"egress"`
	}
	ciliumRule struct {
		ToEntities  []string               `json:"toEntities,omitempty"`
		ToEndpoints []metav1.LabelSelector `json:"toEndpoints,omitempty"`
		ToFQDNs     []ciliumName           `json:"toFQDNs,omitempty"`
		ToPorts     []ciliumPorts          `json:"toPorts,omitempty"`
	}
	ciliumName struct {
		MatchName    string `json:"matchName,omitempty"`
		MatchPattern string `json:"matchPattern,omitempty"`
	}
	ciliumPorts struct {
		Ports []ciliumPort   `json:"ports"`
		Rules ciliumDNSRules `json:"rules,omitzero"`
	}
	ciliumPort struct {
		Port     string `json:"port"`
		Protocol string `json:"protocol"`
	}
	ciliumDNSRules struct {
		DNS []ciliumName `json:"dns"`
	}
)

// ciliumEgress opens what a NetworkPolicy cannot under Cilium: hosts, and an API server that runs on nodes, which no
// ipBlock matches there.
func ciliumEgress(s namespaceScope, plan *netplan.Egress) *yaml.RNode {
	rules := []ciliumRule{
		{ToEntities: []string{"kube-apiserver"}, ToPorts: ciliumPortsOf(s.fleet.Spec.Network.APIServerPorts, "TCP")},
	}
	if plan.NamesHosts() {
		rules = append(rules, ciliumDNSRule(plan.DNS))
	}
	for _, destination := range plan.Destinations {
		var names []ciliumName
		for _, host := range destination.Hosts {
			if strings.HasPrefix(host, "*") {
				names = append(names, ciliumName{MatchPattern: host})
			} else {
				names = append(names, ciliumName{MatchName: host})
			}
		}
		if len(names) > 0 {
			rules = append(rules, ciliumRule{ToFQDNs: names, ToPorts: ciliumPortsOf(destination.Ports, "TCP")})
		}
	}
	return kinds.CustomObject("cilium.io/v2", "CiliumNetworkPolicy", s.meta(manifest.EgressFenceName),
		ciliumSpec{Egress: rules})
}

// ciliumDNSRule sends lookups through Cilium's DNS proxy, from which it learns the hosts' addresses.
func ciliumDNSRule(dns netplan.Destination) ciliumRule {
	labels := map[string]string{"k8s:io.kubernetes.pod.namespace": dns.Namespaces[0]}
	maps.Copy(labels, dns.PodLabels)
	ports := ciliumPortsOf(dns.Ports, "ANY")
	ports[0].Rules.DNS = []ciliumName{{MatchPattern: "*"}}
	return ciliumRule{ToEndpoints: []metav1.LabelSelector{{MatchLabels: labels}}, ToPorts: ports}
}

func ciliumPortsOf(numbers []v1alpha1.Port, protocol string) []ciliumPorts {
	if len(numbers) == 0 {
		return nil
	}
	var ports []ciliumPort
	for _, number := range portTexts(numbers) {
		ports = append(ports, ciliumPort{Port: number, Protocol: protocol})
	}
	// Cilium takes at most this many in one entry.
	const maxPorts = 40
	var entries []ciliumPorts
	for chunk := range slices.Chunk(ports, maxPorts) {
		entries = append(entries, ciliumPorts{Ports: chunk})
	}
	return entries
}
