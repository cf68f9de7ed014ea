package audit

import (
	"cmp"
	"fmt"
	"slices"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/manifest"
)

// Severity says whether a finding fails the audit.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one way in which isolation fails, or may.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Message says who may do what, and by which rule.
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Object  string `json:"object"`
	// Tenant is the one that the object belongs to, if any.
	Tenant string `json:"tenant,omitempty"`
	// Clusters is those that have the finding, where the input tells clusters apart.
	Clusters []string `json:"clusters,omitempty"`
	// Intended is the reason why the input opens this on purpose.
	Intended string `json:"intended,omitempty"`
	// Waiver is the reason why it was waived.
	Waiver string `json:"waiver,omitempty"`
	// BuiltBy is the kustomization or application that changed the object after File defined it.
	BuiltBy string `json:"builtBy,omitempty"`
	// Count is the number of places with this cause, and Others has all of them but this one. Grouped sets both.
	Count  int          `json:"count,omitempty"`
	Others []Occurrence `json:"others,omitempty"`

	object *cluster.Object
	// cause is the same for findings that one change would end, and harm is greater for a worse one.
	cause string
	harm  int
}

// draft is a finding without its message.
type draft struct {
	rule *Rule
	at   cluster.Place
	// variant tells apart findings of one rule at one place, of which otherwise only the most severe is kept.
	variant string
	// warnOnly makes a warning of what the rule takes for an error, where the input may just be incomplete.
	warnOnly bool
	intended string
	// right is what an identity may do, if that is the finding.
	right *rbac.Request
	// cause and remedy replace the usual ones.
	cause, remedy string
}

type findingKey struct {
	rule *Rule
	cluster.Place
	variant string
}

func (a *auditor) report(rule *Rule, at cluster.Place, format string, args ...any) {
	a.record(draft{rule: rule, at: at}, format, args...)
}

// warn is report for a finding that is a warning whatever its rule's severity.
func (a *auditor) warn(rule *Rule, at cluster.Place, format string, args ...any) {
	a.record(draft{rule: rule, at: at, warnOnly: true}, format, args...)
}

// record adds a finding, unless one for the same rule and place is at least as severe.
func (a *auditor) record(found draft, format string, args ...any) {
	severity := found.rule.Severity
	if found.warnOnly || found.intended != "" || a.mayBeElsewhere(found.at.Object) {
		severity = Warning
	}
	key := findingKey{found.rule, found.at, found.variant}
	i, seen := a.seen[key]
	if seen && (a.findings[i].Severity == Error || severity == Warning) {
		return
	}
	if !seen {
		i = len(a.findings)
		a.seen[key], a.findings = i, append(a.findings, Finding{})
	}
	object := found.at.Object
	a.findings[i] = Finding{
		Rule: found.rule.ID, Severity: severity, Message: fmt.Sprintf(format, args...),
		Remedy: cmp.Or(found.remedy, found.rule.Remedy), File: object.File, Line: found.at.Line, Object: object.String(),
		Tenant: a.tenancy.ownerOf(object).name, Intended: found.intended, BuiltBy: a.origins[object.Source].BuiltBy,
		object: cmp.Or(object.Maker, object), cause: found.cause, harm: harmOf(found.rule, found.right),
	}
}

// intent returns the reason that an object gives for the access that it grants on purpose, or "".
func intent(object *cluster.Object) string {
	if object == nil {
		return ""
	}
	return object.Annotation(manifest.IntendedAnnotation)
}

// location gives "file:line" for a message that names a second object.
func location(object *cluster.Object) string {
	return fmt.Sprintf("%s:%d", object.File, object.Node.Line)
}

func (a *auditor) sortedFindings() []Finding {
	sortFindings(a.findings)
	return a.findings
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Severity, y.Severity), cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.File, y.File),
			cmp.Compare(x.Line, y.Line), cmp.Compare(x.Object, y.Object), cmp.Compare(x.Message, y.Message))
	})
}
