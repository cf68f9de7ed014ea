package audit

import (
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

const madeUpName = "another-tenant"

// imagineFuture adds the next tenant, since a rule may except every present one by name.
// A glob that holds them all says how it will be named.
func (t *tenancy) imagineFuture(globs []string) {
	t.names = newNameIndex(t.namespaces)
	name := madeUpName
	for t.isTaken(name) {
		name += "x"
	}
	for _, glob := range globs {
		if glob = strings.TrimSpace(glob); isNamePattern(glob) && len(t.names.matching(glob)) == len(t.namespaces) {
			name = t.freeName(glob)
		}
	}
	t.next = t.imagine(name, t.nextLabels())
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

// imaginePatterns adds a tenant for each pattern that holds a present one's namespace, such as
// team-*, which the next tenant's made-up name would miss.
func (t *tenancy) imaginePatterns(evaluator *reach.Evaluator) {
	patterns := map[string]bool{}
	for _, namespace := range t.index.Namespaces() {
		for _, policy := range evaluator.Policies(namespace.Name) {
			for _, rule := range policy.Rules {
				for _, source := range rule.Sources {
					if isNamePattern(source.Namespace) {
						patterns[source.Namespace] = true
					}
				}
			}
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(patterns)) {
		if members := t.names.matching(pattern); len(members) > 0 {
			t.like[t.imagine(t.freeName(pattern), t.next.Labels).Name] = members
		}
	}
	t.names = newNameIndex(t.namespaces)
}

func (t *tenancy) isTaken(name string) bool { return t.index.HasNamespace(name) || t.of[name].exists() }

func (t *tenancy) imagine(name string, labels map[string]string) *cluster.Namespace {
	namespace := t.index.Imagine(name, labels)
	t.add(namespace, tenant{"made up", name})
	t.future[name] = true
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
		case key == manifest.TenantLabel || key == capsuleLabel || value == first.Name || value == owner.name:
			labels[key] = madeUpName
		case alone && (strings.Contains(key, "/") || key == "istio-injection"):
			// With no second tenant to compare, a tool's label is taken to be everyone's.
		case len(t.foreign(t.byLabel[[2]string{key, value}], owner, 1, nil)) > 0:
		case len(t.foreign(t.byKey[key], owner, 1, nil)) > 0:
			labels[key] = madeUpName // each tenant has a value of its own
		default:
			delete(labels, key)
		}
	}
	if set := owner.set(); set != "" && first.Object != nil {
		labels[manifest.SetLabel], labels[manifest.TenantLabel] = set, madeUpName
	}
	return labels
}

// podIn words a caller's place.
func (t *tenancy) podIn(namespace string) string {
	if t.future[namespace] {
		return "a pod in a new namespace such as " + namespace
	}
	return "a pod in " + namespace
}

// isFarFetched reports a made-up namespace that was named to fit a pattern which holds only the callee's
// own tenant. That may be how its namespaces are named, so what the made-up one alone gets is a warning.
func (t *tenancy) isFarFetched(caller, callee string) bool {
	return t.like[caller] != nil && len(t.foreign(t.like[caller], t.of[callee], 1, nil)) == 0
}
