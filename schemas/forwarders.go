package schemas

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
)

// Load finds the one TenantSet among documents and resolves it, filled in by the Tenant documents.
func Load(documents []manifest.Document, builtins map[string]BuiltinProfile) (*Fleet, error) {
	resolved, err := fleet.Load(documents, builtins)
	if err == nil {
		fillFieldPaths(resolved)
	}
	return resolved, err
}

//nolint:staticcheck // These fields are kept for this function's callers.
func fillFieldPaths(resolved *Fleet) {
	for _, release := range resolved.Releases {
		release.Path = fieldPath(release.At)
	}
	for _, tenant := range resolved.Tenants {
		tenant.Path, tenant.PatchesPath = fieldPath(tenant.At), fieldPath(tenant.PatchesAt)
	}
	for namespace := range resolved.Namespaces() {
		namespace.Path = fieldPath(namespace.At)
		for _, operator := range namespace.Operators {
			operator.Path = fieldPath(operator.At)
		}
	}
}

func fieldPath(at *diag.Path) (path *field.Path) {
	for _, step := range at.Steps() {
		if step.InList {
			path = path.Index(step.Index)
		} else {
			path = path.Child(step.Key)
		}
	}
	return path
}

// IsTenantSet reports whether a document is meant as a TenantSet.
func IsTenantSet(document manifest.Document) bool { return input.IsTenantSet(document) }

// IsTenant reports whether a document is meant as a Tenant of ours.
func IsTenant(document manifest.Document) bool { return input.IsTenant(document) }

// CheckTenantCount refuses a file whose list of tenants is too long, by its text alone.
func CheckTenantCount(file string, data []byte) error { return input.CheckLimits(file, data) }

// EtcdUser names a namespace's etcd user and role.
func EtcdUser(namespace string) string { return fleet.EtcdUser(namespace) }

// IsEtcdPrefix reports whether a text may be a root_prefix.
func IsEtcdPrefix(prefix string) bool { return fleet.IsEtcdPrefix(prefix) }

// EtcdVersionIsUnsafe reports whether a release of etcd is older than SafeEtcdVersions.
func EtcdVersionIsUnsafe(release string) bool { return fleet.EtcdVersionIsUnsafe(release) }

// Suggest is the remedy for a name that is none of known.
func Suggest(given string, known []string, alternative string) string {
	return diag.Suggest(given, known, alternative)
}
