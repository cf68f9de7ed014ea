package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Each batch reads the shared unit and every namespace's name, so a large fleet has larger ones.
// A batch is held as nodes, so these also bound the memory.
const (
	minAuditBatch, maxAuditBatch = 64, 128
	maxParallelAudits            = 2
)

// patchAudit refuses patches and listed objects that break isolation. It audits patched tenants
// in batches, beside the shared unit and the names of all other tenants.
type patchAudit struct {
	plan    *Plan
	shared  []manifest.Document
	options audit.Options
	added   map[string]bool
	waiting []patchedTenant
	batches []*auditBatch
	running errgroup.Group
}

func newPatchAudit(plan *Plan) *patchAudit {
	a := &patchAudit{plan: plan, added: map[string]bool{}}
	a.running.SetLimit(maxParallelAudits)
	return a
}

func (a *patchAudit) add(tenant patchedTenant) {
	// During a move, a tenant comes with each of the two units that hold its objects.
	if a.added[tenant.Name] {
		return
	}
	a.added[tenant.Name], a.waiting = true, append(a.waiting, tenant)
	if len(a.waiting) >= min(max(len(a.plan.Fleet.Tenants)/32, minAuditBatch), maxAuditBatch) {
		a.startBatch()
	}
}

func (a *patchAudit) startBatch() {
	if len(a.batches) == 0 {
		a.readSharedAndNeighbours()
	}
	batch, tenants := &auditBatch{patchAudit: a, warned: map[[2]string]string{}}, a.waiting
	a.batches, a.waiting = append(a.batches, batch), nil
	a.running.Go(func() error {
		batch.check(tenants)
		return nil
	})
}

func (a *patchAudit) readSharedAndNeighbours() {
	resolved := a.plan.Fleet
	a.shared, a.options.Mesh = documentsOf(a.plan.shared()), reach.Mesh{TrustDomain: resolved.Spec.Mesh.TrustDomain}
	for namespace := range resolved.Namespaces() {
		a.options.Neighbours = append(a.options.Neighbours, audit.Neighbour{
			Namespace: namespace.Name, Labels: namespace.Labels, Set: resolved.Name, Tenant: namespace.Tenant.Name,
		})
	}
}

// finish returns all that was found. It gives a patch one refusal, which stands for every tenant that it fails for.
func (a *patchAudit) finish() diag.Problems {
	if len(a.waiting) > 0 {
		a.startBatch()
	}
	_ = a.running.Wait() // A batch has problems, and no error.
	var problems diag.Problems
	refusals := map[string]diag.Problem{}
	for _, batch := range a.batches {
		for _, problem := range batch.Problems {
			if first, refused := refusals[problem.Field]; refused && !problem.Warning {
				first.Tenant = problem.Tenant
				problem = first
			} else if !problem.Warning {
				refusals[problem.Field] = problem
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

// auditBatch is the problems of tenants that are audited together.
type auditBatch struct {
	*patchAudit
	diag.Collector
	// warned is the tenant that stands for all in the warnings of a field and a rule.
	warned map[[2]string]string
}

func (b *auditBatch) check(tenants []patchedTenant) {
	for _, tenant := range tenants {
		b.For(tenant.Name, func() { b.checkTrustedFields(tenant) })
	}
	after := b.errorsOf(tenants)
	var suspects, unpatched []patchedTenant
	for _, tenant := range tenants {
		if len(after[tenant.Name]) > 0 {
			suspects, unpatched = append(suspects, tenant), append(unpatched, b.plan.unpatched(tenant))
		}
	}
	before := b.errorsOf(unpatched)
	for _, tenant := range suspects {
		// The first refusal of a patch is shown, and the rules that sort last name causes rather than effects.
		for _, finding := range slices.Backward(after[tenant.Name]) {
			b.For(tenant.Name, func() { b.report(tenant, finding, before[tenant.Name]) })
		}
	}
}

// report attributes a finding to a patch: the tenant's if the finding is new, and else the release's if it has one.
func (b *auditBatch) report(tenant patchedTenant, finding audit.Finding, withoutPatches []audit.Finding) {
	isSame := func(old audit.Finding) bool { return old.Rule == finding.Rule && old.Object == finding.Object }
	suspects := tenant.releasePatchesOf(finding.Object)
	if !slices.ContainsFunc(withoutPatches, isSame) {
		if listed, found := tenant.listedBehind(finding); found {
			b.reportListed(tenant, listed, finding)
			return
		}
		suspects = tenant.patchesOf(finding.Object)
	}
	switch {
	case len(suspects) == 0:
	case harmsOnlyItsOwner(finding.Rule):
		b.warnOfFirstTenant(suspects[0], finding)
	case finding.Rule == "network-egress-lifted":
		b.Fail(suspects[0], finding.Remedy, "breaks isolation (%s): %s", finding.Rule, finding.Message)
	default:
		b.refuse(suspects, "breaks isolation (%s): %s", finding.Rule, finding.Message)
	}
}

const cutOffRule = "network-cut-off"

func harmsOnlyItsOwner(rule string) bool {
	return strings.HasPrefix(rule, "secret-") ||
		slices.Contains([]string{"webhook-service-missing", "webhook-matches-nothing", cutOffRule}, rule)
}

// warnOfFirstTenant gives all that a field does to one tenant. Under defaults it does the same to every other.
func (b *auditBatch) warnOfFirstTenant(at *diag.Path, finding audit.Finding) {
	key := [2]string{at.String(), finding.Rule}
	if b.warned[key] = cmp.Or(b.warned[key], finding.File); b.warned[key] == finding.File {
		b.Warn(at, finding.Remedy, "%s", finding.Message)
	}
}

// refuse names the first of several patches to one object, of which any may be the cause.
func (b *auditBatch) refuse(suspects []*diag.Path, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if len(suspects) > 1 {
		message += fmt.Sprintf("; the cause may also be in %v, on the same object", suspects[1:])
	}
	b.Fail(suspects[0], "remove that from the patch; to open a workload on purpose, use shares", "%s", message)
}

// errorsOf audits tenants, and returns by tenant the errors, and the warnings of an operator that is cut off.
func (b *auditBatch) errorsOf(tenants []patchedTenant) map[string][]audit.Finding {
	if len(tenants) == 0 {
		return nil
	}
	documents := slices.Clone(b.shared)
	for _, tenant := range tenants {
		documents = append(documents, documentsOf(tenant.unit)...)
	}
	report, err := audit.Run(documents, b.options)
	for _, problem := range diag.ProblemsOf(err) {
		b.refuseUnreadable(tenants, problem)
	}
	byTenant := map[string][]audit.Finding{}
	for _, finding := range report.Findings {
		if finding.Severity == audit.Error || finding.Rule == cutOffRule && finding.Waiver == "" {
			byTenant[finding.File] = append(byTenant[finding.File], finding)
		}
	}
	return byTenant
}

// refuseUnreadable reports an object that the audit could not judge.
func (b *auditBatch) refuseUnreadable(tenants []patchedTenant, problem diag.Problem) {
	object := problem.Field
	i := slices.IndexFunc(tenants, func(tenant patchedTenant) bool { return tenant.Name == problem.File })
	if i < 0 {
		b.refuse([]*diag.Path{diag.Spec()}, "has patches that cannot be checked: %s %s", object, problem.Message)
		return
	}
	if listed, found := tenants[i].listedBehind(audit.Finding{Object: object}); found {
		b.Fail(listed.At, problem.Remedy, "cannot be checked for isolation: %s %s", object, problem.Message)
		return
	}
	suspects := tenants[i].patchesOf(object)
	if suspects == nil {
		suspects = tenants[i].releasePatchesOf(object)
	}
	if suspects == nil {
		suspects = []*diag.Path{tenants[i].At}
	}
	b.refuse(suspects, "leaves an object whose isolation cannot be checked: %s %s", object, problem.Message)
}

// documentsOf names the unit where a file would be, so that a finding leads back to it.
func documentsOf(unit *manifest.Unit) []manifest.Document {
	var documents []manifest.Document
	for _, object := range unit.Objects() {
		documents = append(documents, manifest.Document{Object: object, File: unit.Name})
	}
	return documents
}
