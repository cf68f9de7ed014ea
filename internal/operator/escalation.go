package operator

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// escalationReach is what RBAC leaves to whoever may grant rights that they lack, by a Role.
const escalationReach = "any right in its namespaces and on those Namespace objects, but none beyond"

// escalates reports whether a rule in a Role lets its holder grant rights that it does not hold.
func escalates(rule rbacv1.PolicyRule) bool {
	return allows(rule.APIGroups, rbacv1.GroupName) &&
		(allows(rule.Resources, "roles") && allows(rule.Verbs, "escalate") ||
			(allows(rule.Resources, "roles") || allows(rule.Resources, "clusterroles")) && allows(rule.Verbs, "bind"))
}

// Escalates reports whether an object is a Role with escalate or bind.
func Escalates(object *yaml.RNode) bool {
	var role rbacv1.Role
	return kindOf(object) == "Role" && manifest.Decode(object.YNode(), &role) == nil && slices.ContainsFunc(role.Rules, escalates)
}

// noteEscalation accounts for escalate and bind among the rules that a copy holds from a role.
func (c *compiler) noteEscalation(role *yaml.RNode, held []rbacv1.PolicyRule) {
	if !slices.ContainsFunc(held, escalates) {
		return
	}
	c.recordPart(role, "escalate or bind", Narrowed, "kept, so the tenant can give itself "+escalationReach)
	if !c.release.ReviewedHere {
		c.Warn(c.release.At.Child("source"), "remove those verbs with a patch if the operator works without them, or else set reviewed: true",
			"%s has escalate or bind, so a tenant can give itself %s; it could lift its quota and Pod Security level", c.describe(role), escalationReach)
	}
}

// bindsAsItIs reports whether a copy can be bound to a shared ClusterRole itself.
// Through a RoleBinding, a right to change Namespaces would still reach the tenant's own.
func (s *rbacScoper) bindsAsItIs(role *yaml.RNode) bool {
	rules := s.rulesOf(role, "")
	if !slices.Contains(s.release.KeepClusterRoles, nameOf(role)) || slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return allows(rule.APIGroups, "") && allows(rule.Resources, "namespaces") && len(verbsAmong(rule, "update", "patch", "delete")) > 0
	}) {
		return false
	}
	s.noteEscalation(role, rules)
	return true
}
