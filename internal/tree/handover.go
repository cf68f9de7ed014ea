package tree

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Side is the units before a change, or after it.
type Side struct {
	Records []manifest.Record
	Unit    func(name string) (*manifest.Unit, error)
}

// maxNamed keeps a message short when a whole operator is removed.
const maxNamed = 3

// GuardHandovers reports objects that a change removes while their namespace
// changes units. The former unit does not prune them and the new one never
// knew them, so a controller or someone's access would stay for good.
// It also reports an etcd Secret that would be pruned as the user takes it over.
// It is for a change that Guard lets pass.
func GuardHandovers(before, after Side) diag.Problems {
	g := newGuard(before.Records, after.Records)
	for _, was := range before.Records {
		g.AddError(g.checkHandover(was, before, after))
		g.AddError(g.checkEtcdSecrets(was, before))
	}
	return g.Problems
}

// GuardSelection reports a render of some units that would write half of a
// rename or a move, after which two units hold a namespace, or none does.
func GuardSelection(before, after []manifest.Record, selected []string) diag.Problems {
	g := newGuard(before, after)
	for _, was := range before {
		for _, namespace := range was.Namespaces {
			now := g.placements[namespace.Name]
			if now.unit != "" && slices.Contains(selected, was.Unit) != slices.Contains(selected, now.unit) {
				g.Fail(now.At, "render all units",
					"namespace %s goes from tenant %s to %s, and only one of the two is selected", namespace.Name, was.Unit, now.unit)
			}
		}
	}
	return g.Problems
}

func (g *guard) checkHandover(was manifest.Record, before, after Side) error {
	var newUnits []string
	var first placement
	for _, namespace := range was.Namespaces {
		now := g.placements[namespace.Name]
		if namespace.State != retired && now.unit != "" && (now.unit != was.Unit || namespace.MovingTo != "") {
			if newUnits = append(newUnits, now.unit); len(newUnits) == 1 {
				first = now
			}
		}
	}
	if len(newUnits) == 0 {
		return nil
	}
	stays := map[manifest.ID]bool{}
	for _, newUnit := range slices.Compact(slices.Sorted(slices.Values(newUnits))) {
		unit, err := after.Unit(newUnit)
		if err != nil {
			return err
		}
		for _, object := range unit.Objects() {
			stays[manifest.IDOf(object)] = true
		}
	}
	unit, err := before.Unit(was.Unit)
	if err != nil {
		return err
	}
	var left []string
	for _, object := range unit.Objects() {
		if id := manifest.IDOf(object); !stays[id] && g.escapesPruning(was, object) {
			left = append(left, id.String())
		}
	}
	if len(left) == 0 {
		return nil
	}
	return g.leftBehind(was.Unit, first, left)
}

// escapesPruning reports whether it is the handover that keeps an object from being pruned.
func (g *guard) escapesPruning(was manifest.Record, object *yaml.RNode) bool {
	id := manifest.IDOf(object)
	_, unitStays := g.after[was.Unit]
	switch {
	case id.Kind == "Job" && manifest.Label(object, manifest.JobNamespaceLabel) != "":
		// An etcd Job that has ended does nothing more.
		return false
	case strings.HasSuffix(id.Kind, "RoleBinding") && len(manifest.Items(object.YNode(), "subjects")) == 0:
		// It grants nothing.
		return false
	case id.Group == manifest.KueueGroup && id.Kind == "ClusterQueue" &&
		manifest.Get(object.YNode(), "spec", "namespaceSelector") == nil:
		// It serves no namespace, and so has no GPUs.
		return false
	case manifest.Annotation(object, manifest.FluxApplyAnnotation) == manifest.FluxIfNotPresent:
		// It holds the tenant's data, and is meant to stay.
		return false
	case manifest.Label(object, manifest.TenantLabel) != was.Unit:
		// A move has marked it against pruning.
		return true
	case unitStays, manifest.Annotation(object, manifest.FluxPruneAnnotation) == "disabled":
		return false
	}
	return !slices.ContainsFunc(was.Namespaces, func(n manifest.NamespaceRecord) bool {
		return n.Name == id.Namespace && n.State == retired
	})
}

// nameSome lists the first few of some names, which it sorts.
func nameSome(names []string) string {
	slices.Sort(names)
	named := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if more := len(names) - maxNamed; more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	return named
}

func (g *guard) leftBehind(formerUnit string, now placement, objects []string) diag.Problem {
	at, change, remedy := now.At, "move", "keep them for now, and remove them in a commit after the move"
	if g.successors[formerUnit] == now.unit {
		at, change, remedy = g.after[now.unit].At, "rename", "keep them for now, and remove them in a commit after the rename"
	} else if _, unitStays := g.after[formerUnit]; !unitStays && now.MovedFrom == formerUnit {
		remedy = "keep tenant " + formerUnit + " with `namespaces: []` until it has synced, so that it prunes them"
	}
	return diag.Errorf(at, remedy,
		"the %s from %s comes with the removal of %s, which nothing would prune", change, formerUnit, nameSome(objects))
}
