// Package diff says what a change does to a fleet, for a reviewer: each change
// once, with the tenants that it reaches, and the dangerous ones first.
//
// It compares rendered objects, so a TenantSet and a tree are alike to it. It
// reads one unit at a time, and keeps only those that wait for their audit.
package diff

import (
	"cmp"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Report is the differences between two fleets.
type Report struct {
	// Losses are the changes that render --out would refuse, because they lose a tenant or its data.
	Losses diag.Problems
	// Warnings are those of the new side, if it is a TenantSet.
	Warnings diag.Problems

	before, after *fleet
	changes       []change
	// renamedTo gives the new name of each tenant that the change renames.
	renamedTo map[string]string
	// clustersOf is the clusters that have each unit, in a report on several.
	clustersOf map[string][]string
	// needsAudit is the units in which something changed that affects isolation.
	needsAudit map[string]bool
	// reportedPolicies is the policies whose new callers are reported already.
	reportedPolicies map[string]bool
}

// object is one object, and the unit that has it.
type object struct {
	*yaml.RNode
	id              manifest.ID
	unit, component string
}

func (o object) get(path ...string) *yaml.Node { return manifest.Get(o.YNode(), path...) }

type objects map[manifest.ID]object

// Compare finds the differences between two fleets. If only the audit of the changed tenants fails, it returns the
// report beside the error, for its warnings.
func Compare(before, after Side) (*Report, error) {
	r := newReport(before, after)
	audits := newAuditQueue(r.before, r.after)
	defer audits.wait()
	if err := r.compareUnits(audits.add); err != nil {
		return nil, err
	}
	r.Losses = findLosses(before, after)
	if after.plan != nil {
		r.Warnings, r.Losses = after.plan.Warnings, after.plan.Fleet.Locate(r.Losses)
	}
	findings, err := audits.newFindings()
	for _, finding := range findings {
		r.addFinding(finding)
	}
	return r, err
}

func newReport(before, after Side) *Report {
	r := &Report{
		before: newFleet(before), after: newFleet(after), needsAudit: map[string]bool{}, reportedPolicies: map[string]bool{},
		renamedTo: map[string]string{},
	}
	for _, record := range after.Records {
		if former := record.RenamedFrom; isTenant(record.Unit) && r.before.has(former) && !r.after.has(former) {
			r.renamedTo[former] = record.Unit
		}
	}
	return r
}

// compareUnits calls audit, in order, for each tenant whose isolation the change may touch. The unit is nil where it
// was compared under another's name.
func (r *Report) compareUnits(audit func(name string, unit *manifest.Unit)) (err error) {
	if r.before.shared, r.after.shared, err = r.load([]string{manifest.SharedUnit}); err != nil {
		return err
	}
	shared := r.newComparison(nil, r.before.shared.objects, r.after.shared.objects)
	shared.markForAudit()
	names := sets.List(r.allUnits())
	linked, sharedRolesChanged := r.linkUnits(names), shared.touchesRBAC()
	for _, name := range names {
		was, now, err := r.load(linked[name])
		if err != nil {
			return err
		}
		r.newComparison(linked[name], was.objects, now.objects).run(sharedRolesChanged)
		if isTenant(name) && r.after.has(name) && (r.needsAudit[name] || r.needsAudit[manifest.SharedUnit]) {
			audit(name, now.units[name])
		}
	}
	return nil
}

// allUnits returns the names of the units of both sides.
func (r *Report) allUnits() sets.Set[string] {
	return sets.KeySet(r.before.units).Union(sets.KeySet(r.after.units))
}

// load reads some units from both sides at once.
func (r *Report) load(names []string) (was, now loaded, err error) {
	var oldErr error
	var reading sync.WaitGroup
	reading.Go(func() { was, oldErr = r.before.load(names) })
	now, err = r.after.load(names)
	reading.Wait()
	return was, now, cmp.Or(oldErr, err)
}

// linkUnits groups the units between which a namespace passes, under the first of their names. Compared as one, a
// rename or a move shows as what it is, not as a deletion and an addition.
func (r *Report) linkUnits(names []string) map[string][]string {
	parent := map[string]string{}
	root := func(unit string) string {
		for parent[unit] != "" {
			unit = parent[unit]
		}
		return unit
	}
	for namespace, was := range r.before.unitOf {
		if now, stays := r.after.unitOf[namespace]; stays && root(was) != root(now) {
			parent[max(root(was), root(now))] = min(root(was), root(now))
		}
	}
	linked := map[string][]string{}
	for _, name := range names {
		linked[root(name)] = append(linked[root(name)], name)
	}
	return linked
}

// Empty reports whether the fleets are the same.
func (r *Report) Empty() bool { return len(r.changes)+len(r.Losses) == 0 }

func isTenant(unit string) bool { return unit != manifest.SharedUnit && unit != manifest.DeliveryUnit }
