package audit

import (
	"index/suffixarray"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// has reports whether a namespace is a tenant's.
func (t *tenancy) has(namespace string) bool { return t.of[namespace].exists() }

// isForeign reports whether a namespace is a tenant's, and not the given tenant's.
func (t *tenancy) isForeign(namespace string, to tenant) bool {
	return t.has(namespace) && t.of[namespace] != to
}

// foreign returns the first namespaces among candidates that are another tenant's and pass accept, if it is set.
func (t *tenancy) foreign(
	candidates []*cluster.Namespace, to tenant, limit int, accept func(*cluster.Namespace) bool,
) []*cluster.Namespace {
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

// selected returns the first namespace of another tenant that a selector matches, if there is one.
// It looks only at those with the rarest label that the selector asks for.
func (t *tenancy) selected(selector cluster.Selector, to tenant) []*cluster.Namespace {
	candidates := t.namespaces
	for _, requirement := range selector {
		if requirement.Operator == metav1.LabelSelectorOpExists && len(t.byKey[requirement.Key]) < len(candidates) {
			candidates = t.byKey[requirement.Key]
		}
		var having [][]*cluster.Namespace
		count := 0
		values, listed := cluster.Selector{requirement}.ListedValues(requirement.Key)
		for _, value := range values {
			having = append(having, t.byLabel[[2]string{requirement.Key, value}])
			count += len(having[len(having)-1])
		}
		if listed && count < len(candidates) {
			if candidates = having[0]; len(having) > 1 {
				candidates = slices.Concat(having...)
			}
		}
	}
	return t.foreign(candidates, to, 1, func(n *cluster.Namespace) bool { return selector.Matches(n.Labels) })
}

// named returns the tenants' namespaces that a name with stars in it matches.
func (t *tenancy) named(pattern string) []*cluster.Namespace {
	if !strings.Contains(pattern, "*") {
		return t.byLabel[[2]string{cluster.NameLabel, pattern}]
	}
	return t.names.matches.get(pattern, func() []*cluster.Namespace { return t.names.matching(pattern) })
}

// nameIndex finds the names that a pattern matches without trying each, since every tenant may have its own pattern.
type nameIndex struct {
	namespaces []*cluster.Namespace
	// text has the names between line ends, and starts says where the line end before each is.
	text    *suffixarray.Index
	starts  []int
	matches cache[string, []*cluster.Namespace]
}

func newNameIndex(namespaces []*cluster.Namespace) *nameIndex {
	x := &nameIndex{namespaces: namespaces}
	var text []byte
	for _, namespace := range namespaces {
		x.starts, text = append(x.starts, len(text)), append(text, "\n"+namespace.Name+"\n"...)
	}
	x.text = suffixarray.New(text)
	return x
}

func (x *nameIndex) matching(pattern string) []*cluster.Namespace {
	longest := slices.MaxFunc(strings.Split("\n"+pattern+"\n", "*"), func(a, b string) int { return len(a) - len(b) })
	var positions []int
	for _, offset := range x.text.Lookup([]byte(longest), -1) {
		after, _ := slices.BinarySearch(x.starts, offset+1)
		positions = append(positions, after-1)
	}
	slices.Sort(positions)
	var matches []*cluster.Namespace
	expression := glob(pattern)
	for _, i := range slices.Compact(positions) {
		if expression.MatchString(x.namespaces[i].Name) {
			matches = append(matches, x.namespaces[i])
		}
	}
	return matches
}
