package audit_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Each set gets egress denied in its defaults, since few random sets both deny it and share with a tenant.
func TestDeniedEgressKeepsSharesAndNoPrivateAddress(t *testing.T) {
	randomset.Check(t, 60, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		set.Spec.Network.APIServer = []string{"10.0.0.0/28"}
		set.Spec.Defaults.Egress = v1alpha1.Egress{Default: v1alpha1.DenyEgress, To: []v1alpha1.Destination{{Internet: true}}}
		documents := parse(t, rendered(t, parse(t, string(randomset.YAML(t, set)))))
		evaluator := must(reach.Load(documents, reach.Mesh{}))(t)
		for _, fence := range evaluator.Index().Of(cluster.NetworkPolicies) {
			if fence.Name == manifest.EgressFenceName {
				checkEgressOf(t, evaluator, fence)
			}
		}
	})
}

func checkEgressOf(t *rapid.T, evaluator *reach.Evaluator, fence *cluster.Object) {
	from := cluster.Pod{Namespace: fence.Namespace}
	for _, address := range []string{"169.254.169.254", "10.1.2.3", "192.168.0.1", "fd00:ec2::254"} {
		call := reach.Call{From: from, To: cluster.Pod{IP: address}, Port: 80}
		if verdict := evaluator.Evaluate(call); verdict.Outcome != reach.Denied {
			t.Fatalf("%s to %s is %s", from, address, verdict)
		}
	}
	// Only a retired namespace's fence is kept from pruning.
	if fence.Annotation(manifest.FluxPruneAnnotation) != "" {
		return
	}
	for _, callee := range evaluator.Index().Namespaces() {
		call := reach.Call{From: from, To: cluster.Pod{Namespace: callee.Name}, Port: 6566}
		if callee.Object != nil && sharesWith(evaluator, callee.Name, from.Namespace) {
			if decision := evaluator.EvaluateEgress(call); decision.Outcome != reach.Allowed {
				t.Fatalf("%s cannot call what %s shares: %s", from, callee.Name, decision.Reason)
			}
		}
	}
}

func sharesWith(evaluator *reach.Evaluator, callee, caller string) bool {
	for _, policy := range evaluator.NetworkPolicies(callee) {
		for _, rule := range policy.Rules[reach.Ingress] {
			for _, peer := range rule.Peers {
				if strings.HasPrefix(policy.Object.Name, "tenantset.share.") && peer.Namespaces.Admits(cluster.NameLabel, caller) {
					return true
				}
			}
		}
	}
	return false
}
