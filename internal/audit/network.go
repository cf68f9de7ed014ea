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
	calls := a.unguardedCalls(t)
	if len(calls) == 0 {
		return
	}
	for _, caller := range t.callers {
		entrances := a.reach.Entrances(caller.Namespace, t.Pod)
		for _, call := range calls {
			call.From = cluster.Pod{Namespace: caller.Namespace}
			for _, way := range entrances {
				if way.Outcome = way.Lets(call); way.Outcome != reach.Denied {
					a.reportEntrance(t, call, way, fenced)
				}
			}
		}
	}
}

// unguardedCalls returns a call for each port on which no AuthorizationPolicy has a say.
func (a *auditor) unguardedCalls(t *target) []reach.Call {
	guarded := a.reach.HasPolicy(t.Pod, reach.Allow) || a.reach.HasPolicy(t.Pod, reach.Deny) || a.reach.HasPolicy(t.Pod, reach.Custom)
	var calls []reach.Call
	for _, port := range t.ports {
		if call := (reach.Call{To: t.Pod, Port: port, Protocol: reach.TCP}); !guarded || a.reach.Bypass(call) != "" {
			calls = append(calls, call)
		}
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

func (a *auditor) reportEntrance(t *target, call reach.Call, way reach.Entrance, fenced bool) {
	bypass := a.reach.Bypass(call)
	why := cmp.Or(bypass, "no AuthorizationPolicy selects it")
	found := claim{intended: cmp.Or(intent(way.Object()), t.unfenced)}
	switch {
	case way.Outcome == reach.Unknown:
		found.rule, found.at = networkUnjudged, way.Rule.Place
		a.record(found, "perhaps %s: %s depends on an address, a port's name or a Namespace's labels that the input lacks", witness(call), way.Rule)
		return
	case way.Rule != nil:
		found.rule, found.at = networkOtherTenant, way.Rule.Place
		a.record(found, "%s, by %s, and %s", witness(call), way.Rule, why)
	default:
		// An input with no trace of traffic may be a dump of other kinds.
		found.mild = !fenced && len(t.home.Pods) == 0 && a.tenancy.of[t.Namespace].set() == ""
		found.rule, found.at = networkUnfenced, a.tenancy.placeOf(t.home)
		a.record(found, "%s: no NetworkPolicy isolates it, and %s", witness(call), why)
	}
	if policies := a.reach.PoliciesOf(t.Pod, reach.Allow); bypass != "" && len(policies) > 0 && call.Protocol == reach.TCP {
		found.rule, found.at, found.mild = meshNoSidecar, policies[0].Object.At(nil), false
		a.record(found, "%s although %s selects it, since %s", witness(call), policies[0].Object, bypass)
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
