package audit

import (
	"cmp"
	"slices"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
)

// checkNetwork asks who reaches the ports of a pod that no sidecar guards.
// fenced says whether the input holds any tenant's NetworkPolicy.
func (a *auditor) checkNetwork(t *target, fenced bool) {
	if t.HostNetwork {
		a.report(networkHost, t.Object.At(nil), "%s use the node's network: every tenant reaches them, and they pass other tenants' NetworkPolicies as the node", t.Pod)
		return
	}
	calls := a.networkCalls(t)
	hasPolicy := a.reach.HasPolicy(t.Pod, reach.Allow) || a.reach.HasPolicy(t.Pod, reach.Deny) || a.reach.HasPolicy(t.Pod, reach.Custom)
	for _, caller := range t.callers {
		for _, way := range a.reach.Entrances(caller.Namespace, t.Pod) {
			// A TenantSet promises both fences, since any pod may come without a sidecar.
			promised := intent(way.Object()) == "" && (way.Rule == nil && isGenerated(t.home) || way.Rule != nil && way.Object().Set() != "")
			for _, call := range calls {
				call.From = cluster.Pod{Namespace: caller.Namespace}
				why := a.reach.Bypass(call)
				switch {
				case way.Lets(call) == reach.Denied:
				case why != "":
					a.reportEntrance(t, call, way, fenced, why)
				case !hasPolicy:
					a.reportEntrance(t, call, way, fenced, "no AuthorizationPolicy selects it")
				case promised:
					a.reportEntrance(t, call, way, fenced, "only a sidecar, if it has one, stops the call")
				}
			}
		}
	}
}

// networkCalls returns a call for each port, and for each other protocol that a rule names.
func (a *auditor) networkCalls(t *target) []reach.Call {
	var calls []reach.Call
	for _, port := range t.ports {
		calls = append(calls, reach.Call{To: t.Pod, Port: port, Protocol: reach.TCP})
	}
	rules, _ := a.reach.NetworkRules(reach.Ingress, t.Pod)
	for _, rule := range rules {
		for _, ports := range rule.Ports {
			if ports.Protocol != reach.TCP {
				calls = append(calls, reach.Call{To: t.Pod, Port: cmp.Or(t.PortNumber(ports.Name), ports.First), Protocol: ports.Protocol})
			}
		}
	}
	return calls
}

func (a *auditor) reportEntrance(t *target, call reach.Call, way reach.Entrance, fenced bool, why string) {
	found := claim{intended: cmp.Or(intent(way.Object()), t.unfenced)}
	switch {
	case way.Lets(call) == reach.Unknown:
		isBroad := func(peer reach.Peer) bool { return peer.Block.Bits() > 0 && peer.Block.Bits() <= 12 }
		found.rule, found.at, found.mild = networkUnjudged, way.Rule.Place, way.Object().Set() == "" && !slices.ContainsFunc(way.Rule.Peers, isBroad)
		a.record(found, "perhaps %s: %s depends on an address, a port's name or a Namespace's labels that the input lacks", a.witness(call), way.Rule)
		return
	case way.Rule != nil:
		found.rule, found.at = networkOtherTenant, way.Rule.Place
		a.record(found, "%s, by %s, and %s", a.witness(call), way.Rule, why)
	default:
		// An input with no trace of traffic may be a dump of other kinds.
		found.mild = !fenced && len(t.home.Pods) == 0 && !isGenerated(t.home) || len(t.home.Objects) == 0
		found.rule, found.at = networkUnfenced, a.tenancy.placeOf(t.home)
		a.record(found, "%s: no NetworkPolicy isolates it, and %s", a.witness(call), why)
	}
	if policies := a.reach.PoliciesOf(t.Pod, reach.Allow); a.reach.Bypass(call) != "" && len(policies) > 0 && call.Protocol == reach.TCP {
		found.rule, found.at, found.mild = meshNoSidecar, policies[0].Object.At(nil), false
		a.record(found, "%s although %s selects it, since %s", a.witness(call), policies[0].Object, why)
	}
}

// checkEnforcement finds a namespace whose policies no sidecar will ever see, even if NetworkPolicy makes up for it.
func (a *auditor) checkEnforcement(namespace *cluster.Namespace) {
	policies := a.reach.Policies(namespace.Name)
	hasProxy := func(pod cluster.Pod) bool { return a.reach.ProxyOf(pod) != reach.NoProxy }
	if len(policies) == 0 || hasProxy(cluster.Pod{Namespace: namespace.Name}) || slices.ContainsFunc(namespace.Pods, hasProxy) {
		return
	}
	first := policies[0].Object
	a.record(claim{rule: meshNoSidecar, at: first.At(nil), mild: first.Set() == ""},
		"nothing enforces %s: Namespace %s has no label that injects sidecars, and none of its pods has one", first, namespace.Name)
}

// checkReopened finds a guard whose rule for everyone undoes the cluster's own policies, since NetworkPolicies add up.
func (a *auditor) checkReopened() {
	for _, d := range a.guardedDeputies() {
		pod := d.Pod
		for _, stock := range stockDeputies() {
			// The cluster's policies may know the pods by another of their usual labels.
			if pod.Object == nil && cluster.Equals(pod.Labels).Matches(stock.Labels) {
				pod.Labels = stock.Labels
			}
		}
		var fence *cluster.Object
		var ours, theirs []reach.Entrance
		for _, policy := range a.reach.NetworkPolicies(pod.Namespace) {
			rules, isolates := policy.Rules[reach.Ingress]
			if !isolates || !policy.Selector.Matches(pod.Labels) {
				continue
			}
			forAll := &ours
			if policy.Object.Set() == "" {
				fence, forAll = cmp.Or(fence, policy.Object), &theirs
			}
			for _, rule := range rules {
				if len(rule.Peers) == 0 {
					*forAll = append(*forAll, reach.Entrance{Rule: rule, Outcome: reach.Allowed})
				}
			}
		}
		for _, port := range slices.Backward(a.reach.NamedPorts(pod)) {
			call := reach.Call{To: pod, Port: port}
			if way := entrance(ours, call); fence != nil && way.Outcome == reach.Allowed && entrance(theirs, call).Outcome == reach.Denied {
				a.report(networkReopened, way.Rule.Place, "anyone may reach port %d of %s in %s, by %s, although %s limits who may", port, d.name, pod.Namespace, way.Rule, fence)
			}
		}
	}
}
