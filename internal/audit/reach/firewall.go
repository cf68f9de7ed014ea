package reach

import (
	"net/netip"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// firewall is an EgressFirewall of OVN-Kubernetes. It judges the calls that leave the cluster by the first rule that
// matches, and allows what none does.
type firewall struct {
	rules []*NetworkRule
}

func (e *Evaluator) addFirewall(object *cluster.Object) {
	if object.Name != "default" {
		return // OVN reads no other
	}
	compiled := &firewall{}
	for i, node := range object.Items("spec", "egress") {
		peer := Peer{Host: manifest.Text(node, "to", "dnsName")}
		peer.Block, _ = netip.ParsePrefix(manifest.Text(node, "to", "cidrSelector")) // A rule on nodes has neither.
		rule := &NetworkRule{
			RuleRef: RuleRef{object.At(node), i + 1}, Peers: []Peer{peer}, Denies: manifest.Text(node, "type") == "Deny",
		}
		for _, port := range manifest.Items(node, "ports") {
			number, _ := strconv.Atoi(manifest.Text(port, "port"))
			protocol := Protocol(strings.ToUpper(manifest.Text(port, "protocol")))
			rule.Ports = append(rule.Ports, PortRange{Protocol: protocol, First: number, Last: number})
		}
		compiled.rules = append(compiled.rules, rule)
	}
	e.firewalls[object.Namespace] = compiled
}

func (f *firewall) evaluate(call Call) Decision {
	decision := Decision{Layer: Egress, Outcome: Allowed}
	var perhaps []*NetworkRule
	for _, rule := range f.rules {
		match := min(rule.matchesPort(call), matchesFirewallPeer(rule.Peers[0], call))
		if match == Unknown {
			perhaps = append(perhaps, rule)
		} else if match == Allowed {
			decision = rule.decides(Egress, outcomeOf(!rule.Denies), "matches")
			break
		}
	}
	for _, rule := range perhaps {
		if outcomeOf(!rule.Denies) != decision.Outcome {
			return rule.decides(Egress, Unknown, "depends on an address that the input lacks")
		}
	}
	return decision
}

func matchesFirewallPeer(peer Peer, call Call) Outcome {
	switch {
	case peer.Host != "":
		return outcomeOf(matchesHost(peer.Host, call.Outside.Host))
	case peer.Block.IsValid():
		return call.inBlock(peer.Block, nil)
	case call.Outside.Public && call.To.IP == "":
		return Denied
	}
	return Unknown
}
