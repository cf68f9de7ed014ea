package operator

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
)

// escalationLimit is what RBAC leaves to whoever may grant rights that they lack, by a Role.
const escalationLimit = "any right in its namespaces and on those Namespace objects, but none beyond"

// reportEscalation accounts for escalate and bind among the rules that a copy holds from a role.
func (c *compiler) reportEscalation(role *yaml.RNode, held []rbacv1.PolicyRule) {
	if !slices.ContainsFunc(held, kinds.GrantsEscalation) {
		return
	}
	c.recordPart(role, "escalate or bind", Narrowed, "kept, so the tenant can give itself "+escalationLimit)
	if !c.release.ReviewedHere {
		c.Warn(c.release.At.Child("source"), "remove those verbs with a patch if the operator works without them, or else set reviewed: true",
			"%s has escalate or bind, so a tenant can give itself %s; it could lift its quota and Pod Security level", c.describe(role), escalationLimit)
	}
}

// canBindDirectly reports whether a copy can be bound to a shared ClusterRole itself.
// Through a RoleBinding, a right to change Namespaces would still reach the tenant's own.
func (s *rbacScoper) canBindDirectly(role *yaml.RNode) bool {
	rules := s.rulesOf(role, "")
	writesNamespaces := func(rule rbacv1.PolicyRule) bool {
		return kinds.Grants(rule, "", "namespaces", "update", "patch", "delete")
	}
	if !slices.Contains(s.release.KeepClusterRoles, nameOf(role)) || slices.ContainsFunc(rules, writesNamespaces) {
		return false
	}
	s.reportEscalation(role, rules)
	return true
}
