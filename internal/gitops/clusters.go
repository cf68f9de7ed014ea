package gitops

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/tree"
)

// clustersFolder has a folder for each cluster, in Flux's layout and in most others.
const clustersFolder = "clusters"

// part is what one entry point gives one cluster.
type part struct {
	// name is the entry point's folder as the user would write it, and folders are those on the way there.
	name    string
	folders []string
	scope   *scope
	objects []object
	// cluster is "" where nothing names one.
	cluster string
	// isPlain marks files that are read as they are, and isOurs a TenantSet or a unit of its tree.
	isPlain, isOurs    bool
	isOnArgoCDsCluster bool
	// guessed says that nothing in the repository applies it.
	guessed bool
	// rivals define the same objects in a way that shows them to be for another cluster.
	rivals []*part
}

func newPart(first *file, objects []object) *part {
	return &part{
		name: filepath.Dir(first.name), folders: splitPath(relative(first.scope.top, filepath.Dir(first.path))),
		scope: first.scope, objects: objects, cluster: clusterFolderOf(first), isOurs: first.unit != "",
	}
}

// clusterFolderOf returns NAME for a file below clusters/NAME, or "".
func clusterFolderOf(f *file) string {
	if f.name == manifest.StdinName {
		return ""
	}
	folders := splitPath(relative(f.scope.top, filepath.Dir(f.path)))
	i := slices.Index(folders, clustersFolder)
	if i < 0 {
		return ""
	}
	if f.unit != "" {
		// Of a tree in the folder clusters itself, the units are no clusters.
		depth := len(splitPath(relative(treeOf(f.unit), filepath.Dir(f.path))))
		folders = folders[:max(0, len(folders)-depth)]
	}
	for _, name := range folders[min(i+1, len(folders)):] {
		switch {
		case name == "overlays":
		case isCommonName(name):
			return ""
		default:
			return name
		}
	}
	return ""
}

func isCommonName(name string) bool {
	return strings.HasPrefix(name, "_") || slices.Contains([]string{
		"base", "bases", "common", "shared", "components", "all", "global", "apps", "infrastructure", "namespaces", "tenants",
	}, name)
}

// treeOf returns the folder of the tree that has a unit.
func treeOf(unit string) string {
	dir := filepath.Dir(unit)
	if filepath.Base(dir) == manifest.TenantsFolder && !exists(filepath.Join(dir, manifest.SharedUnit, tree.RecordFile)) {
		return filepath.Dir(dir)
	}
	return dir
}

func treeName(unit string) string { return filepath.Base(treeOf(unit)) }

// bootstrappedName names a cluster after the folder that its Flux syncs.
func bootstrappedName(s *scope, dir string) string {
	folders := append([]string{filepath.Base(s.top)}, splitPath(relative(s.top, dir))...)
	folders = slices.DeleteFunc(folders, func(name string) bool { return name == "." })
	if last := len(folders) - 1; last > 0 && folders[last] == bootstrapName {
		folders = folders[:last]
	}
	if i := slices.Index(folders, clustersFolder); i > 0 && i < len(folders)-1 {
		return path.Join(folders[i+1:]...)
	}
	return folders[len(folders)-1]
}

// assignClusters returns the parts that every cluster has, and all parts of each cluster.
func assignClusters(parts []*part) (common []*part, clusters map[string][]*part) {
	findRivals(parts)
	named := map[string][]*part{}
	for _, p := range parts {
		if p.cluster != "" {
			named[p.cluster] = append(named[p.cluster], p)
		}
	}
	nameByFolder(parts, named)
	unnamed := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return p.cluster != "" })
	common, variants := separate(unnamed, parts, nil)
	for name, members := range variants {
		for _, p := range members {
			p.cluster = name
		}
	}
	a := assignment{}
	for _, p := range parts {
		if p.cluster != "" {
			a[p.cluster] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		isElsewhere := func(p *part) bool { return p.cluster != "" && p.cluster != name }
		a.add(name, slices.DeleteFunc(slices.Clone(parts), isElsewhere))
	}
	return common, a
}

// nameByFolder gives a named cluster the parts whose folder has its name, such as apps/overlays/prod.
func nameByFolder(parts []*part, named map[string][]*part) {
	for _, p := range parts {
		if p.cluster != "" || p.isOurs {
			continue
		}
		for _, name := range p.folders {
			isRival := func(other *part) bool { return slices.Contains(p.rivals, other) }
			if named[name] != nil && !slices.ContainsFunc(named[name], isRival) {
				p.cluster = name
			}
		}
		if p.cluster == "" && p.isOnArgoCDsCluster && len(named) > 0 {
			p.cluster = inCluster
		}
	}
}

// assignment has the parts of each cluster.
type assignment map[string][]*part

// add makes a cluster of parts, or several if some of them are rivals.
func (a assignment) add(name string, parts []*part) {
	common, variants := separate(parts, parts, splitPath(name))
	if len(variants) == 0 {
		a[name] = parts
		return
	}
	delete(a, name)
	if len(variants) == 1 {
		// Their folders do not tell them apart.
		for _, members := range variants {
			variants = map[string][]*part{}
			for _, p := range members {
				if slices.ContainsFunc(p.rivals, func(rival *part) bool { return slices.Contains(members, rival) }) {
					variants[strconv.Itoa(len(variants)+1)] = []*part{p}
				} else {
					common = append(common, p)
				}
			}
		}
	}
	for _, variant := range slices.Sorted(maps.Keys(variants)) {
		full := name + "/" + variant
		if slices.Contains(splitPath(name), variant) {
			full = name
		}
		a.add(full, slices.Concat(common, variants[variant]))
	}
}

// separate names each part that has a rival among others after a folder that tells the two apart. It prefers the name
// that most parts can take, so that apps/a/prod and apps/b/prod meet. Any other part joins a name that is among
// its folders and not taken already, and else is common to all.
func separate(parts, others []*part, taken []string) (common []*part, variants map[string][]*part) {
	isPresent := map[*part]bool{}
	for _, p := range others {
		isPresent[p] = true
	}
	choices, popularity := map[*part][]string{}, map[string]int{}
	for _, p := range parts {
		for _, rival := range p.rivals {
			if name := p.distinctFolder(rival); isPresent[rival] && !slices.Contains(choices[p], name) {
				choices[p] = append(choices[p], name)
				popularity[name]++
			}
		}
	}
	chosen, isName := map[*part]string{}, map[string]bool{}
	for p, names := range choices {
		chosen[p] = slices.MinFunc(names, func(x, y string) int {
			return cmp.Or(popularity[y]-popularity[x], slices.Index(p.folders, x)-slices.Index(p.folders, y))
		})
		isName[chosen[p]] = !slices.Contains(taken, chosen[p])
	}
	variants = map[string][]*part{}
	for _, p := range parts {
		name := chosen[p]
		for _, folder := range p.folders {
			if isName[folder] && !p.isOurs && (name == "" || popularity[folder] > popularity[name]) {
				name = folder
			}
		}
		if name == "" {
			common = append(common, p)
		} else {
			variants[name] = append(variants[name], p)
		}
	}
	return common, variants
}

// distinctFolder returns the first of a part's folders that another lacks, or else its last.
func (p *part) distinctFolder(other *part) string {
	for _, name := range p.folders {
		if !slices.Contains(other.folders, name) && name != "overlays" && name != "." {
			return name
		}
	}
	if last := p.folders[len(p.folders)-1]; last != "." {
		return last
	}
	return filepath.Base(p.scope.top)
}

// join returns the objects of a cluster's parts. What a guessed part repeats word for word stands once.
func join(parts []*part) []manifest.Document {
	count, anyGuessed := 0, false
	for _, p := range parts {
		count, anyGuessed = count+len(p.objects), anyGuessed || p.guessed
	}
	documents := make([]manifest.Document, 0, count)
	earlier := map[manifest.ID]object{}
	isRepeat := func(o object) bool {
		other, found := earlier[manifest.IDOf(o.Object)]
		return found && isSame(o, other)
	}
	for _, guessed := range [...]bool{false, true} {
		for _, p := range parts {
			if p.guessed != guessed {
				continue
			}
			for _, o := range p.objects {
				if !guessed || !isRepeat(o) {
					documents = append(documents, o.Document)
				}
			}
			for _, o := range p.objects {
				if anyGuessed {
					earlier[manifest.IDOf(o.Object)] = o
				}
			}
		}
	}
	return documents
}
