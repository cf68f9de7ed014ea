package schemas

import (
	"fmt"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Load finds the one TenantSet among documents and resolves it, filled in by
// the Tenant documents. Others are ignored, and none is changed. The error is
// diag.Problems, with every error that the input has.
func Load(documents []manifest.Document, builtins map[string]BuiltinProfile) (*Fleet, error) {
	document, err := findTenantSet(documents)
	if err != nil {
		return nil, err
	}
	if problems := checkCounts(document.Object.YNode()); len(problems) > 0 {
		return nil, locate(document, problems)
	}
	checked := manifest.Document{Object: manifest.CloneObject(document.Object), File: document.File}
	root := loadSchema()
	problems, lost := checkShape(root, TenantSetKind, checked)
	origins, refused := delegate(root, checked, documents)
	problems = append(problems, refused...)
	var set TenantSet
	// A Tenant is large, and the decoder would copy the list again and again as it grew.
	set.Spec.Tenants = make([]Tenant, 0, len(manifest.Items(checked.Object.YNode(), "spec", "tenants")))
	if err := manifest.Decode(checked.Object.YNode(), &set); err != nil {
		return nil, append(problems, diag.Problem{File: document.File, Message: err.Error(), Remedy: "correct the value"})
	}
	fleet := &Fleet{Name: set.Name, Spec: set.Spec, document: document, origins: origins, declaredFiles: declaredFiles(set.Spec.Tenants)}
	for _, problem := range resolve(fleet, builtins) {
		if !isWithin(problem.Field, lost) {
			problems = append(problems, problem)
		}
	}
	fleet.Warnings = fleet.Locate(append(problems, fleet.checkSourceMarks(documents)...))
	if err := fleet.Warnings.Err(); err != nil {
		return nil, err
	}
	return fleet, nil
}

// IsTenantSet reports whether a document is meant as a TenantSet, even with a
// slip in its apiVersion or in the case of its kind.
func IsTenantSet(document manifest.Document) bool {
	apiVersion, kind := typeOf(document)
	return strings.EqualFold(kind, TenantSetKind) || apiVersion == APIVersion && diag.Closest(kind, []string{TenantKind, TenantSetKind}) == TenantSetKind
}

func typeOf(document manifest.Document) (apiVersion, kind string) {
	for key, value := range manifest.Fields(document.Object.YNode()) {
		switch strings.ToLower(key) {
		case "kind":
			kind = manifest.Text(value)
		case "apiversion":
			apiVersion = manifest.Text(value)
		}
	}
	return apiVersion, kind
}

func findTenantSet(documents []manifest.Document) (manifest.Document, error) {
	var found manifest.Document
	var problems diag.Problems
	for _, document := range documents {
		switch {
		case !IsTenantSet(document):
		case found.Object == nil:
			found = document
		default:
			problems = append(problems, diag.Problem{
				File: document.File, Line: document.Line(),
				Message: fmt.Sprintf("is a second TenantSet, after the one at %s:%d", found.File, found.Line()),
				Remedy:  "give the path of just one",
			})
		}
	}
	if found.Object == nil {
		problems = append(problems, diag.Problem{
			Message: "the input holds no TenantSet",
			Remedy:  "it needs a document with apiVersion: " + APIVersion + " and kind: TenantSet; `tenantset init` prints one",
		})
	}
	return found, problems.Err()
}
