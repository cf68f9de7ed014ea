package generators

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/patch"
	"tenantset.dev/tenantset/internal/validate"
)

// The names in this file were released, so they keep working. tenantset itself uses none of them.

// New is ForFleet, given a template for each of the fleet's releases, with the problems of those releases.
func New(resolved *fleet.Fleet, templates []*operator.Template) (*Generator, diag.Problems) {
	releases, problems := operator.Combine(templates)
	return ForFleet(resolved, releases), append(problems, validate.New(resolved, releases).Fleet()...)
}

// Shared is SharedUnit, with objects that the caller may change in any way.
func (g *Generator) Shared() *manifest.Unit { return withOwnNodes(g.SharedUnit()) }

// Delivery is DeliveryUnit, with objects that the caller may change in any way.
func (g *Generator) Delivery() *manifest.Unit { return withOwnNodes(g.DeliveryUnit()) }

// withOwnNodes is for a caller that may edit with kyaml, which would change the parts that objects share.
func withOwnNodes(unit *manifest.Unit) *manifest.Unit {
	for object := range unit.All() {
		*object.YNode() = *manifest.Clone(object.YNode())
	}
	return unit
}

// TenantUnit is one tenant's unit, and what its patches did to it.
type TenantUnit struct {
	*manifest.Unit
	// Patched gives the fields of the patches that changed or deleted each object, in order.
	Patched map[*yaml.RNode][]*field.Path

	draft   *Draft
	changes patch.Changes
}

// Tenant returns all of one tenant, patched. The unit is of no use if the problems hold an error.
func (g *Generator) Tenant(tenant *fleet.ResolvedTenant) (TenantUnit, diag.Problems) {
	draft, problems := g.Draft(tenant)
	hasObjects := func(namespace *fleet.ResolvedNamespace) bool { return len(namespace.Objects()) > 0 }
	if len(tenant.ClusterObjects()) > 0 || slices.ContainsFunc(tenant.Namespaces, hasObjects) {
		problems = append(problems, diag.Errorf(tenant.At, "call package fn", "has objects, which this function cannot read"))
	}
	changes, found := patch.New().Tenant(tenant, draft.Unit, draft.Copies)
	draft.NoteTeamsWork(nil, changes)
	problems = slices.Concat(problems, found, changes.Forget(g.Finish(draft)))
	unit := TenantUnit{withOwnNodes(draft.Unit), map[*yaml.RNode][]*field.Path{}, draft, changes}
	for object, change := range changes {
		for _, at := range change.By {
			unit.Patched[object] = append(unit.Patched[object], field.NewPath(at.String()))
		}
	}
	return unit, problems
}

// Check is Tenant with the problems of the finished unit.
func (g *Generator) Check(tenant *fleet.ResolvedTenant) (TenantUnit, diag.Problems) {
	unit, problems := g.Tenant(tenant)
	return unit, append(problems, validate.New(g.fleet, g.releases).Tenant(tenant, unit.Unit, unit.changes)...)
}

// Unit returns a tenant's unit. Outside a move, that is all of the tenant and no more.
func (g *Generator) Unit(name string) (*manifest.Unit, diag.Problems) {
	unit := &manifest.Unit{Name: name}
	var problems diag.Problems
	for _, tenant := range g.Contributors(name) {
		whole, found := g.Tenant(tenant)
		whole.draft.AddTo(unit)
		problems = append(problems, found...)
	}
	return unit, problems
}

// Shape is equal for two tenants only if Check finds the same in both. A name can matter, so it is the name.
func (g *Generator) Shape(tenant *fleet.ResolvedTenant) string { return tenant.Name }

// HasPatches reports whether any patch is applied to a tenant's unit.
func HasPatches(tenant *fleet.ResolvedTenant) bool {
	isPatched := func(choice *fleet.ResolvedOperator) bool { return len(choice.Patches) > 0 }
	return len(tenant.Patches) > 0 || slices.ContainsFunc(tenant.Namespaces, func(n *fleet.ResolvedNamespace) bool {
		return slices.ContainsFunc(n.Operators, isPatched)
	})
}
