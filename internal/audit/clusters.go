package audit

import (
	"maps"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
)

// JoinClusters makes one report of those of several clusters, by name. A finding that several have stands once, and
// the counts are sums. A note stays only if all have it, since a waiver may be for one cluster. It is an error if no
// cluster has a tenant, or none has a namespace that a glob of the flags matches.
func JoinClusters(reports map[string]Report) (Report, error) {
	if report, isUnnamed := reports[""]; isUnnamed {
		return report, nil
	}
	joined, objects := Report{Findings: []Finding{}}, 0
	var whyNone diag.Problems
	var likely []string
	indexOf := map[[6]any]int{}
	for _, name := range slices.Sorted(maps.Keys(reports)) {
		report := reports[name]
		joined.Unseen, objects = JoinUnseen(joined.Unseen, report.Unseen), objects+report.Objects
		if report.Tenants == 0 {
			joined.WithoutTenants, whyNone = append(joined.WithoutTenants, name), append(whyNone, report.Notes...)
			likely = union(likely, report.likelyTenants)
			continue
		}
		joined.Clusters = append(joined.Clusters, name)
		joined.Tenants, joined.Objects = joined.Tenants+report.Tenants, joined.Objects+report.Objects
		for _, finding := range report.Findings {
			key := [6]any{finding.Rule, finding.Severity, finding.Message, finding.File, finding.Line, finding.Object}
			if _, seen := indexOf[key]; !seen {
				indexOf[key], joined.Findings = len(joined.Findings), append(joined.Findings, finding)
			}
			if first := &joined.Findings[indexOf[key]]; !slices.Contains(first.Clusters, name) {
				first.Clusters = append(first.Clusters, name)
			}
		}
		if len(joined.Clusters) == 1 {
			joined.Notes = report.Notes
		}
		joined.Notes = slices.DeleteFunc(joined.Notes, func(note diag.Problem) bool {
			return !slices.Contains(report.Notes, note)
		})
	}
	if joined.Tenants == 0 {
		return joined, append(whyNone, noTenantIn(objects, likely))[0]
	}
	sortFindings(joined.Findings)
	isWarning := func(note diag.Problem) bool { return note.Warning }
	return joined, slices.DeleteFunc(slices.Clone(joined.Notes), isWarning).Err()
}

// Text returns the message, with the clusters that it is about if the input tells any apart.
func (f Finding) Text() string {
	if len(f.Clusters) == 0 {
		return f.Message
	}
	return f.Message + " (" + diag.NameClusters(f.Clusters...) + ")"
}
