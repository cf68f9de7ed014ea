package audit

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// WaiverPrefix and a rule's id make the annotation that waives the rule for one
// object. Its value is the reason.
const WaiverPrefix = manifest.MarkPrefix + "waive-"

// Waiver waives a rule for objects that cannot be annotated.
type Waiver struct {
	Rule string
	// Object is as findings print it. A star stands for any text.
	Object string
	Reason string
	File   string
	Line   int
}

// ReadWaivers reads a PATH whose documents each hold rule, object and reason.
func ReadWaivers(path string, stdin io.Reader) ([]Waiver, error) {
	documents, err := manifest.Read(path, stdin)
	if err != nil {
		return nil, err
	}
	var waivers []Waiver
	var problems diag.Problems
	for _, document := range documents {
		node := document.Object.YNode()
		waiver := Waiver{manifest.Text(node, "rule"), manifest.Text(node, "object"), manifest.Text(node, "reason"),
			document.File, document.Line()}
		if waiver.Object == "" {
			problems = append(problems, waiver.problem("names no object", "give rule, object and reason"))
		}
		waivers = append(waivers, waiver)
	}
	return waivers, problems.Err()
}

func (w Waiver) problem(message, remedy string) diag.Problem {
	message = fmt.Sprintf("the waiver of %q %s", w.Rule, message)
	return diag.Problem{File: w.File, Line: w.Line, Message: message, Remedy: remedy}
}

func (w Waiver) check() diag.Problems {
	if !slices.ContainsFunc(Rules(), func(rule *Rule) bool { return rule.ID == w.Rule }) {
		return diag.Problems{w.problem("names no rule", "use the id that the finding shows")}
	}
	if strings.TrimSpace(w.Reason) == "" {
		return diag.Problems{w.problem("has no reason", "say why the finding is acceptable")}
	}
	return nil
}

// waive turns waived findings into warnings, and notes the waivers that match none.
func (a *auditor) waive(waivers []Waiver) (notes diag.Problems, err error) {
	problems := a.checkWaiverAnnotations()
	for i, finding := range a.findings {
		a.findings[i].waive(finding.object.Annotation(WaiverPrefix + finding.Rule))
	}
	for _, waiver := range waivers {
		if problems = append(problems, waiver.check()...); !waiver.apply(a.findings) {
			note := waiver.problem("matches no finding", "remove it, or check its object")
			note.Warning = true
			notes = append(notes, note)
		}
	}
	return notes, problems.Err()
}

func (a *auditor) checkWaiverAnnotations() (problems diag.Problems) {
	for _, object := range a.index.Objects {
		for key, value := range manifest.Fields(object.Node, "metadata", "annotations") {
			if rule, ok := strings.CutPrefix(key, WaiverPrefix); ok {
				waiver := Waiver{Rule: rule, Reason: manifest.Text(value), File: object.File, Line: object.At(value).Line}
				problems = append(problems, waiver.check()...)
			}
		}
	}
	return problems
}

func (w Waiver) apply(findings []Finding) (matched bool) {
	pattern := glob(w.Object)
	for i, finding := range findings {
		if finding.Rule == w.Rule && pattern.MatchString(finding.Object) {
			findings[i].waive(w.Reason)
			matched = true
		}
	}
	return matched
}

func (f *Finding) waive(reason string) {
	if reason != "" {
		f.Severity, f.Waiver = Warning, reason
	}
}

// glob compiles a pattern in which a star stands for any text.
func glob(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?"))
	return regexp.MustCompile("^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
}
