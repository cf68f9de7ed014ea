package render

import (
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/tree"
)

// writtenTree is the folder of a tree, and the name of its set.
type writtenTree struct{ dir, set string }

func (t writtenTree) name() string { return filepath.Base(t.dir) }

// treeFinder finds the tree that a file lies in, and remembers it by folder.
type treeFinder struct {
	byFolder map[string]writtenTree
	setIn    map[string]string
}

func newTreeFinder() treeFinder { return treeFinder{map[string]writtenTree{}, map[string]string{}} }

func (f treeFinder) treeOf(document manifest.Document) writtenTree {
	if manifest.Label(document.Object, manifest.SetLabel) == "" {
		return writtenTree{}
	}
	dir := filepath.Dir(document.File)
	found, known := f.byFolder[dir]
	if !known {
		top, _ := filepath.Abs(dir)
		// The deepest files of a tree lie in delivery/groups/0.
		for depth := 0; depth < 3 && found.set == ""; depth++ {
			top = filepath.Dir(top)
			if _, isRead := f.setIn[top]; !isRead {
				// A damaged record is for render to report. Here its files count for every cluster.
				f.setIn[top], _ = tree.SetOf(top)
			}
			if f.setIn[top] != "" {
				found = writtenTree{top, f.setIn[top]}
			}
		}
		f.byFolder[dir] = found
	}
	return found
}

// clustersIn returns the clusters that an input is about: those that its TenantSets list, and the folders of trees,
// where one set has several. Any other tree, and any other file, belongs to every cluster.
func (f treeFinder) clustersIn(tenantSets, others []manifest.Document, chosen string) sets.Set[string] {
	clusters, foldersOf := sets.New[string](), map[string]sets.Set[string]{}
	for _, set := range tenantSets {
		clusters.Insert(input.ClusterNames(set)...)
		if chosen != "" && manifest.Text(set.Object.YNode(), "spec", "clusterID") == chosen {
			clusters.Insert(chosen)
		}
	}
	for _, document := range others {
		if written := f.treeOf(document); written.set != "" && !foldersOf[written.set].Has(written.name()) {
			foldersOf[written.set] = foldersOf[written.set].Union(sets.New(written.name()))
		}
	}
	for _, folders := range foldersOf {
		if folders.Len() > 1 || folders.Has(chosen) {
			clusters = clusters.Union(folders)
		}
	}
	return clusters
}

// chooseAmong returns the clusters to judge. It is the one name "" where the input tells none apart.
func chooseAmong(clusters sets.Set[string], choice fleet.Choice) ([]string, error) {
	names := sets.List(clusters)
	switch {
	case choice.Name != "" && !clusters.Has(choice.Name):
		return nil, diag.Problem{
			Field: choice.Way, Message: "the input has no cluster named " + choice.Name,
			Remedy: diag.Suggest(choice.Name, names, "leave the flag out"),
		}
	case choice.Name != "":
		return []string{choice.Name}, nil
	case choice.One && len(names) > 1:
		return nil, diag.Problem{
			Message: "the input has the " + diag.NameClusters(names...), Remedy: "choose one with " + choice.Way,
		}
	case len(names) == 0:
		return []string{""}, nil
	}
	return names, nil
}

// onCluster returns the documents without those that lie in another cluster's tree.
func (f treeFinder) onCluster(
	documents []manifest.Document, name string, clusters sets.Set[string],
) []manifest.Document {
	return slices.DeleteFunc(slices.Clone(documents), func(document manifest.Document) bool {
		written := f.treeOf(document)
		return written.set != "" && written.name() != name && clusters.Has(written.name())
	})
}
