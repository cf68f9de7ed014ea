package format

import (
	"fmt"
	"io"
	"strings"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/diag"
)

// maxGaps is how many gaps of one reason the text names.
const maxGaps = 10

// Unseen writes what was not audited.
func Unseen(out io.Writer, unseen audit.Unseen) {
	for _, line := range unseenLines(unseen, maxGaps) {
		fmt.Fprintln(out, printable(line))
	}
}

func unseenLines(unseen audit.Unseen, limit int) (lines []string) {
	total, shown := map[audit.GapReason]int{}, map[audit.GapReason]int{}
	for _, gap := range unseen.NotBuilt {
		total[gap.Reason]++
	}
	for _, gap := range unseen.NotBuilt {
		switch shown[gap.Reason]++; {
		case shown[gap.Reason] <= limit:
			lines = append(lines, "not built: "+diag.Problem{File: gap.File, Line: gap.Line, Message: gap.Message}.Error())
		case shown[gap.Reason] == limit+1:
			lines = append(lines,
				fmt.Sprintf("not built: %d more like these, which audit --format json lists", total[gap.Reason]-limit))
		}
	}
	for _, skipped := range unseen.Skipped {
		lines = append(lines, fmt.Sprintf("skipped: %s %s: %s",
			count(len(skipped.Files), "file"), skipped.Reason.Text(), diag.Examples(skipped.Files)))
	}
	if names := unseen.WithoutTenants; len(names) > 0 {
		lines = append(lines,
			fmt.Sprintf("not judged: %s with no tenant: %s", count(len(names), "cluster"), diag.Examples(names)))
	}
	return lines
}

// summaryOf ends the last line, so that nobody who reads only that takes a partial audit for a whole one.
func summaryOf(unseen audit.Unseen) string {
	var parts []string
	if len(unseen.NotBuilt) > 0 {
		parts = append(parts, count(len(unseen.NotBuilt), "source")+" not built")
	}
	files := 0
	for _, skipped := range unseen.Skipped {
		files += len(skipped.Files)
	}
	if files > 0 {
		parts = append(parts, count(files, "file")+" skipped")
	}
	if len(unseen.WithoutTenants) > 0 {
		parts = append(parts, count(len(unseen.WithoutTenants), "cluster")+" not judged")
	}
	if parts == nil {
		return ""
	}
	return "; " + strings.Join(parts, ", ")
}
