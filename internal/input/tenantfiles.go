package input

import (
	"path"
	"path/filepath"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// relativeFile returns a document's file as seen from the TenantSet's folder.
// It is empty for the TenantSet's own file, and where the host names no files.
func relativeFile(set, document manifest.Document) string {
	if document.File == "" || filepath.Clean(document.File) == filepath.Clean(set.File) {
		return ""
	}
	file, err := filepath.Rel(filepath.Dir(set.File), document.File)
	if err != nil {
		file = document.File
	}
	return filepath.ToSlash(file)
}

// tenantNamedBy returns the one listed tenant that a file's path stands for, or "". It accepts
// few places, so that owning one tenant's file or folder never means owning another's.
func tenantNamedBy(file string, listed func(name string) bool) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if folder, rest, nested := strings.Cut(stem, "/"); nested && manifest.IsTeamsFolder(folder) {
		stem = rest
	}
	for _, name := range []string{
		stem, strings.TrimSuffix(stem, "/tenant"), strings.TrimSuffix(stem, ".tenant"), strings.TrimPrefix(stem, "tenant-"),
	} {
		if listed(name) {
			return name
		}
	}
	return ""
}

func isUnder(file, source string) bool {
	source = path.Clean(source)
	return source == "." || file == source || strings.HasPrefix(file, source+"/")
}

// checkSourceMark refuses the annotation by which an item joins a source, in a file that a team writes.
func (s *Set) checkSourceMark(document manifest.Document) {
	if manifest.Annotation(document.Object, manifest.MarkPrefix+"source") == "" {
		return
	}
	if tenant := s.TenantOwning(document); tenant != "" {
		s.Add(diag.InFile(document.File, document.Line(), "keep tenants' files and sources apart",
			"%s is marked as part of a source, and this is tenant %s's file", manifest.IDOf(document.Object), tenant))
	}
}

// TenantOwning returns the tenant whose team may write the file that a document
// came from, or "". Nothing else in such a file may be trusted or applied.
func (s *Set) TenantOwning(document manifest.Document) string {
	file := relativeFile(s.document, document)
	if owner, declared := s.declaredFiles[file]; declared || file == "" {
		return owner
	}
	name := tenantNamedBy(file, s.lists)
	if name == "" || s.Spec.Tenants[s.indexOf[name]].File != "" {
		return ""
	}
	return name
}

func (s *Set) isTenantsFile(file string, tenant *v1alpha1.Tenant) bool {
	if tenant.File != "" {
		return file == path.Clean(tenant.File)
	}
	return tenant.Name == tenantNamedBy(file, s.lists)
}

func (s *Set) lists(tenant string) bool {
	_, listed := s.indexOf[tenant]
	return listed
}
