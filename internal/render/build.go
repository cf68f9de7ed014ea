package render

import (
	"maps"
	"slices"

	"tenantset.dev/tenantset/generators"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

// findings is what making some units brought to light.
type findings struct {
	diag.Collector
	// toAudit is the tenants whose patches or listed objects could break isolation.
	toAudit []patchedTenant
}

// buildSelected makes, checks and stores the selected units.
func (p *Plan) buildSelected() diag.Problems {
	type built struct {
		units store
		findings
	}
	var meter outputMeter
	buildBlock := func(names []string, b *buffers) (result built) {
		result.units = b.compress(names, func(out []byte, name string) []byte {
			return p.appendUnit(out, p.buildWithin(&meter, name, &result.findings), &result.Collector)
		})
		return result
	}
	var problems diag.Problems
	audits := newPatchAudit(p)
	for result := range inParallel(p.Selected, buildBlock) {
		if meter.isFull() {
			return diag.Problems{outputTooLarge()}
		}
		maps.Copy(p.store, result.units)
		problems = append(problems, result.Problems...)
		for _, tenant := range result.toAudit {
			audits.add(tenant)
		}
	}
	return append(problems, audits.finish()...)
}

// appendUnit appends a unit in the plan's form.
func (p *Plan) appendUnit(out []byte, unit *manifest.Unit, found *diag.Collector) []byte {
	if p.form == Objects {
		return manifest.AppendPacked(out, unit)
	}
	text, err := manifest.AppendDocuments(out, unit.Objects())
	if err != nil {
		found.AddError(err)
		return out
	}
	return text
}

// buildUnit makes and checks one of the plan's units.
func (p *Plan) buildUnit(name string, found *findings) *manifest.Unit {
	switch name {
	case manifest.SharedUnit:
		return p.shared()
	case manifest.DeliveryUnit:
		return p.generator.DeliveryUnit()
	}
	unit := &manifest.Unit{Name: name}
	for _, tenant := range p.generator.Contributors(name) {
		found.For(tenant.Name, func() { p.buildTenant(tenant, found).AddTo(unit) })
	}
	return unit
}

// buildTenant is the path of a tenant's objects: generate, add the listed ones, patch, finish, validate.
func (p *Plan) buildTenant(tenant *fleet.ResolvedTenant, found *findings) *generators.Draft {
	draft, problems := p.generator.Draft(tenant)
	listed, ofListed := p.objects.Of(tenant)
	if found.Add(ofListed...); ofListed.Err() != nil {
		found.Add(problems...)
		return draft
	}
	listed = draft.AddListed(listed)
	changes, ofPatches := p.patcher.Tenant(tenant, draft.Unit, draft.Copies)
	patched := patchedTenant{tenant, draft.Unit, changes, p.releasePatches(tenant), listed}
	ofPatches = append(ofPatches, p.objects.CheckPatches(listed, changes)...)
	// This comes before Finish, whose edits would count as the patches'.
	needsAudit := patched.needsAudit()
	draft.NoteTeamsWork(listed, changes)
	withoutEffect := changes.Forget(p.generator.Finish(draft))
	problems = slices.Concat(problems, ofPatches, withoutEffect, p.validateTenant(patched))
	found.Add(problems...)
	if needsAudit && problems.Err() == nil {
		found.toAudit = append(found.toAudit, patched)
	}
	return draft
}
