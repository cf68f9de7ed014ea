package audit

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// egressFence returns the NetworkPolicy by which a TenantSet denies a namespace's egress, or nil.
func (a *auditor) egressFence(namespace *cluster.Namespace) *cluster.Object {
	fence := a.index.Get(cluster.NetworkPolicies, namespace.Name, manifest.EgressFenceName)
	if fence == nil || fence.Set() == "" {
		return nil
	}
	return fence
}

// checkEgressFences finds what lifts a TenantSet's egress fence. Policies add up, so any other one can.
func (a *auditor) checkEgressFences() {
	for _, namespace := range a.tenancy.audited() {
		fence := a.egressFence(namespace)
		if fence == nil {
			continue
		}
		policies := a.reach.EgressPolicies(namespace.Name)
		holdsAll := func(policy *reach.NetworkPolicy) bool { return policy.Object == fence && len(policy.Selector) == 0 }
		if !slices.ContainsFunc(policies, holdsAll) {
			a.report(networkEgressLifted, fence.At(nil),
				"%s does not limit the egress of every pod in %s", fence, namespace.Name)
		}
		for _, policy := range policies {
			for _, rule := range policy.Rules[reach.Egress] {
				a.checkEgressRule(rule, fence)
			}
		}
	}
}

func (a *auditor) checkEgressRule(rule *reach.NetworkRule, fence *cluster.Object) {
	policy, owner := rule.Object, a.tenancy.of[fence.Namespace]
	leavesTenant := func(peer reach.Peer) bool {
		names, listed := peer.Namespaces.ListedValues(cluster.NameLabel)
		if !listed {
			tenants, _ := peer.Namespaces.ListedValues(manifest.TenantLabel)
			return peer.Entity != "none" && !slices.Equal(tenants, []string{owner.name})
		}
		return slices.ContainsFunc(names, func(name string) bool { return a.tenancy.of[name] != owner })
	}
	isFence := policy.Name == fence.Name && policy.Set() != ""
	found := draft{rule: networkEgressLifted, at: rule.Place, intended: intent(policy)}
	switch {
	case rule.Denies:
	case len(rule.Peers) == 0:
		a.record(found, "pods in %s may call any address, by %s, although their egress is denied", fence.Namespace, rule)
	case !isFence && slices.ContainsFunc(rule.Peers, leavesTenant):
		a.record(found, "pods in %s may call outside their tenant by %s, beside what %s allows", fence.Namespace, rule, fence)
	}
}

// isCiliumEgressOnly reports a CiliumNetworkPolicy that package reach reads whole.
func isCiliumEgressOnly(object *cluster.Object) bool {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(reach.CiliumSpecs(object), func(spec *yaml.Node) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return manifest.Get(spec, key) != nil })
		})
	}
	return object.GroupKind() == cluster.CiliumPolicies && has("egress", "egressDeny") && !has("ingress", "ingressDeny")
}
