package manifest

// The names of a set's objects for GPUs, and Kueue's own.
const (
	KueueGroup = "kueue.x-k8s.io"
	// QueueLabel puts a workload into the LocalQueue that it names.
	QueueLabel = KueueGroup + "/queue-name"
	// GPUQueueName is each namespace's LocalQueue. One named default would capture every pod, ours too.
	GPUQueueName = "gpus"
	// GPUCeilingName is each namespace's ResourceQuota for the pools' resources.
	GPUCeilingName = "tenantset.gpus"
	// GPUComponent holds all of them in a unit.
	GPUComponent = "gpus"
)
