package diff

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// maxSimilar is how many lines on one topic, each for a single tenant, are worth reading.
const maxSimilar = 5

// group is one change, in all the places where it happens.
type group struct {
	change
	// members has a tenant's name, and its namespace after a slash if it has several.
	members []string
	units   int
}

type groupKey struct {
	section section
	// unit is set for the units that are no tenants, which join no group.
	unit string
	text phrase
}

func keyOf(c change, text phrase) groupKey {
	if isTenant(c.unit) {
		return groupKey{section: c.section, text: text}
	}
	return groupKey{c.section, c.unit, text}
}

// groups joins equal changes, in the order of a report. Folded, it also joins many that share only a topic.
func (r *Report) groups(folded bool) []group {
	all := r.shown(!folded)
	similar, same := map[groupKey]int{}, map[groupKey]int{}
	for _, c := range all {
		similar[keyOf(c, c.generic)]++
		same[keyOf(c, c.text)]++
	}
	singles := map[groupKey]int{}
	keys := make([]groupKey, len(all))
	for i, c := range all {
		// A tenant called "manager" finds its name in what is the same for everyone.
		if keys[i] = keyOf(c, c.generic); same[keyOf(c, c.text)] > similar[keys[i]] {
			keys[i] = keyOf(c, c.text)
		} else if similar[keys[i]] == 1 && c.topic != "" {
			singles[keyOf(c, c.topic)]++
		}
	}
	var order []groupKey
	changes := map[groupKey][]change{}
	for i, c := range all {
		key := keys[i]
		if folded && similar[key] == 1 && same[keyOf(c, c.text)] == 1 && singles[keyOf(c, c.topic)] > maxSimilar {
			key, c.text = keyOf(c, c.topic), c.topic
		}
		if changes[key] == nil {
			order = append(order, key)
		}
		changes[key] = append(changes[key], c)
	}
	groups := make([]group, len(order))
	for i, key := range order {
		groups[i] = r.join(changes[key])
	}
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(rank(a), rank(b)), cmp.Compare(b.units, a.units),
			slices.Compare(a.members, b.members))
	})
	return groups
}

func rank(g group) int {
	switch {
	case g.dangerous:
		return 0
	case !isTenant(g.unit):
		return 1
	}
	return 2
}

func (r *Report) join(changes []change) group {
	g := group{change: changes[0]}
	units := sets.New[string]()
	for _, c := range changes {
		units.Insert(c.unit)
	}
	differs := slices.ContainsFunc(changes, func(c change) bool { return c.text != g.text })
	if differs && g.generic == r.generalize(g.place, g.text) {
		g.text = g.generic
	}
	g.members, g.clusters = r.membersOn(changes)
	g.units = len(units)
	return g
}

func (r *Report) memberOf(at place) string {
	if at.namespace != "" && max(len(r.before.units[at.unit].Namespaces), len(r.after.units[at.unit].Namespaces)) > 1 {
		return at.unit + "/" + at.namespace
	}
	return at.unit
}
