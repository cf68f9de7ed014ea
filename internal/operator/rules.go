package operator

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
)

// namespacedRules returns the part of a role's rules that a Role can safely
// hold, and reports on each rule. Nothing namespaced is trimmed, since an
// operator that creates Roles must hold what it grants.
func (c *compiler) namespacedRules(
	role *yaml.RNode, rules []rbacv1.PolicyRule, disposition Disposition, reason string,
) []rbacv1.PolicyRule {
	var kept []rbacv1.PolicyRule
	for _, rule := range c.expandWildcards(role, rules) {
		if len(rule.NonResourceURLs) > 0 {
			c.recordPart(role, describeRule(rule), Dropped, "a Role cannot hold non-resource URLs")
		}
		for _, group := range rule.APIGroups {
			byScope := map[kinds.Scope][]string{}
			for _, resource := range rule.Resources {
				scope := c.scopes.ofResource(group, resource)
				byScope[scope] = append(byScope[scope], resource)
			}
			namespaced, unknown := byScope[kinds.Namespaced], byScope[kinds.UnknownScope]
			if len(namespaced) > 0 {
				c.recordPart(role, describeRule(narrowed(rule, group, namespaced...)), disposition, reason)
			}
			for _, resource := range unknown {
				c.recordPart(role, describeRule(narrowed(rule, group, resource)), disposition,
					"its scope is unknown; if it is cluster-scoped, the right is lost")
				c.lostRights.Insert(withoutSubresource(group, resource) + " if cluster-scoped")
			}
			if len(namespaced)+len(unknown) > 0 {
				kept = append(kept, narrowed(rule, group, slices.Concat(namespaced, unknown)...))
			}
			for _, resource := range byScope[kinds.ClusterScoped] {
				kept = append(kept, c.withoutClusterRight(role, narrowed(rule, group, resource))...)
			}
		}
	}
	c.reportEscalation(role, kept)
	return kept
}

// withoutClusterRight reports on a rule on one cluster-scoped resource, and
// returns the one part of it that works from a Role: reading one's own Namespace.
func (c *compiler) withoutClusterRight(role *yaml.RNode, rule rbacv1.PolicyRule) []rbacv1.PolicyRule {
	group, resource := rule.APIGroups[0], rule.Resources[0]
	switch name := qualified(group, resource); {
	case slices.Contains(c.release.ClusterReads, name):
		c.recordPart(role, describeRule(rule), Narrowed, "clusterReads keeps the verbs that only read")
	case name == "namespaces" && kinds.Grants(rule, "", name, "get"):
		c.recordPart(role, describeRule(rule), Narrowed, "it may only get the Namespace that the Role is in")
		if !slices.Equal(rule.Verbs, []string{"get"}) {
			c.lostRights.Insert("other namespaces")
		}
		rule.Verbs = []string{"get"}
		return []rbacv1.PolicyRule{rule}
	case len(readVerbs(rule, group, resource)) == len(rule.Verbs):
		c.recordPart(role, describeRule(rule), Dropped, "a cluster read that clusterReads does not name")
		c.lostRights.Insert(withoutSubresource(group, resource))
	default:
		c.recordPart(role, describeRule(rule), Dropped, "a write to the cluster, which no tenant gets")
		c.lostRights.Insert(withoutSubresource(group, resource))
	}
	return nil
}

// clusterReadRules returns what of the rules the profile's clusterReads keeps.
func (c *compiler) clusterReadRules(rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	var kept []rbacv1.PolicyRule
	for _, name := range c.release.ClusterReads {
		resource := schema.ParseGroupResource(name)
		for _, rule := range rules {
			if verbs := readVerbs(rule, resource.Group, resource.Resource); len(verbs) > 0 {
				rule = narrowed(rule, resource.Group, resource.Resource)
				rule.Verbs = verbs
				kept = append(kept, rule)
			}
		}
	}
	return kept
}

// readVerbs returns the verbs of a rule that change nothing in a resource. A review is a question, asked with "create".
func readVerbs(rule rbacv1.PolicyRule, group, resource string) []string {
	switch qualified(group, resource) {
	case "tokenreviews.authentication.k8s.io", "subjectaccessreviews.authorization.k8s.io":
		return kinds.GrantedVerbs(rule, group, resource, "create")
	}
	return kinds.GrantedVerbs(rule, group, resource, "get", "list", "watch")
}

func narrowed(rule rbacv1.PolicyRule, group string, resources ...string) rbacv1.PolicyRule {
	rule.APIGroups, rule.Resources, rule.NonResourceURLs = []string{group}, resources, nil
	return rule
}

func qualified(group, resource string) string {
	return schema.GroupResource{Group: group, Resource: resource}.String()
}

func withoutSubresource(group, resource string) string {
	parent, _, _ := strings.Cut(resource, "/")
	return qualified(group, parent)
}

// describeRule gives "get, list on pods, deployments.apps".
func describeRule(rule rbacv1.PolicyRule) string {
	targets := slices.Clone(rule.NonResourceURLs)
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			targets = append(targets, qualified(group, resource))
		}
	}
	text := strings.Join(rule.Verbs, ", ") + " on " + strings.Join(targets, ", ")
	if len(rule.ResourceNames) > 0 {
		text += " named " + strings.Join(rule.ResourceNames, ", ")
	}
	return text
}

// escalationLimit is what RBAC leaves to whoever may grant rights that they lack, by a Role.
const escalationLimit = "any right in its namespaces and on those Namespace objects, but none beyond"

// reportEscalation reports escalate and bind among the rules that a copy holds from a role.
func (c *compiler) reportEscalation(role *yaml.RNode, held []rbacv1.PolicyRule) {
	if !slices.ContainsFunc(held, kinds.GrantsEscalation) {
		return
	}
	c.recordPart(role, "escalate or bind", Narrowed, "kept, so the tenant can give itself "+escalationLimit)
	c.warnUnlessAccepted("escalation by "+c.origins[role].report.Object, c.sourceAt(),
		"remove those verbs with a patch if the operator works without them, or else",
		"%s has escalate or bind, so a tenant can give itself %s; it could lift its quota and Pod Security level",
		c.describe(role), escalationLimit)
}
