// Package diff says what a change does to a fleet, for a reviewer: each change
// once, with the tenants that it reaches, and the dangerous ones first.
//
// It compares rendered objects, so a TenantSet and a tree are alike to it. It
// holds only a few units at a time.
package diff

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Side is a fleet before or after the change.
type Side struct {
	Records []manifest.Record
	Unit    func(name string) (*manifest.Unit, error)
}

// Report is the differences between two fleets.
type Report struct {
	// Losses is what the guard against lost tenants refuses. The caller sets it.
	Losses diag.Problems

	before, after *fleet
	changes       []change
	// exposed is the units in which something changed that bears on isolation.
	exposed map[string]bool
	// opened is the policies whose new callers are reported already.
	opened map[string]bool
}

// fleet is a side, indexed.
type fleet struct {
	Side
	units map[string]manifest.Record
	// homes is the unit of each namespace.
	homes map[string]string
	// sharedRoles is what tenants' bindings may name.
	sharedRoles objects
}

// object is one object, and the unit that has it.
type object struct {
	*yaml.RNode
	id   manifest.ID
	unit string
}

type objects map[manifest.ID]object

func newFleet(side Side) (*fleet, error) {
	f := &fleet{Side: side, units: map[string]manifest.Record{}, homes: map[string]string{}}
	for _, record := range side.Records {
		f.units[record.Unit] = record
		for _, namespace := range record.Namespaces {
			f.homes[namespace.Name] = record.Unit
		}
	}
	var err error
	f.sharedRoles, err = f.read([]string{manifest.SharedUnit})
	maps.DeleteFunc(f.sharedRoles, func(id manifest.ID, _ object) bool { return id.Group != rbacGroup })
	return f, err
}

func (f *fleet) has(unit string) bool {
	_, exists := f.units[unit]
	return exists
}

// read returns the objects of those of the units that the fleet has.
func (f *fleet) read(units []string) (objects, error) {
	all := objects{}
	for _, name := range units {
		if !f.has(name) {
			continue
		}
		unit, err := f.Unit(name)
		if err != nil {
			return nil, err
		}
		for _, component := range unit.Components {
			for _, node := range component.Objects {
				id := manifest.IDOf(node)
				all[id] = object{RNode: node, id: id, unit: name}
			}
		}
	}
	return all, nil
}

// Compare finds the differences between two fleets.
func Compare(before, after Side) (*Report, error) {
	r := &Report{exposed: map[string]bool{}, opened: map[string]bool{}}
	var err error
	if r.before, err = newFleet(before); err != nil {
		return nil, err
	}
	if r.after, err = newFleet(after); err != nil {
		return nil, err
	}
	rolesChanged := !maps.EqualFunc(r.before.sharedRoles, r.after.sharedRoles, func(a, b object) bool { return equal(a.YNode(), b.YNode()) })
	for _, units := range r.linkedUnits() {
		c := comparison{Report: r, units: units}
		if c.old, err = r.before.read(units); err != nil {
			return nil, err
		}
		if c.new, err = r.after.read(units); err != nil {
			return nil, err
		}
		c.run(rolesChanged)
	}
	return r, nil
}

// linkedUnits joins the units between which a namespace passes. Compared as one,
// a rename or a move shows as what it is, not as a deletion and an addition.
func (r *Report) linkedUnits() [][]string {
	parent := map[string]string{}
	root := func(unit string) string {
		for parent[unit] != "" {
			unit = parent[unit]
		}
		return unit
	}
	for namespace, was := range r.before.homes {
		if now, stays := r.after.homes[namespace]; stays && root(was) != root(now) {
			parent[max(root(was), root(now))] = min(root(was), root(now))
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.before.units)), maps.Keys(r.after.units))
	slices.Sort(names)
	var linked [][]string
	position := map[string]int{}
	for _, name := range slices.Compact(names) {
		if root(name) == name {
			position[name], linked = len(linked), append(linked, nil)
		}
		linked[position[root(name)]] = append(linked[position[root(name)]], name)
	}
	return linked
}

// Empty reports whether the fleets are the same.
func (r *Report) Empty() bool { return len(r.changes)+len(r.Losses) == 0 }

// Exposed returns the tenants of the new fleet whose isolation the change may
// touch, sorted. Only these can have new findings.
func (r *Report) Exposed() []string {
	var tenants []string
	for _, name := range slices.Sorted(maps.Keys(r.after.units)) {
		if isTenant(name) && (r.exposed[name] || r.exposed[manifest.SharedUnit]) {
			tenants = append(tenants, name)
		}
	}
	return tenants
}

func isTenant(unit string) bool { return unit != manifest.SharedUnit && unit != manifest.DeliveryUnit }

// Finding is a way between tenants that an audit finds in the new fleet and not in the old.
type Finding struct {
	// Tenant is empty for a shared object.
	Tenant, Rule, Object, Witness string
}

// AddFinding adds a finding to the new paths.
func (r *Report) AddFinding(finding Finding) {
	if r.opened[finding.Object] {
		return
	}
	at := place{unit: finding.Tenant}
	if !r.after.has(at.unit) {
		at.unit = manifest.SharedUnit
	}
	// The witness names a neighbour as an example, so findings are alike without it.
	r.changes = append(r.changes, change{
		place: at, section: newPaths, text: say("%s, for example: %s", finding.Rule, whole(finding.Witness)),
		likeness: r.generalize(at, say("%s %s", finding.Rule, finding.Object)),
	})
}
