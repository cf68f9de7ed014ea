// Command rulespage writes the page that lists audit's rules to the file that it is given.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"tenantset.dev/tenantset/internal/audit"
)

const introduction = `<!-- Generated from internal/audit/rules.go by "make generate". Do not edit. -->

# Audit rules

These are the rules of [` + "`tenantset audit`" + `](../how-to/audit.md). An id never changes.
The severity is the usual one: a finding is a warning instead where it is intended or waived,
or where the input may just be incomplete.
`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: rulespage FILE")
	}
	if err := os.WriteFile(os.Args[1], []byte(page()), 0o644); err != nil {
		log.Fatal(err)
	}
}

func page() string {
	var text strings.Builder
	text.WriteString(introduction)
	last := ""
	for _, rule := range audit.Rules() {
		if family, _, _ := strings.Cut(rule.ID, "-"); family != last {
			fmt.Fprintf(&text, "\n## %s\n\n| Rule | Severity | Finds | Remedy |\n|---|---|---|---|\n", family)
			last = family
		}
		remedy := strings.ReplaceAll(rule.Remedy, "*", `\*`)
		fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", rule.ID, rule.Severity, rule.Summary, remedy)
	}
	return text.String()
}
