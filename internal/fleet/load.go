package fleet

import (
	"cmp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
)

// ClusterAnnotation is the TenantSet's annotation that chooses the cluster under a host.
const ClusterAnnotation = manifest.MarkPrefix + "cluster"

// Choice says which of a TenantSet's clusters are wanted. The zero value is all of them.
type Choice struct {
	// Name is the one cluster wanted, or "".
	Name string
	// Way is how the user gives Name, such as "--cluster", for messages.
	Way string
	// One makes several clusters an error.
	One bool
	// Annotated lets ClusterAnnotation choose too.
	Annotated bool
}

// Loaded is the chosen clusters of a TenantSet. A set without spec.clusters is one cluster.
type Loaded struct {
	// Fleets has the clusters that are valid, sorted by name.
	Fleets []*Fleet
	// Problems is what else is wrong: those of the input itself, and of the clusters that are not valid.
	Problems diag.Problems
}

// Load reads the one TenantSet among documents, with its Tenant documents, and resolves its only cluster. Other
// documents are ignored, and none is changed. The error is diag.Problems, with every error that the input has.
func Load(documents []manifest.Document, builtins map[string]BuiltinProfile) (*Fleet, error) {
	return LoadClusters(documents, builtins, Choice{One: true, Annotated: true}).One()
}

// One returns the fleet of a choice of one cluster.
func (l Loaded) One() (*Fleet, error) {
	if err := l.Problems.Err(); err != nil {
		return nil, err
	}
	return l.Fleets[0], nil
}

// LoadClusters is Load for some clusters, each judged apart. All are resolved, to find what they must not share.
func LoadClusters(documents []manifest.Document, builtins map[string]BuiltinProfile, choice Choice) Loaded {
	set, err := input.Decode(documents)
	if err != nil {
		return Loaded{Problems: diag.ProblemsOf(err)}
	}
	ofInput := set.Locate(slices.Concat(set.Problems, slices.DeleteFunc(checkClusters(set), set.Rejected)))
	// Without its name, all that is said of a cluster would only repeat that error.
	if slices.ContainsFunc(clusterNames(&set.Spec), func(name string) bool { return !dnsLabel.isValid(name) }) {
		return Loaded{Problems: ofInput}
	}
	chosen, err := choice.among(set)
	if err != nil {
		return Loaded{Problems: slices.Concat(ofInput, set.Locate(diag.ProblemsOf(err)))}
	}
	var loaded Loaded
	for _, r := range resolveClusters(set, builtins) {
		if chosen != "" && chosen != r.fleet.Cluster() {
			continue
		}
		own := r.fleet.Input
		found := r.fleet.Locate(append(slices.DeleteFunc(r.Problems, own.Rejected), own.Problems...))
		r.fleet.Warnings = slices.Concat(ofInput, r.fleet.Mark(found)).JoinClusters()
		if r.fleet.Warnings.Err() == nil {
			loaded.Fleets = append(loaded.Fleets, r.fleet)
		} else {
			loaded.Problems = append(loaded.Problems, r.fleet.Warnings...)
		}
	}
	loaded.Problems = loaded.Problems.JoinClusters()
	return loaded
}

// resolveClusters returns a finished resolver for each cluster, sorted by name.
func resolveClusters(set *input.Set, builtins map[string]BuiltinProfile) []*resolver {
	if len(set.Spec.Clusters) == 0 {
		r := resolve(set, builtins)
		r.Add(r.ifEverywhere...)
		return []*resolver{r}
	}
	var all []*resolver
	names := clusterNames(&set.Spec)
	for i, name := range names {
		if slices.Index(names, name) == i {
			all = append(all, resolve(set.OnCluster(i), builtins))
		}
	}
	slices.SortFunc(all, func(a, b *resolver) int { return cmp.Compare(a.fleet.Cluster(), b.fleet.Cluster()) })
	checkAcrossClusters(all)
	return all
}

func (c Choice) ways() string {
	if !c.Annotated {
		return c.Way
	}
	return strings.TrimSuffix("the TenantSet's annotation "+ClusterAnnotation+", or with "+c.Way, ", or with ")
}

// among returns the name of the one cluster that is wanted, or "" for all.
func (c Choice) among(set *input.Set) (string, error) {
	names := slices.Sorted(slices.Values(clusterNames(&set.Spec)))
	name, way := c.Name, c.Way
	if annotated, given := set.Annotations[ClusterAnnotation]; given && c.Annotated {
		at := diag.NewPath("metadata", "annotations", ClusterAnnotation)
		switch {
		case annotated == "":
			return "", diag.Errorf(at, "name a cluster, or remove it", "is empty")
		case name != "" && name != annotated:
			return "", diag.Errorf(at, "keep one of them", "chooses %.80q, and %s chooses %.80q", annotated, way, name)
		}
		name, way = annotated, "the annotation "+ClusterAnnotation
	}
	switch at := diag.Spec("clusters"); {
	case name == "" && c.One && len(names) > 1:
		return "", diag.Errorf(at, "choose one with "+c.ways(), "has several clusters: %s", strings.Join(names, ", "))
	case name == "", slices.Contains(names, name), len(names) == 0 && name == set.Spec.ClusterID:
		return name, nil
	case len(names) == 0:
		return "", diag.Errorf(at, "list the cluster there, or leave out "+way,
			"is not set, and %s chooses cluster %.80q", way, name)
	default:
		return "", diag.Errorf(at, diag.Suggest(name, names, "add it there"),
			"has no cluster %.80q, which %s chooses", name, way)
	}
}
