package reach

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// Outside is the target of a call that is no pod. The pod in Call.To then has no namespace, and holds the address
// if that is known.
type Outside struct {
	// Host is the name that the caller looks up. A call to an address alone matches no rule on names.
	Host string
	// Public says that the address, though unknown, is in no private range.
	Public    bool
	APIServer bool
}

// Target names what a call is made to.
func (c Call) Target() string {
	if c.To.Namespace != "" {
		return c.To.String()
	}
	if c.Outside.Host != "" && c.To.IP != "" {
		return c.Outside.Host + " at " + c.To.IP
	}
	return cmp.Or(c.Outside.Host, c.To.IP)
}

// EgressPolicies returns the NetworkPolicies and CiliumNetworkPolicies of a namespace that have a say in egress.
func (e *Evaluator) EgressPolicies(namespace string) []*NetworkPolicy { return e.egress[namespace] }

// IsolatesEgress reports whether a policy limits what a pod may call.
func (e *Evaluator) IsolatesEgress(pod cluster.Pod) bool {
	_, isolating := e.egressRules(pod)
	return isolating != nil
}

// egressRules returns a pod's rules, and the first policy that isolates it, which is nil if none does.
func (e *Evaluator) egressRules(pod cluster.Pod) (rules []*NetworkRule, isolating *cluster.Object) {
	for _, policy := range e.egress[pod.Namespace] {
		if !pod.HostNetwork && policy.Selector.Matches(pod.Labels) {
			rules = append(rules, policy.Rules[Egress]...)
			if !policy.leavesOpen {
				isolating = cmp.Or(isolating, policy.Object)
			}
		}
	}
	return rules, isolating
}

// EvaluateEgress says whether a call may leave its pod.
func (e *Evaluator) EvaluateEgress(call Call) Decision {
	decision := e.evaluateEgressRules(call)
	if firewall := e.firewalls[call.From.Namespace]; firewall != nil && call.To.Namespace == "" && !call.From.HostNetwork {
		// Where both let the call pass, the firewall's rule is the narrower.
		if second := firewall.evaluate(call); second.Outcome < decision.Outcome ||
			second.Outcome == Allowed && decision.Outcome == Allowed && second.Rule > 0 {
			return second
		}
	}
	return decision
}

// EvaluateEgressToAny is EvaluateEgress for a target whose labels are not known. It tries those that the rules name.
func (e *Evaluator) EvaluateEgressToAny(call Call) Decision {
	best := e.EvaluateEgress(call)
	rules, _ := e.egressRules(call.From)
	for _, rule := range rules {
		for _, peer := range rule.Peers {
			if call.To.Labels = peer.example; len(peer.example) > 0 && best.Outcome != Allowed {
				if decision := e.EvaluateEgress(call); decision.Outcome > best.Outcome {
					best = decision
				}
			}
		}
	}
	return best
}

func (e *Evaluator) evaluateEgressRules(call Call) Decision {
	rules, isolating := e.egressRules(call.From)
	allowing, allows := e.bestEgressRule(rules, false, call)
	switch denying, denies := e.bestEgressRule(rules, true, call); {
	case denies == Allowed:
		return denying.decides(Egress, Denied, "in egressDeny matches")
	case isolating != nil && allows == Denied:
		reason := fmt.Sprintf("%s isolates the pod, and no egress rule matches", isolating)
		return Decision{Layer: Egress, Outcome: Denied, Place: isolating.At(nil), Reason: reason}
	case denies == Unknown:
		return denying.decides(Egress, Unknown, "in egressDeny "+undecided)
	case isolating == nil:
		return Decision{Layer: Egress, Outcome: Allowed, Reason: "no NetworkPolicy isolates " + call.From.String()}
	case allows == Unknown:
		return allowing.decides(Egress, Unknown, undecided)
	}
	return allowing.decides(Egress, Allowed, "matches")
}

// bestEgressRule returns the first of the allowing or of the denying rules that is surest to match.
func (e *Evaluator) bestEgressRule(rules []*NetworkRule, denying bool, call Call) (best *NetworkRule, outcome Outcome) {
	for _, rule := range rules {
		peers := outcomeOf(len(rule.Peers) == 0)
		for _, peer := range rule.Peers {
			peers = max(peers, e.matchesDestination(peer, call))
		}
		if match := min(rule.matchesPort(call), peers); rule.Denies == denying && match > outcome {
			best, outcome = rule, match
		}
	}
	return best, outcome
}

func (e *Evaluator) matchesDestination(peer Peer, call Call) Outcome {
	isOutside := call.To.Namespace == ""
	switch {
	case peer.Host != "":
		return outcomeOf(matchesHost(peer.Host, call.Outside.Host))
	case peer.Entity != "":
		return matchesEntity(peer.Entity, call)
	case peer.Block.IsValid() && isOutside:
		return call.inBlock(peer.Block, peer.except)
	case !isOutside && strings.HasPrefix(peer.Namespaces.EditableKey(), manifest.MarkPrefix):
		// Only a Namespace that a TenantSet makes has these labels, so one that the input lacks has none.
		return outcomeOf(!call.To.HostNetwork && peer.Pods.Matches(call.To.Labels) &&
			peer.Namespaces.Matches(e.index.Namespace(call.To.Namespace).Labels))
	}
	return e.matchesPeer(peer, call.To)
}

// matchesHost follows Cilium and OVN, in whose patterns a star stops at a dot. A star alone is every name, and
// "**." is any number of labels.
func matchesHost(pattern, host string) bool {
	pattern, host = strings.ToLower(strings.TrimSuffix(pattern, ".")), strings.ToLower(strings.TrimSuffix(host, "."))
	if suffix, anyDepth := strings.CutPrefix(pattern, "**"); anyDepth {
		return strings.HasSuffix(host, suffix)
	}
	matches, _ := path.Match(strings.ReplaceAll(pattern, ".", "/"), strings.ReplaceAll(host, ".", "/"))
	return host != "" && (matches || pattern == "*")
}

// reservedRanges are the ranges, beside podRanges, in which no public host has an address.
var reservedRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("169.254.0.0/16"),
	netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("224.0.0.0/3"),
	netip.MustParsePrefix("168.63.129.16/32"), netip.MustParsePrefix("fe80::/10"),
}

func mayBePublic(block netip.Prefix) bool {
	encloses := func(p netip.Prefix) bool { return p.Bits() <= block.Bits() && p.Overlaps(block) }
	return !slices.ContainsFunc(podRanges, encloses) && !slices.ContainsFunc(reservedRanges, encloses)
}

// inBlock says whether the target of a call that leaves the cluster is in a block.
func (c Call) inBlock(block netip.Prefix, except []netip.Prefix) Outcome {
	switch {
	case c.To.IP != "" || !c.Outside.Public:
		return inBlock(c.To.IP, false, block, except)
	case !mayBePublic(block):
		return Denied
	case block.Bits() == 0 && !slices.ContainsFunc(except, mayBePublic):
		return Allowed
	}
	return Unknown
}
