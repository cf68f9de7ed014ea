package diff

import (
	"cmp"
	"errors"
	"io"
	"os"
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
}

// Read reads the two sides, each a tree or a TenantSet. An empty folder as oldPath is no fleet.
func Read(oldPath, newPath string, stdin io.Reader) (before, after Side, err error) {
	if oldPath == manifest.Stdin && newPath == manifest.Stdin {
		return before, after, errors.New("OLD and NEW are both standard input; give a path for one of them")
	}
	pool := manifest.NewPool()
	var oldErr error
	if entries, err := os.ReadDir(oldPath); err != nil || len(entries) > 0 {
		before, oldErr = readSide(oldPath, stdin, pool)
	}
	after, newErr := readSide(newPath, stdin, pool)
	return before, after, slices.Concat(diag.ProblemsOf(oldErr), diag.ProblemsOf(newErr)).Err()
}

func readSide(path string, stdin io.Reader, pool *manifest.Pool) (Side, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		written, err := tree.ReadInto(path, pool)
		if err != nil {
			return Side{}, err
		}
		if isTree(path, written.Records) {
			return Side{Records: written.Records, Unit: written.Unit}, nil
		}
	}
	in, err := render.Read(path, stdin)
	if err != nil {
		return Side{}, err
	}
	plan, err := render.Prepare(in)
	if err != nil {
		// A problem with no file must still say which of the two sides it is about.
		problems := diag.ProblemsOf(err)
		for i := range problems {
			problems[i].File = cmp.Or(problems[i].File, path)
		}
		return Side{}, problems
	}
	warnings := plan.Fleet.Input.IgnoredInput(path)
	return Side{Records: plan.Fleet.Records(), Unit: plan.Unit, Warnings: warnings, plan: plan}, nil
}

// isTree lets no tenant's record hide a TenantSet, since a team that owns tenants/NAME/ could write one.
func isTree(dir string, records []manifest.Record) bool {
	if len(records) == 0 {
		return false
	}
	if slices.ContainsFunc(records, func(record manifest.Record) bool { return record.Unit == manifest.SharedUnit }) {
		return true
	}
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
		for node := range unit.All() {
			id := manifest.IDOf(node)
			all.objects[id] = object{RNode: node, id: id, unit: name}
		}
		if f.OnUnit != nil {
			f.OnUnit()
		}
	}
	return all, nil
}
