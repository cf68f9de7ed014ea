// Package format writes the results of audit and reach for people and for programs.
package format

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"tenantset.dev/tenantset/internal/audit"
)

// Text writes each finding as a compiler would, and then a summary.
func Text(out io.Writer, report audit.Report) error {
	w := bufio.NewWriter(out)
	for _, finding := range report.Findings {
		fmt.Fprintf(w, "%s%s [%s] %s\n", printable(position(finding.File, finding.Line)), finding.Severity, finding.Rule, printable(finding.Message))
		switch {
		case finding.Waiver != "":
			fmt.Fprintf(w, "  waived: %s\n", printable(finding.Waiver))
		case finding.Intended != "":
			fmt.Fprintf(w, "  intended: %s\n", printable(finding.Intended))
		default:
			fmt.Fprintf(w, "  remedy: %s\n", finding.Remedy)
		}
	}
	errors := len(report.Errors())
	fmt.Fprintf(w, "%s, %s: %s, %s\n", count(report.Tenants, "tenant"), count(report.Objects, "object"),
		count(errors, "error"), count(len(report.Findings)-errors, "warning"))
	return w.Flush()
}

// position gives "file:line: ", or as much of it as is known.
func position(file string, line int) string {
	switch {
	case file == "":
		return ""
	case line == 0:
		return file + ": "
	}
	return fmt.Sprintf("%s:%d: ", file, line)
}

// printable keeps text from the input from forging a line or steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// JSON writes the report as one object.
func JSON(out io.Writer, report audit.Report) error { return writeIndented(out, report) }

// writeIndented writes any value as JSON that people can read too.
func writeIndented(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
