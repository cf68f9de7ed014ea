package gitops

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

// glob is a pattern of path segments, in which ** stands for any number of them.
type glob struct {
	text     string
	segments []string
	matched  bool
}

func splitPath(name string) []string { return strings.Split(path.Clean(filepath.ToSlash(name)), "/") }

// matchSegments reports whether a pattern matches a whole path, or with orBelow also a folder above it.
func matchSegments(pattern, name []string, orBelow bool) bool {
	switch {
	case len(pattern) == 0:
		return orBelow || len(name) == 0
	case pattern[0] == "**":
		return matchSegments(pattern[1:], name, orBelow) || len(name) > 0 && matchSegments(pattern, name[1:], orBelow)
	case len(name) == 0:
		return false
	}
	matches, _ := path.Match(pattern[0], name[0]) // a malformed pattern matches nothing
	return matches && matchSegments(pattern[1:], name[1:], orBelow)
}

// exclusions are the globs of --exclude.
type exclusions []*glob

func newExclusions(patterns []string) (all exclusions, _ error) {
	var problems diag.Problems
	for _, text := range patterns {
		if _, err := path.Match(text, ""); err != nil || strings.TrimSpace(text) == "" {
			problems = append(problems, diag.Problem{
				Field: "--exclude", Message: fmt.Sprintf("%q is not a glob", text),
				Remedy: "write it like docs, 'apps/*/tests' or '**/*.tmpl.yaml'",
			})
		}
		all = append(all, &glob{text: text, segments: splitPath(text)})
	}
	return all, problems.Err()
}

// match takes a file's path below its PATH, and its other spellings. As in .gitignore, a glob without a slash
// matches a name at any depth.
func (e exclusions) match(below string, spellings ...string) (excluded bool) {
	for _, g := range e {
		matches := func(name string) bool { return matchSegments(g.segments, splitPath(name), true) }
		anywhere := len(g.segments) == 1 && !strings.HasPrefix(g.text, "./") &&
			matchSegments([]string{"**", g.segments[0]}, splitPath(below), true)
		if anywhere || matches(below) || slices.ContainsFunc(spellings, matches) {
			g.matched, excluded = true, true
		}
	}
	return excluded
}

func (e exclusions) unmatched() (warnings diag.Problems) {
	for _, g := range e {
		if !g.matched {
			warnings = append(warnings, diag.Problem{
				Warning: true, Field: "--exclude", Message: fmt.Sprintf("%q matches no YAML or JSON file", g.text),
				Remedy: "give a path below PATH, or a name without a slash",
			})
		}
	}
	return warnings
}
