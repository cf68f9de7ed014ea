package audit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Occurrence is a further place with the cause of a Finding.
type Occurrence struct {
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Object   string   `json:"object"`
	Tenant   string   `json:"tenant,omitempty"`
	Clusters []string `json:"clusters,omitempty"`
}

// Grouped returns the report with one finding for each cause, and the worst first.
func (r Report) Grouped() Report {
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Severity, y.Severity), y.harm-x.harm)
	})
	type place struct {
		group, line        int
		rule, file, object string
	}
	r.Findings = []Finding{}
	groups, places := map[[4]string]int{}, map[place]int{}
	for _, f := range findings {
		key := [4]string{f.cause, string(f.Severity), f.Intended, f.Waiver}
		i, known := groups[key]
		if !known {
			i, groups[key], r.Findings = len(r.Findings), len(r.Findings), append(r.Findings, f)
		}
		first, at := &r.Findings[i], place{i, f.Line, f.Rule, f.File, f.Object}
		// Clusters may find one place by different examples.
		switch nth, seen := places[at]; {
		case !seen:
			places[at], first.Count = first.Count, first.Count+1
			if known {
				first.Others = append(first.Others, Occurrence{f.Rule, f.Message, f.File, f.Line, f.Object, f.Tenant, f.Clusters})
			}
		case nth == 0:
			first.Clusters = union(first.Clusters, f.Clusters)
		default:
			first.Others[nth-1].Clusters = union(first.Others[nth-1].Clusters, f.Clusters)
		}
	}
	return r
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// word matches what may be a namespace's name, or a position in a file.
var word = regexp.MustCompile(`\S+:\d+\)|[a-z0-9][a-z0-9-]*`)

// causeOf is the same for findings whose words differ only in the tenants that they name, as when a base or a default
// gives each tenant the same fault.
func (a *auditor) causeOf(f *Finding) string {
	if f.cause != "" {
		return f.cause
	}
	var own []string
	if f.object != nil && f.Tenant != "" {
		own = slices.DeleteFunc([]string{f.object.Namespace, f.Tenant}, func(name string) bool { return name == "" })
	}
	message := strings.ReplaceAll(f.Message, "a new namespace such as ", "")
	return f.Rule + " " + word.ReplaceAllStringFunc(message, func(text string) string {
		if a.tenancy.has(text) || strings.HasSuffix(text, ")") {
			return "*"
		}
		for _, name := range own {
			text = withoutName(text, name)
		}
		return text
	})
}

// withoutName puts a star for a name wherever it is a word, or a part of one between dashes.
func withoutName(text, name string) string {
	if !strings.Contains(text, name) {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(whole string) string {
		return strings.Trim(strings.ReplaceAll("-"+whole+"-", "-"+name+"-", "-*-"), "-")
	})
}
