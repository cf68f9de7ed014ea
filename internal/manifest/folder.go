package manifest

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files lists what a PATH stands for: itself, or the YAML and JSON files under it in lexical order.
// Hidden files and folders are left out. Symbolic links are followed, and a file with several names is listed once.
func Files(path string) ([]string, error) {
	return FilesDespite(path, func(string) bool { return false })
}

// FilesDespite is Files, but goes on past a broken link or an unreadable folder whose name is unwanted.
func FilesDespite(path string, isUnwanted func(name string) bool) ([]string, error) {
	if path == Stdin {
		return []string{path}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	root, err := realPath(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	walk := folderWalk{root: root, seen: map[string]bool{}, isUnwanted: isUnwanted}
	err = walk.folder(path, root)
	const separator = string(filepath.Separator)
	slices.SortFunc(walk.files, func(a, b string) int {
		return slices.Compare(strings.Split(a, separator), strings.Split(b, separator))
	})
	return walk.files, err
}

// folderWalk is the state of one call of Files. Its root and what it has seen are absolute paths without links.
type folderWalk struct {
	root       string
	seen       map[string]bool
	files      []string
	isUnwanted func(name string) bool
}

func (w *folderWalk) folder(name, resolved string) error {
	entries, err := os.ReadDir(name)
	if err != nil {
		return unreadable(name, err)
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(visitOrder(a), visitOrder(b)) })
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		inner := filepath.Join(name, entry.Name())
		if entry.Type() == fs.ModeSymlink {
			err = w.link(inner)
		} else {
			err = w.visit(inner, filepath.Join(resolved, entry.Name()), entry.IsDir())
		}
		if err != nil && !w.isUnwanted(inner) {
			return err
		}
	}
	return nil
}

// visitOrder decides which name of a file is kept. A team's file counts as the team's by its name, so that comes first.
func visitOrder(entry fs.DirEntry) int {
	switch {
	case IsTeamsFolder(entry.Name()):
		return 0
	case entry.Type().IsRegular():
		return 1
	case entry.Type() == fs.ModeSymlink && !HasManifestExtension(entry.Name()):
		return 4
	case entry.IsDir():
		return 3
	}
	return 2
}

// IsTeamsFolder reports whether a folder of that name, beside a TenantSet, holds the teams' files.
func IsTeamsFolder(name string) bool { return name == "tenants" || name == "teams" }

func (w *folderWalk) link(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		// Build tools leave broken links behind. Only one that could have led to input is an error.
		if HasManifestExtension(name) || IsTeamsFolder(filepath.Base(name)) ||
			IsTeamsFolder(filepath.Base(filepath.Dir(name))) {
			return unreadable(name, err)
		}
		return nil
	}
	// A link to a pipe, such as /dev/stdin, has no path to resolve to.
	resolved, _ := realPath(name)
	if below, err := filepath.Rel(resolved, w.root); err == nil && filepath.IsLocal(below) {
		return nil // It leads back up, to the PATH and all that lies beside it.
	}
	return w.visit(name, cmp.Or(resolved, name), info.IsDir())
}

func (w *folderWalk) visit(name, resolved string, isFolder bool) error {
	if w.seen[resolved] || !isFolder && !HasManifestExtension(name) {
		return nil
	}
	w.seen[resolved] = true
	if isFolder {
		return w.folder(name, resolved)
	}
	w.files = append(w.files, name)
	return nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
