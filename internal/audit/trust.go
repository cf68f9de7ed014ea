package audit

import (
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/diag"
)

// trust takes the platform's own identities out of all bindings, so that no rule takes them for a tenant's.
// It warns of an entry that no binding names.
func (a *auditor) trust(entries []string) (problems diag.Problems) {
	for _, entry := range entries {
		subject, ok := parseSubject(entry)
		pattern, matched := glob(subject.Name), false
		isMeant := func(s rbac.Subject) bool { return s.Group == subject.Group && pattern.MatchString(s.Name) }
		problem := diag.Problem{Field: "--trust"}
		switch {
		case !ok:
			problem.Message = fmt.Sprintf("%q names no identity", entry)
			problem.Remedy = "write Group:NAME, User:NAME or ServiceAccount:NAMESPACE/NAME"
		case subject.IsEveryone() || strings.Trim(subject.Name, "*") == "":
			problem.Message = fmt.Sprintf("%q includes every tenant", entry)
			problem.Remedy = "name the platform's own identities"
		default:
			for _, binding := range a.rbac.Bindings {
				binding.Subjects = slices.DeleteFunc(binding.Subjects, func(s rbac.Subject) bool {
					isTrusted := isMeant(s) && !s.IsEveryone()
					matched = matched || isTrusted
					return isTrusted
				})
			}
			problem.Warning = true
			problem.Message, problem.Remedy = fmt.Sprintf("no binding names %q", entry), "spell it as findings do"
		}
		if !matched {
			problems = append(problems, problem)
		}
	}
	return problems
}

func parseSubject(entry string) (subject rbac.Subject, ok bool) {
	kind, name, _ := strings.Cut(strings.TrimSpace(entry), ":")
	switch strings.ToLower(kind) {
	case "group":
		return rbac.Subject{Group: true, Name: name}, name != ""
	case "user":
		return rbac.Subject{Name: name}, name != ""
	case "serviceaccount":
		namespace, account, _ := strings.Cut(strings.Replace(name, ":", "/", 1), "/")
		return rbac.AccountUser(namespace, account), namespace != "" && account != ""
	}
	return subject, false
}
