package status

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

// listLabelled returns the cluster's objects that have the set's label, of the kinds that the set has or may have had.
// It asks for all kinds at once, so that the checks of single objects find their lists ready.
func (c *checker) listLabelled() []*live.Object {
	wanted := slices.Clone(c.expected.needs.kinds)
	for _, kind := range generatedKinds() {
		if !slices.ContainsFunc(wanted, func(other schema.GroupVersionKind) bool { return other.GroupKind() == kind }) {
			wanted = append(wanted, kind.WithVersion(""))
		}
	}
	lists := make([][]*live.Object, len(wanted))
	var reading sync.WaitGroup
	for i, kind := range wanted {
		reading.Go(func() {
			list, _ := c.labelled(kind)
			lists[i] = list.Objects
		})
	}
	reading.Wait()
	return slices.Concat(lists...)
}

// findLeftovers returns, by unit, the objects that have the set's label and are not in its output.
func (c *checker) findLeftovers(labelled []*live.Object) map[string][]Finding {
	checked, seen := sets.New[string](), sets.New[manifest.ID]()
	for _, unit := range c.expected.units {
		checked.Insert(unit.name)
	}
	found := map[string][]Finding{}
	for _, object := range labelled {
		// A tenant can write any label, and must not make another tenant fail with one.
		unit := cmp.Or(c.expected.unitOf[object.Namespace], labelledUnit(object))
		// Controllers copy labels to what they make, and delete that themselves.
		if len(object.Owners) > 0 || c.expected.provided.Has(object.ID) || seen.Has(object.ID) ||
			c.expected.partial && !checked.Has(unit) {
			continue
		}
		seen.Insert(object.ID)
		finding, metadata := Finding{Type: LeftOver, Object: object.String()}, manifest.Get(object.Node(), "metadata")
		if manifest.Text(metadata, "annotations", manifest.FluxPruneAnnotation) == "disabled" {
			finding.Type = Kept
		} else if manifest.Text(metadata, "deletionTimestamp") != "" {
			finding.Message = beingDeleted(metadata)
		}
		found[unit] = append(found[unit], finding)
	}
	return found
}

func labelledUnit(object *live.Object) string {
	unit := manifest.SharedUnit
	if object.Group == argoGroup || object.Group == fluxGroup {
		unit = manifest.DeliveryUnit
	}
	return cmp.Or(object.Labels[manifest.TenantLabel], unit)
}

// checkLeftToTenant notes what an operator needs and the tenant has not created yet, such as storage-config.
func (c *checker) checkLeftToTenant(expected unit) (findings []Finding) {
	for _, namespace := range expected.namespaces {
		for _, id := range c.expected.leftToTenants[namespace.Name] {
			if _, absent := c.find(id); absent {
				findings = append(findings, Finding{Type: Awaited, Object: id.String(), Message: "the tenant creates it"})
			}
		}
	}
	return findings
}
