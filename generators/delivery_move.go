package generators

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// A namespace leaves a tenant that stays in two commits. In the first, that
// unit still holds it, as its new tenant wants it and marked against pruning.
// In the second, the units may sync in either order and nothing is deleted.

func receiversOf(resolved *fleet.Fleet) map[string][]*fleet.ResolvedTenant {
	receivers := map[string][]*fleet.ResolvedTenant{}
	for namespace := range resolved.Namespaces() {
		if from := namespace.Unit(); from != namespace.Tenant.Name && !slices.Contains(receivers[from], namespace.Tenant) {
			receivers[from] = append(receivers[from], namespace.Tenant)
		}
	}
	return receivers
}

// Contributors returns the tenants whose objects a unit may hold: its own, and those that take over a namespace.
func (g *Generator) Contributors(unit string) []*fleet.ResolvedTenant {
	if tenant := g.fleet.Tenant(unit); tenant != nil {
		return append([]*fleet.ResolvedTenant{tenant}, g.receivers[unit]...)
	}
	return nil
}

// AddTo gives a unit the objects of a finished draft that it holds. Outside a move, the tenant's own unit holds all.
func (d *Draft) AddTo(unit *manifest.Unit) {
	for _, component := range d.Unit.Components {
		for _, object := range component.Objects {
			if cmp.Or(d.heldBy[object], d.Unit.Name) != unit.Name {
				continue
			}
			if d.Unit.Name != unit.Name {
				preventPruning(object)
			}
			unit.Add(component.Name, object)
		}
	}
}

// add adds what was made for one namespace, and remembers if another unit still holds it.
// What a controller has in the other namespaces that it watches goes with those.
func (d *Draft) add(namespace *fleet.ResolvedNamespace, component string, objects []*yaml.RNode) {
	d.Unit.Add(component, objects...)
	for _, object := range objects {
		in := manifest.Text(object.YNode(), "metadata", "namespace")
		if holder := cmp.Or(d.unitOf[in], namespace.Unit()); holder != d.Unit.Name {
			d.heldBy[object] = holder
		}
	}
}
