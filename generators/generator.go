package generators

import (
	"sync"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
)

// Generator makes the units of one fleet. Its methods may be called at once.
type Generator struct {
	fleet     *fleet.Fleet
	templates map[*fleet.Release]*operator.Template
	shared    []operator.SharedObject
	heirs     map[string][]*fleet.ResolvedTenant

	mutex sync.Mutex
	tuned map[variationKey]*operator.Template
}

// New returns a generator, given a template for each of the fleet's releases.
func New(resolved *fleet.Fleet, templates []*operator.Template) (*Generator, diag.Problems) {
	g := &Generator{fleet: resolved, heirs: heirsOf(resolved), templates: map[*fleet.Release]*operator.Template{}, tuned: map[variationKey]*operator.Template{}}
	var problems diag.Problems
	g.shared, problems = operator.Share(templates)
	for _, template := range templates {
		release := template.Release
		g.templates[release] = template
		_, found := template.Tune(operator.Variation{Tuning: release.Tuning}, release.At)
		problems = append(problems, found...)
	}
	return g, append(problems, g.checkClusterNames()...)
}

// Template returns a release as it was compiled.
func (g *Generator) Template(release *fleet.Release) *operator.Template {
	return g.templates[release]
}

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
