package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/manifest"
)

// Unread returns a manifest that lies in a subfolder of a source and that Load leaves out, or "".
// A kustomization leaves out what it does not list on purpose.
func (f Folder) Unread(source string) (unread string) {
	dir := filepath.Join(string(f), filepath.FromSlash(source))
	entries, _ := os.ReadDir(dir) // The source may be a file.
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isKustomizationFile(entry.Name()) }) {
		return ""
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || manifest.HasManifestExtension(entry.Name()) {
			continue
		}
		_ = fs.WalkDir(os.DirFS(dir), entry.Name(), func(name string, _ fs.DirEntry, err error) error {
			if err == nil && unread == "" && manifest.HasManifestExtension(name) {
				unread = path.Join(source, name)
			}
			return nil // What cannot be listed cannot be named.
		})
	}
	return unread
}

// isEditorsFile recognises Emacs's locks and the attribute files of macOS, which are named after a manifest.
func isEditorsFile(name string) bool {
	return strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._")
}
