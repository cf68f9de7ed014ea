package fleet

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/validate/apirules"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	// maxFlavorEntries is how many nodeLabels, and how many tolerations, Kueue takes in a ResourceFlavor.
	maxFlavorEntries = 8
	// A ClusterQueue has a group for each resource, with a flavor for each pool. Kueue takes 16 groups, one of which is
	// for CPU and memory, and reports on 64 flavors.
	maxGPUResources, maxGPUPools = 15, 63
	// maxGPUCount leaves room for a resource that counts a GPU's memory, and keeps sums from overflowing.
	maxGPUCount = 1_000_000_000
)

var extendedResource = format{apirules.IsExtended, "an extended resource",
	"write it as a pod's limits do, like nvidia.com/gpu or amd.com/gpu"}

func (r *resolver) checkGPUPool(pool *GPUPool) {
	r.check(extendedResource, pool.At.Child("resource"), string(pool.Resource))
	r.checkLabels(pool.At.Child("nodeLabels"), pool.NodeLabels)
	r.Add(apirules.Scheduling(pool.At, pool.Tolerations, nil)...)
	r.checkGPUCount(pool.At.Child("size"), pool.Size)
	r.checkKueueLimit(pool.At.Child("nodeLabels"), len(pool.NodeLabels), maxFlavorEntries, "entries")
	r.checkKueueLimit(pool.At.Child("tolerations"), len(pool.Tolerations), maxFlavorEntries, "entries")
}

func (r *resolver) checkKueueLimit(at *diag.Path, count, limit int, what string) {
	if count > limit {
		r.Fail(at, "list fewer", "has %d %s, and Kueue takes %d", count, what, limit)
	}
}

// checkPoolsApart compares a pool with those before it. Only nodeLabels keep a pod on the pool that it is charged to.
func (r *resolver) checkPoolsApart(pool *GPUPool) {
	const remedy = "give both pools one label key, each with a value of its own"
	for _, other := range r.fleet.GPUPools {
		common, differ := 0, false
		for key, value := range pool.NodeLabels {
			if theirs, has := other.NodeLabels[key]; has {
				common, differ = common+1, differ || theirs != value
			}
		}
		switch at := pool.At.Child("nodeLabels"); {
		case differ || other.Resource != pool.Resource:
		case common == min(len(pool.NodeLabels), len(other.NodeLabels)):
			r.FailOnce(at, remedy, "does not tell the pool from %s, which also has %s, so a pod of one could take the "+
				"other's GPUs", other.Name, pool.Resource)
		default:
			r.WarnOnce(at, remedy, "has no key with another value than in %s, so Kueue cannot tell which of the two "+
				"pools a pod's nodeSelector asks for", other.Name)
		}
	}
}

// checkGPUCount reports whether a count is sound or left out.
func (r *resolver) checkGPUCount(at *diag.Path, count *resource.Quantity) bool {
	switch {
	case count == nil:
		wasRejected := r.fleet.Input.Rejected(diag.Problem{At: at})
		r.lacksGPUCounts = r.lacksGPUCounts || wasRejected
		return !wasRejected
	case count.Format == resource.BinarySI || count.CmpInt64(maxGPUCount) > 0:
		r.Fail(at, "write a plain number, such as 8", "%s is not a number of GPUs", count)
	case count.CmpInt64(count.Value()) != 0:
		r.Fail(at, "use a whole number; to share a GPU, make a pool of its MIG or time-sliced resource",
			"%g is a fraction, and a pod takes whole GPUs", count.AsApproximateFloat64())
	default:
		return true
	}
	return false
}

func (r *resolver) checkGPUsAsWritten(layers Layers) {
	for _, layer := range layers {
		listed := map[string]bool{}
		for i, entry := range layer.Settings.GPUs {
			at := layer.At.Child("gpus").Index(i)
			if listed[entry.Pool] {
				r.Fail(at.Child("pool"), "keep one entry", "the pool %.80q is listed twice", entry.Pool)
			}
			listed[entry.Pool] = true
			// A nearer layer may replace the list on the clusters that lack the pool.
			if r.gpuPool(entry.Pool) == nil {
				r.ifEverywhere = append(r.ifEverywhere, r.unknownPool(at, entry.Pool))
			}
			r.checkGPUCounts(at, entry)
		}
	}
}

func (r *resolver) unknownPool(entry *diag.Path, name string) diag.Problem {
	known := namesOf(r.fleet.GPUPools, func(pool *GPUPool) string { return pool.Name })
	known = slices.DeleteFunc(known, func(name string) bool { return name == "" })
	remedy := "declare it in spec.gpuPools"
	if len(r.fleet.Spec.Clusters) > 0 {
		remedy += ", or give the tenant other gpus in its entry for the cluster"
	}
	return diag.Errorf(entry.Child("pool"), diag.Suggest(name, known, remedy), "no GPU pool is named %.80q", name)
}

func (r *resolver) checkGPUCounts(at *diag.Path, entry v1alpha1.GPUQuota) {
	isSound := r.checkGPUCount(at.Child("guaranteed"), entry.Guaranteed)
	isSound = r.checkGPUCount(at.Child("max"), entry.Max) && isSound
	switch guaranteed := countOr(entry.Guaranteed, 0); {
	case !isSound:
	case countOr(entry.Max, guaranteed) < guaranteed:
		r.Fail(at.Child("max"), fmt.Sprintf("use %d or more, or leave it out to borrow nothing", guaranteed),
			"%s is below guaranteed, which max includes", entry.Max)
	case entry.Guaranteed == nil && entry.Max == nil:
		r.Fail(at, "set guaranteed, max or both", "gives no GPUs")
	}
}

// warnOfChangedQueue finds a LocalQueue that gets another ClusterQueue, which the API server refuses.
func (r *resolver) warnOfChangedQueue(tenant *ResolvedTenant) {
	if delivery := r.fleet.Spec.Delivery; len(r.fleet.GPUPools) == 0 || delivery != nil && delivery.Flux != nil {
		return
	}
	nameOf := func(n *ResolvedNamespace) string { return n.Name }
	lacksQueue := func(n *ResolvedNamespace) bool { return !n.HasGPUQueue() }
	queued := slices.DeleteFunc(slices.Clone(tenant.Namespaces), lacksQueue)
	if len(queued) == 0 {
		return
	}
	warn := func(at *diag.Path, where string) {
		r.WarnOnce(at, "once this is committed, run `kubectl delete localqueue "+manifest.GPUQueueName+"` in "+where+
			", which stops no pod; remove this field when it has synced",
			"gives a LocalQueue another ClusterQueue, which cannot be applied until the LocalQueue is deleted")
	}
	if r.fleet.Spec.RenamedFrom != "" {
		warn(diag.Spec("renamedFrom"), "each namespace that has one")
	}
	if renamedFrom, at := nearest(tenant.Layers, func(s *settings) string { return s.RenamedFrom }); renamedFrom != "" {
		warn(at.Child("renamedFrom"), strings.Join(namesOf(queued, nameOf), " and "))
	}
	for _, namespace := range queued {
		if namespace.Entry.MovingFrom != "" {
			warn(namespace.At.Child("movingFrom"), namespace.Name)
		}
	}
}

// checkGPUTotals finds the promises that the pools or the namespaces' quotas cannot keep.
func (r *resolver) checkGPUTotals() {
	resources := r.fleet.GPUResources()
	r.checkKueueLimit(diag.Spec("gpuPools"), len(r.fleet.GPUPools), maxGPUPools, "pools")
	r.checkKueueLimit(diag.Spec("gpuPools"), len(resources), maxGPUResources, "resources")
	for _, pool := range r.fleet.GPUPools {
		if pool.Guaranteed > pool.Total() {
			r.Fail(pool.At.Child("size"), "guarantee fewer, and let tenants borrow the rest with max",
				"is %d, but the tenants are guaranteed %d GPUs of %s", pool.Total(), pool.Guaranteed, pool.Name)
		}
	}
	for _, tenant := range r.fleet.Tenants {
		for _, quota := range tenant.GPUs {
			if pool := quota.Pool; quota.Max > max(pool.Total(), pool.Guaranteed) {
				r.WarnOnce(quota.At.Child("max"), "lower it, or give the number of the pool's GPUs as its size",
					"%d cannot be reached, since %s hands out %d GPUs in all", quota.Max, pool.Name, pool.Total())
			}
		}
		for _, name := range resources {
			r.checkQuotaAgainstGPUs(tenant, name)
		}
	}
}

// checkQuotaAgainstGPUs lets `quota` hold a namespace lower, as long as the tenant's namespaces together reach max.
func (r *resolver) checkQuotaAgainstGPUs(tenant *ResolvedTenant, name corev1.ResourceName) {
	key := requestsPrefix + name
	var ceiling, reachable int64
	var lowered *ResolvedNamespace
	for _, namespace := range tenant.Namespaces {
		if namespace.State == v1alpha1.Retired {
			continue
		}
		ceiling = namespace.GPUCeiling(name)
		limit, isSet := namespace.Quota[key]
		switch {
		case !isSet || namespace.Owner == v1alpha1.OwnedByKubeflow:
			reachable += ceiling
		case limit.CmpInt64(ceiling) > 0:
			r.FailOnce(namespace.QuotaAt(key), "remove it, and give the tenant those GPUs in gpus",
				"is %s, but gpus gives tenant %s %s", &limit, tenant.Name, atMost(ceiling))
			reachable += ceiling
		default:
			reachable, lowered = reachable+limit.Value(), namespace
		}
	}
	if reachable < ceiling {
		r.FailOnce(lowered.QuotaAt(key), "remove it, since gpus sets that limit",
			"holds tenant %s to %d in %s, but gpus gives it %s",
			tenant.Name, reachable, strings.Join(tenant.UnretiredNamespaceNames(), " and "), atMost(ceiling))
	}
}

func atMost(count int64) string {
	if count == 0 {
		return "none"
	}
	return fmt.Sprint("up to ", count)
}
