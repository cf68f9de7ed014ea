package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// GPUPool is the nodes that have one kind of GPU.
type GPUPool struct {
	// The name by which tenants' gpus refer to the pool.
	// +required
	Name string `json:"name"`
	// The extended resource by which a pod asks for one of its GPUs. Default: nvidia.com/gpu.
	Resource corev1.ResourceName `json:"resource,omitempty"`
	// The labels of its nodes, which Kueue adds to a pod's nodeSelector. Required where several pools have one resource.
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`
	// The tolerations for its nodes' taints, which Kueue adds to a pod.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// How many GPUs it has. The guarantees may not add up to more, and tenants can borrow the rest. Default: the sum of
	// the guarantees.
	Size *resource.Quantity `json:"size,omitempty"`
}

// GPUQuota is how many GPUs of one pool a tenant may use, in all of its namespaces together.
type GPUQuota struct {
	// A name from spec.gpuPools.
	// +required
	Pool string `json:"pool"`
	// How many the tenant can always have. Others borrow those that it leaves idle, until it asks for them. Default: 0.
	Guaranteed *resource.Quantity `json:"guaranteed,omitempty"`
	// How many it may have at most, borrowed ones included. Default: guaranteed.
	Max *resource.Quantity `json:"max,omitempty"`
}
