package diag

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxExamples is how many names a message spells out.
	maxExamples = 3
	// maxPlaces is how many places with one mistake each get a message, and so a line, of their own.
	maxPlaces = 3
)

// Examples lists some names, and counts the rest.
func Examples(names []string) string {
	switch count := len(names); {
	case count <= 1:
		return strings.Join(names, "")
	case count <= maxExamples:
		return strings.Join(names[:count-1], ", ") + " and " + names[count-1]
	default:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxExamples], ", "), count-maxExamples)
	}
}

// For marks the problems that check adds as found in one tenant's objects.
func (c *Collector) For(tenant string, check func()) {
	before := len(c.Problems)
	check()
	for i := before; i < len(c.Problems); i++ {
		c.Problems[i].Tenant = tenant
	}
}

// Tenants tells Group which tenant a problem is about.
type Tenants struct {
	// InOrder is the names in spec.tenants.
	InOrder []string
	// Owners gives the tenant for the name of a tenant or of a namespace.
	Owners map[string]string
}

// occurrence is a problem, and the names of tenants and namespaces in its text.
type occurrence struct {
	Problem
	names []string
}

func (o occurrence) place() string { return fmt.Sprint(o.File, ":", o.Line, ":", o.Field) }

// mistake is a problem without the names in it. Its place is empty where it was made in many.
type mistake struct {
	warning                       bool
	place, field, message, remedy string
}

// group is what a summary stands for, so that those of several clusters can be joined.
type group struct {
	mistake
	// tenants is sorted, and first is the problem of the first of them.
	tenants []string
	first   Problem
}

// summary returns the first problem, with the tenants or else with a note.
func (g *group) summary(note string) Problem {
	if len(g.tenants) > 1 {
		note = fmt.Sprintf(" (%d tenants: %s)", len(g.tenants), Examples(g.tenants))
	}
	problem := g.first
	if problem.Tenant, problem.group = "", g; problem.Remedy == "" {
		problem.Message += note
	} else {
		problem.Remedy += note
	}
	return problem
}

// withTenantsOf returns a problem that also counts the tenants of the same mistake on another cluster.
func (p Problem) withTenantsOf(other Problem) Problem {
	if p.group == nil || slices.Equal(p.group.tenants, other.group.tenants) {
		return p
	}
	both := *p.group
	both.tenants = slices.Compact(slices.Sorted(slices.Values(slices.Concat(both.tenants, other.group.tenants))))
	joined := both.summary("")
	joined.Clusters = p.Clusters
	return joined
}

// Group makes one problem, with a count and examples, of located problems that differ only in the tenant that they
// are about. Many checks know nothing of tenants, so it goes by the names in their text.
func (ps Problems) Group(tenants Tenants) Problems {
	var grouped Problems
	var order []mistake
	groups := map[mistake][]occurrence{}
	for _, problem := range ps {
		if problem.group != nil {
			grouped = append(grouped, problem)
			continue
		}
		found := occurrence{Problem: problem}
		key := mistake{
			warning: problem.Warning, field: tenantIndex.ReplaceAllString(problem.Field, "$1[]"),
			message: tenants.withoutNames(problem.Message, &found.names),
			remedy:  tenants.withoutNames(problem.Remedy, &found.names),
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], found)
	}
	for _, key := range order {
		places := byPlace(groups[key])
		if len(places) > maxPlaces {
			grouped = append(grouped, tenants.summary(key, groups[key]))
			continue
		}
		for _, same := range places {
			key.place = same[0].place()
			grouped = append(grouped, tenants.summary(key, same))
		}
	}
	grouped.sortByPosition()
	return grouped
}

var (
	tenantIndex = regexp.MustCompile(`\b(tenants|namespaces)\[[0-9]+\]`)
	nameLike    = regexp.MustCompile(`[a-z0-9][a-z0-9-]*`)
)

// withoutNames replaces each name in a text, also at the end of a longer one, and notes it.
func (t Tenants) withoutNames(text string, names *[]string) string {
	return nameLike.ReplaceAllStringFunc(text, func(word string) string {
		for rest, more := word, true; more; _, rest, more = strings.Cut(rest, "-") {
			if _, isName := t.Owners[rest]; isName {
				*names = append(*names, rest)
				return strings.TrimSuffix(word, rest) + "\x00"
			}
		}
		return word
	})
}

func byPlace(group []occurrence) (places [][]occurrence) {
	index := map[string]int{}
	for _, found := range group {
		place := found.place()
		if _, known := index[place]; !known {
			index[place], places = len(places), append(places, nil)
		}
		places[index[place]] = append(places[index[place]], found)
	}
	return places
}

// summary returns the problem of the tenant whose name comes first, so that the input's order does not choose it.
func (t Tenants) summary(key mistake, same []occurrence) Problem {
	varying := firstVaryingName(same)
	for i := range same {
		same[i].Tenant = t.tenantOf(same[i], varying)
	}
	slices.SortStableFunc(same, func(a, b occurrence) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Message, b.Message))
	})
	var affected, places []string
	for _, found := range same {
		affected, places = append(affected, found.Tenant), append(places, fmt.Sprint(found.File, ":", found.Line))
	}
	all, note := &group{mistake: key, first: same[0].Problem}, ""
	if all.first.Tenant != "" {
		all.tenants = slices.Compact(affected)
	}
	switch {
	case len(byPlace(same)) > 1:
		note = fmt.Sprintf(" (%d places: %s)", len(places), Examples(places))
	case varying >= 0:
		var names []string
		for _, found := range same {
			names = append(names, found.names[varying])
		}
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		note = fmt.Sprintf(" (%d namespaces: %s)", len(names), Examples(names))
	}
	return all.summary(note)
}

// firstVaryingName returns the index of the first name that is not the same in all occurrences, or -1.
func firstVaryingName(same []occurrence) int {
	for i, name := range same[0].names {
		if slices.ContainsFunc(same, func(other occurrence) bool { return i < len(other.names) && other.names[i] != name }) {
			return i
		}
	}
	return -1
}

func (t Tenants) tenantOf(found occurrence, varying int) string {
	switch steps := found.At.Steps(); {
	case found.Tenant != "":
		return found.Tenant
	case len(steps) > 2 && steps[1].Key == "tenants" && steps[2].InList && steps[2].Index < len(t.InOrder):
		return t.InOrder[steps[2].Index]
	case varying >= 0:
		return t.Owners[found.names[varying]]
	}
	return ""
}
