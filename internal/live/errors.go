package live

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/diag"
)

// maxForbidden is how many forbidden lists are reported one by one.
const maxForbidden = 3

// errNoList is for an answer such as a proxy's. Taken for an empty list, it would make every object missing.
var errNoList = errors.New("the answer is no list")

// Error is a question that the cluster did not answer.
type Error struct {
	Group string
	// Resource is empty if the question was which kinds the group has.
	Resource string
	Err      error
}

func (e *Error) Unwrap() error { return e.Err }
func (e *Error) Error() string { return e.Problem().Error() }

// Problem says what is unknown, and what to do about it.
func (e *Error) Problem() diag.Problem {
	problem := diag.Problem{Remedy: "try again, and check the API server if it goes on failing"}
	if e.Resource == "" {
		problem.Message = fmt.Sprintf("cannot discover the kinds of the API group %q: %v", e.Group, e.Err)
		return problem
	}
	resource := schema.GroupResource{Group: e.Group, Resource: e.Resource}
	problem.Message = fmt.Sprintf("cannot list %s: %v", resource, e.Err)
	if apierrors.IsUnauthorized(e.Err) {
		problem.Remedy = "log in again"
	} else if apierrors.IsForbidden(e.Err) {
		problem.Remedy = fmt.Sprintf("add {apiGroups: [%q], resources: [%s], verbs: [list]} to the user's ClusterRole",
			e.Group, e.Resource)
	}
	return problem
}

// Summarize returns a sorted problem for each failure, but only one for all that a user without the role is refused.
func Summarize(failures []*Error) (problems diag.Problems) {
	var forbidden diag.Problems
	var resources []string
	for _, failure := range failures {
		if failure.Resource != "" && apierrors.IsForbidden(failure.Err) {
			forbidden = append(forbidden, failure.Problem())
			resources = append(resources, schema.GroupResource{Group: failure.Group, Resource: failure.Resource}.String())
		} else {
			problems = append(problems, failure.Problem())
		}
	}
	slices.Sort(resources)
	if resources = slices.Compact(resources); len(resources) > maxForbidden {
		forbidden = diag.Problems{{
			Message: "the user is forbidden to list these in all namespaces: " + strings.Join(resources, ", "),
			Remedy:  "bind the user to the ClusterRole in docs/reference/cluster-access.md",
		}}
	}
	problems = append(problems, forbidden...)
	slices.SortFunc(problems, func(a, b diag.Problem) int { return strings.Compare(a.Message, b.Message) })
	return slices.Compact(problems)
}
