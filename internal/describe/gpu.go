package describe

import (
	"fmt"
	"slices"
	"text/tabwriter"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// GPUPool is an entry of spec.gpuPools.
type GPUPool struct {
	Name     string              `json:"name"`
	Resource corev1.ResourceName `json:"resource"`
	// Size is how many GPUs are handed out: the pool's size, or else Guaranteed, the sum of the tenants' guarantees.
	Size       int64       `json:"size"`
	Guaranteed int64       `json:"guaranteed"`
	Tenants    []GPUTenant `json:"tenants"`
}

// GPUTenant is what one tenant has of a pool.
type GPUTenant struct {
	Name       string `json:"name"`
	Guaranteed int64  `json:"guaranteed"`
	Max        int64  `json:"max"`
}

func gpuPoolsOf(resolved *fleet.Fleet) (pools []GPUPool) {
	for _, pool := range resolved.GPUPools {
		pools = append(pools, GPUPool{pool.Name, pool.Resource, pool.Total(), pool.Guaranteed, []GPUTenant{}})
	}
	for _, tenant := range resolved.Tenants {
		for _, quota := range tenant.GPUs {
			pool := &pools[slices.Index(resolved.GPUPools, quota.Pool)]
			pool.Tenants = append(pool.Tenants, GPUTenant{tenant.Name, quota.Guaranteed, quota.Max})
		}
	}
	return pools
}

func (r *Report) writeGPUs(p *page) {
	if len(r.GPUPools) == 0 {
		return
	}
	p.heading("GPUs by pool and tenant")
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  \tguaranteed\tmax")
	for _, pool := range r.GPUPools {
		fmt.Fprintf(table, "  %s (%s)\t%d\t%d\n", pool.Name, pool.Resource, pool.Guaranteed, pool.Size)
		for _, tenant := range pool.Tenants {
			fmt.Fprintf(table, "    %s\t%d\t%d\n", tenant.Name, tenant.Guaranteed, tenant.Max)
		}
	}
	_ = table.Flush() // It writes to memory.
	fmt.Fprintln(p, "  A pool's own line is for all tenants together. A tenant that is not listed gets none.")
}

func (c *checklist) addGPUs(resolved *fleet.Fleet) {
	if len(resolved.GPUPools) == 0 {
		return
	}
	c.add(true, "Kueue 0.17 or later, with its integrations for pods and Jobs, and manageJobsWithoutQueueName left off")
	c.add(true, "Kueue's resources.excludeResourcePrefixes set for any other device that GPU pods request, such as RDMA")
	for _, pool := range resolved.GPUPools {
		nodes := "the nodes"
		if len(pool.NodeLabels) > 0 {
			nodes += " with " + labels.Set(pool.NodeLabels).String()
		}
		c.add(pool.Total() > 0, "%d of %s on %s, used by nothing outside the set", pool.Total(), pool.Resource, nodes)
	}
	guardrails := resolved.Spec.Guardrails
	c.add(guardrails == nil || guardrails.Mode != v1alpha1.EnforceGuardrails,
		"guardrails with mode: Enforce, without which a pod can take GPUs outside its queue and keep them")
}
