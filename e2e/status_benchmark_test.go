package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"tenantset.dev/tenantset/e2e/harness"
)

// BenchmarkStatusAgainstKubectl compares status on 300 tenants with `kubectl get` of the kinds that they have. They
// take turns, so that a busy moment does not decide. No controller runs, so status also follows every workload and
// Certificate to its cause, for which it lists more kinds than kubectl does.
func BenchmarkStatusAgainstKubectl(b *testing.B) {
	const tenants, rounds, target = 300, 5, 2.0
	var spec strings.Builder
	spec.WriteString(`clusterID: bench
mesh: {mode: Sidecar}
operators: [{name: modelmesh}, {name: seldon, profile: seldon-core}]
etcd:
  - name: main
    endpoints: ["https://etcd.etcd.svc:2379"]
    adminSecretRef: {name: etcd-admin}
    credentials: {certManager: {issuerRef: {name: etcd-clients}}}
    restart: Reloader
defaults: {operators: [{name: modelmesh}, {name: seldon}], etcd: {cluster: main}}
tenants:
`)
	for i := range tenants {
		fmt.Fprintf(&spec, "  - {name: t%d}\n", i)
	}
	path := harness.WriteFile(b, b.TempDir(), "tenantset.yaml", tenantSetOf("bench", spec.String()))
	objects, cluster := suite.RenderPath(b, path), harness.StartCluster(b, harness.Options{})
	// Every webhook makes each later write slower.
	const webhooks = "ValidatingWebhookConfiguration"
	applyOver(b, cluster, objects.Except(webhooks))
	applyOver(b, cluster, objects.Kind(webhooks))
	kinds := map[string]bool{}
	for _, object := range objects {
		kinds[strings.TrimSuffix(object.GetKind()+"."+object.GroupVersionKind().Group, ".")] = true
	}
	get := []string{
		"get", "--all-namespaces", strings.Join(slices.Sorted(maps.Keys(kinds)), ","), "--cache-dir", b.TempDir(),
	}
	runs := []struct {
		name, program string
		args          []string
		code          int
		says          string
		times         []time.Duration
	}{
		{name: "status", program: suite.Binary(b), args: []string{"status", path}, code: 1, says: "0 of 300 tenants ready"},
		{name: "kubectl-get", program: "kubectl", args: get, says: "t299"},
		{name: "kubectl-get-json", program: "kubectl", args: append(slices.Clone(get), "--output=json"), says: "t299"},
	}
	for range rounds {
		for i, run := range runs {
			start := time.Now()
			result := harness.Command{}.Run(b, run.program, append(run.args, "--kubeconfig", cluster.Kubeconfig)...)
			runs[i].times = append(runs[i].times, time.Since(start))
			if result.Code != run.code || !strings.Contains(result.Stdout, run.says) || i == 0 && len(result.Stdout) > 10_000 {
				b.Fatalf("%s: exit %d\n%.12000s\n%s", run.name, result.Code, result.Stdout, result.Stderr)
			}
		}
	}
	medians := make([]float64, len(runs))
	for i, run := range runs {
		medians[i] = slices.Sorted(slices.Values(run.times))[rounds/2].Seconds()
		b.ReportMetric(medians[i], run.name+"-s")
	}
	b.ReportMetric(float64(len(objects)), "objects")
	b.ReportMetric(medians[0]/medians[1], "ratio")
	if medians[0] > target*medians[1] {
		b.Errorf("status takes %.2f s, more than %v times the %.2f s of kubectl get", medians[0], target, medians[1])
	}
}
