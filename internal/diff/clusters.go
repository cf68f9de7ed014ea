package diff

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/tree"
)

// Pair is one cluster before and after the change. Cluster is "" where neither side names any.
type Pair struct {
	Cluster       string
	Before, After Side
}

// sides is what one path holds, by cluster. The name "" is a fleet that lists no clusters, and comes alone.
type sides map[string]Side

// pairUp matches the clusters of two paths, or only the chosen one.
func pairUp(before, after sides, chosen string) ([]Pair, error) {
	names := sets.KeySet(before).Union(sets.KeySet(after)).Delete("")
	if names.Len() > 0 || chosen != "" {
		names.Insert(before[""].clusterID, after[""].clusterID).Delete("")
	}
	if chosen != "" {
		if !names.Has(chosen) {
			return nil, diag.Problem{
				Field: "--cluster", Message: "neither side has a cluster named " + chosen,
				Remedy: diag.Suggest(chosen, sets.List(names), "leave the flag out"),
			}
		}
		names = sets.New(chosen)
	}
	if names.Len() == 0 {
		return []Pair{{Before: before[""], After: after[""]}}, nil
	}
	if err := cmp.Or(before.nameAmong(names), after.nameAmong(names)); err != nil {
		return nil, err
	}
	var pairs []Pair
	for _, name := range sets.List(names) {
		pairs = append(pairs, Pair{name, before[name], after[name]})
	}
	return pairs, nil
}

// nameAmong decides which of the other side's clusters a single fleet is.
func (s sides) nameAmong(names sets.Set[string]) error {
	single, isSingle := s[""]
	switch {
	case !isSingle:
	case single.clusterID != "":
		s[single.clusterID] = single
	case names.Has(single.folder):
		s[single.folder] = single
	case names.Len() == 1:
		s[sets.List(names)[0]] = single
	default:
		return diag.Problem{
			Message: "one side is a single cluster, and the other has the " + diag.NameClusters(sets.List(names)...),
			Remedy:  "say which it is with --cluster",
		}
	}
	return nil
}

// CompareClusters is Compare for each pair, in one report. A change that several clusters have stands once.
func CompareClusters(pairs []Pair) (*Report, error) {
	if pairs[0].Cluster == "" {
		return Compare(pairs[0].Before, pairs[0].After)
	}
	joined := newReport(allRecords(pairs, func(p Pair) Side { return p.Before }),
		allRecords(pairs, func(p Pair) Side { return p.After }))
	joined.clustersOf = map[string][]string{}
	var failures diag.Problems
	for _, pair := range pairs {
		report, err := Compare(pair.Before, pair.After)
		failures = append(failures, diag.ProblemsOf(err).OnCluster(pair.Cluster)...)
		if report == nil {
			return nil, failures.JoinClusters()
		}
		if report.Losses = report.Losses.OnCluster(pair.Cluster); len(pair.After.Records) == 0 {
			report.Losses = tree.GuardCluster(pair.Cluster, pair.Before.Records)
		}
		joined.include(pair.Cluster, report)
	}
	joined.Losses, joined.Warnings = joined.Losses.JoinClusters(), joined.Warnings.JoinClusters()
	return joined, failures.JoinClusters().Err()
}

// allRecords returns a side that has each unit once, with the namespaces that it has on any cluster.
func allRecords(pairs []Pair, side func(Pair) Side) Side {
	byUnit := map[string]manifest.Record{}
	for _, pair := range pairs {
		for _, record := range side(pair).Records {
			record.Namespaces = slices.Concat(record.Namespaces, byUnit[record.Unit].Namespaces)
			slices.SortFunc(record.Namespaces, func(a, b manifest.NamespaceRecord) int { return cmp.Compare(a.Name, b.Name) })
			record.Namespaces = slices.CompactFunc(record.Namespaces, func(a, b manifest.NamespaceRecord) bool {
				return a.Name == b.Name
			})
			byUnit[record.Unit] = record
		}
	}
	return Side{Records: slices.Collect(maps.Values(byUnit))}
}

// include adds one cluster's report.
func (r *Report) include(cluster string, part *Report) {
	r.Losses, r.Warnings = append(r.Losses, part.Losses...), append(r.Warnings, part.Warnings...)
	for unit := range part.allUnits() {
		r.clustersOf[unit] = append(r.clustersOf[unit], cluster)
	}
	type key struct {
		place
		section section
		text    phrase
		shownIn detail
	}
	indexOf := map[key]int{}
	for i, c := range r.changes {
		indexOf[key{c.place, c.section, c.text, c.shownIn}] = i
	}
	for _, c := range part.changes {
		if i, seen := indexOf[key{c.place, c.section, c.text, c.shownIn}]; seen {
			r.changes[i].clusters = append(r.changes[i].clusters, cluster)
		} else {
			c.clusters = []string{cluster}
			r.changes = append(r.changes, c)
		}
	}
}

// membersOn returns the members and the clusters of a group. A member that is on one of those clusters without
// having the change there is written as MEMBER@CLUSTER, for each cluster where it has it.
func (r *Report) membersOn(changes []change) (members, clusters []string) {
	all, on, unitOf := sets.New[string](), map[string]sets.Set[string]{}, map[string]string{}
	for _, c := range changes {
		member := r.memberOf(c.place)
		if on[member] == nil {
			on[member], unitOf[member] = sets.New[string](), c.unit
		}
		on[member].Insert(c.clusters...)
		all.Insert(c.clusters...)
	}
	for _, member := range slices.Sorted(maps.Keys(on)) {
		isSpared := func(cluster string) bool { return all.Has(cluster) && !on[member].Has(cluster) }
		if !slices.ContainsFunc(r.clustersOf[unitOf[member]], isSpared) {
			members = append(members, member)
			continue
		}
		for _, cluster := range sets.List(on[member]) {
			members = append(members, member+"@"+cluster)
		}
	}
	return members, sets.List(all)
}

// onClusters follows what a line says of its tenants.
func onClusters(clusters []string) phrase {
	if len(clusters) == 0 {
		return ""
	}
	return phrasef(" on %s", list(clusters, maxMembers))
}
