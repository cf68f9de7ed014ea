package status

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/describe"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/tree"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Read returns what one cluster should have by the TenantSet, the tree or the folder of trees at a PATH.
// If only names units, the others are not checked.
func Read(path string, stdin io.Reader, cluster fleet.Choice, only []string) (*Expected, error) {
	dir, err := findTree(path, cluster)
	switch {
	case err != nil:
		return nil, err
	case dir != "":
		return readTree(dir, cluster.Name, only)
	}
	plans, err := render.PrepareAt(path, stdin, render.Input{Only: only, Cluster: cluster})
	if err != nil {
		return nil, err
	}
	plan := plans[0]
	expected, err := expect(source{plan.Fleet.Records(), plan.Unit}, only)
	if err != nil {
		return nil, err
	}
	expected.Cluster, expected.Warnings = plan.Fleet.ListedCluster(), plan.Warnings
	expected.leftToTenants = leftToTenants(plan)
	expected.described, err = describe.Prerequisites(plan)
	return expected, err
}

// findTree returns the folder of the chosen tree, or "" for a PATH that is to be read as a TenantSet.
func findTree(path string, cluster fleet.Choice) (string, error) {
	if info, _ := os.Stat(path); info == nil || !info.IsDir() {
		return "", nil
	}
	if set, err := tree.SetOf(path); err != nil || set != "" {
		// A tree does not record its cluster, so the folder's name is all that tells.
		if absolute, _ := filepath.Abs(path); err == nil && cluster.Name != "" && cluster.Name != filepath.Base(absolute) {
			err = diag.InFile(path, 0, "leave "+cluster.Way+" out, or give the folder that holds the clusters' trees",
				"is one tree, and is not named %s", cluster.Name)
		}
		return path, err
	}
	subtrees, err := tree.Subtrees(path)
	if err != nil || len(subtrees) == 0 {
		return "", err
	}
	if documents, _, err := input.Read(path, nil); err != nil || slices.ContainsFunc(documents, input.IsTenantSet) {
		return "", err
	}
	switch names := slices.Sorted(maps.Keys(subtrees)); {
	case subtrees[cluster.Name] != "":
		return filepath.Join(path, cluster.Name), nil
	case cluster.Name != "":
		return "", diag.InFile(path, 0, diag.Suggest(cluster.Name, names, "render it first"),
			"has no tree of a cluster named %s", cluster.Name)
	case len(names) > 1:
		return "", diag.InFile(path, 0, "choose one with "+cluster.Way,
			"has the trees of the %s", diag.NameClusters(names...))
	default:
		return filepath.Join(path, names[0]), nil
	}
}

func readTree(dir, cluster string, only []string) (*Expected, error) {
	written, err := tree.Read(dir)
	if err != nil {
		return nil, err
	}
	records := tree.ByUnit(written.Records)
	for _, name := range append([]string{manifest.SharedUnit}, only...) {
		if _, exists := records[name]; !exists {
			return nil, diag.InFile(dir, 0, diag.Suggest(name, slices.Sorted(maps.Keys(records)), "render it first"),
				"has no unit %q", name)
		}
	}
	expected, err := expect(source{written.Records, written.Unit}, only)
	if err == nil {
		expected.Cluster = cluster
	}
	return expected, err
}

func leftToTenants(plan *render.Plan) map[string][]manifest.ID {
	ofRelease, byNamespace := map[*fleet.Release][]manifest.ID{}, map[string][]manifest.ID{}
	for _, release := range plan.Fleet.Releases {
		if release.Install != v1alpha1.External {
			ofRelease[release] = plan.LeftToTenants(release)
		}
	}
	for namespace := range plan.Fleet.Namespaces() {
		for _, choice := range namespace.Operators {
			for _, id := range ofRelease[choice.Release] {
				if id.Namespace = namespace.Name; len(choice.Watches) > 0 {
					byNamespace[id.Namespace] = append(byNamespace[id.Namespace], id)
				}
			}
		}
	}
	return byNamespace
}
