package reach

import (
	"tenantset.dev/tenantset/internal/audit/cluster"
)

// IngressMatch is an ingress rule that admits some pod of a namespace. A tenant can give its pods any labels, so only
// the namespace counts.
type IngressMatch struct {
	Outcome Outcome
	// Rule is nil where no policy isolates the pod.
	Rule *NetworkRule
}

// Object returns the rule's policy, or nil.
func (m IngressMatch) Object() *cluster.Object {
	if m.Rule == nil {
		return nil
	}
	return m.Rule.Object
}

// Allows says whether the rule also admits a call's port and protocol.
func (m IngressMatch) Allows(call Call) Outcome {
	if m.Rule == nil {
		return m.Outcome
	}
	return min(m.Outcome, m.Rule.matchesPort(call))
}

// IngressMatches returns each rule by which some pod of a namespace reaches a pod, on any port.
func (e *Evaluator) IngressMatches(namespace string, to cluster.Pod) []IngressMatch {
	rules, isolating := e.ingressRules(to)
	if isolating == nil {
		return []IngressMatch{{Outcome: Allowed}}
	}
	var matches []IngressMatch
	for _, rule := range rules {
		best := IngressMatch{Rule: rule, Outcome: outcomeOf(len(rule.Peers) == 0)}
		for _, peer := range rule.Peers {
			best.Outcome = max(best.Outcome, e.matchesPeer(peer, cluster.Pod{Namespace: namespace, Labels: peer.example}))
		}
		if best.Outcome != Denied {
			matches = append(matches, best)
		}
	}
	return matches
}

// NamingRule returns an ingress rule with peers that admits a call, or nil.
func (e *Evaluator) NamingRule(call Call) *NetworkRule {
	for _, rule := range e.IngressRules(call.To) {
		if len(rule.Peers) > 0 && min(rule.matchesPort(call), e.matchesPeers(rule, call.From)) == Allowed {
			return rule
		}
	}
	return nil
}
