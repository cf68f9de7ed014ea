package input

import (
	"fmt"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// IsTenantSet reports whether a document is meant as a TenantSet, even with a
// slip in its apiVersion or in the case of its kind.
func IsTenantSet(document manifest.Document) bool {
	apiVersion, kind := typeOf(document)
	return strings.EqualFold(kind, v1alpha1.TenantSetKind) || meantKind(apiVersion, kind) == v1alpha1.TenantSetKind
}

// IsTenant reports whether a document is meant as a Tenant of ours, even with a
// slip in its apiVersion or kind. Capsule and MinIO have a kind of that name too.
func IsTenant(document manifest.Document) bool {
	apiVersion, kind := typeOf(document)
	if strings.EqualFold(kind, v1alpha1.TenantKind) {
		return apiVersion == "" || strings.Contains(strings.ToLower(apiVersion), "tenantset")
	}
	return meantKind(apiVersion, kind) == v1alpha1.TenantKind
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
			Remedy: "it needs a document with apiVersion: " + v1alpha1.APIVersion +
				" and kind: TenantSet; `tenantset init` prints one",
		})
	}
	return found, problems.Err()
}

// meantKind returns the kind of ours that a misspelt one under our apiVersion stands for, or "".
func meantKind(apiVersion, kind string) string {
	if apiVersion != v1alpha1.APIVersion {
		return ""
	}
	return diag.Closest(kind, []string{v1alpha1.TenantKind, v1alpha1.TenantSetKind})
}
