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
	"tenantset.dev/tenantset/internal/diag"
)

// Text writes each finding as a compiler would, and then a summary.
func Text(out io.Writer, report audit.Report) error {
	w := bufio.NewWriter(out)
	for _, finding := range report.Findings {
		message := fmt.Sprintf("%s [%s] %s", finding.Severity, finding.Rule, finding.Text())
		fmt.Fprintln(w, printable(diag.Problem{File: finding.File, Line: finding.Line, Message: message}.Error()))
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
	if len(report.Clusters) > 0 {
		fmt.Fprintf(w, "%s, ", count(len(report.Clusters), "cluster"))
	}
	fmt.Fprintf(w, "%s, %s: %s, %s\n", count(report.Tenants, "tenant"), count(report.Objects, "object"),
		count(errors, "error"), count(len(report.Findings)-errors, "warning"))
	return w.Flush()
}

// printable keeps text from the input from adding a line or sending escape codes to the terminal.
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
