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
		writePlaces(w, finding)
		switch {
		case finding.Waiver != "":
			fmt.Fprintf(w, "  waived: %s\n", printable(finding.Waiver))
		case finding.Intended != "":
			fmt.Fprintf(w, "  intended: %s\n", printable(finding.Intended))
		default:
			fmt.Fprintf(w, "  remedy: %s\n", printable(finding.Remedy))
		}
	}
	Unseen(w, report.Unseen)
	errors := len(report.Errors())
	if len(report.Clusters) > 0 {
		fmt.Fprintf(w, "%s, ", count(len(report.Clusters), "cluster"))
	}
	fmt.Fprintf(w, "%s, %s: %s, %s%s\n", count(report.Tenants, "tenant"), count(report.Objects, "object"),
		count(errors, "error"), count(len(report.Findings)-errors, "warning"), summaryOf(report.Unseen))
	return w.Flush()
}

// maxExamples is how many more places of one cause the text shows.
const maxExamples = 3

func writePlaces(w io.Writer, finding audit.Finding) {
	if finding.BuiltBy != "" {
		fmt.Fprintf(w, "  built by: %s\n", printable(finding.BuiltBy))
	}
	if len(finding.Others) > 0 {
		fmt.Fprintf(w, "  the same cause is in %d places:\n", finding.Count)
	}
	for i, other := range finding.Others {
		if i == maxExamples {
			fmt.Fprintf(w, "    and %d more\n", len(finding.Others)-i)
			break
		}
		place := diag.Problem{File: other.File, Line: other.Line, Message: other.Message}
		fmt.Fprintf(w, "    %s\n", printable(place.Error()))
	}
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
