package input

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// ignoredFiles warns of a team's file that fills in nothing, since a render without it takes the team's access away.
func (s *Set) ignoredFiles(given string) (warnings diag.Problems) {
	if given == manifest.Stdin {
		return nil
	}
	dir := filepath.Dir(s.File())
	for _, name := range s.unusedTeamFiles(dir) {
		file := filepath.Join(dir, name)
		_, data, err := manifest.ReadFile(file, nil, MaxTenantSetMiB<<20)
		if err != nil || checkValueCount(file, manifest.CountValues(data)) != nil {
			continue
		}
		documents, err := manifest.Parse(file, data)
		warn := func(message, remedy string) {
			warnings = append(warnings, diag.Problem{Warning: true, File: file, Message: message, Remedy: remedy})
		}
		switch holdsTenant := slices.ContainsFunc(documents, IsTenant); {
		case !manifest.HasManifestExtension(name):
			if holdsTenant {
				warn("holds a Tenant document that is not read", "end the file's name with .yaml")
			}
		case holdsTenant && given == s.File():
			warn("holds a Tenant document that is not read", "give the folder "+dir+" as PATH")
			return warnings
		case holdsTenant:
			warn("is a link to another tenant's file, and sets no values", "give the tenant a file of its own")
		// Beside the TenantSet, a file of whole objects may have a tenant's name by chance.
		case err != nil, slices.ContainsFunc(documents, lacksKind), isInTeamsFolder(name):
			warn("is named as a tenant's file, and is ignored because it holds no Tenant document",
				"begin it with apiVersion: "+v1alpha1.APIVersion+" and kind: Tenant, or rename it")
		}
	}
	return warnings
}

func lacksKind(document manifest.Document) bool {
	apiVersion, kind := typeOf(document)
	return apiVersion == "" || kind == ""
}

func isInTeamsFolder(name string) bool {
	folder, _, nested := strings.Cut(name, "/")
	return nested && manifest.IsTeamsFolder(folder)
}

// unusedTeamFiles lists the files, relative to the TenantSet's folder, that are named for a tenant without a document.
func (s *Set) unusedTeamFiles(dir string) (unused []string) {
	for _, pattern := range []string{"*", "*/tenant.*", "tenants/*", "tenants/*/tenant.*", "teams/*", "teams/*/tenant.*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are well formed.
		for _, name := range names {
			// An editor may have saved fraud.yaml as fraud.yaml.txt.
			meant := name
			if shorter := strings.TrimSuffix(name, path.Ext(name)); manifest.HasManifestExtension(shorter) {
				meant = shorter
			}
			tenant := s.TenantOwning(manifest.Document{File: filepath.Join(dir, meant)})
			if _, filled := s.filledBy[tenant]; tenant == "" || filled {
				continue
			}
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				unused = append(unused, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(unused)))
}
