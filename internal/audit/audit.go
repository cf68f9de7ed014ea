// Package audit judges, from manifests alone, whether tenants are isolated from
// each other. It shares no logic with the code that generates tenants, so that
// it can catch that code's mistakes.
//
// It fails closed: input that it cannot read is an error, and what it cannot
// judge is a finding.
//
// The packages below it model a cluster: cluster indexes the objects, and rbac, admission, reach and guard answer what
// the API server, the network and the mesh would do. This package finds the tenants and asks those models. Each family
// of rules in rules.go has a check that checkAll calls.
package audit

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit/admission"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Options are what the manifests do not say.
type Options struct {
	// Tenants holds names and globs of namespaces that are a tenant each, beside those that labels mark.
	Tenants []string
	// Groups are each NAME=NS,NS: one tenant with those namespaces, or globs of them.
	Groups []string
	// Trusted are the platform's own identities, each KIND:NAME.
	Trusted []string
	// Origins says where the documents come from that are not simply in a file.
	Origins map[*yaml.RNode]Origin
	// HasGaps says that some of the cluster's objects could not be built.
	HasGaps bool
	// OneOfSeveral leaves it to JoinClusters to refuse an input with no tenant, or a glob that matches no namespace.
	OneOfSeveral bool
	// Namespace takes the objects that name none.
	Namespace string
	Mesh      reach.Mesh
	Waivers   []Waiver
	// Neighbours are other tenants' namespaces, which may call and are not judged.
	Neighbours []Neighbour
}

// Neighbour is a tenant's namespace that the input leaves out.
type Neighbour struct {
	Namespace, Set, Tenant string
	Labels                 map[string]string
}

// Report is the result of an audit.
type Report struct {
	// Findings has errors first, then goes by rule, file and line.
	Findings []Finding `json:"findings"`
	Tenants  int       `json:"tenants"`
	Objects  int       `json:"objects"`
	// Clusters is those that were judged, where the input tells clusters apart.
	Clusters []string `json:"clusters,omitempty"`
	Unseen
	// Notes are remarks on the options, such as a waiver that matched nothing.
	Notes diag.Problems `json:"-"`
	// likelyTenants is set for a cluster that has no tenant.
	likelyTenants []string
}

// Errors returns the findings that fail the audit.
func (r Report) Errors() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity != Error })
}

// auditor holds one input, compiled, and the findings so far.
type auditor struct {
	index       *cluster.Index
	reach       *reach.Evaluator
	rbac        *rbac.Model
	webhooks    []*admission.Webhook
	tenancy     *tenancy
	guardrails  *guardrails
	origins     map[*yaml.RNode]Origin
	hasGaps     bool
	notes       diag.Problems
	otherFences cache[string, string]
	findings    []Finding
	seen        map[findingKey]int
}

// Run audits documents, which it does not change. An error is diag.Problems,
// and means that the input could not be judged.
func Run(documents []manifest.Document, options Options) (Report, error) {
	a, err := newAuditor(documents, options)
	var unseen Unseen
	if err != nil {
		if rest, gaps := withoutUnfilled(documents, diag.ProblemsOf(err)); gaps != nil {
			documents, unseen.NotBuilt = rest, gaps
			a, err = newAuditor(documents, options)
		}
	}
	if errors.Is(err, errNoTenant) {
		return Report{Objects: len(a.index.Objects), Unseen: unseen, likelyTenants: likelyTenants(a.index)}, nil
	} else if err != nil {
		return Report{}, err
	}
	a.checkAll()
	if err := a.checkDrift(documents, options); err != nil {
		return Report{}, err
	}
	a.checkDumpAlone(documents, options)
	notes, err := a.waive(options.Waivers)
	if err != nil {
		return Report{}, err
	}
	for i := range a.findings {
		a.findings[i].cause = a.causeOf(&a.findings[i])
	}
	a.noteOpenShift(&unseen)
	absent := a.tenancy.noteAbsent()
	report := Report{
		Findings: a.sortedFindings(), Tenants: a.tenancy.count(), Objects: len(a.index.Objects), Unseen: unseen,
		Notes: slices.Concat(notes, absent, a.notes, a.tenancy.unmatched),
	}
	if len(absent) < len(a.tenancy.audited()) || len(report.Errors()) > 0 {
		return report, nil
	}
	problem := diag.Problem{
		Field: "--tenants", Message: "no tenant found: the input holds nothing of the namespaces named",
		Remedy: "check the names, and give the manifests of those namespaces",
	}
	if options.OneOfSeveral {
		return Report{Objects: report.Objects, Unseen: unseen, Notes: diag.Problems{problem}}, nil
	}
	return Report{}, problem
}

func newAuditor(documents []manifest.Document, options Options) (*auditor, error) {
	a := &auditor{findings: []Finding{}, seen: map[findingKey]int{}, origins: options.Origins, hasGaps: options.HasGaps}
	var errs [6]error
	var capsule capsule
	a.index, errs[0] = cluster.New(documents, options.Namespace)
	capsule, errs[1] = readCapsule(a.index)
	options.Mesh.AssumeAliases = true
	a.reach, errs[2] = reach.New(a.index, options.Mesh)
	a.rbac, errs[3] = rbac.New(a.index)
	a.webhooks, errs[4] = admission.Read(a.index)
	a.guardrails = findGuardrails(a.index)
	if errs[0] == nil {
		a.tenancy, errs[5] = findTenants(a.index, capsule, options)
	}
	if a.tenancy != nil {
		a.tenancy.addPatternTenants(a.reach)
	}
	var problems diag.Problems
	for _, problem := range a.trust(options.Trusted) {
		if problem.Warning {
			a.notes = append(a.notes, problem)
		} else {
			problems = append(problems, problem)
		}
	}
	for _, err := range errs {
		if !errors.Is(err, errNoTenant) {
			problems = append(problems, diag.ProblemsOf(err)...)
		} else if len(problems) == 0 {
			return a, err
		}
	}
	return a, problems.Err()
}

func (a *auditor) checkAll() {
	controllers := a.findControllers()
	secrets := a.findSecrets()
	a.checkCollisions(secrets)
	a.checkWebhooks()
	a.checkRBAC()
	a.checkControllers(controllers)
	a.checkEtcd(controllers, secrets)
	a.checkTraffic()
	a.checkEgressFences()
	a.checkNeeds(controllers, secrets)
	a.checkPods()
	a.checkRoutes()
	a.checkGuardrails()
}
