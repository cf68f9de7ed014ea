package input

import (
	"path/filepath"

	"tenantset.dev/tenantset/internal/manifest"
)

// ParseManifests reads a file of anyone's manifests, or a dump. The objects are stored in pool, except for TenantSets
// and Tenants.
func ParseManifests(name string, data []byte, pool *manifest.Pool) ([]manifest.Document, error) {
	documents, err := pool.Parse(name, data)
	for i, document := range documents {
		if IsTenantSet(document) || IsTenant(document) {
			documents[i].Object = manifest.Unpooled(document.Object)
		}
	}
	return documents, err
}

// IsWithin reports whether a file is at a path, or under it.
func IsWithin(path, file string) bool {
	relative, err := filepath.Rel(absolute(path), absolute(file))
	return err == nil && filepath.IsLocal(relative)
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
