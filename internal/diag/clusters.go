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
	indexOf := map[Problem]int{}
	for _, problem := range ps {
		key := problem
		key.At, key.Clusters = nil, ""
		i, seen := indexOf[key]
		if !seen {
			indexOf[key], joined = len(joined), append(joined, problem)
			continue
		}
		names := strings.Split(joined[i].Clusters, clusterSeparator)
		if joined[i].Clusters != "" && problem.Clusters != "" && !slices.Contains(names, problem.Clusters) {
			joined[i].Clusters = strings.Join(slices.Sorted(slices.Values(append(names, problem.Clusters))), clusterSeparator)
		}
	}
	joined.sortByPosition()
	return joined
}

// NameClusters gives "cluster a" or "clusters a, b".
func NameClusters(names ...string) string {
	list := strings.Join(names, clusterSeparator)
	if strings.Contains(list, clusterSeparator) {
		return "clusters " + list
	}
	return "cluster " + list
}
