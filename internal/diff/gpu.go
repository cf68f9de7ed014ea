package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// holding is a tenant, or the shared unit for the GPUs that are guaranteed to nobody, and one pool.
type holding struct{ unit, pool string }

// poolQuota is what a ClusterQueue or the Cohort has of a pool.
type poolQuota struct {
	resource        string
	guaranteed, max int64
}

type holdings map[holding]poolQuota

func holdsPools(o object) bool {
	return o.component == manifest.GPUComponent && (o.id.Kind == "ClusterQueue" || o.id.Kind == "Cohort")
}

func isGPUCeiling(o object) bool {
	return o.component == manifest.GPUComponent && o.id.Kind == "ResourceQuota"
}

// compareGPUs reports quotas in the TenantSet's own words.
func (c *comparison) compareGPUs() {
	was, now := c.holdingsIn(c.old), c.holdingsIn(c.new)
	c.gpusReported = map[string]bool{}
	for _, key := range slices.SortedFunc(maps.Keys(sets.KeySet(was).Union(sets.KeySet(now))), compareHoldings) {
		from, to := was[key], now[key]
		if from.guaranteed == to.guaranteed && from.max == to.max {
			continue
		}
		text := phrasef("pool %s: guaranteed %s, max %s", key.pool,
			countChange(from.guaranteed, to.guaranteed), countChange(from.max, to.max))
		if !isTenant(key.unit) {
			text = phrasef("pool %s: guaranteed to nobody %s", key.pool, countChange(from.guaranteed, to.guaranteed))
		}
		// Less than before can stop pods that are running.
		c.add(change{
			place: place{unit: key.unit}, section: gpuQuota, text: text,
			dangerous: isTenant(key.unit) && (to.guaranteed < from.guaranteed || to.max < from.max),
		})
		c.gpusReported[key.unit] = true
	}
	for _, o := range c.touched() {
		if isGPUCeiling(o) && !c.isNew(o.unit) {
			c.compareCeilings(o, was, now)
		}
	}
}

func compareHoldings(a, b holding) int {
	return cmp.Or(cmp.Compare(a.unit, b.unit), cmp.Compare(a.pool, b.pool))
}

func (c *comparison) holdingsIn(all objects) holdings {
	found := holdings{}
	for _, o := range all.filter(holdsPools) {
		for _, group := range manifest.Items(o.get("spec", "resourceGroups")) {
			for _, flavor := range manifest.Items(group, "flavors") {
				// The flavor for CPU and memory has no pool's name after a dot.
				_, pool, isPool := strings.Cut(manifest.Text(flavor, "name"), ".")
				if quotas := manifest.Items(flavor, "resources"); isPool && len(quotas) > 0 {
					guaranteed := countAt(quotas[0], "nominalQuota")
					found[holding{c.currentName(o.unit), pool}] = poolQuota{
						manifest.Text(quotas[0], "name"), guaranteed, guaranteed + countAt(quotas[0], "borrowingLimit"),
					}
				}
			}
		}
	}
	return found
}

// countAt takes what is no quantity for 0. The change of such a field is then reported as any other's.
func countAt(mapping *yaml.Node, key string) int64 {
	text := manifest.Text(mapping, key)
	// A long exponent takes the parser minutes, and a tree's files may hold anything.
	if strings.ContainsAny(text, "eE") {
		return 0
	}
	count, _ := resource.ParseQuantity(text)
	return count.Value()
}

func countChange(from, to int64) phrase {
	if from == to {
		return phrasef("%d", to)
	}
	return phrasef("%d -> %d", from, to)
}

// compareCeilings leaves out a limit that only follows the tenant's max.
func (c *comparison) compareCeilings(ceiling object, was, now holdings) {
	before, after := c.old[ceiling.id], c.new[ceiling.id]
	for _, found := range edits(limitsOf(before), limitsOf(after)) {
		if len(found.path) == 0 {
			continue
		}
		key := found.path[0].Key
		if !c.gpusReported[c.currentName(ceiling.unit)] ||
			!c.followsMax(before, key, was) || !c.followsMax(after, key, now) {
			c.add(change{place: c.placeOf(ceiling), section: gpuQuota,
				text: phrasef("the namespace's limit on %s %s", strings.TrimPrefix(key, "requests."), found.what)})
		}
	}
}

func limitsOf(quota object) *yaml.Node {
	if quota.RNode == nil {
		return nil
	}
	return quota.get("spec", "hard")
}

func (c *comparison) followsMax(ceiling object, key string, all holdings) bool {
	var sum int64
	for held, quota := range all {
		if held.unit == c.currentName(ceiling.unit) && "requests."+quota.resource == key {
			sum += quota.max
		}
	}
	return manifest.Get(limitsOf(ceiling), key) != nil && countAt(limitsOf(ceiling), key) == sum
}

// isReportedAsGPUs reports whether a line of compareGPUs stands for the change to a field.
func (c *comparison) isReportedAsGPUs(o object, path fieldPath) bool {
	return holdsPools(o) && path.isIn("spec", "resourceGroups") && c.gpusReported[c.currentName(o.unit)] ||
		isGPUCeiling(o) && path.isIn("spec", "hard") && len(path) > 2
}

// concernsGPUs knows the specs of the objects for pools, and the keys for GPUs in any other quota.
func concernsGPUs(o object, path fieldPath) bool {
	if o.id.Kind == "ResourceQuota" && len(path) == 3 && path.isIn("spec", "hard") {
		return strings.Contains(path[2].Key, "gpu") || strings.Contains(path[2].Key, "nvidia.com/")
	}
	return o.component == manifest.GPUComponent && path.isIn("spec")
}
