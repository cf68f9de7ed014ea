package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Copy is the objects of one operator in one namespace, which that choice's own patches reach.
type Copy struct {
	Choice  *fleet.ResolvedOperator
	Objects []*yaml.RNode
	// Runs is false for what a retired namespace keeps.
	Runs bool
}

// Changes is what patches did to a tenant's unit, by object.
type Changes map[*yaml.RNode]Change

// tenantPatcher is the state of one call of Tenant.
type tenantPatcher struct {
	*Patcher
	diag.Collector
	tenant  *fleet.ResolvedTenant
	unit    *manifest.Unit
	copies  []Copy
	changes Changes
}

// Tenant applies each copy's patches to a unit, and then the tenant's.
func (p *Patcher) Tenant(tenant *fleet.ResolvedTenant, unit *manifest.Unit, copies []Copy) (Changes, diag.Problems) {
	t := tenantPatcher{Patcher: p, tenant: tenant, unit: unit, copies: copies, changes: Changes{}}
	for _, made := range copies {
		if len(made.Choice.Patches) > 0 {
			t.apply(made.Choice.Patches, made.Choice.At.Child("patches"), made.Objects, made.Runs)
		}
	}
	if len(tenant.Patches) > 0 {
		// Retiring a namespace takes away what its patches were for, and must not need them removed.
		isInactive := func(namespace *fleet.ResolvedNamespace) bool { return namespace.State != v1alpha1.Active }
		t.apply(tenant.Patches, tenant.PatchesAt, unit.Objects(), !slices.ContainsFunc(tenant.Namespaces, isInactive))
	}
	t.checkValues()
	return t.changes, t.Problems
}

// reachable returns the objects inside the tenant's namespaces: no webhook configuration, Namespace or etcd Job.
// It leaves out bindings without subjects, or a patch could give a retired tenant its access back.
func (t *tenantPatcher) reachable(objects []*yaml.RNode) []*yaml.RNode {
	names := t.tenant.NamespaceNames()
	return slices.DeleteFunc(slices.Clone(objects), func(object *yaml.RNode) bool {
		return !slices.Contains(names, manifest.IDOf(object).Namespace) || kinds.IsEmptyBinding(object)
	})
}

func (t *tenantPatcher) apply(patches []v1alpha1.Patch, at *diag.Path, objects []*yaml.RNode, mustMatch bool) {
	list, problems := t.Parse(patches, at.Index, t.placeholders()...)
	t.Add(problems...)
	changes, problems := list.Apply(t.reachable(objects))
	t.Add(problems...)
	if mustMatch {
		for _, problem := range list.Unmatched() {
			problem.Message += " of tenant " + t.tenant.Name
			t.Add(problem)
		}
	}
	for _, change := range changes {
		if harm, remedy := forbidden(change.Before, change.Object); harm != "" {
			t.Fail(change.Last(), remedy, "%s %s", harm, manifest.IDOf(change.Object))
		} else {
			t.checkDelegated(change)
		}
		if change.Deleted {
			t.unit.Remove(func(object *yaml.RNode) bool { return object == change.Object })
		}
		if earlier, found := t.changes[change.Object]; found {
			change.Before, change.By = earlier.Before, slices.Concat(earlier.By, change.By)
			change.results = slices.Concat(earlier.results, change.results)
			change.malformed = change.malformed || earlier.malformed
		}
		t.changes[change.Object] = change
	}
}

// forbidden says what a patch did to an object that no patch may do, or returns "".
func forbidden(before, after *yaml.RNode) (harm, remedy string) {
	switch access := kinds.NodeAccess(after); {
	case !keepsMarks(before, after, "labels") || !keepsMarks(before, after, "annotations"):
		return "changes tenantset's own labels or annotations on", "leave them as they are"
	case secretData(before) != secretData(after):
		return "puts a value that would be committed to Git into", "create that Secret outside the TenantSet"
	case kinds.IsEscalatingRole(after) && !kinds.IsEscalatingRole(before):
		return "would let the tenant give itself any right on its Namespace, through escalate or bind in",
			"name the verbs that it needs"
	case access != "":
		return "would give the tenant access to the node, through " + access + " in", "remove that from the patch"
	}
	return "", ""
}

// keepsMarks compares our own labels or annotations, and those that keep an object from being pruned.
func keepsMarks(before, after *yaml.RNode, section string) bool {
	marks := func(object *yaml.RNode) map[string]string {
		found := map[string]string{}
		for key, value := range manifest.Fields(object.YNode(), "metadata", section) {
			guardsPruning := strings.HasSuffix(key, ".io/prune") || strings.HasSuffix(key, ".io/sync-options")
			if guardsPruning || strings.HasPrefix(key, manifest.MarkPrefix) && key != manifest.UncheckedFieldsAnnotation {
				found[key] = value.Value
			}
		}
		return found
	}
	was, now := marks(before), marks(after)
	// Keeping one more object from being pruned does no harm.
	maps.DeleteFunc(now, func(key, _ string) bool {
		_, had := was[key]
		return !had && !strings.Contains(key, manifest.MarkPrefix)
	})
	return maps.Equal(was, now)
}

func secretData(object *yaml.RNode) string {
	node := object.YNode()
	if manifest.Text(node, "kind") != "Secret" {
		return ""
	}
	return fmt.Sprint(manifest.TextMap(node, "data"), manifest.TextMap(node, "stringData"))
}

// Forget drops the changes to objects that are left for the tenant to create,
// and warns of each patch that changed nothing else.
func (c Changes) Forget(leftToTenant []*yaml.RNode) diag.Problems {
	var found diag.Collector
	for _, object := range leftToTenant {
		id, patches := manifest.IDOf(object), c[object].By
		delete(c, object)
		for _, at := range patches {
			if !c.hasPatch(at) {
				found.Warn(at, "remove the patch, and make the change where the tenant creates it",
					"has no effect, because the tenant creates the %s %s itself", id.Kind, id.Name)
			}
		}
	}
	return found.Problems
}

func (c Changes) hasPatch(at *diag.Path) bool {
	for _, change := range c {
		if slices.ContainsFunc(change.By, func(other *diag.Path) bool { return other.String() == at.String() }) {
			return true
		}
	}
	return false
}
