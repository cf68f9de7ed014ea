package gitops

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// overlap is what two parts both define.
type overlap struct {
	// mirrored counts those that are in files of the same name, in folders of the same name.
	count, mirrored int
	// differs says that they disagree on one of these objects.
	differs                      bool
	hasNamespace, hasApplication bool
	// hasCommonBase says that both take a namespace's object from the same file.
	hasCommonBase bool
}

// findRivals tells the parts that are one thing for two clusters from those that collide on one.
func findRivals(parts []*part) {
	type definition struct {
		part int
		object
	}
	definitions, overlaps := map[manifest.ID][]definition{}, map[[2]int]overlap{}
	for i, p := range parts {
		if p.isOurs || len(parts) == 1 {
			continue
		}
		for _, o := range p.objects {
			id := manifest.IDOf(o.Object)
			if cluster.IsClusterScoped(id) {
				id.Namespace = ""
			}
			known := definitions[id]
			if id.Name == "" || cluster.IsLive(o.Object.YNode()) || len(known) > 0 && known[len(known)-1].part == i {
				continue
			}
			for _, earlier := range known {
				pair := [2]int{earlier.part, i}
				overlaps[pair] = overlaps[pair].with(id, earlier.object, o)
			}
			definitions[id] = append(known, definition{i, o})
		}
	}
	byParts := func(x, y [2]int) int { return cmp.Or(x[0]-y[0], x[1]-y[1]) }
	namespaces := map[*part]sets.Set[string]{}
	for _, pair := range slices.SortedFunc(maps.Keys(overlaps), byParts) {
		if a, b := parts[pair[0]], parts[pair[1]]; areRivals(a, b, overlaps[pair], namespaces) {
			a.rivals, b.rivals = append(a.rivals, b), append(b.rivals, a)
		}
	}
}

func (v overlap) with(id manifest.ID, a, b object) overlap {
	if v.count++; a.File != b.File && lastTwo(a.File) == lastTwo(b.File) {
		v.mirrored++
	}
	isNamespace := id.Group == "" && id.Kind == "Namespace"
	v.hasNamespace, v.hasApplication = v.hasNamespace || isNamespace, v.hasApplication || isApplication(a.Document)
	v.hasCommonBase = v.hasCommonBase || a.from == b.from && (isNamespace || !cluster.IsClusterScoped(id))
	v.differs = v.differs || !isSame(a, b)
	return v
}

func lastTwo(name string) [2]string {
	return [2]string{filepath.Base(filepath.Dir(name)), filepath.Base(name)}
}

func areRivals(a, b *part, both overlap, namespaces map[*part]sets.Set[string]) bool {
	arePlain := a.isPlain && b.isPlain
	isMost := 2*both.count > min(len(a.objects), len(b.objects))
	switch {
	case arePlain && a.scope != b.scope: // The user gave them as one cluster.
		return false
	// Folders such as web-dev and web-prod may be namespaces of one cluster, so their names count for less.
	case both.hasApplication, a.isForEnvironment(b, isMost) && b.isForEnvironment(a, isMost):
		return true
	}
	const fewest = 3
	isCopy := both.count >= fewest && isMost && (both.hasNamespace || !arePlain)
	if !isCopy && both.mirrored < fewest && !both.hasCommonBase {
		return false
	}
	for _, p := range [...]*part{a, b} {
		if namespaces[p] == nil {
			namespaces[p] = p.namespaces()
		}
	}
	// Teams that each add a namespace to the same common objects are on one cluster.
	return both.differs || namespaces[a].IsSuperset(namespaces[b]) || namespaces[b].IsSuperset(namespaces[a])
}

var (
	environmentName = regexp.MustCompile(
		`(?i)(^|[^a-z])(prod|production|prd|preprod|staging|stage|stg|dev|development|test|qa|uat|sandbox)($|[^a-z])`)
	environmentsFolder = regexp.MustCompile(`^(envs?|environments?|stages|regions|sites)$`)
)

// isForEnvironment reports whether what tells a part's folder from another's is the name of an environment, or
// with orPartOfName has one in it.
func (p *part) isForEnvironment(other *part, orPartOfName bool) bool {
	for i, name := range p.folders {
		if slices.Contains(other.folders, name) {
			continue
		}
		// In red-dev and blue-dev, the environment is not what differs.
		word := environmentName.FindStringSubmatch(name)
		isOthersToo := func(theirs string) bool {
			same := environmentName.FindStringSubmatch(theirs)
			return same != nil && same[2] == word[2] && !slices.Contains(p.folders, theirs)
		}
		if word != nil && (orPartOfName || word[2] == name) && !slices.ContainsFunc(other.folders, isOthersToo) ||
			i > 0 && environmentsFolder.MatchString(p.folders[i-1]) {
			return true
		}
	}
	return false
}

func (p *part) namespaces() sets.Set[string] {
	names := sets.New[string]()
	for _, o := range p.objects {
		if id := manifest.IDOf(o.Object); id.Kind == "Namespace" {
			names.Insert(id.Name)
		} else if id.Namespace != "" {
			names.Insert(id.Namespace)
		}
	}
	return names
}

func isSame(a, b object) bool {
	x, y := a.Object.YNode(), b.Object.YNode()
	return slices.Equal(x.Content, y.Content) || cluster.Contains(x, y) && cluster.Contains(y, x)
}
