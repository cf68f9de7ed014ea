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
	values := 0
	documents, err = manifest.ReadEach(path, func(file string) ([]manifest.Document, error) {
		if values > maxValues {
			return nil, nil // The file that passed the limit is reported.
		}
		name, data, err := readFile(file, stdin, file != path)
		if err != nil {
			return nil, err
		}
		values += manifest.CountValues(data)
		if err := checkValueCount(name, values); err != nil {
			return nil, err
		}
		return manifest.Parse(name, data)
	})
	set, _ := findTenantSet(documents) // Decode reports that there is none, or several.
	return documents, filepath.Dir(set.File), err
}

// readFile returns no data for a folder's file that is none of ours.
func readFile(file string, stdin io.Reader, inFolder bool) (name string, data []byte, err error) {
	limit := int64(MaxTenantSetMiB << 20)
	readLimit := limit
	if inFolder {
		readLimit = manifest.MaxFileBytes
	}
	name, data, err = manifest.ReadFile(file, stdin, readLimit)
	switch {
	case err != nil:
		return name, nil, err
	case inFolder && !mentionsOurKinds(data):
		// A folder may also hold sources, a rendered tree and templates that are no YAML.
		return name, nil, nil
	case int64(len(data)) > limit:
		return name, nil, manifest.TooLarge(name, limit)
	}
	return name, data, CheckLimits(name, data)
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
