package render

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/generators"
	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

const patchRemedy = "remove that from the patch; to open a workload on purpose, use shares"

// patchAudit refuses patches that break isolation. It audits only the units that
// a patch changed, beside the shared unit, the other tenants' names and a made-up neighbour.
type patchAudit struct {
	plan     *Plan
	batch    []patchedUnit
	audited  map[string]int
	shared   []manifest.Document
	problems diag.Problems
}

type patchedUnit struct {
	generators.TenantUnit
	tenant *fleet.ResolvedTenant
}

func (a *patchAudit) add(tenant *fleet.ResolvedTenant, unit generators.TenantUnit) {
	patched := patchedUnit{unit, tenant}
	if len(unit.Patched) == 0 && len(a.releasePatches(tenant)) == 0 {
		return
	}
	a.checkTrusted(patched)
	// Two of a kind stand for all, since a patch that names one of them opens the other.
	kind := a.kindOf(patched)
	if a.audited[kind]++; a.audited[kind] > 2 {
		return
	}
	// The shared unit grows with the fleet, so it is read a bounded number of times.
	if a.batch = append(a.batch, patched); len(a.batch) >= max(64, len(a.plan.Fleet.Tenants)/8) {
		a.flush()
	}
}

// kindOf is equal for tenants of one shape in which the same patches changed the same objects, as those under defaults do.
func (a *patchAudit) kindOf(unit patchedUnit) string {
	var changes []string
	for object, paths := range unit.Patched {
		id := manifest.IDOf(object)
		changes = append(changes, fmt.Sprintln(id.Kind, id.Name, paths))
	}
	slices.Sort(changes)
	return manifest.Hash(fmt.Sprint(a.plan.generator.Shape(unit.tenant), changes))
}

// finish returns all that was found.
func (a *patchAudit) finish() diag.Problems {
	a.flush()
	return a.problems
}

func (a *patchAudit) flush() {
	findings := a.audit(a.batch)
	var suspects, unpatched []patchedUnit
	for _, unit := range a.batch {
		if len(findings[unit.Name]) > 0 {
			suspects, unpatched = append(suspects, unit), append(unpatched, a.unpatched(unit.tenant))
		}
	}
	before := a.audit(unpatched)
	for _, unit := range suspects {
		// A patch is refused once, and the rules that sort last name causes rather than effects.
		for _, finding := range slices.Backward(findings[unit.Name]) {
			isOld := slices.ContainsFunc(before[unit.Name], func(old audit.Finding) bool { return old.Rule == finding.Rule && old.Object == finding.Object })
			at := a.releasePatchOf(unit, finding)
			if !isOld {
				at = unit.patchesOf(finding)
			}
			switch {
			case len(at) == 0:
			case harmsOnlyItsOwner(finding):
				a.problems = append(a.problems, diag.Problem{Warning: true, At: at[0], Field: at[0].String(), Message: finding.Message, Remedy: finding.Remedy})
			default:
				a.refuse(at, fmt.Sprintf("breaks isolation (%s): %s", finding.Rule, finding.Message))
			}
		}
	}
	a.batch = nil
}

func harmsOnlyItsOwner(finding audit.Finding) bool {
	return strings.HasPrefix(finding.Rule, "secret-") || finding.Rule == "webhook-service-missing" || finding.Rule == "webhook-matches-nothing"
}

// refuse speaks once of a patch, which under defaults would otherwise fail for every tenant.
// Of several patches to one object, any may be the cause.
func (a *patchAudit) refuse(suspects []*diag.Path, message string) {
	at := suspects[0]
	if len(suspects) > 1 {
		message += fmt.Sprintf("; the cause may also be in %v, on the same object", suspects[1:])
	}
	if !slices.ContainsFunc(a.problems, func(p diag.Problem) bool { return !p.Warning && p.Field == at.String() }) {
		a.problems = append(a.problems, diag.Problem{At: at, Field: at.String(), Message: message, Remedy: patchRemedy})
	}
}

// audit returns the errors of each tenant.
func (a *patchAudit) audit(units []patchedUnit) map[string][]audit.Finding {
	if len(units) == 0 {
		return nil
	}
	if a.shared == nil {
		a.shared = documentsOf(a.plan.generator.Shared())
	}
	documents := slices.Clone(a.shared)
	for _, unit := range units {
		documents = append(documents, documentsOf(unit.Unit)...)
	}
	resolved := a.plan.Fleet
	options := audit.Options{Mesh: reach.Mesh{TrustDomain: resolved.Spec.Mesh.TrustDomain}}
	for namespace := range resolved.Namespaces() {
		options.Neighbours = append(options.Neighbours, audit.Neighbour{Namespace: namespace.Name, Labels: namespace.Labels, Set: resolved.Name, Tenant: namespace.Tenant.Name})
	}
	report, err := audit.Run(documents, options)
	for _, problem := range diag.ProblemsOf(err) {
		i := slices.IndexFunc(units, func(unit patchedUnit) bool { return unit.Name == problem.File })
		if i >= 0 {
			finding := audit.Finding{Object: problem.Field}
			at := units[i].patchesOf(finding)
			if at == nil {
				at = a.releasePatchOf(units[i], finding)
			}
			if at == nil {
				at = []*diag.Path{units[i].tenant.At}
			}
			a.refuse(at, fmt.Sprintf("leaves an object whose isolation cannot be checked: %s %s", problem.Field, problem.Message))
		} else {
			a.refuse([]*diag.Path{diag.NewPath("spec")}, fmt.Sprintf("has patches that cannot be checked: %s %s", problem.Field, problem.Message))
		}
	}
	findings := map[string][]audit.Finding{}
	for _, finding := range report.Errors() {
		findings[finding.File] = append(findings[finding.File], finding)
	}
	return findings
}

// documentsOf names the unit where a file would be, so that a finding leads back to it.
func documentsOf(unit *manifest.Unit) []manifest.Document {
	var documents []manifest.Document
	for _, object := range unit.Objects() {
		documents = append(documents, manifest.Document{Object: object, File: unit.Name})
	}
	return documents
}

// unpatched makes a tenant's unit without the patches of the tenant and of its copies of operators.
func (a *patchAudit) unpatched(tenant *fleet.ResolvedTenant) patchedUnit {
	plain := *tenant
	plain.Patches, plain.Namespaces = nil, nil
	for _, original := range tenant.Namespaces {
		namespace := *original
		namespace.Operators = nil
		for _, chosen := range original.Operators {
			operator := *chosen
			operator.Patches = nil
			namespace.Operators = append(namespace.Operators, &operator)
		}
		plain.Namespaces = append(plain.Namespaces, &namespace)
	}
	unit, _ := a.plan.generator.Tenant(&plain) // the patched one had no error
	return patchedUnit{unit, tenant}
}

// patchesOf returns the patches that changed a finding's object, or else the likeliest: a
// finding may lie elsewhere than its cause, as when a fence is deleted.
func (u patchedUnit) patchesOf(finding audit.Finding) (at []*diag.Path) {
	kept, best := u.Objects(), -1
	for object, paths := range u.Patched {
		id, score := manifest.IDOf(object), 0
		switch {
		case id.String() == finding.Object:
			score = 3
		case !slices.Contains(kept, object):
			score = 2
		case manifest.StageOf(object) == manifest.StageFence || id.Kind == "Role":
			score = 1
		}
		if score > best || score == best && fmt.Sprint(paths) < fmt.Sprint(at) {
			at, best = paths, score
		}
	}
	return at
}

// releasePatches returns, by component, the patches that the TenantSet gives the releases of a tenant.
func (a *patchAudit) releasePatches(tenant *fleet.ResolvedTenant) map[string][]*diag.Path {
	paths := map[string][]*diag.Path{}
	for _, namespace := range tenant.Namespaces {
		for _, operator := range namespace.Operators {
			if release := operator.Release; len(release.Patches) > len(release.Builtin.Patches) {
				paths["operator-"+a.plan.Template(release).Operator()] = []*diag.Path{release.At.Child("patches")}
			}
		}
	}
	return paths
}

func (a *patchAudit) releasePatchOf(unit patchedUnit, finding audit.Finding) []*diag.Path {
	for _, component := range unit.Components {
		if slices.ContainsFunc(component.Objects, func(o *yaml.RNode) bool { return manifest.IDOf(o).String() == finding.Object }) {
			return a.releasePatches(unit.tenant)[component.Name]
		}
	}
	return nil
}
