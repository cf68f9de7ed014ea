package validate

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkQuotas warns of a quota under which the namespace's own objects, or their pods and volumes, cannot all be made.
func (c *tenantCheck) checkQuotas(namespace *fleet.ResolvedNamespace) {
	// A quota that is listed in objects is among the changes.
	if len(namespace.Quota)+len(c.changes) == 0 || namespace.State == v1alpha1.Retired {
		return
	}
	objects := make([]*yaml.RNode, 0, 64)
	for object := range c.unit.All() {
		if manifest.Text(object.YNode(), "metadata", "namespace") == namespace.Name {
			objects = append(objects, object)
		}
	}
	for _, object := range objects {
		if len(c.fleet.GPUPools) > 0 && manifest.IDOf(object).Name == manifest.GPUCeilingName {
			continue // checkGPUs covers it.
		}
		// A quota with a scope counts only some pods.
		if node := object.YNode(); manifest.Text(node, "kind") == "ResourceQuota" &&
			manifest.Get(node, "spec", "scopes") == nil && manifest.Get(node, "spec", "scopeSelector") == nil {
			c.checkQuota(namespace, object, objects)
		}
	}
}

func (c *tenantCheck) checkQuota(namespace *fleet.ResolvedNamespace, quota *yaml.RNode, objects []*yaml.RNode) {
	// written is the limits that come from the field quota.
	hard, written := namespace.Quota, namespace.Quota
	change, changed := c.changes[quota]
	if changed {
		hard, written = amountsOf(quota.YNode(), "spec", "hard"), amountsOf(change.Before.YNode(), "spec", "hard")
	}
	counted := usageOf(hard, objects)
	for _, key := range slices.Sorted(maps.Keys(hard)) {
		limit, needed := hard[key], counted.used[key]
		if counted.unsized[key] == "" && needed.Cmp(limit) <= 0 {
			continue
		}
		at, verb := namespace.QuotaAt(key), "is"
		if amount, set := written[key]; !set || !amount.Equal(limit) {
			at, verb = change.Last(), "sets the quota's "+string(key)+" to"
		}
		if container := counted.unsized[key]; container != "" {
			c.Warn(at, "set it in the operator's resources or with a patch, or add a LimitRange with a default to objects",
				"refuses every pod that sets no %s, and in %s the %s sets none", key, namespace.Name, container)
			continue
		}
		c.Warn(at, "raise it to at least "+needed.String()+", plus what the tenant's own workloads need",
			"%s %s, but what the TenantSet puts in %s needs %s (%s), so some of that is never created",
			verb, &limit, namespace.Name, &needed, diag.Examples(namesOf(counted.users[key])))
	}
}

func namesOf(ids []manifest.ID) []string {
	var names []string
	for _, id := range ids {
		names = append(names, id.Kind+" "+id.Name)
	}
	return slices.Compact(names)
}
