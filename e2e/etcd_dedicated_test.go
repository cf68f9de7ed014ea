package e2e

import (
	"fmt"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/e2e/sandbox"
)

// Each of two tenants has an etcd of three members, one of 3.4 and one of 3.7. A stand-in fills the controllers' pods.
func TestNodeRunsDedicatedEtcds(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	node.Import(t, harness.EtcdContents(suite.EtcdPrograms(t)["3.4"]), "localhost/etcd:3.4")
	set := node.FreshName("dedicated")
	objects := suite.Render(t, tenantSetOf(set, fmt.Sprintf(`
guardrails: {mode: Enforce}
operators: [{name: modelmesh, runtimes: []}]
etcd:
  - {name: old, dedicated: {replicas: 3, image: "localhost/etcd:3.4"}}
  - {name: new, dedicated: {replicas: 3}}
tenants: [{name: %[1]s-old, etcd: {cluster: old}}, {name: %[1]s-new, etcd: {cluster: new}}]`, set)))
	node.Deploy(t, objects...)
	node.AwaitReady(t, objects...)

	pods := []*etcdClient{startEtcdClient(t, node, set+"-old"), startEtcdClient(t, node, set+"-new")}
	for i, pod := range pods {
		pod.checkWrites(t, "kept")
		if members := pod.etcdctl(t, "member", "list"); strings.Count(members.Stdout, "started") != 3 {
			t.Errorf("want three members in %s, got %+v", pod.pod.Namespace, members)
		}
		checkRefusesCertificate(t, pod, pods[1-i])
		// A new pod has the same arguments, and must find its data and its peers.
		node.Delete(t, node.List(t, "v1", "Pod", pod.pod.Namespace).Named(etcdSecretName+"-0")...)
		node.Delete(t, node.List(t, "v1", "Pod", pod.pod.Namespace).Named(etcdSecretName+"-1")...)
	}
	for _, pod := range pods {
		harness.Eventually(t, "etcd has its data again", func() error { return pod.checkValue(t, "kept") })
	}
	node.AwaitReady(t, objects...)
}

// checkRefusesCertificate calls from the node, which no fence stops. The client trusts the server both times,
// so that only the server can be the one to refuse.
func checkRefusesCertificate(t *testing.T, own, other *etcdClient) {
	t.Helper()
	dir := t.TempDir()
	file := func(of *etcdClient, key string) string { return harness.WriteFile(t, dir, key, of.mounted(t, key)) }
	endpoint, _, _ := strings.Cut(own.connection.Endpoints, ",")
	call := func(as *etcdClient, timeout string) error {
		return own.node.Run(t, sandbox.Node, harness.Program(t, "etcdctl"), "get", own.key(),
			"--endpoints", endpoint, "--dial-timeout", timeout, "--command-timeout", timeout,
			"--cacert", file(own, own.connection.CA),
			"--cert", file(as, as.connection.Certificate), "--key", file(as, as.connection.Key)).Err()
	}
	harness.Must(t, call(own, "30s"))
	if call(other, "3s") == nil {
		t.Errorf("the etcd of %s accepts the certificate of %s", own.pod.Namespace, other.pod.Namespace)
	}
}

const etcdDedicatedSet = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: dedicated}
spec:
  operators: [{name: modelmesh}]
  etcd: [{name: one, dedicated: {}}]
  tenants: [{name: dedicated-one, etcd: {cluster: one}}]
`

func TestEtcdDedicatedRefusesToChangeItsMembers(t *testing.T) {
	t.Parallel()
	cluster := suite.Cluster(t)
	cluster.Apply(t, suite.Render(t, etcdDedicatedSet).Kind("Namespace", "StatefulSet")...)
	changed := func(old, replacement string) *harness.Object {
		objects := suite.Render(t, strings.Replace(etcdDedicatedSet, old, replacement, 1))
		return objects.Kind("StatefulSet").In("dedicated-one").One(t)
	}
	cluster.Apply(t, changed("dedicated: {}", "dedicated: {compactionRetention: 5m}"))
	err := cluster.TryApply(t, changed("dedicated: {}", "dedicated: {replicas: 3}"))
	if err == nil || !strings.Contains(err.Error(), "Forbidden") {
		t.Errorf("two more members would start an empty etcd, and the API server said %v", err)
	}
}
