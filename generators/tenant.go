package generators

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/patch"
)

// Draft is all of one tenant's objects. It shares scalars with other drafts, so change it only through manifest.Set.
type Draft struct {
	Unit *manifest.Unit
	// Copies is the unit's objects that each of the tenant's operators has.
	Copies []patch.Copy

	operators []operatorCopy
	// heldBy names the unit of each object that is moving in from another tenant.
	heldBy map[*yaml.RNode]string
}

// Draft returns a tenant's objects as its patches see them. The problems are those of operator.Template.Tune.
func (g *Generator) Draft(tenant *fleet.ResolvedTenant) (*Draft, diag.Problems) {
	draft := &Draft{Unit: &manifest.Unit{Name: tenant.Name}, heldBy: map[*yaml.RNode]string{}}
	holders := holdersOf(tenant)
	var problems diag.Problems
	for _, namespace := range tenant.Namespaces {
		copies, found := g.operatorCopies(namespace)
		draft.operators, problems = append(draft.operators, copies...), append(problems, found...)
		draft.addNamespace(namespace, g.namespaceComponents(namespace, copies), holders)
	}
	for _, made := range draft.operators {
		draft.Copies = append(draft.Copies, patch.Copy{
			Choice: made.choice, Objects: made.Objects, Runs: len(made.Controllers) > 0,
		})
	}
	for object := range draft.Unit.All() {
		manifest.PutLabel(object, manifest.SetLabel, g.fleet.Name)
		manifest.PutLabel(object, manifest.TenantLabel, tenant.Name)
	}
	return draft, problems
}

// Finish adds to a draft what depends on the patched objects. It takes out and returns those that the tenant
// creates itself, which were there so that a patch that targets one is no error.
func (g *Generator) Finish(draft *Draft) (leftToTenant []*yaml.RNode) {
	leftToTenant = draft.Unit.Remove(func(object *yaml.RNode) bool { return isLeftToTenant(g.fleet, object) })
	for _, made := range draft.operators {
		made.prepareForRestarts()
	}
	for object := range draft.Unit.All() {
		markForGitOps(g.fleet, object)
	}
	return leftToTenant
}

// namespaceComponents calls each generator for one namespace.
func (g *Generator) namespaceComponents(namespace *fleet.ResolvedNamespace, copies []operatorCopy) []manifest.Component {
	s := namespaceScope{fleet: g.fleet, namespace: namespace}
	for _, made := range copies {
		s.controllers = append(s.controllers, made.Controllers...)
	}
	var resources []schema.GroupResource
	for _, choice := range namespace.Operators {
		resources = append(resources, g.Template(choice.Release).CustomResources...)
	}
	components := []manifest.Component{
		{Name: "namespaces", Objects: namespaceObjects(s)},
		{Name: "access", Objects: accessObjects(s, resources)},
		{Name: "network", Objects: networkPolicies(s)},
		{Name: "mesh", Objects: meshPolicies(s)},
		{Name: "etcd", Objects: etcdObjects(s)},
	}
	for _, made := range copies {
		components = append(components, manifest.Component{Name: made.component, Objects: made.Objects})
	}
	return components
}
