package operator

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
)

const (
	// coreResources is all that is namespaced in the core group. k8s.io/api does not list subresources.
	coreResources = `bindings configmaps endpoints events limitranges persistentvolumeclaims
		persistentvolumeclaims/finalizers persistentvolumeclaims/status pods pods/attach pods/binding
		pods/ephemeralcontainers pods/eviction pods/exec pods/finalizers pods/log pods/portforward pods/proxy pods/resize
		pods/status podtemplates replicationcontrollers replicationcontrollers/scale replicationcontrollers/status
		resourcequotas resourcequotas/status configmaps/finalizers secrets secrets/finalizers serviceaccounts
		serviceaccounts/token services services/finalizers services/proxy services/status`
	// usualGroups is the API groups, besides the core and RBAC's, that an operator with every right is likely to write.
	usualGroups = `apps autoscaling batch cert-manager.io coordination.k8s.io discovery.k8s.io events.k8s.io
		gateway.networking.k8s.io monitoring.coreos.com networking.istio.io networking.k8s.io policy resource.k8s.io
		route.openshift.io snapshot.storage.k8s.io`
)

// writesOwnNamespace reports whether a rule's wildcard would let a Role change
// the Namespace that it is in, whose labels keep the tenant's pods off the node.
func writesOwnNamespace(rule rbacv1.PolicyRule) bool {
	return kinds.Grants(rule, "", rbacv1.ResourceAll, "update", "patch", "delete")
}

// expandWildcards replaces each such rule by ones that leave the Namespace out, since RBAC cannot subtract.
func (c *compiler) expandWildcards(role *yaml.RNode, rules []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	var expanded []rbacv1.PolicyRule
	for _, rule := range rules {
		if !writesOwnNamespace(rule) {
			expanded = append(expanded, rule)
			continue
		}
		c.recordPart(role, describeRule(rule), Narrowed,
			"the writable resources are listed, since the wildcard would include the Namespace itself")
		add := func(groups, resources, verbs []string) {
			if len(groups) > 0 && len(verbs) > 0 {
				expanded = append(expanded,
					rbacv1.PolicyRule{APIGroups: groups, Resources: resources, Verbs: verbs, ResourceNames: rule.ResourceNames})
			}
		}
		add([]string{""}, strings.Fields(coreResources), rule.Verbs)
		groups := slices.DeleteFunc(slices.Clone(rule.APIGroups), func(group string) bool { return group == "" })
		if slices.Contains(groups, "*") {
			add([]string{"*"}, []string{"*"},
				kinds.GrantedVerbs(rule, "*", "*", "get", "list", "watch", "create", "deletecollection"))
			// With escalate or bind, it could give itself the wildcard back.
			add([]string{rbacv1.GroupName}, []string{"roles", "rolebindings"},
				kinds.GrantedVerbs(rule, "*", "*", "update", "patch", "delete"))
			groups = strings.Fields(usualGroups)
			for resource := range c.scopes.byResource {
				groups = append(groups, resource.Group)
			}
			slices.Sort(groups)
			c.lostRights.Insert("writes to API groups that only its wildcard names")
		}
		add(slices.Compact(groups), []string{"*"}, rule.Verbs)
	}
	return expanded
}
