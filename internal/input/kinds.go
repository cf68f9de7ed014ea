package input

import (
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

// findTenantSet returns the first TenantSet, and an error unless it is the only one.
func findTenantSet(documents []manifest.Document) (first manifest.Document, err error) {
	var found diag.Collector
	for _, document := range documents {
		switch {
		case !IsTenantSet(document):
		case first.Object == nil:
			first = document
		default:
			found.Add(diag.InFile(document.File, document.Line(), "give the path of just one",
				"is a second TenantSet, after the one at %s:%d", first.File, first.Line()))
		}
	}
	if first.Object == nil {
		found.Fail(nil, "it needs a document with apiVersion: "+v1alpha1.APIVersion+
			" and kind: TenantSet; `tenantset init` prints one", "the input holds no TenantSet")
	}
	return first, found.Problems.Err()
}

// meantKind returns the kind of ours that a misspelt one under our apiVersion stands for, or "".
func meantKind(apiVersion, kind string) string {
	if apiVersion != v1alpha1.APIVersion {
		return ""
	}
	return diag.Closest(kind, []string{v1alpha1.TenantKind, v1alpha1.TenantSetKind})
}
