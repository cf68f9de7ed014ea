package audit

import (
	"maps"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
)

// JoinClusters makes one report of those of several clusters, by name. A finding that several have stands once, and
// the counts are sums. A note stays only if all have it, since a waiver may be for one cluster.
func JoinClusters(reports map[string]Report) Report {
	if report, isUnnamed := reports[""]; isUnnamed {
		return report
	}
	joined := Report{Findings: []Finding{}, Clusters: slices.Sorted(maps.Keys(reports))}
	indexOf := map[[6]any]int{}
	for i, name := range joined.Clusters {
		report := reports[name]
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
		if i == 0 {
			joined.Notes = report.Notes
		}
		joined.Notes = slices.DeleteFunc(joined.Notes, func(note diag.Problem) bool {
			return !slices.Contains(report.Notes, note)
		})
	}
	sortFindings(joined.Findings)
	return joined
}

// Text returns the message, with the clusters that it is about if the input tells any apart.
func (f Finding) Text() string {
	if len(f.Clusters) == 0 {
		return f.Message
	}
	return f.Message + " (" + diag.NameClusters(f.Clusters...) + ")"
}
