package randomset

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawGPUPools(t *rapid.T, set *v1alpha1.TenantSet) {
	if oneOf(t, true, true, false) {
		return
	}
	for _, name := range oneOf(t, []string{"h100"}, []string{"no", "h100", "1e3"}) {
		set.Spec.GPUPools = append(set.Spec.GPUPools, v1alpha1.GPUPool{
			Name: name, Resource: oneOf[corev1.ResourceName](t, "", "nvidia.com/gpu", "amd.com/gpu"),
			NodeLabels: map[string]string{"example.com/gpu": name, "tier": awkwardLabel(t)},
			Tolerations: maybe(t, []corev1.Toleration{
				oneOf(t, corev1.Toleration{Operator: "Exists"}, corev1.Toleration{Key: "gpu", Value: name, Effect: "NoSchedule"}),
			}),
			// It is more than four tenants can be guaranteed.
			Size: maybe(t, new(resource.MustParse("5000"))),
		})
	}
}

func drawGPUs(t *rapid.T, l *layer) {
	if l.tenantSettings == nil || l.set.Spec.GPUPools == nil || maybe(t, true) {
		return
	}
	for _, pool := range l.set.Spec.GPUPools {
		guaranteed, most := new(resource.MustParse(oneOf(t, "0", "8", "1e3"))), new(resource.MustParse("1200"))
		l.tenantSettings.GPUs = append(l.tenantSettings.GPUs, oneOf(t, nil,
			[]v1alpha1.GPUQuota{{Pool: pool.Name, Guaranteed: guaranteed}},
			[]v1alpha1.GPUQuota{{Pool: pool.Name, Max: most}},
			[]v1alpha1.GPUQuota{{Pool: pool.Name, Guaranteed: guaranteed, Max: most}})...)
	}
}
