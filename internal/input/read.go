package input

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Read reads the documents at a PATH: a file, a folder or standard input. It also returns the folder that sources are
// relative to: that of the TenantSet's file, or the working folder if it has none.
func Read(path string, stdin io.Reader) (documents []manifest.Document, folder string, err error) {
	documents, err = manifest.ReadEach(path, func(file string) ([]manifest.Document, error) {
		return readFile(file, stdin, file != path)
	})
	set, _ := findTenantSet(documents) // Decode reports that there is none, or several.
	return documents, filepath.Dir(set.File), err
}

func readFile(file string, stdin io.Reader, inFolder bool) ([]manifest.Document, error) {
	limit := int64(MaxTenantSetMiB << 20)
	readLimit := limit
	if inFolder {
		readLimit = manifest.MaxFileBytes
	}
	name, data, err := manifest.ReadFile(file, stdin, readLimit)
	if err != nil {
		return nil, err
	}
	if inFolder && !mentionsOurKinds(data) {
		// A folder may also hold sources, a rendered tree and templates that are no YAML.
		return nil, nil
	}
	if int64(len(data)) > limit {
		return nil, manifest.TooLarge(name, limit)
	}
	if err := CheckTenantCount(name, data); err != nil {
		return nil, err
	}
	return manifest.Parse(name, data)
}

func mentionsOurKinds(data []byte) bool {
	text, err := manifest.Normalize(data)
	if err != nil {
		text = data
	}
	// A slip in the apiVersion must be reported, not taken for someone else's file.
	return slices.ContainsFunc(
		[]string{v1alpha1.APIVersion, "kind: Tenant", `"Tenant"`, `'Tenant'`, `"TenantSet"`, `'TenantSet'`},
		func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}
