package audit

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// checkNetwork asks who reaches the ports of a pod that no sidecar guards.
func (a *auditor) checkNetwork(t *target) {
	if t.HostNetwork {
		a.report(networkHost, t.Object.At(nil),
			"%s use the node's network: every tenant reaches them, and they pass other tenants' NetworkPolicies as the node",
			t.Pod)
		return
	}
	calls := a.networkCalls(t)
	for _, caller := range t.callers {
		for _, ingress := range a.reach.IngressMatches(caller.Namespace, t.Pod) {
			meshGap := a.meshGap(t, ingress)
			for _, call := range calls {
				call.From = cluster.Pod{Namespace: caller.Namespace}
				if why := cmp.Or(a.reach.Bypass(call), meshGap); why != "" && ingress.Allows(call) != reach.Denied {
					a.reportIngress(t, call, ingress, why)
				}
			}
		}
	}
}

// meshGap says why the mesh does not make up for an ingress rule that admits another tenant, or returns "".
func (a *auditor) meshGap(t *target, ingress reach.IngressMatch) string {
	switch {
	case !a.reach.HasPolicy(t.Pod, reach.Allow, reach.Deny, reach.Custom):
		return "no AuthorizationPolicy selects it"
	case intent(ingress.Object()) != "":
	case ingress.Rule == nil && isGenerated(t.namespace), ingress.Rule != nil && ingress.Object().Set() != "":
		// A TenantSet promises isolation by NetworkPolicy too, since any pod may come without a sidecar.
		return "only a sidecar, if it has one, stops the call"
	}
	return ""
}

// networkCalls returns a call for each port, and for each other protocol that a rule names.
func (a *auditor) networkCalls(t *target) []reach.Call {
	var calls []reach.Call
	for _, port := range t.ports {
		calls = append(calls, reach.Call{To: t.Pod, Port: port, Protocol: reach.TCP})
	}
	for _, rule := range a.reach.IngressRules(t.Pod) {
		for _, ports := range rule.Ports {
			if ports.Protocol != reach.TCP {
				calls = append(calls,
					reach.Call{To: t.Pod, Port: cmp.Or(t.PortNumber(ports.Name), ports.First), Protocol: ports.Protocol})
			}
		}
	}
	return calls
}

func (a *auditor) reportIngress(t *target, call reach.Call, ingress reach.IngressMatch, why string) {
	found := draft{intended: cmp.Or(intent(ingress.Object()), t.openReason)}
	switch {
	case ingress.Allows(call) == reach.Unknown:
		isBroad := func(peer reach.Peer) bool { return peer.Block.Bits() > 0 && peer.Block.Bits() <= 12 }
		found.rule, found.at = networkUnjudged, ingress.Rule.Place
		found.warnOnly = ingress.Object().Set() == "" && !slices.ContainsFunc(ingress.Rule.Peers, isBroad)
		a.record(found, "perhaps %s: %s depends on an address, a port's name or a Namespace's labels that the input lacks",
			a.describeCall(call), ingress.Rule)
		return
	case ingress.Rule != nil:
		found.rule, found.at = networkOtherTenant, ingress.Rule.Place
		a.record(found, "%s, by %s, and %s", a.describeCall(call), ingress.Rule, why)
	default:
		// An input with no pods and no policies may be a dump of other kinds.
		isPartial := !t.anyTenantHasPolicy && len(t.namespace.Pods) == 0 && !isGenerated(t.namespace)
		doubt := a.otherFence(t.namespace)
		found.warnOnly = isPartial || len(t.namespace.Objects) == 0 || doubt != ""
		found.rule, found.at = networkUnfenced, a.tenancy.placeOf(t.namespace)
		a.record(found, "%s: no NetworkPolicy isolates it, and %s%s", a.describeCall(call), why, doubt)
	}
	policies := a.reach.PoliciesOf(t.Pod, reach.Allow)
	if a.reach.Bypass(call) != "" && len(policies) > 0 && call.Protocol == reach.TCP {
		found.rule, found.at, found.warnOnly = meshNoSidecar, policies[0].Object.At(nil), false
		a.record(found, "%s although %s selects it, since %s", a.describeCall(call), policies[0].Object, why)
	}
}

// otherFence ends a sentence with what may isolate a namespace although audit cannot tell, or returns "".
func (a *auditor) otherFence(namespace *cluster.Namespace) string {
	if isGenerated(namespace) {
		return "" // A TenantSet promises a NetworkPolicy.
	}
	return a.otherFences.get(namespace.Name, func() string {
		everywhere := a.otherFences.get("", func() string { return describeFence(a.index.Objects, "") })
		if fence := cmp.Or(describeFence(namespace.Objects, namespace.Name), everywhere); fence != "" {
			return fence
		}
		isPartial := func(object *cluster.Object) bool { return a.origins[object.Source].IsPartial }
		if slices.ContainsFunc(namespace.Objects, isPartial) || namespace.Object == nil && a.hasGaps {
			return "; the policy may be in what was not built"
		}
		return ""
	})
}

// describeFence finds a network plugin's policy on ingress, or a rule of Kyverno's that generates NetworkPolicies.
func describeFence(objects []*cluster.Object, namespace string) string {
	generates := func(rule *yaml.Node) bool { return manifest.Text(rule, "generate", "kind") == "NetworkPolicy" }
	for _, object := range objects {
		isPlugins := object.GroupKind() != cluster.NetworkPolicies && strings.HasSuffix(object.Kind, "NetworkPolicy") &&
			cmp.Or(object.Get("spec", "ingress"), object.Get("spec", "ingressDeny"), object.Get("specs")) != nil
		isKyvernos := object.Group == "kyverno.io" && slices.ContainsFunc(object.Items("spec", "rules"), generates)
		if object.Namespace == namespace && (isPlugins || isKyvernos) {
			return "; " + object.String() + " may, and was not evaluated"
		}
	}
	return ""
}

// checkReopened finds a guard whose rule for everyone undoes the cluster's own policies, since NetworkPolicies add up.
func (a *auditor) checkReopened(d *deputy) {
	pod := d.Pod
	for _, standard := range standardDeputies() {
		// The cluster's policies may know the pods by another of their usual labels.
		if pod.Object == nil && cluster.Equals(pod.Labels).Matches(standard.Labels) {
			pod.Labels = standard.Labels
		}
	}
	generated, _ := a.rulesForEveryone(pod, true)
	others, isolating := a.rulesForEveryone(pod, false)
	for _, port := range slices.Backward(a.reach.NamedPorts(pod)) {
		call := reach.Call{To: pod, Port: port}
		ingress := bestIngress(generated, call)
		if isolating != nil && ingress.Outcome == reach.Allowed && bestIngress(others, call).Outcome == reach.Denied {
			a.report(networkReopened, ingress.Rule.Place,
				"anyone may reach port %d of %s in %s, by %s, although %s limits who may",
				port, d.name, pod.Namespace, ingress.Rule, isolating)
		}
	}
}

// rulesForEveryone returns a pod's ingress rules that have no peers, and the first policy that isolates it. It reads
// either the policies that a TenantSet generated or the others.
func (a *auditor) rulesForEveryone(pod cluster.Pod, generated bool) (open []reach.IngressMatch, first *cluster.Object) {
	for _, policy := range a.reach.NetworkPolicies(pod.Namespace) {
		rules, isolates := policy.Rules[reach.Ingress]
		if !isolates || !policy.Selector.Matches(pod.Labels) || generated == (policy.Object.Set() == "") {
			continue
		}
		first = cmp.Or(first, policy.Object)
		for _, rule := range rules {
			if len(rule.Peers) == 0 {
				open = append(open, reach.IngressMatch{Rule: rule, Outcome: reach.Allowed})
			}
		}
	}
	return open, first
}
