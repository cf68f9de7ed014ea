package rbac

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

func readRoles(index *cluster.Index) (map[manifest.ID]*Role, diag.Problems) {
	roles := map[manifest.ID]*Role{}
	for name, role := range builtInRoles() {
		roles[manifest.ID{Group: rbacv1.GroupName, Kind: cluster.ClusterRoles.Kind, Name: name}] = role
	}
	var problems diag.Problems
	decoded := decodedRules{}
	for _, object := range index.Of(cluster.ClusterRoles, cluster.Roles) {
		role, err := newRole(object, decoded)
		problems = append(problems, diag.ProblemsOf(err)...)
		roles[object.ID] = role
	}
	aggregate(roles)
	return roles, problems
}

// aggregate gives each aggregating ClusterRole the rules of those that it selects.
func aggregate(roles map[manifest.ID]*Role) {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(roles)), func(id manifest.ID) bool { return id.Namespace != "" })
	slices.SortFunc(ids, func(a, b manifest.ID) int { return strings.Compare(a.Name, b.Name) })
	var clusterRoles []*Role
	for _, id := range ids {
		clusterRoles = append(clusterRoles, roles[id])
	}
	gathered := map[*Role][]rbacv1.PolicyRule{}
	for _, role := range clusterRoles {
		gathered[role] = role.gather(clusterRoles, map[*Role]bool{})
	}
	for role, rules := range gathered {
		role.Rules = rules
	}
}

// decodedRules has the rules last decoded for each name, since each tenant has a copy of the same few roles.
type decodedRules map[string]decodedRule

type decodedRule struct {
	node  *yaml.Node
	rules []rbacv1.PolicyRule
}

func (d decodedRules) of(role *cluster.Object) ([]rbacv1.PolicyRule, error) {
	next := decodedRule{node: role.Get("rules")}
	if last := d[role.Name]; isIdentical(last.node, next.node) {
		return last.rules, nil
	}
	if err := role.Decode(next.node, &next.rules); err != nil {
		return nil, err
	}
	d[role.Name] = next
	return next.rules, nil
}

func isIdentical(a, b *yaml.Node) bool {
	return a == b || a != nil && b != nil && a.Kind == b.Kind && a.Tag == b.Tag && a.Value == b.Value &&
		slices.EqualFunc(a.Content, b.Content, isIdentical)
}

func newRole(object *cluster.Object, decoded decodedRules) (*Role, error) {
	rules, err := decoded.of(object)
	role := &Role{Object: object, Rules: rules, labels: manifest.TextMap(object.Node, "metadata", "labels")}
	var aggregation *rbacv1.AggregationRule
	node := object.Get("aggregationRule")
	if err := cmp.Or(err, object.Decode(node, &aggregation)); err != nil {
		return role, err
	}
	if aggregation == nil || object.Namespace != "" {
		return role, nil
	}
	role.Aggregates = true
	if !object.Live {
		role.Rules = nil // the controller overwrites them; in a dump they are what it wrote
	}
	for _, from := range aggregation.ClusterRoleSelectors {
		selector, err := cluster.NewSelector(&from)
		if err != nil {
			return role, object.Problem(node, err.Error(), cluster.SelectorRemedy)
		}
		role.selectors = append(role.selectors, selector)
	}
	return role, nil
}

func (r *Role) gather(all []*Role, seen map[*Role]bool) []rbacv1.PolicyRule {
	seen[r] = true
	rules := slices.Clone(r.Rules)
	for _, selector := range r.selectors {
		for _, other := range all {
			if !seen[other] && selector.Matches(other.labels) {
				rules = append(rules, other.gather(all, seen)...)
			}
		}
	}
	return rules
}
