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
		a.record(draft{rule: meshUnjudged, at: a.tenancy.placeOf(t.namespace), variant: "ambient"},
			"%s is in ambient mode, where rules on paths and headers are dropped or widened, and audit models only sidecars",
			t.Pod)
	}
	if !proxy.IsSidecar() {
		return
	}
	for _, policy := range a.reach.PoliciesOf(t.Pod, reach.Custom) {
		a.warn(meshUnjudged, policy.Object.At(nil),
			"%s leaves calls to %s to an external service, which can only reject", policy.Object, t.Pod)
	}
	for _, caller := range t.callers {
		a.checkMeshCaller(t, caller, proxy)
	}
}

func (a *auditor) checkMeshCaller(t *target, caller cluster.Pod, proxy reach.Proxy) {
	matches := a.reach.IngressMatches(caller.Namespace, t.Pod)
	isUnintended := func(match reach.IngressMatch) bool { return intent(match.Object()) == "" }
	if proxy == reach.AssumedSidecar && slices.ContainsFunc(matches, isUnintended) &&
		a.reach.HasPolicy(t.Pod, reach.Allow) {
		a.warn(meshUnjudged, a.tenancy.placeOf(t.namespace),
			"only sidecars keep %s from %s, and the input lacks the Namespace that would say whether pods get one",
			caller.Namespace, t.Pod)
	}
	anonymous := a.reach.Search(reach.Call{From: caller, To: t.Pod, Plaintext: true}, t.ports)
	identified := a.reach.Search(reach.Call{From: caller, To: t.Pod}, t.ports)
	// What is open to a caller without an identity needs no second finding for one with it.
	identified = slices.DeleteFunc(identified, func(open reach.OpenCall) bool {
		return slices.ContainsFunc(anonymous, func(o reach.OpenCall) bool {
			return o.Rule == open.Rule && o.Call.Port == open.Call.Port && o.Outcome >= open.Outcome
		})
	})
	for _, open := range append(anonymous, identified...) {
		a.reportOpenCall(t, open, bestIngress(matches, open.Call))
	}
}

func (a *auditor) reportOpenCall(t *target, open reach.OpenCall, ingress reach.IngressMatch) {
	found, how := a.draftOf(t, open)
	found.warnOnly = found.warnOnly || a.tenancy.isSyntheticOnlyMatch(open.Call.From.Namespace, t.Namespace)
	found.intended = cmp.Or(found.intended, t.openReason)
	call := open.Call
	if ingress.Outcome == reach.Denied {
		a.reportMeshOnlyCall(t, open, found, how)
		return
	}
	if found.rule == meshAnonymous && intent(ingress.Object()) == "" && t.openReason == "" {
		// A rule for callers without an identity leaves it to the network to say which.
		found.intended = ""
	} else if found.rule == meshAnonymous && open.Rule.Object.Set() != "" && len(open.Rule.Ports()) > 0 {
		found.intended = cmp.Or(found.intended, intent(ingress.Object()))
	}
	found.warnOnly = found.warnOnly || a.isExceptedPort(open, ingress)
	switch custom := a.reach.CustomRule(call); {
	case custom != nil:
		found.rule = meshUnjudged
		a.record(found, "%s, %s, unless the external service of %s rejects it", a.describeCall(call), how, custom)
	case open.Outcome == reach.Unknown:
		found.rule = meshUnjudged
		a.record(found, "perhaps %s, %s: it depends on an address, a token or filter metadata", a.describeCall(call), how)
	case ingress.Outcome == reach.Unknown:
		a.record(found, "%s, %s, if %s admits it", a.describeCall(call), how, ingress.Rule)
	default:
		a.record(found, "%s, %s", a.describeCall(call), how)
	}
}

// isExceptedPort reports a port that is open only as the exception of a DENY, and that nothing shows the pod to serve.
func (a *auditor) isExceptedPort(open reach.OpenCall, ingress reach.IngressMatch) bool {
	pod, port := open.Call.To, open.Call.Port
	namesPort := func(rule *reach.Rule) bool { return slices.Contains(rule.Ports(), port) }
	return ingress.Rule == nil && !a.reach.Opens(pod, port) &&
		slices.ContainsFunc(a.reach.RulesOf(pod, reach.Deny), namesPort)
}

// draftOf names the rule that an open call breaks, and says how the call gets in.
func (a *auditor) draftOf(t *target, open reach.OpenCall) (found draft, how string) {
	rule := open.Rule
	if rule == nil {
		// With neither the Namespace nor a policy in the input, the pod may well have no sidecar.
		unsure := a.reach.ProxyOf(t.Pod) == reach.AssumedSidecar && len(a.reach.Policies(t.Namespace)) == 0
		// And an input with neither pods nor policies may be a dump of other kinds.
		hasPolicies := a.index.Has(cluster.AuthorizationPolicies) || a.index.Has(cluster.PeerAuthentications)
		unsure = unsure || len(t.namespace.Pods) == 0 && !isGenerated(t.namespace) && !hasPolicies
		return draft{rule: meshNoPolicy, at: a.tenancy.placeOf(t.namespace), warnOnly: unsure},
			"since no ALLOW policy selects it"
	}
	found = draft{rule: meshOtherTenant, at: rule.Place, intended: intent(rule.Object)}
	if open.Call.Plaintext || len(rule.Sources) == 0 {
		found.rule = meshAnonymous
		return found, "by " + rule.String() + ", which needs no identity"
	}
	return found, "by " + rule.String()
}

// reportMeshOnlyCall judges a call that the sidecar admits and NetworkPolicy stops.
// That is acceptable for a port of certain pods whose callers have no identity, and for
// a cluster that relies on NetworkPolicy alone. Any other means that one of two layers of isolation is missing.
func (a *auditor) reportMeshOnlyCall(t *target, open reach.OpenCall, found draft, how string) {
	switch rule := open.Rule; {
	case open.Outcome == reach.Unknown:
		return
	case rule == nil:
		if !hasGenerated(t.namespace, cluster.PeerAuthentications) {
			return
		}
	case open.Call.Plaintext && rule.Selective && len(rule.Ports()) > 0:
		return
	case found.rule == meshAnonymous:
		found.warnOnly = rule.Object.Set() == "" && (rule.Selective || len(rule.Ports()) > 0)
	}
	a.record(found, "as far as the mesh goes, %s, %s; only NetworkPolicy stops it", a.describeCall(open.Call), how)
}

// checkEnforcement finds a namespace whose policies no sidecar will ever see, even if NetworkPolicy makes up for it.
func (a *auditor) checkEnforcement(namespace *cluster.Namespace) {
	policies := a.reach.Policies(namespace.Name)
	hasProxy := func(pod cluster.Pod) bool { return a.reach.ProxyOf(pod) != reach.NoProxy }
	injects := hasProxy(cluster.Pod{Namespace: namespace.Name})
	if len(policies) == 0 || injects || slices.ContainsFunc(namespace.Pods, hasProxy) {
		return
	}
	first := policies[0].Object
	a.record(draft{rule: meshNoSidecar, at: first.At(nil), warnOnly: first.Set() == ""},
		"nothing enforces %s: Namespace %s has no label that injects sidecars, and none of its pods has one",
		first, namespace.Name)
}
