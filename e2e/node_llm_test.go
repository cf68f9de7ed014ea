package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/e2e/sandbox"
)

// llmCallsSet has no mesh, since there is no Envoy to run. The neighbour may call out, so that it is the callee's fence
// which stops it.
const llmCallsSet = `
guardrails: {mode: Enforce}
operators: [{name: kserve-llm}]
mesh: {ingressGateway: {namespace: SET-platform, podLabels: {app: gateway}}}
network: {apiServer: [` + sandbox.ControlPlaneAddress + `/32], dns: [` + sandbox.NodeAddress + `/32]}
defaults:
  monitoring: [{namespace: SET-platform, podLabels: {app: prometheus}}]
tenants:
  - name: SET-chat
    egress: {default: Deny}
    shares: [{name: public, operator: kserve-llm, with: [{gateway: true}]}]
  - name: SET-code
`

// llmPods has the labels and ports that KServe gives each kind of pod. 41234 stands for a port that NCCL chooses.
func llmPods() []callEnd {
	labels := func(component, role string) map[string]string {
		all := map[string]string{
			"app.kubernetes.io/part-of": "llminferenceservice", "app.kubernetes.io/name": "llama",
			"app.kubernetes.io/component": "llminferenceservice-" + component,
		}
		if role != "" {
			all["kserve.io/component"], all["llm-d.ai/role"] = "workload", role
		}
		return all
	}
	return []callEnd{
		{"chat/single", labels("workload", "both"), []int{8000, 29500}},
		{"chat/decode", labels("workload", "decode"), []int{8000, 8001}},
		{"chat/prefill", labels("workload-prefill", "prefill"), []int{8000, 5600}},
		{"chat/leader", labels("workload-leader", "both"), []int{8000, 5555}},
		{"chat/worker", labels("workload-worker", ""), []int{8000, 41234}},
		{"chat/scheduler", labels("router-scheduler", ""), []int{9002, 9003, 9090, 5557, 8082}},
		{"code/single", labels("workload", "both"), []int{8000}},
	}
}

// mayCallLLM is what the manual promises: a tenant's pods reach each other, and the platform's these ports alone.
func mayCallLLM(caller, target string) bool {
	const models = "chat/single:8000 chat/decode:8000 chat/prefill:8000 chat/leader:8000 "
	opened := map[string]string{
		"platform/gateway":    models + "chat/scheduler:9002",
		"platform/prometheus": models + "chat/scheduler:9090 code/single:8000",
	}
	tenant, _, _ := strings.Cut(caller, "/")
	return strings.HasPrefix(target, tenant+"/") || slices.Contains(strings.Fields(opened[caller]), target)
}

// Busybox fills every pod.
func TestNodeLLMCallsAgreeWithReach(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	set := node.FreshName("llm")
	path := harness.WriteFile(t, t.TempDir(), "tenantset.yaml",
		tenantSetOf(set, strings.ReplaceAll(llmCallsSet, "SET", set)))
	platform := harness.ParseOne(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+set+"-platform}}")
	node.Deploy(t, append(suite.RenderPath(t, path), platform)...)
	ends := append(llmPods(),
		callEnd{name: "platform/gateway", labels: map[string]string{"app": "gateway"}},
		callEnd{name: "platform/prometheus", labels: map[string]string{"app": "prometheus"}})
	startCallEnds(t, node, set, ends)
	pods := map[string]*corev1.Pod{}
	for _, end := range ends {
		pods[end.name] = podOf(t, node, set, end)
	}

	counts := map[bool]int{}
	for _, caller := range ends {
		from, said := pods[caller.name], map[string]bool{}
		for _, target := range llmPods() {
			to := pods[target.name]
			if to == from {
				continue
			}
			for _, port := range target.ports {
				allowed := reachSays(t, from, to, port, path)
				said[fmt.Sprintf("%s:%d", to.Status.PodIP, port)] = allowed
				counts[allowed]++
				if allowed != mayCallLLM(caller.name, fmt.Sprintf("%s:%d", target.name, port)) {
					t.Errorf("reach says %v of %s to %s:%d", allowed, caller.name, target.name, port)
				}
			}
		}
		if caller.name == "chat/scheduler" {
			said["kubernetes.default.svc:443"] = true // It watches its pool's pods.
		}
		harness.Eventually(t, "the calls of "+caller.name+" end as reach says", func() error {
			if got := makeCalls(t, node, from, slices.Collect(maps.Keys(said))); !maps.Equal(got, said) {
				return fmt.Errorf("they gave %v, and reach says %v", got, said)
			}
			return nil
		})
	}
	t.Logf("%d calls were allowed and %d denied", counts[true], counts[false])
}
