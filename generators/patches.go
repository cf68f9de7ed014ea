package generators

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// HasPatches reports whether any patch is applied to a tenant's unit.
func HasPatches(tenant *fleet.ResolvedTenant) bool {
	return len(tenant.Patches) > 0 || slices.ContainsFunc(tenant.Namespaces, func(namespace *fleet.ResolvedNamespace) bool {
		return slices.ContainsFunc(namespace.Operators, func(choice *fleet.ResolvedOperator) bool { return len(choice.Patches) > 0 })
	})
}

// patch applies each copy's patches and then the tenant's. They reach only the
// objects inside its namespaces: no webhook configuration, Namespace or etcd Job.
// Nor do they reach a binding without subjects, or one could give a retired tenant its access back.
func (u *TenantUnit) patch(tenant *fleet.ResolvedTenant, copies []operatorCopy) diag.Problems {
	if !HasPatches(tenant) {
		return nil
	}
	u.Patched = map[*yaml.RNode][]*diag.Path{}
	inside := func(objects []*yaml.RNode) []*yaml.RNode {
		names := tenant.NamespaceNames()
		return slices.DeleteFunc(slices.Clone(objects), func(object *yaml.RNode) bool {
			return !slices.Contains(names, manifest.IDOf(object).Namespace) || grantsNothing(object)
		})
	}
	// Retiring a namespace takes away what its patches were for, and must not need them removed.
	allActive := !slices.ContainsFunc(tenant.Namespaces, func(n *fleet.ResolvedNamespace) bool { return n.State != v1alpha1.Active })
	var problems diag.Problems
	for _, made := range copies {
		problems = append(problems, u.apply(made.choice.Patches, made.choice.At.Child("patches"), inside(made.Objects), len(made.Controllers) > 0)...)
	}
	return append(problems, u.apply(tenant.Patches, tenant.PatchesAt, inside(u.Objects()), allActive)...)
}

func (u *TenantUnit) apply(list []v1alpha1.Patch, path *diag.Path, objects []*yaml.RNode, mustMatch bool) diag.Problems {
	if len(list) == 0 {
		return nil
	}
	patches, problems := operator.ParsePatches(list, path.Index)
	before := make([]protected, len(objects))
	for i, object := range objects {
		before[i] = protectedIn(object)
	}
	problems = append(problems, patches.Apply(objects)...)
	if mustMatch {
		for _, problem := range patches.Unmatched() {
			problem.Message += " of tenant " + u.Name
			problems = append(problems, problem)
		}
	}
	for i, object := range objects {
		touched := patches.Touched(object)
		if len(touched) == 0 {
			continue
		}
		u.Patched[object] = append(u.Patched[object], touched...)
		at := touched[len(touched)-1]
		if harm, remedy := before[i].harmedIn(object); harm != "" {
			problems = append(problems, diag.Errorf(at, remedy, "%s %s", harm, manifest.IDOf(object)))
		}
	}
	u.remove(patches.Deleted)
	return problems
}

// protected is what no patch may change in an object.
type protected struct {
	marks      map[string]string
	secretData string
	escalates  bool
}

func protectedIn(object *yaml.RNode) protected {
	p := protected{marks: map[string]string{}, escalates: operator.Escalates(object)}
	node := object.YNode()
	for _, section := range []string{"labels", "annotations"} {
		for key, value := range manifest.Fields(node, "metadata", section) {
			if strings.HasPrefix(key, manifest.MarkPrefix) || strings.HasSuffix(key, ".io/prune") || strings.HasSuffix(key, ".io/sync-options") {
				p.marks[section+" "+key] = value.Value
			}
		}
	}
	if manifest.IDOf(object).Kind == "Secret" {
		p.secretData = fmt.Sprint(manifest.TextMap(node, "data"), manifest.TextMap(node, "stringData"))
	}
	return p
}

func (p protected) harmedIn(object *yaml.RNode) (harm, remedy string) {
	now := protectedIn(object)
	// Keeping one more object from being pruned does no harm.
	maps.DeleteFunc(now.marks, func(key, _ string) bool {
		_, had := p.marks[key]
		return !had && !strings.Contains(key, manifest.MarkPrefix)
	})
	switch access := operator.NodeAccess(object); {
	case !maps.Equal(p.marks, now.marks):
		return "changes tenantset's own labels or annotations on", "leave them as they are"
	case p.secretData != now.secretData:
		return "puts a value that would be committed to Git into", "create that Secret outside the TenantSet"
	case now.escalates && !p.escalates:
		return "would let the tenant give itself any right on its Namespace, through escalate or bind in", "name the verbs that it needs"
	case access != "":
		return "would give the tenant the node, through " + access + " in", "remove that from the patch"
	}
	return "", ""
}
