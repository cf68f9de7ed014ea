package diag

import (
	"slices"
	"strings"
)

const clusterSeparator = ", "

// OnCluster returns the problems, marked as affecting a cluster. The name "" marks nothing.
func (ps Problems) OnCluster(name string) Problems {
	marked := slices.Clone(ps)
	for i := range marked {
		marked[i].Clusters = name
	}
	return marked
}

// JoinClusters makes one problem of those that differ only in their cluster, and sorts them as the files read.
// The problems must have been located.
func (ps Problems) JoinClusters() Problems {
	var joined Problems
	indexOf := map[any]int{}
	for _, problem := range ps {
		key := problem.sameOnAnyCluster()
		i, seen := indexOf[key]
		if !seen {
			indexOf[key], joined = len(joined), append(joined, problem)
			continue
		}
		joined[i] = joined[i].withTenantsOf(problem)
		names := strings.Split(joined[i].Clusters, clusterSeparator)
		if joined[i].Clusters != "" && problem.Clusters != "" && !slices.Contains(names, problem.Clusters) {
			joined[i].Clusters = strings.Join(slices.Sorted(slices.Values(append(names, problem.Clusters))), clusterSeparator)
		}
	}
	joined.sortByPosition()
	return joined
}

func (p Problem) sameOnAnyCluster() (key any) {
	if p.group != nil {
		return p.group.mistake
	}
	p.At, p.Clusters = nil, ""
	return p
}

// WithoutUsedElsewhere drops from joined problems each warning that a setting for all clusters is unused on only some.
func (ps Problems) WithoutUsedElsewhere(clusters int) Problems {
	return slices.DeleteFunc(ps, func(p Problem) bool {
		return p.Unused && p.At.IsForAllClusters() && strings.Count(p.Clusters, clusterSeparator)+1 < clusters
	})
}

// IsForAllClusters reports whether a field is written outside any cluster's entry and any tenant.
func (p *Path) IsForAllClusters() bool {
	return !slices.ContainsFunc(p.Steps(), func(s Step) bool { return s.Key == "clusters" || s.Key == "tenants" })
}

// NameClusters gives "cluster a" or "clusters a, b".
func NameClusters(names ...string) string {
	list := strings.Join(names, clusterSeparator)
	if strings.Contains(list, clusterSeparator) {
		return "clusters " + list
	}
	return "cluster " + list
}
