package cli

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diff"
	"tenantset.dev/tenantset/internal/manifest"
)

// auditBatch is how many tenants are audited at once, which bounds the memory of a diff.
const auditBatch = 100

type findingID struct {
	rule, object string
	severity     audit.Severity
}

// addNewFindings audits the tenants that a change exposes, before and after it.
// Each batch has the shared unit and two neighbours, so that there is always another tenant to call from.
func addNewFindings(report *diff.Report, before, after diff.Side) error {
	company := []string{manifest.SharedUnit}
	for _, record := range after.Records {
		if len(record.Namespaces) > 0 && len(company) < 3 {
			company = append(company, record.Unit)
		}
	}
	known := map[findingID]bool{}
	for batch := range slices.Chunk(report.Exposed(), auditBatch) {
		units := slices.Concat(company, batch)
		now, err := pathFindings(after, units)
		if err != nil {
			return err
		}
		if len(now) == 0 {
			continue
		}
		was, err := pathFindings(before, append(units, formerUnits(before, after, units)...))
		if err != nil {
			return err
		}
		for _, finding := range was {
			known[findingID{finding.Rule, finding.Object, finding.Severity}] = true
		}
		for _, finding := range now {
			if id := (findingID{finding.Rule, finding.Object, finding.Severity}); !known[id] {
				known[id] = true
				report.AddFinding(diff.Finding{Tenant: finding.Tenant, Rule: finding.Rule, Object: finding.Object, Witness: finding.Message})
			}
		}
	}
	return nil
}

// formerUnits returns the units that held the namespaces which units hold now.
func formerUnits(before, after diff.Side, units []string) []string {
	held := map[string]bool{}
	for _, record := range after.Records {
		if slices.Contains(units, record.Unit) {
			for _, namespace := range record.Namespaces {
				held[namespace.Name] = true
			}
		}
	}
	var former []string
	for _, record := range before.Records {
		if slices.ContainsFunc(record.Namespaces, func(namespace manifest.NamespaceRecord) bool { return held[namespace.Name] }) {
			former = append(former, record.Unit)
		}
	}
	return former
}

// pathFindings returns the errors, and the warnings that are about traffic, in those of the units that a side has.
func pathFindings(side diff.Side, units []string) ([]audit.Finding, error) {
	var documents []manifest.Document
	hasTenant := false
	for _, record := range side.Records {
		if !slices.Contains(units, record.Unit) {
			continue
		}
		unit, err := side.Unit(record.Unit)
		if err != nil {
			return nil, err
		}
		for _, object := range unit.Objects() {
			documents = append(documents, manifest.Document{Object: object, File: manifest.Folder(record.Unit)})
		}
		hasTenant = hasTenant || len(record.Namespaces) > 0
	}
	if !hasTenant {
		return nil, nil
	}
	report, err := audit.Run(documents, audit.Options{Mesh: reach.Mesh{TrustDomain: trustDomain(documents)}})
	if err != nil {
		return nil, fmt.Errorf("looking for new paths between tenants: %w", err)
	}
	return slices.DeleteFunc(report.Findings, func(finding audit.Finding) bool {
		traffic := strings.HasPrefix(finding.Rule, "mesh-") || strings.HasPrefix(finding.Rule, "network-")
		return finding.Severity != audit.Error && (!traffic || finding.Rule == "mesh-knative-setting")
	}), nil
}

// trustDomain reads the mesh's trust domain off the policies, since a tree does not record it.
func trustDomain(documents []manifest.Document) (domain string) {
	for _, document := range documents {
		if manifest.IDOf(document.Object).Kind != "AuthorizationPolicy" {
			continue
		}
		manifest.Walk(document.Object.YNode(), func(node *yaml.Node) {
			if before, _, isPrincipal := strings.Cut(node.Value, "/ns/"); isPrincipal && domain == "" && !strings.Contains(before, "*") {
				domain = before
			}
		})
	}
	return domain
}
