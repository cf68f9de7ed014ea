package audit

import (
	"cmp"
	"slices"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// checkMesh asks which calls of other tenants get past a pod's sidecar.
func (a *auditor) checkMesh(t *target) {
	proxy := a.reach.ProxyOf(t.Pod)
	if proxy == reach.Ambient {
		a.record(claim{rule: meshUnjudged, at: a.tenancy.placeOf(t.home), variant: "ambient"},
			"%s is in ambient mode, where rules on paths and headers are dropped or widened, and audit models only sidecars", t.Pod)
	}
	if !proxy.IsSidecar() {
		return
	}
	for _, policy := range a.reach.PoliciesOf(t.Pod, reach.Custom) {
		a.record(claim{rule: meshUnjudged, at: policy.Object.At(nil), mild: true}, "%s leaves calls to %s to an external service, which can only reject", policy.Object, t.Pod)
	}
	for _, caller := range t.callers {
		entrances := a.reach.Entrances(caller.Namespace, t.Pod)
		if proxy == reach.AssumedSidecar && slices.ContainsFunc(entrances, func(n reach.Entrance) bool { return intent(n.Object()) == "" }) && a.reach.HasPolicy(t.Pod, reach.Allow) {
			a.record(claim{rule: meshUnjudged, at: a.tenancy.placeOf(t.home), mild: true},
				"only sidecars keep %s from %s, and the input lacks the Namespace that would say whether pods get one", caller.Namespace, t.Pod)
		}
		// What is open to a caller without an identity needs no second finding for one with it.
		anonymous := a.reach.Search(reach.Call{From: caller, To: t.Pod, Plaintext: true}, t.ports)
		for _, opening := range anonymous {
			a.reportOpening(t, opening, entrance(entrances, opening.Call))
		}
		for _, opening := range a.reach.Search(reach.Call{From: caller, To: t.Pod}, t.ports) {
			if !slices.ContainsFunc(anonymous, func(o reach.Opening) bool {
				return o.Rule == opening.Rule && o.Call.Port == opening.Call.Port && o.Outcome >= opening.Outcome
			}) {
				a.reportOpening(t, opening, entrance(entrances, opening.Call))
			}
		}
	}
}

func (a *auditor) reportOpening(t *target, opening reach.Opening, way reach.Entrance) {
	found, how := a.claimOf(t, opening)
	found.mild = found.mild || a.tenancy.isFarFetched(opening.Call.From.Namespace, t.Namespace)
	found.intended = cmp.Or(found.intended, t.unfenced)
	call := opening.Call
	if way.Outcome == reach.Denied {
		a.reportFencedOpening(t, opening, found, how)
		return
	}
	if found.rule == meshAnonymous && intent(way.Object()) == "" && t.unfenced == "" {
		// A rule for callers without an identity leaves it to the network to say which.
		found.intended = ""
	} else if found.rule == meshAnonymous && opening.Rule.Object.Set() != "" && len(opening.Rule.Ports()) > 0 {
		found.intended = cmp.Or(found.intended, intent(way.Object()))
	}
	found.mild = found.mild || a.isExceptedPort(opening, way)
	switch custom := a.reach.CustomRule(call); {
	case custom != nil:
		found.rule = meshUnjudged
		a.record(found, "%s, %s, unless the external service of %s rejects it", a.witness(call), how, custom)
	case opening.Outcome == reach.Unknown:
		found.rule = meshUnjudged
		a.record(found, "perhaps %s, %s: it depends on an address, a token or filter metadata", a.witness(call), how)
	case way.Outcome == reach.Unknown:
		a.record(found, "%s, %s, if %s admits it", a.witness(call), how, way.Rule)
	default:
		a.record(found, "%s, %s", a.witness(call), how)
	}
}

// isExceptedPort reports a port that is open only as the exception of a DENY, and that nothing shows the pod to serve.
func (a *auditor) isExceptedPort(opening reach.Opening, way reach.Entrance) bool {
	pod, port := opening.Call.To, opening.Call.Port
	return way.Rule == nil && !a.reach.Opens(pod, port) && slices.ContainsFunc(a.reach.PoliciesOf(pod, reach.Deny), func(policy *reach.Policy) bool {
		return slices.ContainsFunc(policy.Rules, func(rule *reach.Rule) bool { return slices.Contains(rule.Ports(), port) })
	})
}

// claimOf names the rule that an opening breaks, and words how the call gets in.
func (a *auditor) claimOf(t *target, opening reach.Opening) (found claim, how string) {
	rule := opening.Rule
	if rule == nil {
		// With neither the Namespace nor a policy in the input, the pod may well have no sidecar.
		unsure := a.reach.ProxyOf(t.Pod) == reach.AssumedSidecar && len(a.reach.Policies(t.Namespace)) == 0
		// And an input with neither pods nor policies may be a dump of other kinds.
		unsure = unsure || len(t.home.Pods) == 0 && !isGenerated(t.home) && !a.index.Has(cluster.AuthorizationPolicies) && !a.index.Has(cluster.PeerAuthentications)
		return claim{rule: meshNoPolicy, at: a.tenancy.placeOf(t.home), mild: unsure}, "since no ALLOW policy selects it"
	}
	found = claim{rule: meshOtherTenant, at: rule.Place, intended: intent(rule.Object)}
	if opening.Call.Plaintext || len(rule.Sources) == 0 {
		found.rule = meshAnonymous
		return found, "by " + rule.String() + ", which needs no identity"
	}
	return found, "by " + rule.String()
}

// reportFencedOpening judges a call that the sidecar admits and NetworkPolicy stops.
// That is sound for a port of certain pods whose callers have no identity, and for
// a cluster that relies on NetworkPolicy alone. Any other is a fence that is down.
func (a *auditor) reportFencedOpening(t *target, opening reach.Opening, found claim, how string) {
	switch rule := opening.Rule; {
	case opening.Outcome == reach.Unknown:
		return
	case rule == nil:
		if !slices.ContainsFunc(t.home.Of(cluster.PeerAuthentications), func(o *cluster.Object) bool { return o.Set() != "" }) {
			return
		}
	case opening.Call.Plaintext && rule.Selective && len(rule.Ports()) > 0:
		return
	case found.rule == meshAnonymous:
		found.mild = rule.Object.Set() == "" && (rule.Selective || len(rule.Ports()) > 0)
	}
	a.record(found, "as far as the mesh goes, %s, %s; only NetworkPolicy stops it", a.witness(opening.Call), how)
}
