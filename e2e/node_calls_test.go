package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/e2e/harness"
)

// callsSet has no mesh, since there is no Envoy to run. Its namespaces all begin with SET.
const callsSet = `
clusterID: live
guardrails: {mode: Enforce}
operators: [{name: modelmesh, runtimes: []}, {name: seldon, profile: seldon-core}]
etcd: [ETCD, {name: own, dedicated: {}}]
defaults:
  operators: []
  monitoring: [{namespace: SET-monitoring, podLabels: {app: prometheus}}]
tenants:
  - name: SET-fraud
    namespaces:
      - name: SET-fraud
        operators: [{name: modelmesh}, {name: seldon}]
        etcd: {cluster: own}
        shares:
          - {name: scorer, operator: seldon, podLabels: {seldon-deployment-id: scorer}, with: [{tenant: SET-search}]}
          - {name: features, podLabels: {app: features}, ports: [6566], with: [{namespace: SET-checkout}]}
          - {name: rest, operator: modelmesh, with: [{namespace: SET-checkout}]}
      - name: SET-fraud-dev
      - {name: SET-fraud-old, state: Retired}
  - {name: SET-search}
  - {name: SET-open, isolation: Open, operators: [{name: modelmesh}], etcd: {cluster: own}}
`

// callEnd is a pod that makes or takes calls. Without labels or ports it is one that the set's output makes.
type callEnd struct {
	// name is "NAMESPACE/NAME", without the set's prefix. For a pod of the output, NAME begins the pod's name.
	name   string
	labels map[string]string
	ports  []int
}

func callers() []callEnd {
	return []callEnd{
		{name: "fraud/caller"}, {name: "fraud-dev/caller"}, {name: "search/caller"}, {name: "open/caller"},
		{name: "fraud-old/caller"}, {name: "checkout/caller"}, {name: "monitoring/other"},
		{name: "monitoring/prometheus", labels: map[string]string{"app": "prometheus"}},
	}
}

// targets returns the pods that tenants and their operators would make, and then those of the output.
func targets() (own, rendered []callEnd) {
	const managedBy = "app.kubernetes.io/managed-by"
	seldon := func(id string) map[string]string {
		return map[string]string{managedBy: "seldon-core", "seldon-deployment-id": id}
	}
	own = []callEnd{
		{"fraud/scorer", seldon("scorer"), []int{8000, 6000, 9500}},
		{"fraud/private", seldon("private"), []int{8000, 5001}},
		{"fraud/features", map[string]string{"app": "features"}, []int{6566, 6567}},
		{"fraud/runtime", map[string]string{"modelmesh-service": "modelmesh-serving"}, []int{8008, 8033, 2112}},
		{"search/server", nil, []int{8080}},
		{"open/server", nil, []int{8080}},
	}
	rendered = []callEnd{
		{name: "fraud/modelmesh-controller", ports: []int{9443, 8080, 8081}},
		{name: "fraud/seldon-controller-manager", ports: []int{4443, 8080}},
		{name: "fraud/model-serving-etcd", ports: []int{2379, 2380, 2381}},
		{name: "open/model-serving-etcd", ports: []int{2379, 2380, 2381}},
		{name: "etcd/etcd", ports: []int{2379}},
	}
	return own, rendered
}

// admittedCallers is what the manual promises, for one call or more of each kind. Comparing with reach alone would
// not notice a mistake that the generators and reach share.
func admittedCallers() map[string]string {
	const tenant = "fraud/caller fraud-dev/caller"
	const everyone = tenant + " fraud-old/caller search/caller open/caller checkout/caller" +
		" monitoring/other monitoring/prometheus"
	return map[string]string{
		"search/server:8080":              "search/caller",
		"open/server:8080":                everyone,
		"fraud/scorer:8000":               tenant + " search/caller monitoring/prometheus",
		"fraud/scorer:9500":               tenant,
		"fraud/private:5001":              tenant,
		"fraud/features:6566":             tenant + " checkout/caller",
		"fraud/features:6567":             tenant,
		"fraud/runtime:8008":              tenant + " checkout/caller",
		"fraud/runtime:8033":              tenant,
		"fraud/runtime:2112":              tenant + " monitoring/prometheus",
		"fraud/modelmesh-controller:9443": everyone,
		"fraud/modelmesh-controller:8080": tenant + " monitoring/prometheus",
		"fraud/modelmesh-controller:8081": tenant,
		"fraud/model-serving-etcd:2379":   tenant,
		"fraud/model-serving-etcd:2380":   tenant,
		"fraud/model-serving-etcd:2381":   tenant,
		"open/model-serving-etcd:2379":    "open/caller",
		"open/model-serving-etcd:2380":    "",
		"open/model-serving-etcd:2381":    "",
	}
}

// The stand-in of cmd/standin fills the controllers' pods, and busybox those of models and callers.
func TestNodeCallsAgreeWithReach(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	set := node.FreshName("calls")
	fill := strings.NewReplacer("SET", set, "ETCD", node.StartEtcd(t, set).Entry).Replace
	path := harness.WriteFile(t, t.TempDir(), "tenantset.yaml", tenantSetOf(set, fill(callsSet)))
	outside := harness.Parse(t, fill(`{apiVersion: v1, kind: Namespace, metadata: {name: SET-monitoring}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: SET-checkout}}`))
	objects := slices.Concat(outside, suite.RenderPath(t, path))
	node.Deploy(t, objects...)
	own, rendered := targets()
	startCallEnds(t, node, set, slices.Concat(callers(), own))
	node.AwaitReady(t, objects...)
	checkNoCertificateWarnings(t, node, set+"-fraud")
	// The API server is the caller that webhooks are opened for.
	awaitDenied(t, node.Cluster, sampleRuntime(t, set+"-fraud", "invalid"))
	awaitDenied(t, node.Cluster, sampleSeldonDeployment(t, set+"-fraud", "invalid"))

	// The shared etcd is not in the output, and reach wants to know of a target's namespace.
	etcdNamespace := harness.WriteFile(t, t.TempDir(), "etcd.yaml",
		fill("{apiVersion: v1, kind: Namespace, metadata: {name: SET-etcd}}"))
	counts := map[bool]int{}
	for _, caller := range callers() {
		from := podOf(t, node, set, caller)
		said := map[string]bool{}
		for _, target := range slices.Concat(own, rendered) {
			to := podOf(t, node, set, target)
			for _, port := range target.ports {
				allowed := reachSays(t, from, to, port, path, etcdNamespace)
				said[fmt.Sprintf("%s:%d", to.Status.PodIP, port)] = allowed
				counts[allowed]++
				names, promised := admittedCallers()[fmt.Sprintf("%s:%d", target.name, port)]
				if promised && allowed != slices.Contains(strings.Fields(names), caller.name) {
					t.Errorf("reach says %v of %s to %s:%d", allowed, caller.name, target.name, port)
				}
			}
		}
		// The network plugin learns of a new pod a moment after it has started.
		harness.Eventually(t, "the calls of "+caller.name+" end as reach says", func() error {
			if got := makeCalls(t, node, from, slices.Collect(maps.Keys(said))); !maps.Equal(got, said) {
				return fmt.Errorf("they gave %v, and reach says %v", got, said)
			}
			return nil
		})
	}
	t.Logf("%d calls were allowed and %d denied", counts[true], counts[false])
}

func startCallEnds(t *testing.T, node *harness.Node, set string, ends []callEnd) {
	t.Helper()
	var pods []*corev1.Pod
	for _, end := range ends {
		namespace, name, _ := strings.Cut(set+"-"+end.name, "/")
		pods = append(pods, harness.BusyboxPod(namespace, name, end.labels, end.ports...))
	}
	node.StartPods(t, pods...)
}

func podOf(t *testing.T, node *harness.Node, set string, end callEnd) *corev1.Pod {
	t.Helper()
	namespace, name, _ := strings.Cut(set+"-"+end.name, "/")
	return harness.As[corev1.Pod](t, node.List(t, "v1", "Pod", namespace).Where(func(pod *harness.Object) bool {
		return strings.HasPrefix(pod.GetName(), name)
	}).One(t))
}

func reachSays(t *testing.T, from, to *corev1.Pod, port int, input ...string) bool {
	t.Helper()
	args := append([]string{
		"reach", "--from", from.Namespace, "--from-ip", from.Status.PodIP, "--to", to.Namespace,
		"--port", fmt.Sprint(port), "--protocol=TCP",
	}, input...)
	for flag, pod := range map[string]*corev1.Pod{"--from-labels": from, "--to-labels": to} {
		for key, value := range pod.Labels {
			args = append(args, flag, key+"="+value)
		}
	}
	result := harness.Command{}.Run(t, suite.Binary(t), args...)
	outcome, _, _ := strings.Cut(result.Stdout, ":")
	if outcome != "allowed" && outcome != "denied" {
		t.Fatalf("reach does not decide %s: %+v", args, result)
	}
	return outcome == "allowed"
}

// makeCalls opens a TCP connection from a pod to each "IP:PORT", and says which were accepted.
func makeCalls(t *testing.T, node *harness.Node, from *corev1.Pod, addresses []string) map[string]bool {
	t.Helper()
	const script = `for address; do
  { nc -w 5 "${address%:*}" "${address#*:}" -e true && echo "$address true" || echo "$address false"; } &
done; wait`
	result := node.Exec(t, from.Namespace, from.Name, append([]string{"sh", "-c", script, "sh"}, addresses...)...)
	harness.Must(t, result.Err())
	accepted := map[string]bool{}
	for line := range strings.Lines(result.Stdout) {
		address, outcome, _ := strings.Cut(strings.TrimSpace(line), " ")
		accepted[address] = outcome == "true"
	}
	return accepted
}
