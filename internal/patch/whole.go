package patch

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
)

// CheckTypes holds an object that the user wrote whole, at a field, against its Go type.
func CheckTypes(at *diag.Path, object *yaml.RNode) (problems diag.Problems) {
	for _, found := range FieldErrors(object) {
		problems = append(problems, found.problem(at, object))
	}
	return problems
}
