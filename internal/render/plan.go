// Package render is the one path from a TenantSet to its units, which every host takes.
//
// Prepare makes each selected unit once, checks that very unit, and stores it in a compact form.
// Only when all have passed does it return a Plan that yields them, so output is all or nothing.
package render

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/generators"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/objects"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/operator/profiles"
	"tenantset.dev/tenantset/internal/patch"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/internal/validate"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Input is everything that a render depends on.
type Input struct {
	// Documents holds one TenantSet. Unrelated documents are ignored.
	Documents []manifest.Document
	Sources   source.Loader
	// Only names the units wanted. Empty means the shared one and every tenant's.
	Only []string
	// Cluster says which clusters are wanted.
	Cluster fleet.Choice
	Form    Form
}

// Plan is a render of one cluster that can no longer fail on its input.
type Plan struct {
	Fleet    *fleet.Fleet
	Warnings diag.Problems
	// Selected is the names of the units that Units yields, in apply order.
	Selected []string
	// OnUnit, if set, is called as each unit is handed out, possibly from several goroutines.
	OnUnit func()

	generator *generators.Generator
	objects   *objects.Catalog
	patcher   *patch.Patcher
	validator validate.Validator
	// shared makes the shared unit, which the audit of patches reads too. It must not be changed.
	shared func() *manifest.Unit
	store  store
	form   Form
}

// newPlan makes and checks the selected units of one cluster. Its Warnings may hold errors.
func newPlan(resolved *fleet.Fleet, in Input) *Plan {
	plan := &Plan{Fleet: resolved, patcher: patch.New(), store: store{}, form: in.Form}
	plan.choose(in.Only)
	problems := resolved.Mark(resolved.Locate(plan.build(in.Sources)))
	plan.Warnings = slices.Concat(resolved.Warnings, problems).JoinClusters()
	return plan
}

// build stops after a step with an error, which the later steps would only repeat.
func (p *Plan) build(sources source.Loader) diag.Problems {
	templates, problems := compile(p.Fleet, sources)
	if problems.Err() != nil {
		return problems
	}
	releases, conflicts := operator.Combine(templates)
	p.generator, p.validator = generators.ForFleet(p.Fleet, releases), validate.New(p.Fleet, releases)
	p.shared = sync.OnceValue(p.generator.SharedUnit)
	if problems = slices.Concat(problems, conflicts, p.validator.Fleet()); problems.Err() != nil {
		return problems
	}
	if problems = append(problems, p.readObjects(releases, sources)...); problems.Err() != nil {
		return problems
	}
	if tooLarge := p.checkExpectedSize(releases); tooLarge != nil {
		return append(problems, tooLarge...)
	}
	return append(problems, p.buildSelected()...)
}

func compile(resolved *fleet.Fleet, sources source.Loader) ([]*operator.Template, diag.Problems) {
	var templates []*operator.Template
	var problems diag.Problems
	for _, release := range resolved.Releases {
		install, err := installOf(release, sources)
		if err != nil {
			problems = append(problems, source.Problem(release.At.Child("source"), err))
			continue
		}
		problems = append(problems, source.WarnOfUnread(sources, release.Source, release.At.Child("source"))...)
		template, found := operator.Compile(install, release)
		templates, problems = append(templates, template), append(problems, found...)
	}
	return templates, problems
}

func installOf(release *fleet.Release, sources source.Loader) ([]manifest.Document, error) {
	switch {
	case release.Install == v1alpha1.External:
		return nil, nil
	case release.Source == "":
		return profiles.Install(release.ProfileName)
	}
	return source.Load(sources, release.Source)
}

// choose turns the names asked for into units in apply order.
func (p *Plan) choose(only []string) {
	wanted := sets.New(only...)
	p.Selected = slices.DeleteFunc(p.UnitNames(), func(name string) bool {
		return !wanted.Has(name) && (len(only) > 0 || name == manifest.DeliveryUnit)
	})
}

func (p *Plan) hasUnit(name string) bool {
	isDelivery := name == manifest.DeliveryUnit && p.Fleet.Spec.Delivery != nil
	return isDelivery || name == manifest.SharedUnit || p.Fleet.Tenant(name) != nil
}

// UnitNames returns the names of all units, selected or not, in apply order.
func (p *Plan) UnitNames() []string {
	names := []string{manifest.SharedUnit}
	for _, tenant := range p.Fleet.Tenants {
		names = append(names, tenant.Name)
	}
	if p.Fleet.Spec.Delivery != nil {
		names = append(names, manifest.DeliveryUnit)
	}
	return names
}

// Template returns a release as it was compiled.
func (p *Plan) Template(release *fleet.Release) *operator.Template {
	return p.generator.Template(release)
}

// LeftToTenants returns the objects that a release needs in a namespace, and that no unit holds.
func (p *Plan) LeftToTenants(release *fleet.Release) []manifest.ID {
	return p.generator.LeftToTenants(release)
}
