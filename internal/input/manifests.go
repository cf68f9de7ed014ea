package input

import (
	"io"
	"path/filepath"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// ReadManifests reads anyone's manifests and dumps at several PATHs, each file once however many of them lead to it.
// The objects are stored in pool, except for TenantSets and Tenants.
func ReadManifests(paths []string, stdin io.Reader, pool *manifest.Pool) ([]manifest.Document, error) {
	var documents []manifest.Document
	var found diag.Collector
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := manifest.Files(path)
		if err == nil && len(files) == 0 {
			err = diag.InFile(path, 0, "check the path", "holds no YAML or JSON file")
		}
		found.AddError(err)
		for _, file := range files {
			if key := absolute(file); !seen[key] {
				seen[key] = true
				inFile, err := readManifestFile(file, stdin, pool)
				documents = append(documents, inFile...)
				found.AddError(err)
			}
		}
	}
	return documents, found.Problems.Err()
}

func readManifestFile(file string, stdin io.Reader, pool *manifest.Pool) ([]manifest.Document, error) {
	name, data, err := manifest.ReadObjectsFile(file, stdin)
	if err != nil {
		return nil, err
	}
	if err := CheckLimits(name, data); err != nil {
		return nil, err
	}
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
