package gitops

import (
	"os"
	"path/filepath"
	"strings"

	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/internal/tree"
)

// scope is a PATH's folder and the repository around it. All paths in this package are absolute and have no links
// among their folders, unless they are called names, which are for the user.
type scope struct {
	// name is the folder as the user wrote it.
	name, dir string
	// top is the folder outside which nothing is read.
	top   string
	isGit bool
	// ownURLs is filled in on first use.
	ownURLs *repositoryURLs
}

func newScope(name, dir string) *scope {
	s := &scope{name: name, dir: dir, top: source.RepositoryOf(dir)}
	s.isGit = exists(filepath.Join(s.top, ".git"))
	if s.isGit {
		return s
	}
	// Without Git, the usual layout says where the repository begins.
	for _, candidate := range [...]string{dir, filepath.Dir(dir)} {
		if filepath.Base(candidate) == clustersFolder {
			s.include(filepath.Dir(candidate))
		}
	}
	return s
}

// include moves the top up until it holds a path.
func (s *scope) include(path string) {
	for !isWithin(s.top, path) && s.top != filepath.Dir(s.top) {
		s.top = filepath.Dir(s.top)
	}
}

// nameOf spells a path as the user would.
func (s *scope) nameOf(path string) string { return filepath.Join(s.name, relative(s.dir, path)) }

// below returns a path from the PATH's folder, or from the top if it is not in that folder.
func (s *scope) below(path string) string {
	if isWithin(s.dir, path) {
		return relative(s.dir, path)
	}
	return relative(s.top, path)
}

func relative(dir, path string) string {
	below, _ := filepath.Rel(dir, path) // both are absolute
	return filepath.ToSlash(below)
}

func isWithin(dir, path string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// folder is what is known of a folder, whatever its files hold.
type folder struct {
	// chart and unit are the Helm chart and the unit of a rendered tree that it lies in, or "".
	chart, unit string
}

// realFolder resolves a folder's links. One that does not exist stays as it is.
func (r *reader) realFolder(name string) string {
	dir, known := r.realFolders[name]
	if known {
		return dir
	}
	// Resolving a whole path looks at each folder on it, and most are known already.
	base, parent := filepath.Base(name), filepath.Dir(name)
	if info, err := os.Lstat(name); err == nil && info.IsDir() && base != ".." && base != "." && parent != name &&
		name == filepath.Clean(name) {
		dir = filepath.Join(r.realFolder(parent), base)
	} else {
		dir, _ = filepath.Abs(name)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
	}
	r.realFolders[name] = dir
	return dir
}

// pathOf returns the one path by which a file is known.
func (r *reader) pathOf(name string) string {
	return filepath.Join(r.realFolder(filepath.Dir(name)), filepath.Base(name))
}

func (r *reader) folderAt(s *scope, dir string) folder {
	found, known := r.folders[dir]
	if known {
		return found
	}
	if dir != s.top && dir != filepath.Dir(dir) {
		found = r.folderAt(s, filepath.Dir(dir))
	}
	if found.chart == "" && exists(filepath.Join(dir, "Chart.yaml")) {
		found.chart = dir
	}
	if exists(filepath.Join(dir, tree.RecordFile)) {
		found.unit = dir
	}
	r.folders[dir] = found
	return found
}
