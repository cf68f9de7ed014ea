package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// BenchmarkPodCreationWithGuardrails compares the median time to create a pod with and without 300 tenants'
// guardrails. They go on and off several times in one cluster, so that a busy moment does not decide. No pod runs.
func BenchmarkPodCreationWithGuardrails(b *testing.B) {
	const tenants, rounds, target = 300, 4, 1.5
	var spec strings.Builder
	spec.WriteString(`guardrails: {mode: Enforce}
mesh: {mode: Sidecar}
operators: [{name: modelmesh}, {name: seldon, profile: seldon-core}]
defaults:
  operators: [{name: modelmesh}, {name: seldon}]
  allow: {hosts: ["*.$(tenantset.tenant).example.com"], registries: [registry.example.com/ml], priorityClasses: [batch]}
tenants:
`)
	for i := range tenants {
		fmt.Fprintf(&spec, "  - {name: t%d}\n", i)
	}
	objects := suite.Render(b, tenantSetOf("bench", spec.String()))
	cluster := harness.StartCluster(b, harness.Options{})
	cluster.Apply(b, objects.Kind("Namespace")...)
	guardrails := objects.Kind("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")

	// An injected pod under a limit on registries meets every check.
	sample, created := harness.ParseOne(b, injectedPod("", "")), 0
	createPods := func() (times []time.Duration) {
		for i := range tenants {
			object := sample.DeepCopy()
			object.SetNamespace(fmt.Sprint("t", i))
			object.SetName(fmt.Sprint("pod-", created))
			created++
			start := time.Now()
			harness.Must(b, cluster.Client.Create(b.Context(), object))
			times = append(times, time.Since(start))
		}
		return times
	}
	createPods() // The API server looks each namespace's limits up once.
	var with, without []time.Duration
	for b.Loop() {
		for range rounds {
			without = append(without, createPods()...)
			cluster.Apply(b, guardrails...)
			awaitGuardrails(b, cluster, true)
			with = append(with, createPods()...)
			cluster.Delete(b, guardrails...)
			awaitGuardrails(b, cluster, false)
		}
	}
	ratio := medianMilliseconds(with) / medianMilliseconds(without)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMilliseconds(without), "ms-without")
	b.ReportMetric(medianMilliseconds(with), "ms-with")
	b.ReportMetric(ratio, "ratio")
	if ratio > target {
		b.Errorf("%.2f ms is %.2f times %.2f ms, and the target is %v",
			medianMilliseconds(with), ratio, medianMilliseconds(without), target)
	}
}

func medianMilliseconds(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

func awaitGuardrails(b *testing.B, cluster *harness.Cluster, want bool) {
	b.Helper()
	probe := harness.ParseOne(b, withMetadata("name: probe, namespace: t0", podOfImage("example.org/other")))
	harness.Eventually(b, fmt.Sprint("that the guardrails hold is ", want), func() error {
		if err := cluster.Client.Create(b.Context(), probe.DeepCopy(), client.DryRunAll); (err != nil) != want {
			return fmt.Errorf("a pod from another registry gives %w", err)
		}
		return nil
	})
}
