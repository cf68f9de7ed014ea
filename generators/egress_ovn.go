package generators

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The fields of OVN-Kubernetes' EgressFirewall that the egress fence uses.
type (
	firewallSpec struct {
		Egress []firewallRule `json:"egress"`
	}
	firewallRule struct {
		Type  string         `json:"type"`
		To    firewallPeer   `json:"to"`
		Ports []firewallPort `json:"ports,omitempty"`
	}
	firewallPeer struct {
		CIDRSelector string `json:"cidrSelector,omitempty"`
		DNSName      string `json:"dnsName,omitempty"`
	}
	firewallPort struct {
		Protocol string        `json:"protocol"`
		Port     v1alpha1.Port `json:"port"`
	}
)

// egressFirewall judges the calls that leave the cluster, by the first rule that matches. So it repeats the
// NetworkPolicy's addresses, and denies the private ranges after those and before the internet.
func egressFirewall(s namespaceScope, plan *netplan.Egress) *yaml.RNode {
	var listed, private, internet, rest []firewallRule
	for _, destination := range plan.Destinations {
		for _, cidr := range destination.CIDRs {
			listed = append(listed, firewallAllow(firewallPeer{CIDRSelector: cidr}, destination))
		}
		for _, host := range destination.Hosts {
			listed = append(listed, firewallAllow(firewallPeer{DNSName: host}, destination))
		}
	}
	for _, family := range netplan.AddressFamilies() {
		for _, destination := range plan.Destinations {
			if destination.Internet {
				internet = append(internet, firewallAllow(firewallPeer{CIDRSelector: family.All}, destination))
			}
		}
		if len(internet) > 0 {
			private = append(private, firewallDeny(family.Private...)...)
		}
		rest = append(rest, firewallDeny(family.All)...)
	}
	// OVN reads only the one of this name.
	return kinds.CustomObject("k8s.ovn.org/v1", "EgressFirewall", s.meta("default"),
		firewallSpec{Egress: slices.Concat(listed, private, internet, rest)})
}

func firewallAllow(to firewallPeer, destination netplan.Destination) firewallRule {
	rule := firewallRule{Type: "Allow", To: to}
	for _, port := range egressPorts(destination) {
		rule.Ports = append(rule.Ports, firewallPort{string(*port.Protocol), v1alpha1.Port(port.Port.IntVal)})
	}
	return rule
}

func firewallDeny(cidrs ...string) (rules []firewallRule) {
	for _, cidr := range cidrs {
		rules = append(rules, firewallRule{Type: "Deny", To: firewallPeer{CIDRSelector: cidr}})
	}
	return rules
}
