package generators

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// TenantUnit is one tenant's unit, and what its patches did to it.
type TenantUnit struct {
	*manifest.Unit
	// Patched gives the fields of the patches that changed or deleted each object, in order.
	Patched map[*yaml.RNode][]*diag.Path
	// heldBy names the unit of each object that is moving in from another tenant.
	heldBy map[*yaml.RNode]string
}

// Tenant returns all of one tenant. The unit is of no use if the problems hold an error.
func (g *Generator) Tenant(tenant *fleet.ResolvedTenant) (TenantUnit, diag.Problems) {
	unit := TenantUnit{Unit: &manifest.Unit{Name: tenant.Name}, heldBy: map[*yaml.RNode]string{}}
	holders := holdersOf(tenant)
	var copies []operatorCopy
	var problems diag.Problems
	for _, namespace := range tenant.Namespaces {
		made, found := g.operatorCopies(namespace)
		copies, problems = append(copies, made...), append(problems, found...)
		part := &manifest.Unit{}
		g.addNamespace(part, namespace, made)
		unit.add(namespace, part, holders)
	}
	for _, component := range unit.Components {
		for _, object := range component.Objects {
			manifest.PutLabel(object, manifest.SetLabel, g.fleet.Name)
			manifest.PutLabel(object, manifest.TenantLabel, tenant.Name)
		}
	}
	problems = append(problems, unit.patch(tenant, copies)...)
	problems = append(problems, unit.leaveToTenant(g.fleet)...)
	for _, made := range copies {
		made.prepareForRestarts()
	}
	for _, component := range unit.Components {
		for _, object := range component.Objects {
			markForGitOps(g.fleet, object)
		}
	}
	return unit, problems
}

// remove takes objects out of the unit, and the components that this leaves empty.
func (u *TenantUnit) remove(unwanted func(*yaml.RNode) bool) {
	for i := range u.Components {
		u.Components[i].Objects = slices.DeleteFunc(u.Components[i].Objects, unwanted)
	}
	u.Components = slices.DeleteFunc(u.Components, func(c manifest.Component) bool { return len(c.Objects) == 0 })
}

func (g *Generator) addNamespace(unit *manifest.Unit, namespace *fleet.ResolvedNamespace, copies []operatorCopy) {
	s := site{fleet: g.fleet, namespace: namespace}
	for _, made := range copies {
		s.controllers = append(s.controllers, made.Controllers...)
	}
	var resources []schema.GroupResource
	for _, operator := range namespace.Operators {
		resources = slices.Concat(resources, g.templates[operator.Release].CustomResources)
	}
	unit.Add("namespaces", namespaceObjects(s)...)
	unit.Add("access", accessObjects(s, resources)...)
	unit.Add("network", networkPolicies(s)...)
	unit.Add("mesh", meshPolicies(s)...)
	if namespace.Etcd != nil {
		unit.Add("etcd", etcdObjects(s)...)
	}
	for _, made := range copies {
		unit.Add("operator-"+made.name, made.Objects...)
	}
}
