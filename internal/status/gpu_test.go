package status_test

import (
	"testing"

	"tenantset.dev/tenantset/internal/status"
)

func TestOnlyARetiredNamespacesQueueMayBeStopped(t *testing.T) {
	c := healthy(t, "gpuPools: [{name: h100}]\n"+
		"tenants: [{name: fraud, gpus: [{pool: h100, guaranteed: 1}]}, {name: old, state: Retired}]")
	const (
		kueue   = "kueue.x-k8s.io/v1beta2"
		active  = `status: {conditions: [{type: Active, status: "True"}]}`
		stopped = `spec: {stopPolicy: HoldAndDrain},
  status: {conditions: [{type: Active, status: "False", message: is stopped}]}`
	)
	c.edit(kueue, "Workload fraud/train", "")
	c.edit(kueue, "ClusterQueue tenantset-ml.fraud", active)
	c.edit(kueue, "ClusterQueue tenantset-ml.old", active)
	c.edit(kueue, "LocalQueue fraud/gpus", active)
	c.edit(kueue, "LocalQueue old/gpus", stopped)
	want(t, c.check(), status.Ready)
	c.edit(kueue, "LocalQueue fraud/gpus", stopped)
	want(t, c.check(), status.NotReady, "LocalQueue fraud/gpus", "!LocalQueue old/gpus")
}
