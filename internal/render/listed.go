package render

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/objects"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/patch"
	"tenantset.dev/tenantset/internal/source"
)

// readObjects reads what the user lists in objects and clusterObjects, and finds those that two units would have.
func (p *Plan) readObjects(releases *operator.Releases, sources source.Loader) (problems diag.Problems) {
	p.objects, problems = objects.Read(p.Fleet, releases, sources)
	return append(problems, p.objects.ClusterCollisions(func() []*manifest.Unit {
		units := []*manifest.Unit{p.shared()}
		if p.Fleet.Spec.Delivery != nil {
			units = append(units, p.generator.DeliveryUnit())
		}
		return units
	})...)
}

// validateTenant checks a finished tenant. To the validator, a listed object is one that its entry made from nothing.
func (p *Plan) validateTenant(tenant patchedTenant) diag.Problems {
	if len(tenant.listed) == 0 {
		return p.validator.Tenant(tenant.ResolvedTenant, tenant.unit, tenant.changes)
	}
	if collisions := objects.Collisions(tenant.listed, tenant.unit); collisions != nil {
		return collisions
	}
	changes := maps.Clone(tenant.changes)
	for _, listed := range tenant.listed {
		change := changes[listed.Object]
		changes[listed.Object] = patch.Change{
			Object: listed.Object, Before: yaml.NewRNode(manifest.Map()), Deleted: change.Deleted,
			By: append([]*diag.Path{listed.At}, change.By...),
		}
	}
	return p.validator.Tenant(tenant.ResolvedTenant, tenant.unit, changes)
}

func (t patchedTenant) isListed(object *yaml.RNode) bool {
	return slices.ContainsFunc(t.listed, func(listed objects.Listed) bool { return listed.Object == object })
}

// auditedListed returns the listed objects that can change what an audit finds.
func (t patchedTenant) auditedListed() []objects.Listed {
	return slices.DeleteFunc(slices.Clone(t.listed), func(listed objects.Listed) bool {
		return listed.Namespace != nil && audit.Ignores(listed.Object, t.unit.All())
	})
}

// listedBehind returns the listed object that caused a finding which the generators' objects alone do not have:
// one that it names, or else, where there is no patch to suspect, the first that the audit reads.
func (t patchedTenant) listedBehind(finding audit.Finding) (objects.Listed, bool) {
	candidates := t.auditedListed()
	for _, text := range [...]string{finding.Object, finding.Message} {
		for _, listed := range candidates {
			name := manifest.IDOf(listed.Object).String()
			if strings.Contains(strings.ReplaceAll(text, ",", " ")+" ", name+" ") {
				return listed, true
			}
		}
	}
	if len(candidates) == 0 || len(t.changes) > 0 {
		return objects.Listed{}, false
	}
	return candidates[0], true
}

// reportListed refuses a listed object for a finding.
func (b *auditBatch) reportListed(tenant patchedTenant, listed objects.Listed, finding audit.Finding) {
	patched := ""
	if change, found := tenant.changes[listed.Object]; found {
		patched = ", as " + change.Last().String() + " patches it,"
	}
	id := manifest.IDOf(listed.Object)
	what := id.Kind + " " + id.Name + patched
	// The audited objects are in no file.
	finding.Message = strings.ReplaceAll(finding.Message, " ("+tenant.Name+":0)", "")
	if finding.Rule == "collision-secret" && id.Kind == "ExternalSecret" {
		finding.Remedy += ", or set spec.target.creationPolicy: Merge to add keys to it"
	}
	switch family, _, _ := strings.Cut(finding.Rule, "-"); {
	case harmsOnlyItsOwner(finding.Rule):
		b.warnOfFirstTenant(listed.At, finding)
	case family == "collision":
		b.Fail(listed.At, finding.Remedy, "%s collides with another object (%s): %s", what, finding.Rule, finding.Message)
	case finding.Rule != "network-egress-lifted" && (family == "network" || family == "mesh"):
		b.Fail(listed.At, finding.Remedy+"; to open a workload on purpose, use shares",
			"%s breaks isolation (%s): %s", what, finding.Rule, finding.Message)
	default:
		b.Fail(listed.At, finding.Remedy, "%s breaks isolation (%s): %s", what, finding.Rule, finding.Message)
	}
}
