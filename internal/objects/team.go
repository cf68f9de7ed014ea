package objects

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/patch"
)

// The GitOps tool applies a team's objects with its own rights, so the API server does not hold them to the
// team's. This file does that in its place. It cannot see what a cluster adds to the admin role, and refuses that.

// AdminResources returns the built-in resources on which Kubernetes' admin role has all of AdminVerbs.
func AdminResources() map[string][]string {
	return map[string][]string{
		"": {
			"configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "secrets", "serviceaccounts", "services",
		},
		"apps":                {"daemonsets", "deployments", "replicasets", "statefulsets"},
		"autoscaling":         {"horizontalpodautoscalers"},
		"batch":               {"cronjobs", "jobs"},
		"coordination.k8s.io": {"leases"},
		"networking.k8s.io":   {"ingresses", "networkpolicies"},
		"policy":              {"poddisruptionbudgets"},
		rbacv1.GroupName:      {"rolebindings", "roles"},
	}
}

// AdminVerbs returns what an admin may do to AdminResources, and to the custom resources of the namespace's operators.
func AdminVerbs() []string {
	return []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}
}

// adminRules returns rights that a namespace's admins are sure to have.
func (c *Catalog) adminRules(namespace *fleet.ResolvedNamespace) []rbacv1.PolicyRule {
	resources := AdminResources()
	for _, choice := range namespace.Operators {
		for _, resource := range c.releases.Templates[choice.Release].CustomResources {
			resources[resource.Group] = append(resources[resource.Group], resource.Resource)
		}
	}
	rules := []rbacv1.PolicyRule{{
		APIGroups: []string{""}, Resources: []string{"endpoints", "events", "pods/log", "pods/status"},
		Verbs: []string{"get", "list", "watch"},
	}}
	for group, names := range resources {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: names, Verbs: AdminVerbs()})
	}
	return rules
}

// CheckPatches holds what a team's patches did to listed objects to the rights of its admins.
func (c *Catalog) CheckPatches(all []Listed, changes patch.Changes) diag.Problems {
	var found diag.Collector
	for _, listed := range all {
		change, patched := changes[listed.Object]
		if patched && listed.Namespace != nil && listed.Namespace.Tenant.IsInTenantDocument(change.Last()) &&
			!change.OnlyAddsNotes() {
			c.checkTeamsRights(listed, change.Before, change.Last(), all, &found)
		}
	}
	return found.Problems
}

// checkTeamsRights judges an object that a team wrote at a field, or changed from what it was before.
func (c *Catalog) checkTeamsRights(
	listed Listed, before *yaml.RNode, at *diag.Path, all []Listed, found *diag.Collector,
) {
	const ask = "ask the TenantSet's owners to do that, or apply it yourself if the cluster lets you"
	object, id, held := listed.Object, manifest.IDOf(listed.Object), c.adminRules(listed.Namespace)
	writes := rbacv1.PolicyRule{
		APIGroups: []string{id.Group}, Resources: []string{kinds.Plural(id.Kind)}, Verbs: []string{"create"},
	}
	var rbac struct {
		Rules   []rbacv1.PolicyRule `json:"rules"`
		RoleRef rbacv1.RoleRef      `json:"roleRef"`
	}
	_ = manifest.Decode(object.YNode(), &rbac) // The type check reports that.
	evasion, remedy := c.evadesGuardrails(listed)
	platforms := c.protectedEntry(listed)
	switch kind, key := kinds.Of(object), toolsKey(object, before); {
	case platforms != nil:
		found.Fail(at, "ask the TenantSet's owners to make the change, or list an object of another name",
			"a team may not replace, change or delete %s, since the TenantSet lists it at %s and guardrails are enforced",
			nameOf(object), platforms)
	case !covers(held, writes):
		found.Fail(at, ask, "a team may not write %s, since Kubernetes' admin role does not cover the kind %s",
			nameOf(object), schema.GroupKind{Group: id.Group, Kind: id.Kind})
	case kind == "Pod":
		found.Fail(at, "use a Deployment or a Job",
			"a team may not write %s, since admission control would check it with the GitOps tool's rights, not the team's",
			nameOf(object))
	case evasion != "":
		found.Fail(at, remedy, "a team may not write %s, since %s", nameOf(object), evasion)
	case kind == "Role" && !covers(held, rbac.Rules...):
		found.Fail(at, ask, "a team may not write %s, since it grants rights that an admin may lack", nameOf(object))
	case kind == "RoleBinding" && !mayBind(rbac.RoleRef, id.Namespace, all):
		found.Fail(at, "bind view, edit, admin or a Role that the same file lists",
			"a team may not write %s, since %s %s may have rights that an admin lacks",
			nameOf(object), rbac.RoleRef.Kind, rbac.RoleRef.Name)
	case key != "":
		found.Fail(at, "remove it", "a team may not set %s on %s, since that controls the platform's GitOps tool",
			key, nameOf(object))
	}
}

func covers(held []rbacv1.PolicyRule, wanted ...rbacv1.PolicyRule) bool {
	covered, _ := validation.Covers(held, wanted)
	return covered
}

func mayBind(role rbacv1.RoleRef, namespace string, all []Listed) bool {
	if role.Kind == "ClusterRole" {
		return slices.Contains([]string{"view", "edit", "admin"}, role.Name)
	}
	id := manifest.ID{Group: rbacv1.GroupName, Kind: role.Kind, Namespace: namespace, Name: role.Name}
	return slices.ContainsFunc(all, func(other Listed) bool { return other.ByTeam && manifest.IDOf(other.Object) == id })
}

// toolsKey returns a label or annotation for a GitOps tool that is new since before. With a hook or a wave,
// a team could hold up the very sync that takes its access away.
func toolsKey(object, before *yaml.RNode) string {
	for _, section := range [...]string{"labels", "annotations"} {
		for key, value := range manifest.Fields(object.YNode(), "metadata", section) {
			domain, _, _ := strings.Cut(key, "/")
			steers := domain == "argocd.argoproj.io" || strings.HasSuffix(domain, ".fluxcd.io") ||
				strings.HasPrefix(key, "helm.sh/hook") || strings.Contains(key, "config.kubernetes.io/")
			if steers && (before == nil || manifest.Text(before.YNode(), "metadata", section, key) != value.Value) {
				return key
			}
		}
	}
	return ""
}
