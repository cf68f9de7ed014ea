package generators

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// A namespace leaves a tenant that stays in two commits. In the first, that
// unit still holds it, as its new tenant wants it and marked against pruning.
// In the second, the units may sync in either order and nothing is deleted.

// heirsOf maps each tenant that hands over a namespace to the tenants that take one.
func heirsOf(resolved *fleet.Fleet) map[string][]*fleet.ResolvedTenant {
	heirs := map[string][]*fleet.ResolvedTenant{}
	for namespace := range resolved.Namespaces() {
		if from := namespace.Unit(); from != namespace.Tenant.Name && !slices.Contains(heirs[from], namespace.Tenant) {
			heirs[from] = append(heirs[from], namespace.Tenant)
		}
	}
	return heirs
}

// Contributors returns the tenants whose objects a unit may hold: its own, and those that take over a namespace.
func (g *Generator) Contributors(unit string) []*fleet.ResolvedTenant {
	if tenant := g.fleet.Tenant(unit); tenant != nil {
		return append([]*fleet.ResolvedTenant{tenant}, g.heirs[unit]...)
	}
	return nil
}

// Unit returns a tenant's unit. Outside a move, that is all of the tenant and no more.
func (g *Generator) Unit(name string) (*manifest.Unit, diag.Problems) {
	unit := &manifest.Unit{Name: name}
	var problems diag.Problems
	for _, tenant := range g.Contributors(name) {
		whole, found := g.Tenant(tenant)
		problems = append(problems, found...)
		for _, component := range whole.Components {
			held := slices.DeleteFunc(component.Objects, func(object *yaml.RNode) bool {
				return cmp.Or(whole.heldBy[object], tenant.Name) != name
			})
			if tenant.Name != name {
				keep(held...)
			}
			unit.Add(component.Name, held...)
		}
	}
	return unit, problems
}

// add adds what was made for one namespace, and remembers if another unit still holds it.
// What a controller has in the other namespaces that it watches goes with those.
func (u *TenantUnit) add(namespace *fleet.ResolvedNamespace, made *manifest.Unit, holders map[string]string) {
	for _, component := range made.Components {
		u.Add(component.Name, component.Objects...)
		for _, object := range component.Objects {
			if holder := cmp.Or(holders[manifest.IDOf(object).Namespace], namespace.Unit()); holder != u.Name {
				u.heldBy[object] = holder
			}
		}
	}
}

// holdersOf maps each of a tenant's namespaces to the unit that holds it.
func holdersOf(tenant *fleet.ResolvedTenant) map[string]string {
	holders := map[string]string{}
	for _, namespace := range tenant.Namespaces {
		holders[namespace.Name] = namespace.Unit()
	}
	return holders
}
