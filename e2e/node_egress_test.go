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

// egressSet's namespaces all begin with SET. The node's CoreDNS is no pod, so network.dns has its address.
const egressSet = `
clusterID: live
guardrails: {mode: Enforce}
operators: [{name: modelmesh, runtimes: []}]
etcd: [ETCD]
network: {apiServer: [` + sandbox.ControlPlaneAddress + `/32], dns: [` + sandbox.NodeAddress + `/32]}
defaults:
  operators: []
  egress:
    default: Deny
    to: [{namespace: SET-store, podLabels: {app: minio}, ports: [9000]}]
tenants:
  - name: SET-fraud
    operators: [{name: modelmesh}]
    etcd: {cluster: main}
    shares: [{name: features, podLabels: {app: features}, ports: [6566], with: [{tenant: SET-search}]}]
    egress: {to: [{cidr: BUCKET/32, ports: [9000]}]}
  - name: SET-search
    egress: {to: [{tenant: SET-open, ports: [8080]}]}
  - {name: SET-open, isolation: Open, egress: {default: Allow}}
`

// egressTarget is a server that the test has started, and the tenants whose pods the manual says may call it.
type egressTarget struct {
	// pod is nil for a server of the node's control plane.
	pod     *corev1.Pod
	address string
	port    int
	callers string
}

// Every server here is a pod or a daemon in the node's own network namespaces, which have no route out. The tenant
// "open" allows egress, and so shows that each server which the others cannot reach does answer.
func TestNodeEgressAgreesWithReach(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	set := node.FreshName("egress")
	pod := func(namespace, name string, ports ...int) *corev1.Pod {
		return harness.BusyboxPod(set+"-"+namespace, name, map[string]string{"app": name}, ports...)
	}
	node.Deploy(t, harness.ParseOne(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+set+"-store}}"))
	etcd := node.StartEtcd(t, set)
	minio, bucket := pod("store", "minio", 9000, 9001), pod("store", "bucket", 9000)
	node.StartPods(t, minio, bucket)

	fill := strings.NewReplacer("SET", set, "ETCD", etcd.Entry, "BUCKET", bucket.Status.PodIP).Replace
	path := harness.WriteFile(t, t.TempDir(), "tenantset.yaml", tenantSetOf(set, fill(egressSet)))
	node.Deploy(t, suite.RenderPath(t, path).Kind("Namespace", "NetworkPolicy",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")...)
	fraud, search, open := pod("fraud", "features", 6566, 6567), pod("search", "web", 8080), pod("open", "web", 8080, 8081)
	node.StartPods(t, fraud, search, open)

	const everyone = "fraud search open"
	targets := []egressTarget{
		{address: sandbox.NodeAddress, port: 53, callers: everyone},
		{address: sandbox.ControlPlaneAddress, port: 6443, callers: everyone},
		{pod: podOf(t, node, set, callEnd{name: "etcd/etcd"}), port: 2379, callers: "fraud open"},
		{pod: minio, port: 9000, callers: everyone},
		{pod: minio, port: 9001, callers: "open"},
		{pod: bucket, port: 9000, callers: "fraud open"},
		{pod: fraud, port: 6566, callers: "fraud search"},
		{pod: fraud, port: 6567, callers: "fraud"},
		{pod: open, port: 8080, callers: "search open"},
		{pod: open, port: 8081, callers: "open"},
	}
	// reach wants to know of a target's namespace, and these two are not in the output.
	others := harness.WriteFile(t, t.TempDir(), "others.yaml", fill(
		"{apiVersion: v1, kind: Namespace, metadata: {name: SET-etcd}}\n---\n"+
			"{apiVersion: v1, kind: Namespace, metadata: {name: SET-store}}"))
	for name, from := range map[string]*corev1.Pod{"fraud": fraud, "search": search, "open": open} {
		said := map[string]bool{}
		for _, target := range targets {
			address, allowed := target.ask(t, from, path, others)
			if said[address] = allowed; allowed != slices.Contains(strings.Fields(target.callers), name) {
				t.Errorf("reach says %v of %s to %s, which only %s may call", allowed, name, address, target.callers)
			}
		}
		// By name, a call also needs DNS over UDP and the Service's address.
		said["etcd."+etcd.Namespace+".svc:2379"] = name != "search"
		said["kubernetes.default.svc:443"] = true
		harness.Eventually(t, "the calls of "+name+" end as reach says", func() error {
			if got := makeCalls(t, node, from, slices.Collect(maps.Keys(said))); !maps.Equal(got, said) {
				return fmt.Errorf("they gave %v, and reach says %v", got, said)
			}
			return nil
		})
	}
}

// ask returns the target as "IP:PORT", and whether reach lets a pod call it.
func (e egressTarget) ask(t *testing.T, from *corev1.Pod, input ...string) (address string, allowed bool) {
	t.Helper()
	to := e.pod
	if to == nil {
		to = &corev1.Pod{Status: corev1.PodStatus{PodIP: e.address}}
	}
	input = append(input, "--to-ip", to.Status.PodIP)
	return fmt.Sprintf("%s:%d", to.Status.PodIP, e.port), reachSays(t, from, to, e.port, input...)
}
