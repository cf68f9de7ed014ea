package generators

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// retire returns what a retired namespace keeps of a copy: all that others write to. Where
// nothing prunes, the controller stays, so its bindings stay too and grant nothing.
func (g *Generator) retire(objects []*yaml.RNode) []*yaml.RNode {
	var kept []*yaml.RNode
	for _, object := range objects {
		switch {
		case holdsData(object) || isAddedTo(manifest.IDOf(object)):
			kept = append(kept, object)
		case kinds.IsBinding(object) && g.fleet.SyncsWithoutPruning():
			removeSubjects(object)
			kept = append(kept, object)
		}
	}
	return kept
}

// keepOthersData marks against pruning what others write to in a copy, where it must outlive the copy. It comes
// after the patches, so that one which replaces an object's annotations still applies once the namespace is retired.
func (c operatorCopy) keepOthersData() {
	for _, object := range c.Objects {
		if isEmptyConfigMap(object) || c.namespace.State == v1alpha1.Retired && isAddedTo(manifest.IDOf(object)) {
			preventPruning(object)
		}
	}
}

// revokeFormerControllers overwrites, with empty ones, the bindings that a retirement or a move may
// have taken out of the output. The draft must have all of its namespaces, since a controller in one
// has bindings in the others.
func (g *Generator) revokeFormerControllers(draft *Draft, namespace *fleet.ResolvedNamespace, found *diag.Collector) {
	releases := g.fleet.ReleasesToRevoke(namespace)
	if len(releases) == 0 {
		return
	}
	emitted := map[manifest.ID]bool{}
	for object := range draft.Unit.All() {
		emitted[manifest.IDOf(object)] = true
	}
	var bindings []*yaml.RNode
	alone := operator.Instance{Watches: []string{namespace.Name}}
	for _, release := range releases {
		for _, object := range g.Template(release).Instantiate(alone).Objects {
			if kinds.IsBinding(object) && !emitted[manifest.IDOf(object)] {
				removeSubjects(object)
				bindings = append(bindings, object)
			}
		}
	}
	draft.add(namespace, "access", withoutAmbiguous(bindings, namespace, found))
}

// withoutAmbiguous returns each binding once, and leaves out a name that releases bind to different roles.
// A binding's role cannot be changed, so the wrong guess would stop the whole sync.
func withoutAmbiguous(bindings []*yaml.RNode, namespace *fleet.ResolvedNamespace, found *diag.Collector) []*yaml.RNode {
	roleOf := func(binding *yaml.RNode) [2]string {
		role := manifest.Get(binding.YNode(), "roleRef")
		return [2]string{manifest.Text(role, "kind"), manifest.Text(role, "name")}
	}
	var certain []*yaml.RNode
	for i, binding := range bindings {
		id := manifest.IDOf(binding)
		sameName := func(other *yaml.RNode) bool { return manifest.IDOf(other) == id }
		otherRole := func(other *yaml.RNode) bool { return sameName(other) && roleOf(other) != roleOf(binding) }
		switch {
		case slices.ContainsFunc(bindings[:i], sameName):
		case slices.ContainsFunc(bindings, otherRole):
			found.Warn(namespace.At, "if it exists, delete it or sync with pruning",
				"%s may keep its subjects, because several releases bind that name to different roles", id)
		default:
			certain = append(certain, binding)
		}
	}
	return certain
}
