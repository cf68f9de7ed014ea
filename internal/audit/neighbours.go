package audit

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// isForeign reports whether a namespace is a tenant's, and not the given tenant's.
func (t *tenancy) isForeign(namespace string, to tenant) bool {
	return t.of[namespace].exists() && t.of[namespace] != to
}

// foreign returns the first namespaces among candidates that are another tenant's.
func (t *tenancy) foreign(candidates []*cluster.Namespace, to tenant, limit int, accept func(*cluster.Namespace) bool) []*cluster.Namespace {
	var found []*cluster.Namespace
	for _, namespace := range candidates {
		if len(found) == limit {
			break
		}
		if t.isForeign(namespace.Name, to) && (accept == nil || accept(namespace)) {
			found = append(found, namespace)
		}
	}
	return found
}

// selected returns the first namespaces of other tenants that a selector matches.
// It looks only at those with the rarest label that the selector asks for.
func (t *tenancy) selected(selector cluster.Selector, to tenant, limit int) []*cluster.Namespace {
	candidates := t.namespaces
	for _, requirement := range selector {
		var having [][]*cluster.Namespace
		count := 0
		values, pinned := cluster.Selector{requirement}.Pinned(requirement.Key)
		for _, value := range values {
			having = append(having, t.byLabel[[2]string{requirement.Key, value}])
			count += len(having[len(having)-1])
		}
		if pinned && count < len(candidates) {
			if candidates = having[0]; len(having) > 1 {
				candidates = slices.Concat(having...)
			}
		}
	}
	return t.foreign(candidates, to, limit, func(n *cluster.Namespace) bool { return selector.Matches(n.Labels) })
}

// named returns the tenants' namespaces that a name with stars in it matches.
func (t *tenancy) named(pattern string) []*cluster.Namespace {
	if !strings.Contains(pattern, "*") {
		return t.byLabel[[2]string{cluster.NameLabel, pattern}]
	}
	matches, known := t.byGlob[pattern]
	if !known {
		expression := glob(pattern)
		matches = slices.DeleteFunc(slices.Clone(t.namespaces), func(n *cluster.Namespace) bool { return !expression.MatchString(n.Name) })
		t.byGlob[pattern] = matches
	}
	return matches
}
