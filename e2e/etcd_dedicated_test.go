package e2e

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
)

const etcdDedicatedSet = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: dedicated}
spec:
  operators: [{name: modelmesh}]
  etcd:
    - {name: one, dedicated: {}}
    - {name: three, dedicated: {replicas: 3}}
  tenants:
    - {name: dedicated-one, etcd: {cluster: one}}
    - {name: dedicated-three, etcd: {cluster: three}}
`

// etcdInside is set for the copy of the test that runs in namespaces of its own, and names its etcd.
const etcdInside = "TENANTSET_DEDICATED_ETCD"

// Each member gets a network namespace and its Service's DNS name, so that its
// addresses and ports are the generated ones, and members check each other's names.
func TestEtcdDedicated(t *testing.T) {
	if program := os.Getenv(etcdInside); program != "" {
		etcdRunDedicated(t, program, harness.Parse(t, harness.ReadFile(t, "/dev/stdin")))
		return
	}
	etcdEachRelease(t, func(t *testing.T, _, program string) {
		self, err := os.Executable()
		harness.Must(t, err)
		rendered := harness.Command{Stdin: etcdDedicatedSet}.Output(t, suite.Binary(t), "render", "-")
		harness.Command{Env: []string{etcdInside + "=" + program}, Stdin: rendered}.Output(t,
			"unshare", "--map-root-user", "--net", "--mount", self, "-test.run=^TestEtcdDedicated$", "-test.timeout=5m")
	})
}

func etcdRunDedicated(t *testing.T, program string, objects harness.Objects) {
	secrets := etcdSecrets{}
	secrets.issue(t, objects, nil)
	run := func(script string) { harness.Command{}.Output(t, "sh", "-ec", script) }
	hosts := harness.WriteFile(t, t.TempDir(), "hosts", "127.0.0.1 localhost\n")
	run("mount -t tmpfs none /run; mount --bind " + hosts + " /etc/hosts; ip link set lo up;" +
		"ip link add pods type bridge; ip address add 192.0.2.254/24 dev pods; ip link set pods up")

	var starts []func() func()
	var probes []string
	for _, object := range objects.Kind("StatefulSet") {
		set := harness.As[appsv1.StatefulSet](t, object)
		service := harness.As[corev1.Service](t, objects.Kind("Service").In(set.Namespace).Named(set.Spec.ServiceName).One(t))
		if service.Spec.ClusterIP != corev1.ClusterIPNone || !service.Spec.PublishNotReadyAddresses {
			t.Fatal("members would get no DNS names before they are ready")
		}
		for ordinal := range *set.Spec.Replicas {
			pod, id := fmt.Sprintf("%s-%d", set.Name, ordinal), len(starts)+1
			address := fmt.Sprintf("192.0.2.%d", id)
			run(fmt.Sprintf(`ip netns add pod%[1]d; ip link add veth%[1]d type veth peer name eth0 netns pod%[1]d; ip link set veth%[1]d master pods up
				ip -n pod%[1]d address add %[2]s/24 dev eth0; ip -n pod%[1]d link set eth0 up; ip -n pod%[1]d link set lo up
				echo %[2]s %[3]s.%[4]s.%[5]s.svc >> /etc/hosts`, id, address, pod, service.Name, set.Namespace))
			args := append([]string{fmt.Sprintf("--net=/run/netns/pod%d", id), program}, secrets.args(t, set.Namespace, pod, set.Spec.Template.Spec)...)
			starts = append(starts, func() func() { return harness.Serve(t, "nsenter", args...) })
			container := set.Spec.Template.Spec.Containers[0]
			for _, probe := range []*corev1.Probe{container.ReadinessProbe, container.LivenessProbe} {
				probes = append(probes, "http://"+net.JoinHostPort(address, probe.HTTPGet.Port.String())+probe.HTTPGet.Path)
			}
		}
	}
	var kills []func()
	for _, start := range starts {
		kills = append(kills, start())
	}
	healthy := func() {
		for _, probe := range probes {
			harness.Eventually(t, probe, func() error { _, err := etcdGet(t, probe); return err })
		}
	}
	healthy()
	etcdOpensOnlyToItsOwn(t, secrets, "dedicated-one", "dedicated-three", 1)
	etcdOpensOnlyToItsOwn(t, secrets, "dedicated-three", "dedicated-one", 3)

	// A restarted pod has the same arguments, and must find its data and its peers.
	for _, i := range []int{0, 1} {
		kills[i]()
		starts[i]()
	}
	healthy()
	for _, namespace := range []string{"dedicated-one", "dedicated-three"} {
		client, prefix := secrets.connect(t, namespace)
		if found, err := client.Get(etcdtest.Context(t), prefix+"/kept"); err != nil || found.Count != 1 {
			t.Errorf("after a restart %s has %v, %v", namespace, found, err)
		}
	}
}

func etcdOpensOnlyToItsOwn(t *testing.T, secrets etcdSecrets, own, other string, members int) {
	t.Helper()
	client, prefix := secrets.connect(t, own)
	etcdtest.Allowed(t, client, prefix)
	_, err := client.Put(etcdtest.Context(t), prefix+"/kept", "value")
	harness.Must(t, err)
	if list, err := client.MemberList(etcdtest.Context(t)); err != nil || len(list.Members) != members {
		t.Errorf("want %d members, got %v, %v", members, list, err)
	}

	// The other tenant trusts this server, so that only the server can be the one to refuse.
	borrowed := secrets[other+"/model-serving-etcd"]
	etcdRefusesCertificate(t, client.Endpoints(), map[string][]byte{
		"ca.crt": secrets[own+"/model-serving-etcd"]["ca.crt"], "tls.crt": borrowed["tls.crt"], "tls.key": borrowed["tls.key"],
	})
}

func TestEtcdDedicatedRefusesToChangeItsMembers(t *testing.T) {
	t.Parallel()
	cluster := suite.Cluster(t)
	cluster.Apply(t, suite.Render(t, etcdDedicatedSet).Kind("Namespace", "StatefulSet")...)
	changed := func(old, replacement string) *harness.Object {
		return suite.Render(t, strings.Replace(etcdDedicatedSet, old, replacement, 1)).Kind("StatefulSet").In("dedicated-one").One(t)
	}
	cluster.Apply(t, changed("dedicated: {}", "dedicated: {compactionRetention: 5m}"))
	if err := cluster.TryApply(t, changed("dedicated: {}", "dedicated: {replicas: 3}")); err == nil || !strings.Contains(err.Error(), "Forbidden") {
		t.Errorf("two more members would start an empty etcd, and the API server said %v", err)
	}
}
