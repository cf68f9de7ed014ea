package render

import (
	"sync/atomic"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Limits on the output, measured as its keys and values without YAML's indentation.
const (
	maxOutputMiB = 2048
	maxUnitMiB   = manifest.MaxUnitMiB
)

func outputTooLarge() diag.Problem {
	return diag.Errorf(diag.Spec("tenants"),
		"split the tenants among several TenantSets, or shorten what each namespace gets",
		"the output would be larger than the limit of %d MiB", maxOutputMiB)
}

func unitTooLarge(tenant *fleet.ResolvedTenant) diag.Problem {
	return diag.Errorf(tenant.At, "split its namespaces among several tenants, or shorten what each of them gets",
		"the output of tenant %s would be larger than the limit of %d MiB", tenant.Name, maxUnitMiB)
}

// checkExpectedSize refuses an output that is sure to be too large, before the time and memory for it are spent.
func (p *Plan) checkExpectedSize(releases *operator.Releases) diag.Problems {
	copySizes := map[*fleet.Release]int64{}
	for release, template := range releases.Templates {
		copySizes[release] = template.Size()
	}
	var total int64
	objectsSize := p.objects.Sizes()
	for _, tenant := range p.Fleet.Tenants {
		size := leastSize(tenant, copySizes, objectsSize)
		if size > maxUnitMiB<<20 {
			return diag.Problems{unitTooLarge(tenant)}
		}
		if total += size; total > maxOutputMiB<<20 {
			return diag.Problems{outputTooLarge()}
		}
	}
	if p.sampleIsTooLarge() {
		return diag.Problems{outputTooLarge()}
	}
	return nil
}

// leastSize adds up what a tenant's output repeats in each namespace.
func leastSize(
	tenant *fleet.ResolvedTenant, copySizes map[*fleet.Release]int64, objectsSize func(*fleet.ResolvedNamespace) int64,
) (size int64) {
	var names, subjects int
	for _, namespace := range tenant.Namespaces {
		names += len(namespace.Name)
	}
	for _, list := range [][]v1alpha1.Subject{tenant.Admins, tenant.Viewers} {
		for _, subject := range list {
			subjects += len("kind") + len(subject.Kind) + len("name") + len(subject.Name)
		}
	}
	for _, namespace := range tenant.Namespaces {
		if namespace.State == v1alpha1.Retired {
			continue
		}
		size += int64(subjects) + objectsSize(namespace)
		if namespace.Fenced() {
			size += int64(names)
		}
		if namespace.Owner == v1alpha1.OwnedByTenantSet {
			size += textSize(namespace.Labels) + textSize(namespace.Annotations)
		}
		for _, choice := range namespace.Operators {
			if len(choice.Watches) > 0 {
				size += copySizes[choice.Release] + tuningSize(choice.Tuning)
			}
		}
	}
	return size
}

func tuningSize(tuning v1alpha1.Tuning) int64 {
	size := textSize(tuning.Env)
	if tuning.Settings != nil {
		size += int64(len(tuning.Settings.Raw))
	}
	for _, runtime := range tuning.Runtimes {
		if runtime.Spec != nil {
			size += int64(len(runtime.Spec.Raw))
		}
	}
	return size
}

func textSize(entries map[string]string) (size int64) {
	for key, value := range entries {
		size += int64(len(key) + len(value))
	}
	return size
}

// sampledTenants is how many tenants, evenly spread over the set, stand for all.
const sampledTenants = 16

// sampleIsTooLarge reports whether the output would pass its limit if each tenant were the smallest of a sample.
// It sees what patches add. For an ordinary set, the first tenant settles it.
func (p *Plan) sampleIsTooLarge() bool {
	tenants := p.Fleet.Tenants
	if len(tenants) <= sampledTenants {
		return false
	}
	for i := range sampledTenants {
		tenant := tenants[i*(len(tenants)-1)/(sampledTenants-1)]
		if p.buildUnit(tenant.Name, new(findings)).Size()*int64(len(tenants)) <= maxOutputMiB<<20 {
			return false
		}
	}
	return true
}

// outputMeter measures the units as they are made, since patches can add any amount. It is safe for concurrent use.
type outputMeter struct{ total atomic.Int64 }

func (m *outputMeter) isFull() bool { return m.total.Load() > maxOutputMiB<<20 }

// buildWithin is buildUnit, but returns an empty unit once a limit is passed, since the render then fails.
func (p *Plan) buildWithin(meter *outputMeter, name string, found *findings) *manifest.Unit {
	if meter.isFull() {
		return &manifest.Unit{Name: name}
	}
	unit := p.buildUnit(name, found)
	size := unit.Size()
	meter.total.Add(size)
	if tenant := p.Fleet.Tenant(name); tenant != nil && size > maxUnitMiB<<20 {
		found.Add(unitTooLarge(tenant))
		found.toAudit = nil
		return &manifest.Unit{Name: name}
	}
	return unit
}
