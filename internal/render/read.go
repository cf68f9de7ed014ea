package render

import (
	"bytes"
	"io"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/schemas"
)

// Read reads the input at a PATH: a file, a folder or standard input. Sources
// are relative to the TenantSet's file, or to the working folder if it has none.
func Read(path string, stdin io.Reader) (Input, error) {
	files, err := manifest.Files(path)
	if err != nil {
		return Input{}, err
	}
	input := Input{Sources: source.Folder(".")}
	var problems diag.Problems
	for _, file := range files {
		documents, err := readFile(file, stdin, file != path)
		input.Documents, problems = append(input.Documents, documents...), append(problems, diag.ProblemsOf(err)...)
		if slices.ContainsFunc(documents, schemas.IsTenantSet) {
			input.Sources = source.Folder(filepath.Dir(file))
		}
	}
	return input, problems.Err()
}

func readFile(file string, stdin io.Reader, inFolder bool) ([]manifest.Document, error) {
	limit := int64(schemas.MaxTenantSetMiB << 20)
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
	if err := schemas.CheckTenantCount(name, data); err != nil {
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
	return slices.ContainsFunc([]string{schemas.APIVersion, "kind: Tenant", `"Tenant"`, `'Tenant'`, `"TenantSet"`, `'TenantSet'`},
		func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}
