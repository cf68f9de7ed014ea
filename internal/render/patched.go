package render

import (
	"fmt"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/objects"
	"tenantset.dev/tenantset/internal/patch"
)

// patchedTenant is a tenant's objects, and the patches that may have caused a finding in them.
type patchedTenant struct {
	*fleet.ResolvedTenant
	unit    *manifest.Unit
	changes patch.Changes
	// releasePatches gives, by component, the patches that the TenantSet gives the tenant's releases.
	releasePatches map[string][]*diag.Path
	// listed is the objects that the user wrote.
	listed []objects.Listed
}

func (p *Plan) releasePatches(tenant *fleet.ResolvedTenant) map[string][]*diag.Path {
	paths := map[string][]*diag.Path{}
	for _, namespace := range tenant.Namespaces {
		for _, choice := range namespace.Operators {
			if release := choice.Release; len(release.Patches) > len(release.Builtin.Patches) {
				paths[p.Template(release).Component()] = []*diag.Path{release.At.Child("patches")}
			}
		}
	}
	return paths
}

// needsAudit reports whether a patch or a listed object can have changed what an audit finds.
func (t patchedTenant) needsAudit() bool {
	for _, change := range t.changes {
		if change.Deleted || !audit.JudgesAlike(change.Before, change.Object) {
			return true
		}
	}
	return len(t.releasePatches) > 0 || len(t.auditedListed()) > 0
}

// unpatched makes a tenant's objects without its own patches and listed objects, to tell which findings those caused.
func (p *Plan) unpatched(tenant patchedTenant) patchedTenant {
	draft, _ := p.generator.Draft(tenant.ResolvedTenant) // The patched draft had no error.
	p.generator.Finish(draft)
	tenant.unit, tenant.changes, tenant.listed = draft.Unit, nil, nil
	return tenant
}

// patchesOf returns the patches that changed a finding's object, or else the likeliest: a
// finding may lie elsewhere than its cause, as when a fence is deleted.
func (t patchedTenant) patchesOf(object string) (patches []*diag.Path) {
	best := -1
	for _, change := range t.changes {
		id, score := manifest.IDOf(change.Object), 0
		switch {
		case id.String() == object:
			score = 3
		case change.Deleted:
			score = 2
		case manifest.StageOf(change.Object) == manifest.StageFence || id.Kind == "Role":
			score = 1
		}
		if score > best || score == best && fmt.Sprint(change.By) < fmt.Sprint(patches) {
			patches, best = change.By, score
		}
	}
	return patches
}

// releasePatchesOf returns the patches of the release that a finding's object comes from.
func (t patchedTenant) releasePatchesOf(object string) []*diag.Path {
	for _, component := range t.unit.Components {
		for _, candidate := range component.Objects {
			if manifest.IDOf(candidate).String() == object {
				return t.releasePatches[component.Name]
			}
		}
	}
	return nil
}
