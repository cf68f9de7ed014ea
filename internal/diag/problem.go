// Package diag holds what is wrong with an input, as data: problems, their positions and suggestions.
package diag

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// Problem is one thing wrong with the input, as data, so that a terminal and a
// KRM host can each show it their own way.
type Problem struct {
	// Warning marks a problem that does not stop the work.
	Warning bool
	// File and Line are zero where they are not known.
	File string
	Line int
	// At is the field of the input that is wrong, if there is one. Locate finds its file and line.
	At *Path
	// Field is what the user is shown: the text of At, or else a flag or an object. It is never parsed.
	Field   string
	Message string
	Remedy  string
	// Clusters names those that the problem affects, where the TenantSet lists clusters.
	Clusters string
	// Tenant is the tenant in whose objects it was found, until Group has counted it.
	Tenant string
	// Unused marks a warning that a setting reaches nothing, which is false if it does on another cluster.
	Unused bool

	// group is set by Group.
	group *group
}

// Error gives "file:line: field: message; remedy (clusters)".
func (p Problem) Error() string {
	var text strings.Builder
	if p.File != "" {
		text.WriteString(p.File)
		if p.Line > 0 {
			text.WriteString(":" + strconv.Itoa(p.Line))
		}
		text.WriteString(": ")
	}
	if p.Field != "" {
		text.WriteString(p.Field + ": ")
	}
	text.WriteString(p.Message)
	if p.Remedy != "" {
		text.WriteString("; " + p.Remedy)
	}
	if p.Clusters != "" {
		text.WriteString(" (" + NameClusters(p.Clusters) + ")")
	}
	return text.String()
}

// Problems is every problem that one pass found.
type Problems []Problem

// Error gives one problem to a line.
func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns ps, warnings included, if any of them is an error, and nil otherwise.
func (ps Problems) Err() error {
	if slices.ContainsFunc(ps, func(p Problem) bool { return !p.Warning }) {
		return ps
	}
	return nil
}

// ProblemsOf returns the problems that err holds, or err as the only one.
func ProblemsOf(err error) Problems {
	if err == nil {
		return nil
	}
	if problems, ok := errors.AsType[Problems](err); ok {
		return problems
	}
	if problem, ok := errors.AsType[Problem](err); ok {
		return Problems{problem}
	}
	return Problems{{Message: err.Error()}}
}
