package diff

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/tree"
)

// Side is a fleet before or after the change.
type Side struct {
	Records []manifest.Record
	// Unit is called from several goroutines.
	Unit func(name string) (*manifest.Unit, error)
	// OnUnit, if set, is called as each unit has been read for the comparison.
	OnUnit func()
	// Warnings are about the path that the side was read from.
	Warnings diag.Problems

	// plan is nil for a tree.
	plan *render.Plan
	// A TenantSet's clusterID, or the name of a tree's folder, says which of several clusters a single fleet is.
	clusterID, folder string
}

// Read reads the two sides, each a TenantSet, a tree or a folder of trees, and pairs their clusters, or only the chosen
// one. An empty folder as oldPath is no fleet.
func Read(oldPath, newPath string, stdin io.Reader, cluster string) ([]Pair, error) {
	if oldPath == manifest.Stdin && newPath == manifest.Stdin {
		return nil, errors.New("OLD and NEW are both standard input; give a path for one of them")
	}
	r := reader{stdin, manifest.NewPool(), cluster}
	var before sides
	var oldErr error
	if entries, err := os.ReadDir(oldPath); err != nil || len(entries) > 0 {
		before, oldErr = r.read(oldPath)
	}
	after, newErr := r.read(newPath)
	if err := slices.Concat(diag.ProblemsOf(oldErr), diag.ProblemsOf(newErr)).Err(); err != nil {
		return nil, err
	}
	return pairUp(before, after, cluster)
}

type reader struct {
	stdin io.Reader
	pool  *manifest.Pool
	// cluster is the chosen one, or "".
	cluster string
}

func (r reader) read(path string) (sides, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if written, err := r.readTrees(path); err != nil || len(written) > 0 {
			return written, err
		}
	}
	in, err := render.Read(path, r.stdin)
	if err != nil {
		return nil, err
	}
	return r.readSet(path, in)
}

// readTrees returns nothing for a folder that is to be read as a TenantSet.
func (r reader) readTrees(dir string) (sides, error) {
	written, err := tree.ReadInto(dir, r.pool)
	if err != nil {
		return nil, err
	}
	if isTree(dir, written.Records) {
		absolute, err := filepath.Abs(dir)
		return sides{"": {Records: written.Records, Unit: written.Unit, folder: filepath.Base(absolute)}}, err
	}
	subtrees, err := tree.Subtrees(dir)
	if len(subtrees) == 0 && err == nil || !lacksTenantSet(dir) {
		return nil, nil
	}
	found := sides{}
	for name := range subtrees {
		if written, err = tree.ReadInto(filepath.Join(dir, name), r.pool); err != nil {
			break
		}
		found[name] = Side{Records: written.Records, Unit: written.Unit}
	}
	return found, err
}

func (r reader) readSet(path string, in render.Input) (sides, error) {
	// The other side may be alone in having the chosen cluster.
	if i := slices.IndexFunc(in.Documents, input.IsTenantSet); i >= 0 &&
		slices.Contains(input.ClusterNames(in.Documents[i]), r.cluster) {
		in.Cluster.Name = r.cluster
	}
	plans, err := render.PrepareAll(in)
	if err != nil {
		// A problem with no file must still say which of the two sides it is about.
		problems := diag.ProblemsOf(err)
		for i := range problems {
			problems[i].File = cmp.Or(problems[i].File, path)
		}
		return nil, problems
	}
	found, warnings := sides{}, plans[0].Fleet.Input.IgnoredInput(path)
	for _, plan := range plans {
		found[plan.Fleet.ListedCluster()] = Side{
			Records: plan.Fleet.Records(), Unit: plan.Unit, Warnings: warnings, plan: plan, clusterID: plan.Fleet.Cluster(),
		}
	}
	return found, nil
}

// isTree lets no tenant's record hide a TenantSet, since a team that owns tenants/NAME/ could write one.
func isTree(dir string, records []manifest.Record) bool {
	if len(records) == 0 {
		return false
	}
	if slices.ContainsFunc(records, func(record manifest.Record) bool { return record.Unit == manifest.SharedUnit }) {
		return true
	}
	return lacksTenantSet(dir)
}

func lacksTenantSet(dir string) bool {
	documents, _, err := input.Read(dir, nil)
	return err == nil && !slices.ContainsFunc(documents, input.IsTenantSet)
}

// findLosses returns what the guards of render --out would refuse.
func findLosses(before, after Side) diag.Problems {
	if losses := tree.Guard(before.Records, after.Records); len(losses) > 0 {
		return losses
	}
	return tree.GuardHandovers(
		tree.Side{Records: before.Records, Unit: before.Unit}, tree.Side{Records: after.Records, Unit: after.Unit})
}

// fleet is a side, indexed.
type fleet struct {
	Side
	units map[string]manifest.Record
	// unitOf is the unit of each namespace.
	unitOf map[string]string
	// shared has the roles that tenants' bindings may name, and is part of every audit.
	shared loaded
}

// loaded is some units of one side, and their objects.
type loaded struct {
	units   map[string]*manifest.Unit
	objects objects
}

func newFleet(side Side) *fleet {
	f := &fleet{Side: side, units: map[string]manifest.Record{}, unitOf: map[string]string{}}
	for _, record := range side.Records {
		f.units[record.Unit] = record
		for _, namespace := range record.Namespaces {
			f.unitOf[namespace.Name] = record.Unit
		}
	}
	return f
}

func (f *fleet) has(unit string) bool {
	_, exists := f.units[unit]
	return exists
}

// unit reads a unit, unless it is the shared one and has been read.
func (f *fleet) unit(name string) (*manifest.Unit, error) {
	if unit := f.shared.units[name]; unit != nil {
		return unit, nil
	}
	return f.Unit(name)
}

// load reads those of the units that the fleet has.
func (f *fleet) load(names []string) (loaded, error) {
	all := loaded{units: map[string]*manifest.Unit{}, objects: objects{}}
	for _, name := range names {
		if !f.has(name) {
			continue
		}
		unit, err := f.unit(name)
		if err != nil {
			return all, err
		}
		all.units[name] = unit
		for _, component := range unit.Components {
			for _, node := range component.Objects {
				id := manifest.IDOf(node)
				all.objects[id] = object{RNode: node, id: id, unit: name, component: component.Name}
			}
		}
		if f.OnUnit != nil {
			f.OnUnit()
		}
	}
	return all, nil
}
