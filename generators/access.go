package generators

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	adminRole  = "tenantset-admin"
	viewerRole = "tenantset-viewer"
)

// accessObjects gives people Kubernetes' own admin and view roles in the
// namespace, and the same on its operators' resources, which those roles lack.
//
// The bindings are there even when they name nobody. Access then ends with an
// apply, which every tool does, and does not depend on pruning.
func accessObjects(s namespaceScope, rules roleRules) []*yaml.RNode {
	tenant := s.namespace.Tenant
	// Every namespace has this Role, so it is where one without fences says why.
	viewer := role(s, viewerRole, rules.viewer)
	if s.namespace.State == v1alpha1.Staged {
		markIntended(viewer, "state: Staged emits no fences")
	} else if tenant.Isolation == v1alpha1.Open {
		markIntended(viewer, "isolation: Open emits no fences")
	}
	if s.fleet.SyncsWithoutPruning() {
		// Argo CD syncs only if an object differs, and those of an earlier state are all still there.
		manifest.PutAnnotation(viewer, manifest.MarkPrefix+"state", string(s.namespace.State))
	}
	admins, viewers := slices.Concat(tenant.Admins, appsAccounts(tenant)), tenant.Viewers
	if s.namespace.State == v1alpha1.Retired {
		admins, viewers = nil, nil
	}
	admin := role(s, adminRole, rules.admin)
	return slices.Concat(
		[]*yaml.RNode{viewer}, bindings(s, viewerRole, "view", viewers),
		[]*yaml.RNode{admin}, bindings(s, adminRole, "admin", admins),
	)
}

func role(s namespaceScope, name string, rules *yaml.Node) *yaml.RNode {
	object := kinds.Object(&rbacv1.Role{ObjectMeta: s.meta(name)})
	if rules != nil {
		manifest.Set(object.YNode(), rules, "rules")
	}
	return object
}

// roleRules is the read-only rules of a namespace's two Roles, or nil where there are none.
type roleRules struct{ viewer, admin *yaml.Node }

// rulesOf makes the rules once for all namespaces that have the same releases.
func (g *Generator) rulesOf(namespace *fleet.ResolvedNamespace) roleRules {
	var releases strings.Builder
	for _, choice := range namespace.Operators {
		releases.WriteString(choice.Release.Name + " ")
	}
	if cached, found := g.rules.Get(releases.String()); found {
		return cached.(roleRules)
	}
	var resources []schema.GroupResource
	for _, choice := range namespace.Operators {
		resources = append(resources, g.Template(choice.Release).CustomResources...)
	}
	rules := roleRules{
		viewer: g.rulesOn(resources, "get", "list", "watch"),
		admin:  g.rulesOn(resources, "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"),
	}
	g.rules.Add(releases.String(), rules)
	return rules
}

func (g *Generator) rulesOn(resources []schema.GroupResource, verbs ...string) *yaml.Node {
	byGroup := map[string][]string{}
	for _, resource := range resources {
		byGroup[resource.Group] = append(byGroup[resource.Group], resource.Resource)
	}
	var rules []rbacv1.PolicyRule
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		names := netplan.Union(byGroup[group])
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: names, Verbs: verbs})
	}
	if rules = append(rules, queueReading(g.fleet)...); len(rules) == 0 {
		return nil
	}
	return manifest.ReadOnly(manifest.Value(rules), 0)
}

func bindings(s namespaceScope, ownRole, builtinRole string, people []v1alpha1.Subject) []*yaml.RNode {
	subjects := make([]rbacv1.Subject, len(people))
	for i, person := range people {
		subjects[i] = rbacv1.Subject{Kind: person.Kind, Name: person.Name, APIGroup: rbacv1.GroupName}
		if person.Kind == rbacv1.ServiceAccountKind {
			subjects[i].APIGroup, subjects[i].Namespace = "", cmp.Or(person.Namespace, s.namespace.Name)
		}
	}
	bind := func(name string, role rbacv1.RoleRef) *yaml.RNode {
		binding := kinds.Object(&rbacv1.RoleBinding{ObjectMeta: s.meta(name), Subjects: subjects, RoleRef: role})
		if len(subjects) == 0 {
			removeSubjects(binding)
		}
		return binding
	}
	return []*yaml.RNode{
		bind(ownRole, kinds.RoleRef("ClusterRole", builtinRole)),
		bind(ownRole+"-operators", kinds.RoleRef("Role", ownRole)),
	}
}

// removeSubjects writes an empty list, since a server-side apply keeps an omitted field that has a second owner.
func removeSubjects(binding *yaml.RNode) {
	manifest.Set(binding.YNode(), manifest.List(), "subjects")
}
