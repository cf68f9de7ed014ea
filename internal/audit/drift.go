package audit

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// checkDrift audits once more with a dump's objects in place of their files, since a
// correct file does not close what was opened in the cluster. It leaves out what a
// TenantSet is about to take over, so that a move to one can be judged beforehand.
func (a *auditor) checkDrift(documents []manifest.Document, options Options) error {
	applied := map[*yaml.RNode]bool{}
	for _, pair := range a.index.Replaced {
		if pair.First.Set() == pair.Second.Set() {
			applied[pair.Second.Source] = true
		}
	}
	if len(applied) == 0 {
		return nil
	}
	// A label that marks a tenant may be in the files alone.
	options.Tenants = slices.Clone(options.Tenants)
	for _, namespace := range a.tenancy.audited() {
		options.Tenants = append(options.Tenants, namespace.Name)
	}
	documents = slices.DeleteFunc(slices.Clone(documents), func(d manifest.Document) bool { return applied[d.Object] })
	live, err := newAuditor(documents, options)
	if err != nil {
		return err
	}
	live.checkAll()
	a.addLiveErrors(live.findings)
	return nil
}

// addLiveErrors adds the errors that only the dump has.
func (a *auditor) addLiveErrors(live []Finding) {
	known := map[[2]string]bool{}
	for _, finding := range a.findings {
		if finding.Severity == Error {
			known[[2]string{finding.Rule, finding.Object}] = true
		}
	}
	for _, finding := range live {
		// A dump's Secrets may be redacted, and the file then shows what the dump does not.
		if finding.Severity == Error && !known[[2]string{finding.Rule, finding.Object}] && finding.Rule != etcdUnjudged.ID {
			finding.Message = "until the files are applied, " + finding.Message
			a.findings = append(a.findings, finding)
		}
	}
}
