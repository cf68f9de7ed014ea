package apirules

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) rules(at *diag.Path, rules []rbacv1.PolicyRule, namespaced bool) {
	for at, rule := range each(at, rules) {
		c.required(at.Child("verbs"), len(rule.Verbs) > 0)
		if len(rule.NonResourceURLs) > 0 {
			c.forbidden(at.Child("nonResourceURLs"), namespaced || len(rule.APIGroups)+len(rule.Resources) > 0,
				"in a Role, or beside resources")
			continue
		}
		if len(rule.APIGroups) == 0 {
			c.Fail(at.Child("apiGroups"), `add it; the core group is ""`, "is required")
		}
		c.required(at.Child("resources"), len(rule.Resources) > 0)
	}
}

func (c *checker) binding(at *diag.Path, role rbacv1.RoleRef, subjects []rbacv1.Subject, namespaced bool) {
	oneOf(c, at.Child("roleRef", "apiGroup"), role.APIGroup, rbacv1.GroupName)
	if namespaced {
		mustBeOneOf(c, at.Child("roleRef", "kind"), &role.Kind, "Role", "ClusterRole")
	} else {
		mustBeOneOf(c, at.Child("roleRef", "kind"), &role.Kind, "ClusterRole")
	}
	if c.required(at.Child("roleRef", "name"), role.Name != "") {
		c.text(at.Child("roleRef", "name"), pathSegment, role.Name)
	}
	for at, subject := range each(at.Child("subjects"), subjects) {
		mustBeOneOf(c, at.Child("kind"), &subject.Kind, rbacv1.UserKind, rbacv1.GroupKind, rbacv1.ServiceAccountKind)
		if subject.Kind != rbacv1.ServiceAccountKind {
			c.required(at.Child("name"), subject.Name != "")
			oneOf(c, at.Child("apiGroup"), subject.APIGroup, rbacv1.GroupName)
			continue
		}
		c.text(at.Child("name"), subdomain, subject.Name)
		c.forbidden(at.Child("apiGroup"), subject.APIGroup != "", "for a ServiceAccount")
		c.required(at.Child("namespace"), namespaced || subject.Namespace != "")
	}
}
