package generators

import (
	"sync"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/scope"
	"tenantset.dev/tenantset/schemas"
)

// Generator makes the units of one fleet. Its methods may be called at once.
type Generator struct {
	fleet     *schemas.Fleet
	templates map[*schemas.Release]*scope.Template
	shared    []scope.SharedObject
	heirs     map[string][]*schemas.ResolvedTenant

	mutex sync.Mutex
	tuned map[variationKey]*scope.Template
}

// New returns a generator, given a template for each of the fleet's releases.
func New(fleet *schemas.Fleet, templates []*scope.Template) (*Generator, manifest.Problems) {
	g := &Generator{fleet: fleet, heirs: heirsOf(fleet), templates: map[*schemas.Release]*scope.Template{}, tuned: map[variationKey]*scope.Template{}}
	var problems manifest.Problems
	g.shared, problems = scope.Share(templates)
	for _, template := range templates {
		release := template.Release
		g.templates[release] = template
		_, found := template.Tune(scope.Variation{Tuning: release.Tuning}, release.Path)
		problems = append(problems, found...)
	}
	return g, append(problems, g.checkClusterNames()...)
}

// Template returns a release as it was compiled.
func (g *Generator) Template(release *schemas.Release) *scope.Template { return g.templates[release] }

// Delivery returns the objects that have a GitOps tool apply the other units.
func (g *Generator) Delivery() *manifest.Unit {
	return g.finish(deliveryUnit(g.fleet))
}

// finish marks a unit that belongs to no tenant.
func (g *Generator) finish(unit *manifest.Unit) *manifest.Unit {
	for _, component := range unit.Components {
		for _, object := range component.Objects {
			manifest.PutLabel(object, manifest.SetLabel, g.fleet.Name)
			markForGitOps(g.fleet, object)
		}
	}
	return unit
}
