package audit

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const untilApplied = "until the files are applied, "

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
			finding.Message = untilApplied + finding.Message
			a.findings = append(a.findings, finding)
		}
	}
}

// checkDumpAlone adds what the dump says by itself, since an object that is only in a file closes nothing yet.
// What a TenantSet is about to take over is a warning, so that a move to one can be judged beforehand.
func (a *auditor) checkDumpAlone(documents []manifest.Document, options Options) {
	isFile := func(d manifest.Document) bool { return !cluster.IsLive(d.Object.YNode()) }
	isLiveNamespace := func(d manifest.Document) bool {
		return manifest.IDOf(d.Object).Kind == cluster.Namespaces.Kind && !isFile(d)
	}
	hasLive := len(a.index.Replaced) > 0 ||
		slices.ContainsFunc(a.index.Objects, func(o *cluster.Object) bool { return o.Live })
	if !hasLive || !slices.ContainsFunc(documents, isFile) {
		return
	}
	// A manifest that was copied from a cluster is not yet a dump.
	isOurs := func(d manifest.Document) bool { return manifest.Label(d.Object, manifest.SetLabel) != "" }
	if !slices.ContainsFunc(documents, isLiveNamespace) && !slices.ContainsFunc(documents, isOurs) {
		return
	}
	options.OneOfSeveral = true
	dump, err := newAuditor(slices.DeleteFunc(slices.Clone(documents), isFile), options)
	if err != nil {
		return // It has no tenant. Any other problem was found with the files.
	}
	dump.checkAll()
	a.addDumpFindings(dump)
}

func (a *auditor) addDumpFindings(dump *auditor) {
	known := map[[3]string]bool{}
	for _, finding := range a.findings {
		known[[3]string{finding.Rule, finding.Object, string(finding.Severity)}] = true
		known[[3]string{finding.Rule, finding.Object, string(Warning)}] = true
	}
	for _, finding := range dump.findings {
		if a.isBeingTakenOver(finding.object, dump) {
			finding.Severity = Warning
		}
		// These say what the dump does not show, and the files do.
		isAnswered := strings.HasSuffix(finding.Rule, "-unjudged") || finding.Rule == rbacUnknownRole.ID
		if !isAnswered && !known[[3]string{finding.Rule, finding.Object, string(finding.Severity)}] {
			finding.Message = untilApplied + finding.Message
			a.findings = append(a.findings, finding)
		}
	}
}

// isBeingTakenOver reports a live object that a TenantSet defines and does not own yet, or that lies in a namespace
// which is new to a TenantSet.
func (a *auditor) isBeingTakenOver(live *cluster.Object, dump *auditor) bool {
	if file := a.index.Get(live.GroupKind(), live.Namespace, live.Name); file != nil && file.Set() != live.Set() {
		return true
	}
	name := live.Namespace
	if live.GroupKind() == cluster.Namespaces || live.GroupKind() == cluster.Profiles {
		name = live.Name
	}
	return a.tenancy.of[name].set != dump.tenancy.of[name].set
}
