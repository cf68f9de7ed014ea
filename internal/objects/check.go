package objects

import (
	"cmp"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/validate/apirules"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// soundsClusterScoped matches kinds that by convention are in no namespace, such as ClusterQueue.
var soundsClusterScoped = regexp.MustCompile(`^(Cluster|Global)[A-Z]|Clusterwide`)

func (c *Catalog) scopeOf(id manifest.ID) kinds.Scope {
	return cmp.Or(c.scopes[schema.GroupKind{Group: id.Group, Kind: id.Kind}], kinds.ScopeOfListedKind(id.Group, id.Kind))
}

// place puts an object into its namespace, and reports whether it lands where its field says.
func (c *Catalog) place(listed Listed, found *diag.Collector) bool {
	fault, remedy := c.misplacedInCluster(listed)
	if listed.Namespace != nil {
		fault, remedy = c.misplacedInNamespace(listed)
		manifest.SetText(listed.Object.YNode(), listed.Namespace.Name, "metadata", "namespace")
	}
	if fault != "" {
		found.Fail(listed.At, remedy, "%s %s", nameOf(listed.Object), fault)
	}
	return fault == ""
}

func (c *Catalog) misplacedInNamespace(listed Listed) (fault, remedy string) {
	const outside = "have the TenantSet list it under clusterObjects"
	switch id := manifest.IDOf(listed.Object); {
	case c.scopeOf(id) == kinds.ClusterScoped:
		return "is cluster-scoped, so it would land outside the tenant", outside
	case id.Namespace != "" && id.Namespace != listed.Namespace.Name:
		return "names the namespace " + id.Namespace + ", so it would land outside the one that it is made for",
			"remove metadata.namespace; for just one of a tenant's namespaces, list it in that namespace's objects"
	case id.Namespace == "" && c.scopeOf(id) == kinds.UnknownScope && soundsClusterScoped.MatchString(id.Kind):
		return "seems to be cluster-scoped, so it would land outside the tenant",
			outside + "; if the kind is namespaced, set metadata.namespace: $(tenantset.namespace)"
	}
	return "", ""
}

func (c *Catalog) misplacedInCluster(listed Listed) (fault, remedy string) {
	switch id := manifest.IDOf(listed.Object); {
	case kinds.Of(listed.Object) == "Namespace":
		return "would be a tenant's namespace with no isolation policies", "list it in the tenant's namespaces"
	case id.Namespace == "" && c.scopeOf(id) == kinds.Namespaced:
		return "is of a namespaced kind, and names no namespace",
			"list it under objects, or name a non-tenant namespace"
	case id.Namespace == "":
	case c.scopeOf(id) == kinds.ClusterScoped:
		return "is cluster-scoped, and names a namespace", "remove metadata.namespace"
	case c.owners[id.Namespace] != "":
		return "would land in " + id.Namespace + ", a namespace of tenant " + c.owners[id.Namespace],
			"list it under that tenant's objects"
	case id.Namespace == c.fleet.Spec.AdminNamespace:
		return "would land in " + id.Namespace + ", beside etcd's admin credentials", "use another namespace"
	}
	return "", ""
}

// check refuses what nobody may list.
func (c *Catalog) check(listed Listed, found *diag.Collector) {
	object, name := listed.Object, nameOf(listed.Object)
	found.Add(apirules.About(object, listed.At, apirules.Check(nil, object)...)...)
	holds := func(field string) bool {
		values := manifest.Get(object.YNode(), field)
		return values != nil && len(values.Content)+len(values.Value) > 0
	}
	switch access := kinds.NodeAccess(object); {
	case kinds.Of(object) == "Secret" && (holds("data") || holds("stringData")):
		found.Fail(listed.At, "list an ExternalSecret or a SealedSecret in its place",
			"%s holds secret data, which would be committed to Git", name)
	case listed.Namespace == nil:
	case kinds.IsEscalatingRole(object):
		found.Fail(listed.At, "name the verbs that it needs",
			"%s would let the tenant give itself any right on its Namespace, through escalate or bind", name)
	case access != "":
		found.Fail(listed.At, "remove that", "%s would give the tenant access to the node, through %s", name, access)
	}
}

// checkPeopleOutside refuses one of clusterObjects that gives the tenant's people a right. The audit would too,
// but it excuses someone who is in all tenants that it is shown, and those depend on which units are selected.
func checkPeopleOutside(tenant *fleet.ResolvedTenant, listed Listed, all []Listed, found *diag.Collector) {
	if !kinds.IsBinding(listed.Object) {
		return
	}
	people := slices.Concat(tenant.Admins, tenant.Viewers)
	for _, other := range all {
		if other.Namespace != nil && kinds.IsBinding(other.Object) {
			people = append(people, peopleOf(other.Object)...)
		}
	}
	for _, person := range peopleOf(listed.Object) {
		if slices.Contains(people, person) {
			found.FailOnce(listed.At, "remove that subject, or make the binding outside the TenantSet",
				"%s would give %s %s, who has rights in tenant %s, rights outside it",
				nameOf(listed.Object), person.Kind, person.Name, tenant.Name)
		}
	}
}

func peopleOf(binding *yaml.RNode) (people []v1alpha1.Subject) {
	for _, subject := range manifest.Items(binding.YNode(), "subjects") {
		if kind := manifest.Text(subject, "kind"); kind != "ServiceAccount" {
			people = append(people, v1alpha1.Subject{Kind: kind, Name: manifest.Text(subject, "name")})
		}
	}
	return people
}
