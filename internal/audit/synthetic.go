package audit

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

const nextTenantName = "another-tenant"

// addNextTenant adds the next tenant, since a rule may except every present one by name.
// A glob that holds them all says how it will be named.
func (t *tenancy) addNextTenant(globs []string) {
	t.names = newNameIndex(t.namespaces)
	name := nextTenantName
	for t.isTaken(name) {
		name += "x"
	}
	for _, glob := range globs {
		if glob = strings.TrimSpace(glob); isNamePattern(glob) && len(t.names.matching(glob)) == len(t.namespaces) {
			name = t.freeName(glob)
		}
	}
	t.next = t.addSynthetic(name, t.nextLabels())
}

// isNamePattern reports a text that has a star and something more.
func isNamePattern(text string) bool {
	return strings.Contains(text, "*") && strings.Trim(text, "*") != ""
}

// freeName returns a name that fits a pattern with a star.
func (t *tenancy) freeName(pattern string) string {
	filler := "new"
	for t.isTaken(strings.ReplaceAll(pattern, "*", filler)) {
		filler += "x"
	}
	return strings.ReplaceAll(pattern, "*", filler)
}

// addPatternTenants adds a tenant for each pattern that holds a present one's namespace, such as
// team-*, which the next tenant's synthetic name would miss.
func (t *tenancy) addPatternTenants(evaluator *reach.Evaluator) {
	patterns := sets.New[string]()
	for _, namespace := range t.index.Namespaces() {
		for _, policy := range evaluator.Policies(namespace.Name) {
			for _, source := range policy.Sources() {
				if isNamePattern(source.Namespace) {
					patterns.Insert(source.Namespace)
				}
			}
		}
	}
	for _, pattern := range sets.List(patterns) {
		if members := t.names.matching(pattern); len(members) > 0 {
			t.samePattern[t.addSynthetic(t.freeName(pattern), t.next.Labels).Name] = members
		}
	}
	t.names = newNameIndex(t.namespaces)
}

func (t *tenancy) isTaken(name string) bool { return t.index.HasNamespace(name) || t.has(name) }

func (t *tenancy) addSynthetic(name string, labels map[string]string) *cluster.Namespace {
	namespace := t.index.AddSynthetic(name, labels)
	t.add(namespace, tenant{marker: "synthetic", name: name})
	t.synthetic[name] = true
	return namespace
}

// nextLabels returns the labels that the next tenant would have: the first one's, but for those that are its alone.
func (t *tenancy) nextLabels() map[string]string {
	declared := slices.DeleteFunc(slices.Clone(t.audited()), func(n *cluster.Namespace) bool { return n.Object == nil })
	first, alone := t.namespaces[0], t.count() == 1
	if len(declared) > 0 {
		first = declared[0]
	}
	owner, labels := t.of[first.Name], maps.Clone(first.Labels)
	for key, value := range labels {
		switch {
		case key == manifest.SetLabel:
		case key == manifest.TenantLabel || key == capsuleLabel || key == fluxLabel ||
			value == first.Name || value == owner.name:
			labels[key] = nextTenantName
		case alone && (strings.Contains(key, "/") || key == "istio-injection"):
			// With no second tenant to compare, a tool's label is taken to be everyone's.
		case len(t.foreign(t.byLabel[[2]string{key, value}], owner, 1, nil)) > 0:
		case len(t.foreign(t.byKey[key], owner, 1, nil)) > 0:
			labels[key] = nextTenantName // each tenant has a value of its own
		default:
			delete(labels, key)
		}
	}
	if owner.set != "" && first.Object != nil {
		labels[manifest.SetLabel], labels[manifest.TenantLabel] = owner.set, nextTenantName
	}
	return labels
}

// podIn describes a caller in a message.
func (t *tenancy) podIn(namespace string) string {
	if t.synthetic[namespace] {
		return "a pod in a new namespace such as " + namespace
	}
	return "a pod in " + t.describe(namespace)
}

// describe names a namespace in a message.
func (t *tenancy) describe(namespace string) string {
	if t.capsule.standIns[namespace] {
		return "any namespace of tenant " + t.of[namespace].name
	}
	return namespace
}

// isSyntheticOnlyMatch reports a synthetic caller that fits a pattern which otherwise matches only the callee's own
// tenant. That tenant may simply name its namespaces so, and a finding for this caller is therefore a warning.
func (t *tenancy) isSyntheticOnlyMatch(caller, callee string) bool {
	return t.samePattern[caller] != nil && len(t.foreign(t.samePattern[caller], t.of[callee], 1, nil)) == 0
}
