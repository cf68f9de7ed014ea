package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// These bound the memory of a diff.
const (
	tenantsPerAudit = 100
	parallelAudits  = 2
)

// auditQueue audits tenants in batches, before and after the change, while the comparison goes on.
type auditQueue struct {
	before, after *fleet
	// common is in every batch: the shared unit and two tenants, so that there is always another one to call from.
	common  []string
	waiting unitSet
	batches []*auditBatch
	running errgroup.Group
}

// unitSet holds units by name. One that is nil has yet to be read.
type unitSet map[string]*manifest.Unit

type auditBatch struct {
	was, now []audit.Finding
	err      error
}

func newAuditQueue(before, after *fleet) *auditQueue {
	q := &auditQueue{before: before, after: after, common: []string{manifest.SharedUnit}, waiting: unitSet{}}
	q.running.SetLimit(parallelAudits)
	for _, record := range after.Records {
		if len(record.Namespaces) > 0 && len(q.common) < 3 {
			q.common = append(q.common, record.Unit)
		}
	}
	return q
}

func (q *auditQueue) add(name string, unit *manifest.Unit) {
	if q.waiting[name] = unit; len(q.waiting) == tenantsPerAudit {
		q.startBatch()
	}
}

func (q *auditQueue) startBatch() {
	units, batch := unitSet{}, &auditBatch{}
	for _, name := range q.common {
		units[name] = nil
	}
	maps.Copy(units, q.waiting)
	q.waiting, q.batches = unitSet{}, append(q.batches, batch)
	q.running.Go(func() error {
		if batch.now, batch.err = q.after.pathFindings(units); len(batch.now) > 0 {
			batch.was, batch.err = q.before.pathFindings(q.formerUnits(units))
		}
		return nil // newFindings returns the error of the first batch, however long each takes
	})
}

func (q *auditQueue) wait() { _ = q.running.Wait() }

// formerUnits returns the old units of the same names, and those that held the namespaces which units hold now.
func (q *auditQueue) formerUnits(units unitSet) unitSet {
	former := unitSet{}
	for name := range units {
		former[name] = nil
		for _, namespace := range q.after.units[name].Namespaces {
			former[q.before.unitOf[namespace.Name]] = nil
		}
	}
	return former
}

// newFindings waits for all audits, and returns what they find in the new fleet and not in the old.
func (q *auditQueue) newFindings() ([]audit.Finding, error) {
	if len(q.waiting) > 0 {
		q.startBatch()
	}
	q.wait()
	var findings []audit.Finding
	known := map[[3]string]bool{}
	keyOf := func(f audit.Finding) [3]string { return [3]string{f.Rule, f.Object, string(f.Severity)} }
	for _, batch := range q.batches {
		if batch.err != nil {
			return nil, batch.err
		}
		for _, finding := range batch.was {
			known[keyOf(finding)] = true
		}
		for _, finding := range batch.now {
			if !known[keyOf(finding)] {
				known[keyOf(finding)], findings = true, append(findings, finding)
			}
		}
	}
	return findings, nil
}

// pathFindings returns the errors, and the warnings that are about traffic, in those of the units that the fleet has.
func (f *fleet) pathFindings(units unitSet) ([]audit.Finding, error) {
	documents, err := f.documents(units)
	if len(documents) == 0 {
		return nil, err
	}
	report, err := audit.Run(documents, audit.Options{Mesh: reach.Mesh{TrustDomain: trustDomain(documents)}})
	if err != nil {
		return nil, fmt.Errorf("looking for new paths between tenants: %w", err)
	}
	return slices.DeleteFunc(report.Findings, func(finding audit.Finding) bool {
		family, _, _ := strings.Cut(finding.Rule, "-")
		traffic := family == "mesh" || family == "network" || family == "route"
		return finding.Severity != audit.Error && (!traffic || finding.Rule == "mesh-knative-setting")
	}), nil
}

// documents returns the objects of some units, or none if no tenant among them has a namespace to audit.
func (f *fleet) documents(units unitSet) (documents []manifest.Document, err error) {
	hasNamespace := false
	for _, record := range f.Records {
		unit, wanted := units[record.Unit]
		if !wanted {
			continue
		}
		if unit == nil {
			if unit, err = f.unit(record.Unit); err != nil {
				return nil, err
			}
		}
		folder := manifest.Folder(record.Unit)
		for _, object := range unit.Objects() {
			documents = append(documents, manifest.Document{Object: object, File: folder})
		}
		hasNamespace = hasNamespace || len(record.Namespaces) > 0
	}
	if !hasNamespace {
		return nil, nil
	}
	return documents, nil
}

// trustDomain reads the mesh's trust domain off the policies, since a tree does not record it.
func trustDomain(documents []manifest.Document) (domain string) {
	for _, document := range documents {
		if manifest.Text(document.Object.YNode(), "kind") != "AuthorizationPolicy" {
			continue
		}
		manifest.Walk(document.Object.YNode(), func(node *yaml.Node) {
			before, _, isPrincipal := strings.Cut(node.Value, "/ns/")
			if isPrincipal && domain == "" && !strings.Contains(before, "*") {
				domain = before
			}
		})
	}
	return domain
}

func (r *Report) addFinding(finding audit.Finding) {
	if r.reportedPolicies[finding.Object] {
		return
	}
	at, in := place{unit: finding.Tenant}, newPaths
	if finding.Rule == "network-cut-off" || finding.Rule == "network-egress-lifted" {
		in = egressPaths
	}
	if !r.after.has(at.unit) {
		at.unit = manifest.SharedUnit
	}
	// The message names a neighbour as an example, so findings are grouped without it.
	r.changes = append(r.changes, change{
		place: at, section: in, text: phrasef("%s, for example: %s", finding.Rule, untruncated(finding.Message)),
		generic: r.generalize(at, phrasef("%s %s", finding.Rule, finding.Object)),
	})
}
