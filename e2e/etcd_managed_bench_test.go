package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/e2e/sandbox"
)

// BenchmarkManagedEtcd300 runs 300 tenants' generated Jobs on a managed etcd with the default settings, and then has
// cmd/etcdload hold what their ModelMeshes would. One node could not run the tenants' other objects.
func BenchmarkManagedEtcd300(b *testing.B) {
	const tenants, holdSeconds = 300, 60
	node, load := suite.Node(b), suite.Build(b, "./cmd/etcdload")
	set := node.FreshName("bench")
	var entries []string
	for i := range tenants {
		entries = append(entries, fmt.Sprintf("{name: tenant-%d}", i))
	}
	objects := suite.Render(b, tenantSetOf(set, `
operators: [{name: modelmesh, runtimes: []}]
etcd: [{name: main, managed: {replicas: 3}, restart: Reloader}]
tenants: [`+strings.Join(entries, ", ")+"]"))
	cluster := newManagedCluster(node, set, "main")
	defer cluster.logMembers(b)
	most := func(name string) float64 {
		return max(cluster.metric(b, 0, name), cluster.metric(b, 1, name), cluster.metric(b, 2, name))
	}
	shared := objects.Where(func(o *harness.Object) bool { return o.GetLabels()["tenantset.dev/tenant"] == "" })
	node.ImportImages(b, shared...)
	timed := func(unit string, objects harness.Objects) {
		start := time.Now()
		node.Deploy(b, objects...)
		node.AwaitReady(b, objects...)
		b.ReportMetric(time.Since(start).Seconds(), unit)
	}
	timed("s-to-start", shared)
	b.ReportMetric(most("process_resident_memory_bytes")/(1<<20), "MiB-empty")
	timed("s-to-onboard", objects.Kind("Job"))

	ca := copyOfSecret(b, node, "cert-manager", cluster.name+"."+cluster.namespace)
	args := []string{load, ca, strconv.Itoa(tenants), strconv.Itoa(holdSeconds)}
	for member := range 3 {
		args = append(args, cluster.url("https", member, 2379))
	}
	result := node.Run(b, sandbox.Node, args...)
	harness.Must(b, result.Err())
	for line := range strings.Lines(result.Stdout) {
		var value float64
		var unit string
		_, err := fmt.Sscan(line, &value, &unit)
		harness.Must(b, err)
		b.ReportMetric(value, unit)
	}
	b.ReportMetric(0, "ns/op")
}
