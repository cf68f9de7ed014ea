package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

// addGroups makes one tenant of the namespaces of each NAME=NS,NS, whatever marks they have.
// A name that a mark has too adds to that tenant.
func (t *tenancy) addGroups(groups []string) (problems diag.Problems) {
	marked, given := map[string]tenant{}, map[string]string{}
	for _, namespace := range slices.Sorted(maps.Keys(t.of)) {
		marked[t.of[namespace].name] = t.of[namespace]
	}
	fail := func(remedy, format string, args ...any) {
		problems = append(problems, diag.Problem{Field: "--tenant", Message: fmt.Sprintf(format, args...), Remedy: remedy})
	}
	for _, group := range groups {
		name, patterns, _ := strings.Cut(group, "=")
		if name = strings.TrimSpace(name); name == "" || strings.Trim(patterns, ", ") == "" {
			fail("write it like red=red-dev,red-prod; for namespaces that are a tenant each, use --tenants",
				"%q is not NAME=NAMESPACE,NAMESPACE", group)
			continue
		}
		for pattern := range strings.SplitSeq(strings.Trim(patterns, ", "), ",") {
			for _, namespace := range t.matchingOrNote("--tenant", pattern) {
				if other := given[namespace]; other != "" && other != name {
					fail("give each namespace to one tenant", "gives namespace %s to both %s and %s", namespace, other, name)
				}
				given[namespace], t.of[namespace] = name, cmp.Or(marked[name], tenant{marker: "flag", name: name})
			}
		}
	}
	return problems
}

// dropFluxMarks lets --tenants win over Flux's label. The first release did not read that label, and a command that
// kept two namespaces apart then must not pass now because they share it.
func (t *tenancy) dropFluxMarks(patterns []string) {
	for _, pattern := range patterns {
		for _, name := range t.matching(strings.TrimSpace(pattern)) {
			// Only Flux's label gives a Capsule Tenant a namespace that Capsule does not.
			if marker := t.of[name].marker; marker == "flux" || marker == "capsule" && t.capsule.tenantOf[name] == "" {
				delete(t.of, name)
			}
		}
	}
}

// addNamed makes a tenant of each namespace that is none's yet.
func (t *tenancy) addNamed(patterns []string) {
	for _, pattern := range patterns {
		for _, name := range t.matchingOrNote("--tenants", pattern) {
			t.of[name] = cmp.Or(t.of[name], namespaceTenant(name))
		}
	}
}

func (t *tenancy) matchingOrNote(flag, pattern string) []string {
	names := t.matching(strings.TrimSpace(pattern))
	if len(names) == 0 {
		t.unmatched = append(t.unmatched, diag.Problem{
			Field: flag, Message: fmt.Sprintf("no tenant found: %q matches no namespace of the input", pattern),
			Remedy: "give namespaces' names, or globs such as 'team-*'",
		})
	}
	return names
}
