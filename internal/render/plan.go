// Package render is the one path from a TenantSet to its units, which every host takes.
//
// Prepare makes each selected unit once, checks that very unit, and stores it in a compact form.
// Only when all have passed does it return a Plan that yields them, so output is all or nothing.
package render

import (
	"io"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/generators"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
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
	Form Form
}

// Plan is a render that can no longer fail on its input.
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

// Load resolves the TenantSet among documents, without reading its sources.
func Load(documents []manifest.Document) (*fleet.Fleet, error) {
	builtins, err := profiles.Builtin()
	if err != nil {
		return nil, err
	}
	return fleet.Load(documents, builtins)
}

// Prepare checks the input and the selected units. The error is diag.Problems.
func Prepare(in Input) (*Plan, error) {
	resolved, err := Load(in.Documents)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Fleet: resolved, patcher: patch.New(), store: store{}, form: in.Form}
	problems := slices.Concat(resolved.Warnings, plan.choose(in.Only))
	plan.Warnings = resolved.Locate(append(problems, plan.build(in.Sources)...))
	if err := plan.Warnings.Err(); err != nil {
		return nil, err
	}
	return plan, nil
}

// build stops after a step with an error, which the later steps would only repeat.
func (p *Plan) build(sources source.Loader) diag.Problems {
	templates, problems := compile(p.Fleet, sources)
	if problems.Err() != nil {
		return problems
	}
	releases, conflicts := operator.Combine(templates)
	p.generator, p.validator = generators.ForFleet(p.Fleet, releases), validate.New(p.Fleet, releases)
	p.shared = sync.OnceValue(p.generator.Shared)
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
func (p *Plan) choose(only []string) diag.Problems {
	wanted := sets.New(only...)
	p.Selected = slices.DeleteFunc(p.UnitNames(), func(name string) bool {
		return !wanted.Has(name) && (len(only) > 0 || name == manifest.DeliveryUnit)
	})
	var found diag.Collector
	for _, name := range only {
		switch {
		case p.hasUnit(name):
		case name == manifest.DeliveryUnit:
			found.Fail(diag.Spec("delivery"), "set argocd or flux there", "is not set, so there is no delivery unit")
		default:
			found.Fail(nil, diag.Suggest(name, p.UnitNames(), "add it to spec.tenants"), "there is no unit %q to select", name)
		}
	}
	return found.Problems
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

// Locate returns an error's problems with the file and line of the fields that they name.
func (p *Plan) Locate(err error) error {
	return p.Fleet.Locate(diag.ProblemsOf(err)).Err()
}

// Read reads the input at a PATH: a file, a folder or standard input.
func Read(path string, stdin io.Reader) (Input, error) {
	documents, folder, err := input.Read(path, stdin)
	return Input{Documents: documents, Sources: source.Folder(folder)}, err
}

// PrepareAt is Prepare for the input at a PATH. It also warns of what only the files show.
func PrepareAt(path string, stdin io.Reader, only []string, form Form) (*Plan, error) {
	in, err := Read(path, stdin)
	if err != nil {
		return nil, err
	}
	in.Only, in.Form = only, form
	plan, err := Prepare(in)
	if err == nil {
		set := plan.Fleet.Input
		plan.Warnings = slices.Concat(plan.Warnings, set.IgnoredInput(path), set.MisreadByArgoCD())
	}
	return plan, err
}

// LoadAt is Load for the input at a PATH.
func LoadAt(path string, stdin io.Reader) (*fleet.Fleet, error) {
	documents, _, err := input.Read(path, stdin)
	if err != nil {
		return nil, err
	}
	return Load(documents)
}
