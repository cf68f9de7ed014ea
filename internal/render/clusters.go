package render

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/internal/tree"
)

// Plans is a plan for each chosen cluster, sorted by name. A set that lists no clusters has one.
type Plans []*Plan

// LoadClusters resolves the chosen clusters of the TenantSet among documents, without reading its sources.
func LoadClusters(documents []manifest.Document, choice fleet.Choice) fleet.Loaded {
	builtins, err := profiles.Builtin()
	if err != nil {
		return fleet.Loaded{Problems: diag.ProblemsOf(err)}
	}
	return fleet.LoadClusters(documents, builtins, choice)
}

// LoadAt is LoadClusters for the input at a PATH.
func LoadAt(path string, stdin io.Reader, choice fleet.Choice) fleet.Loaded {
	documents, _, err := input.Read(path, stdin)
	if err != nil {
		return fleet.Loaded{Problems: diag.ProblemsOf(err)}
	}
	return LoadClusters(documents, choice)
}

// Prepare is PrepareAll where one cluster is wanted.
func Prepare(in Input) (*Plan, error) {
	in.Cluster.One = true
	plans, err := PrepareAll(in)
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}

// PrepareAll checks the input, and the selected units of each chosen cluster. The error is diag.Problems, in which
// a problem of several clusters stands once.
func PrepareAll(in Input) (Plans, error) {
	loaded := LoadClusters(in.Documents, in.Cluster)
	var plans Plans
	for _, resolved := range loaded.Fleets {
		plans = append(plans, newPlan(resolved, in))
	}
	problems := slices.Concat(loaded.Problems, plans.Warnings())
	if len(loaded.Problems) == 0 {
		problems = append(problems, plans.checkSelection(in.Only)...)
	}
	if err := problems.JoinClusters().Err(); err != nil {
		return nil, err
	}
	return plans, nil
}

// Read reads the input at a PATH: a file, a folder or standard input.
func Read(path string, stdin io.Reader) (Input, error) {
	documents, folder, err := input.Read(path, stdin)
	return Input{Documents: documents, Sources: source.Folder(folder)}, err
}

// PrepareAt is PrepareAll with the documents and sources at a PATH. It also warns of what only the files show.
func PrepareAt(path string, stdin io.Reader, in Input) (Plans, error) {
	read, err := Read(path, stdin)
	if err != nil {
		return nil, err
	}
	in.Documents, in.Sources = read.Documents, read.Sources
	plans, err := PrepareAll(in)
	if err == nil {
		set := plans[0].Fleet.Input
		plans[0].Warnings = slices.Concat(plans[0].Warnings, set.IgnoredInput(path), set.MisreadByArgoCD())
	}
	return plans, err
}

// Warnings returns those of all clusters, each once.
func (ps Plans) Warnings() diag.Problems {
	if len(ps) == 1 {
		return ps[0].Warnings
	}
	var all diag.Problems
	for _, plan := range ps {
		all = append(all, plan.Warnings...)
	}
	return all.JoinClusters().WithoutUsedElsewhere(len(ps))
}

// checkSelection reports the units that were asked for and that no chosen cluster has.
func (ps Plans) checkSelection(only []string) diag.Problems {
	var found diag.Collector
	for _, name := range only {
		switch first := ps[0]; {
		case slices.ContainsFunc(ps, func(plan *Plan) bool { return plan.hasUnit(name) }):
		case name == manifest.DeliveryUnit:
			found.Fail(diag.Spec("delivery"), "set argocd or flux there", "is not set, so there is no delivery unit")
		case first.Fleet.OffCluster[name] != nil:
			found.Fail(first.Fleet.OffCluster[name], "choose one of the tenant's clusters",
				"does not list %s, so there is no unit %q to select", first.Fleet.Cluster(), name)
		default:
			found.Fail(nil, diag.Suggest(name, first.UnitNames(), "add it to spec.tenants"),
				"there is no unit %q to select", name)
		}
	}
	return ps[0].Fleet.Locate(found.Problems)
}

// Out is where a render's trees go.
type Out struct {
	Dir string
	// InDir puts the one tree in Dir itself, though the set lists clusters.
	InDir bool
	// Partial says that only some units were selected.
	Partial bool
	// Check changes no file.
	Check bool
}

// checkFolderName keeps one cluster's tree out of another's folder. A tree does not record its cluster, so the
// folder's name is all that tells.
func (p *Plan) checkFolderName(out Out) error {
	// If it fails, so will the writing.
	dir, _ := filepath.Abs(out.Dir)
	folder, chosen := filepath.Base(dir), p.Fleet.Cluster()
	for _, cluster := range p.Fleet.Spec.Clusters {
		if out.InDir && cluster.Name == folder && folder != chosen {
			return diag.InFile(out.Dir, 0, "use --cluster "+folder+", or give --out the folder of "+chosen,
				"is named as cluster %s, and would get the tree of cluster %s", folder, chosen)
		}
	}
	return nil
}

// WriteTrees brings all trees up to date, or none. It returns the changes by subfolder, which is "" for Dir itself.
func (ps Plans) WriteTrees(ctx context.Context, out Out) (map[string][]tree.Change, error) {
	if err := ps[0].checkFolderName(out); err != nil {
		return nil, err
	}
	renders, planOf := tree.Renders{}, map[string]*Plan{"": ps[0]}
	for _, plan := range ps {
		name := plan.Fleet.ListedCluster()
		if out.InDir {
			name = ""
		}
		renders[name], planOf[name] = plan.Tree(out.Partial), plan
	}
	write := tree.WriteAll
	if out.Check {
		write = tree.CheckAll
	}
	changes, err := write(ctx, out.Dir, renders)
	var located diag.Problems
	problems := diag.ProblemsOf(err)
	for cluster, plan := range planOf {
		own := slices.DeleteFunc(slices.Clone(problems), func(p diag.Problem) bool { return p.Clusters != cluster })
		located = append(located, plan.Fleet.Locate(own)...)
	}
	slices.SortStableFunc(located, func(a, b diag.Problem) int { return strings.Compare(a.Clusters, b.Clusters) })
	return changes, located.JoinClusters().Err()
}
