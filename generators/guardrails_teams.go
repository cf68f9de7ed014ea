package generators

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/objects"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/patch"
)

// The GitOps tool applies what a team writes in its Tenant document with the platform's rights. That must be no way
// round the guardrails, so it adds nothing to their parameters, and they judge it as they would the team's admins.

// byTeamAnnotation is on an object of the set's that guardrails do not take on trust.
const byTeamAnnotation = manifest.MarkPrefix + "written-by-team"

// NoteTeamsWork tells a patched draft which of its objects a team listed or changed. It comes before Finish.
func (d *Draft) NoteTeamsWork(all []objects.Listed, changes patch.Changes) {
	d.withoutTeam = map[*yaml.RNode]*yaml.RNode{}
	for object, change := range changes {
		if slices.ContainsFunc(change.By, d.tenant.IsInTenantDocument) {
			d.withoutTeam[object] = change.Before
		}
	}
	for _, listed := range all {
		if listed.ByTeam {
			d.withoutTeam[listed.Object] = nil
		}
	}
}

// markTeamsWork spares an object whose spec is still ours, such as a share's policy that a team only labelled.
func (d *Draft) markTeamsWork() {
	for object, before := range d.withoutTeam {
		// Guardrails read the annotations of these too.
		kind := manifest.IDOf(object).Kind
		if before == nil || kind == "Ingress" || kind == "PersistentVolumeClaim" || specOf(before) != specOf(object) {
			manifest.PutAnnotation(object, byTeamAnnotation, "true")
		}
	}
}

func specOf(object *yaml.RNode) string {
	spec := manifest.Get(object.YNode(), "spec")
	if spec == nil {
		return ""
	}
	text, _ := manifest.AppendJSON(nil, spec) // What cannot be written fails the render later.
	return string(text)
}

// platformsObjects returns a tenant's objects as they would be without its team's objects, patches and tuning.
func (g *Generator) platformsObjects(draft *Draft) (all []*yaml.RNode) {
	tunedByTeam := map[*yaml.RNode]bool{}
	for _, made := range draft.operators {
		if len(made.Controllers) == 0 || !draft.tenant.IsInTenantDocument(made.choice.At) {
			continue
		}
		for _, object := range made.Objects {
			tunedByTeam[object] = true
		}
		variation := g.variation(made.namespace, made.choice)
		variation.Tuning = made.choice.Release.Tuning
		if template, problems := g.tune(made.choice, variation); problems.Err() == nil {
			all = append(all, template.Instantiate(operator.InstanceOf(made.namespace, made.choice)).Objects...)
		}
	}
	for object := range draft.Unit.All() {
		switch before, changed := draft.withoutTeam[object]; {
		case tunedByTeam[object]:
		case !changed:
			all = append(all, object)
		case before != nil:
			all = append(all, before)
		}
	}
	return all
}
