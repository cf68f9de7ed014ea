package fleet

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const defaultGPUResource = "nvidia.com/gpu"

// GPUPool is an entry of spec.gpuPools, with its Resource defaulted.
type GPUPool struct {
	v1alpha1.GPUPool
	// Guaranteed is the sum of the tenants' guarantees.
	Guaranteed int64
	At         *diag.Path
}

// Total returns how many of the pool's GPUs Kueue hands out.
func (p *GPUPool) Total() int64 { return countOr(p.Size, p.Guaranteed) }

// GPUQuota is an entry of a tenant's gpus.
type GPUQuota struct {
	Pool            *GPUPool
	Guaranteed, Max int64
	At              *diag.Path
}

// GPUResources returns the resources of all pools, sorted.
func (f *Fleet) GPUResources() []corev1.ResourceName {
	var names []corev1.ResourceName
	for _, pool := range f.GPUPools {
		names = append(names, pool.Resource)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// GPUs returns what the namespace's pods may use: its tenant's quotas, unless it is retired.
func (n *ResolvedNamespace) GPUs() []GPUQuota {
	if n.State == v1alpha1.Retired {
		return nil
	}
	return n.Tenant.GPUs
}

// HasGPUQueue reports whether the namespace has a LocalQueue in a set with pools. Kueue stops a retired namespace's
// pods through it.
func (n *ResolvedNamespace) HasGPUQueue() bool {
	return len(n.Tenant.GPUs) > 0 || n.State == v1alpha1.Retired
}

// GPUCeiling returns the most of a resource that the namespace's pods may request, in all pools together.
func (n *ResolvedNamespace) GPUCeiling(name corev1.ResourceName) (ceiling int64) {
	for _, quota := range n.GPUs() {
		if quota.Pool.Resource == name {
			ceiling += quota.Max
		}
	}
	return ceiling
}

func (r *resolver) resolveGPUs() {
	before := len(r.Problems)
	r.resolveGPUPools()
	r.checkGPUsAsWritten(r.shared)
	for _, tenant := range r.fleet.Tenants {
		r.checkGPUsAsWritten(tenant.Layers.from(TenantLevel))
		r.resolveTenantGPUs(tenant)
		r.warnOfChangedQueue(tenant)
	}
	// Sums of counts that were refused would only repeat those errors.
	if len(r.fleet.GPUPools) > 0 && r.Problems[before:].Err() == nil && !r.lacksGPUCounts {
		r.checkGPUTotals()
	}
}

func (r *resolver) resolveGPUPools() {
	names := r.newNames("GPU pool")
	for i, written := range r.fleet.Spec.GPUPools {
		pool := &GPUPool{GPUPool: written, At: diag.Spec("gpuPools").Index(i)}
		pool.Resource = cmp.Or(pool.Resource, defaultGPUResource)
		if names.claim(pool.At.Child("name"), pool.Name) {
			r.checkPoolsApart(pool)
		}
		r.checkGPUPool(pool)
		r.fleet.GPUPools = append(r.fleet.GPUPools, pool)
	}
	slices.SortStableFunc(r.fleet.GPUPools, func(a, b *GPUPool) int { return cmp.Compare(a.Name, b.Name) })
}

func (r *resolver) gpuPool(name string) *GPUPool {
	if i := slices.IndexFunc(r.fleet.GPUPools, func(pool *GPUPool) bool { return pool.Name == name }); i >= 0 {
		return r.fleet.GPUPools[i]
	}
	return nil
}

// resolveTenantGPUs gives nothing to a tenant whose namespaces are all retired, so that its guarantee is free.
func (r *resolver) resolveTenantGPUs(tenant *ResolvedTenant) {
	entries, at := nearestList(tenant.Layers, func(s *settings) []v1alpha1.GPUQuota { return s.GPUs })
	if len(entries) == 0 || len(tenant.UnretiredNamespaceNames()) == 0 {
		return
	}
	for i, entry := range entries {
		quota := GPUQuota{Pool: r.gpuPool(entry.Pool), Guaranteed: countOr(entry.Guaranteed, 0)}
		quota.Max, quota.At = countOr(entry.Max, quota.Guaranteed), at.Child("gpus").Index(i)
		switch {
		case quota.Pool == nil:
			r.Add(r.unknownPool(quota.At, entry.Pool))
		case quota.Max > 0:
			quota.Pool.Guaranteed += quota.Guaranteed
			tenant.GPUs = append(tenant.GPUs, quota)
		}
	}
}

func countOr(count *resource.Quantity, fallback int64) int64 {
	if count == nil {
		return fallback
	}
	return count.Value()
}
