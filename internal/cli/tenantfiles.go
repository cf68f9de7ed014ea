package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas"
)

// unreadTenantFile warns if PATH is the TenantSet's file and a team's file lies
// beside it, since a render without that file takes the team's access away.
func unreadTenantFile(path string, fleet *schemas.Fleet) diag.Problems {
	if path != fleet.File() {
		return nil
	}
	dir := filepath.Dir(path)
	for _, pattern := range []string{"*.*", "*/tenant.*", "tenants/*.*", "tenants/*/tenant.*", "teams/*.*", "teams/*/tenant.*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are well formed.
		for _, name := range names {
			file := filepath.Join(dir, name)
			if !manifest.HasManifestExtension(file) || fleet.TenantOwning(manifest.Document{File: file}) == "" {
				continue
			}
			if documents, _ := manifest.Read(file, nil); slices.ContainsFunc(documents, schemas.IsTenant) {
				return diag.Problems{{Warning: true, File: file, Message: "holds a Tenant document that is not read", Remedy: "give the folder " + dir + " as PATH"}}
			}
		}
	}
	return nil
}
