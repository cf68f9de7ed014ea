// Package objects reads the manifests that users list in objects and clusterObjects, fills them in for each tenant,
// and refuses those that may not be applied in a tenant's name.
//
// Whether they leave the tenant isolated is for package render to ask of the audit.
package objects

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/placeholder"
)

// Catalog is the objects of all layers, each read once. It is safe for concurrent use.
type Catalog struct {
	fleet    *fleet.Fleet
	releases *operator.Releases
	// templates is by the entry that lists them, and still have their placeholders.
	templates map[*runtime.RawExtension][]*yaml.RNode
	// scopes has the kinds whose CRDs the set installs.
	scopes map[schema.GroupKind]kinds.Scope
	// owners is the tenant of each namespace. It is empty where no tenant has objects.
	owners map[string]string
}

// Listed is one of the user's objects, as one tenant gets it.
type Listed struct {
	// Object shares scalars with its template, so change it only through manifest.Set.
	Object *yaml.RNode
	// At is the entry that lists it.
	At *diag.Path
	// Namespace is nil for one of clusterObjects.
	Namespace *fleet.ResolvedNamespace
	// ByTeam says that the entry is in a Tenant document.
	ByTeam bool

	// replaces is the platform's entry whose place a team's takes, or nil.
	replaces *diag.Path
}

// Of returns a tenant's objects, filled in and checked. They are of no use if the problems hold an error.
func (c *Catalog) Of(tenant *fleet.ResolvedTenant) ([]Listed, diag.Problems) {
	if len(c.templates) == 0 {
		return nil, nil
	}
	var all []Listed
	var found diag.Collector
	for _, namespace := range tenant.Namespaces {
		all = append(all, c.fill(tenant, namespace, &found)...)
	}
	all = append(all, c.fill(tenant, nil, &found)...)
	for _, listed := range all {
		c.check(listed, &found)
		if listed.Namespace == nil {
			checkPeopleOutside(tenant, listed, all, &found)
		}
		if listed.ByTeam {
			c.checkTeamsRights(listed, nil, listed.At, all, &found)
		}
	}
	return all, found.Problems
}

// fill returns the objects of a namespace, or for nil the tenant's clusterObjects. They are sorted, so that
// it makes no difference which layer lists one.
func (c *Catalog) fill(tenant *fleet.ResolvedTenant, in *fleet.ResolvedNamespace, found *diag.Collector) []Listed {
	lists, values := tenant.ClusterObjects(), tenant.Placeholders("")
	if in != nil {
		lists, values = in.Objects(), tenant.Placeholders(in.Name)
	}
	nearest := map[manifest.ID]Listed{}
	for _, list := range lists {
		for id, listed := range c.fillList(list, values, in, found) {
			if outer, replaces := nearest[id]; replaces && listed.ByTeam && !outer.ByTeam {
				listed.replaces = outer.At
			}
			nearest[id] = listed
		}
	}
	return slices.SortedFunc(maps.Values(nearest), func(a, b Listed) int {
		x, y := manifest.IDOf(a.Object), manifest.IDOf(b.Object)
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Group, y.Group),
			cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
}

func (c *Catalog) fillList(
	list fleet.ObjectList, values placeholder.Values, in *fleet.ResolvedNamespace, found *diag.Collector,
) map[manifest.ID]Listed {
	filled := map[manifest.ID]Listed{}
	for i := range list.Entries {
		at := list.At.Index(i)
		for _, template := range c.templates[&list.Entries[i]] {
			node, err := values.FillTree(template.YNode())
			if err != nil {
				found.Add(about(template, placeholder.ProblemAt(at, err)))
				continue
			}
			listed := Listed{Object: yaml.NewRNode(node), At: at, Namespace: in, ByTeam: list.ByTeam}
			if !c.place(listed, found) {
				continue
			}
			id := manifest.IDOf(listed.Object)
			if first, repeated := filled[id]; repeated {
				found.Fail(at,
					"keep one; to change it for some tenants, list it again on their class, or on the tenant or namespace",
					"%s is already listed at %s", nameOf(template), first.At)
			}
			filled[id] = listed
		}
	}
	return filled
}

// nameOf leaves out the namespace, so that a fault in an object for all tenants is reported once.
func nameOf(object *yaml.RNode) string {
	id := manifest.IDOf(object)
	return id.Kind + " " + id.Name
}

// about says which object a problem is with, since one entry may list many.
func about(object *yaml.RNode, problem diag.Problem) diag.Problem {
	problem.Message = nameOf(object) + ": " + problem.Message
	return problem
}
