package kinds

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// IsBinding reports whether an object is a RoleBinding or a ClusterRoleBinding.
func IsBinding(object *yaml.RNode) bool {
	kind := manifest.Text(object.YNode(), "kind")
	return kind == "RoleBinding" || kind == "ClusterRoleBinding"
}

// IsEmptyBinding reports whether an object is a binding without subjects.
func IsEmptyBinding(object *yaml.RNode) bool {
	return IsBinding(object) && len(manifest.Items(object.YNode(), "subjects")) == 0
}

// Grants reports whether a rule grants any of the verbs on at least one object of a resource.
func Grants(rule rbacv1.PolicyRule, group, resource string, verbs ...string) bool {
	return len(GrantedVerbs(rule, group, resource, verbs...)) > 0
}

// GrantedVerbs returns those of the verbs that a rule grants on at least one object of a resource.
func GrantedVerbs(rule rbacv1.PolicyRule, group, resource string, verbs ...string) []string {
	rule.ResourceNames = nil
	return slices.DeleteFunc(slices.Clone(verbs), func(verb string) bool {
		wanted := rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{verb}}
		covered, _ := validation.Covers([]rbacv1.PolicyRule{rule}, []rbacv1.PolicyRule{wanted})
		return !covered
	})
}

// GrantsEscalation reports whether a rule in a Role lets its holder grant rights that it does not hold.
func GrantsEscalation(rule rbacv1.PolicyRule) bool {
	return Grants(rule, rbacv1.GroupName, "roles", "escalate", "bind") ||
		Grants(rule, rbacv1.GroupName, "clusterroles", "bind")
}

// IsEscalatingRole reports whether an object is a Role with escalate or bind.
func IsEscalatingRole(object *yaml.RNode) bool {
	return Of(object) == "Role" && slices.ContainsFunc(rulesOf(object), GrantsEscalation)
}

// rulesOf reads an object's rules as far as they are well formed.
func rulesOf(object *yaml.RNode) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, rule := range manifest.Items(object.YNode(), "rules") {
		rules = append(rules, rbacv1.PolicyRule{
			APIGroups: manifest.Texts(rule, "apiGroups"), Resources: manifest.Texts(rule, "resources"),
			Verbs: manifest.Texts(rule, "verbs"), ResourceNames: manifest.Texts(rule, "resourceNames"),
		})
	}
	return rules
}

// RoleRef refers to a Role or a ClusterRole.
func RoleRef(kind, name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name}
}
