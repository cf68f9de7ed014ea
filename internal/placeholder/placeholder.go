// Package placeholder fills $(tenantset.NAME) in strings, which is the only templating that a TenantSet has.
//
// Any other text, such as Kubernetes' own $(VARIABLE), stays as it is. Directly before "(tenantset.", two dollar
// signs stand for one, so $$(tenantset.tenant) is the text $(tenantset.tenant). Every error is a diag.Problem.
package placeholder

import (
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

const (
	opening = "(tenantset."
	// Start begins every placeholder.
	Start = "$" + opening
)

// In reports whether filling could change a text.
func In(text string) bool { return len(text) >= len(Start) && strings.Contains(text, Start) }

// Replace returns text with what valueOf gives for the name of each placeholder. A value is never read again.
func Replace(text string, valueOf func(name string) (string, error)) (string, error) {
	var filled strings.Builder
	filled.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, Start)
		if !found {
			filled.WriteString(text)
			return filled.String(), nil
		}
		plain := strings.TrimRight(before, "$")
		dollars := len(before) - len(plain) + 1
		filled.WriteString(before[:len(plain)+dollars/2])
		if dollars%2 == 0 {
			filled.WriteString(opening)
			text = after
			continue
		}
		name, rest, closed := strings.Cut(after, ")")
		if !closed {
			return "", diag.Errorf(nil, "add the closing parenthesis, or write $"+Start+" to keep the text",
				"the placeholder %.80q does not end", Start+after)
		}
		value, err := valueOf(name)
		if err != nil {
			return "", err
		}
		filled.WriteString(value)
		text = rest
	}
}

// Escape returns a text that Replace turns into the given one.
func Escape(text string) string {
	parts := strings.Split(text, opening)
	for i, part := range parts[:len(parts)-1] {
		parts[i] += part[len(strings.TrimRight(part, "$")):]
	}
	return strings.Join(parts, opening)
}

// ProblemAt returns an error of this package as a problem with a field.
func ProblemAt(at *diag.Path, err error) diag.Problem {
	problem := diag.ProblemsOf(err)[0]
	return diag.Errorf(at, problem.Remedy, "%s", problem.Message)
}
