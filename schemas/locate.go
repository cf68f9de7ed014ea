package schemas

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

func specPath(name string, more ...string) *field.Path {
	return field.NewPath("spec").Child(name, more...)
}

// childPath writes a key that is no plain word in brackets: quota[requests.cpu].
func childPath(parent *field.Path, key string) *field.Path {
	switch {
	case parent == nil:
		return field.NewPath(key)
	case key == "" || strings.ContainsAny(key, "./[] "):
		return parent.Key(key)
	}
	return parent.Child(key)
}

// locate gives problems their file and line, drops repeats, and sorts them as the file reads.
func locate(document manifest.Document, problems diag.Problems) diag.Problems {
	located := make(diag.Problems, 0, len(problems))
	seen := map[diag.Problem]bool{}
	for _, problem := range problems {
		if problem.File == "" && problem.Line == 0 && problem.Field != "" {
			problem.File, problem.Line = document.File, lineOf(document.Object.YNode(), problem.Field)
		}
		if !seen[problem] {
			seen[problem] = true
			located = append(located, problem)
		}
	}
	slices.SortStableFunc(located, func(a, b diag.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return located
}

// lineOf returns the line of a field, or of the nearest thing around it that exists.
func lineOf(node *yaml.Node, path string) int {
	line := node.Line
	for path != "" && node != nil {
		var step string
		step, path = firstStep(path)
		if index, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && index >= 0 && index < len(node.Content) {
			node = node.Content[index]
			line = node.Line
			continue
		}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if node.Content[i].Value == step {
				line = node.Content[i].Line
			}
		}
		node = manifest.Get(node, step)
	}
	return line
}

func firstStep(path string) (step, rest string) {
	if inner, bracketed := strings.CutPrefix(path, "["); bracketed {
		step, rest, _ = strings.Cut(inner, "]")
	} else if end := strings.IndexAny(path, ".["); end >= 0 {
		step, rest = path[:end], path[end:]
	} else {
		step = path
	}
	return step, strings.TrimPrefix(rest, ".")
}

// isWithin reports whether a field is one of fields or lies inside one.
func isWithin(path string, fields map[string]bool) bool {
	for !fields[path] {
		end := strings.LastIndexAny(path, ".[")
		if end < 0 {
			return false
		}
		path = path[:end]
	}
	return true
}
