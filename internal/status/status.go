// Package status judges whether a cluster is ready for a TenantSet, and whether it has what the set renders.
//
// Read takes the expected objects from a TenantSet or a tree, and Check compares them with one look at a cluster. It
// reads by kind, so the requests do not grow with the tenants. What only explains a trouble, such as pods and events,
// is listed once there is a trouble.
//
// A list that fails proves nothing, so no check says "missing" or "ready" on it.
package status

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

// checker is one comparison of what is expected with a cluster.
type checker struct {
	*view
	expected *Expected
	fields   fieldTable
	// These are made once, when a check first needs them.
	events                sync.Map
	generatedApplications func() map[string][]*live.Object
	othersDeployments     func() ([]othersDeployment, bool)
}

// Check looks at the cluster once.
func Check(ctx context.Context, client *live.Client, expected *Expected) *Report {
	c := &checker{view: newView(client.Snapshot(ctx), expected), expected: expected}
	c.generatedApplications = sync.OnceValue(c.findGeneratedApplications)
	c.othersDeployments = sync.OnceValues(c.findOthersDeployments)
	labelled := c.listLabelled()
	report := &Report{Set: expected.Set, Cluster: expected.Cluster, Server: client.Server}
	report.Units = make([]Unit, len(expected.units))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0) + 1)
	work.Go(func() error {
		report.Prerequisites = c.checkPrerequisites(client.Version)
		return nil
	})
	for i, unit := range expected.units {
		work.Go(func() error {
			report.Units[i] = c.checkUnit(unit)
			return nil
		})
	}
	_ = work.Wait() // The view collects what fails.
	report.add(c.findLeftovers(labelled))
	report.conclude(c.failures())
	return report
}

func (c *checker) checkUnit(expected unit) Unit {
	result := Unit{Name: expected.name, Objects: len(expected.objects) + len(expected.delivery)}
	result.isTenant = expected.name != manifest.SharedUnit && expected.name != manifest.DeliveryUnit
	for _, namespace := range expected.namespaces {
		result.namespaces = append(result.namespaces, namespace.Name)
	}
	var found []Finding
	missing := 0
	for _, object := range expected.objects {
		findings := c.checkObject(object)
		if len(findings) == 1 && findings[0].Type == Missing {
			missing++
		}
		found = append(found, findings...)
	}
	if missing > 1 && missing == expected.lastingObjects() {
		found = []Finding{{Type: NotApplied, Message: "none of its objects exists"}}
	}
	for _, object := range expected.delivery {
		found = append(found, c.checkObject(object)...)
	}
	result.add(slices.Concat(found, c.checkApplication(expected), c.checkRetired(expected), c.checkLeftToTenant(expected)))
	return result
}

func (c *checker) checkObject(expected object) []Finding {
	counterpart, absent := c.counterpart(expected)
	switch {
	case absent && !expected.isTransient():
		return []Finding{{Type: Missing, Object: expected.String()}}
	case counterpart == nil:
		return nil
	}
	found := liveObject{counterpart, counterpart.Node()}
	// In another version the fields differ. That the version is not served is an unmet prerequisite.
	var findings []Finding
	if counterpart.APIVersion == expected.apiVersion() {
		findings = c.findChanges(expected, found.node)
	}
	if manifest.IsTrue(expected.YNode(), "spec", "suspend") && found.text("metadata", "deletionTimestamp") == "" {
		return findings
	}
	return append(findings, c.checkReady(found)...)
}

// add gives findings to their units. A unit that is no longer expected is a tenant that has left the set.
func (r *Report) add(byUnit map[string][]Finding) {
	for i := range r.Units {
		r.Units[i].add(byUnit[r.Units[i].Name])
		delete(byUnit, r.Units[i].Name)
	}
	for _, name := range slices.Sorted(maps.Keys(byUnit)) {
		unit := Unit{Name: name, Removed: true}
		unit.add(byUnit[name])
		r.Units = append(r.Units, unit)
	}
}

func (u *Unit) add(findings []Finding) {
	u.Troubles, u.Notes = orEmpty(u.Troubles), orEmpty(u.Notes)
	for _, finding := range findings {
		if finding.Type.isTrouble() {
			u.Troubles = append(u.Troubles, finding)
		} else {
			u.Notes = append(u.Notes, finding)
		}
	}
}

func (r *Report) conclude(failures []*live.Error) {
	r.Result, r.Failures = Ready, []Failure{}
	for _, problem := range live.Summarize(failures) {
		r.Failures = append(r.Failures, Failure{problem.Message, problem.Remedy})
	}
	r.isRefused = slices.ContainsFunc(failures, func(failure *live.Error) bool { return live.IsRefusal(failure) })
	var unsure Result
	if len(failures) > 0 {
		unsure = CannotTell
	}
	for i := range r.Units {
		unit := &r.Units[i]
		if unit.Result = cmp.Or(unsure, Ready); len(unit.Troubles) > 0 {
			unit.Result, r.Result = NotReady, NotReady
		}
		r.Objects += unit.Objects
		if unit.isTenant {
			r.Tenants++
		}
		if unit.isTenant && unit.Result == Ready {
			r.ReadyTenants++
		}
	}
	if len(r.prerequisitesIn(Unmet)) > 0 {
		r.Result = NotReady
	}
	r.Result = cmp.Or(unsure, r.Result)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
