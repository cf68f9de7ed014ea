package tree

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Tree is a folder of units as it was when it was read.
type Tree struct {
	// Records has one for each unit, sorted by name. It is empty for a folder that is no tree.
	Records []manifest.Record

	dir string
	// entries is the type of everything in and above the units' folders.
	entries map[string]fs.FileMode
	// links is the entries that are symbolic links. They are read as what they lead to, and never written through.
	links map[string]bool
	// files is each unit's entries other than folders, sorted.
	files   map[string][]string
	records map[string]manifest.Record
	pool    *manifest.Pool
}

// Read lists a tree and reads its records. A folder that does not exist is an empty tree.
func Read(dir string) (*Tree, error) { return ReadInto(dir, manifest.NewPool()) }

// ReadInto is Read for trees that are much alike, whose objects then share a pool.
func ReadInto(dir string, pool *manifest.Pool) (*Tree, error) {
	t := &Tree{dir: dir, entries: map[string]fs.FileMode{}, files: map[string][]string{}, pool: pool}
	t.links = map[string]bool{}
	if err := fs.WalkDir(os.DirFS(dir), ".", t.list); err != nil {
		return nil, err
	}
	var found diag.Collector
	for _, unit := range slices.Sorted(maps.Keys(t.files)) {
		record, err := t.readRecord(unit)
		found.AddError(err)
		// A record of another name came with a copied folder, which is not ours.
		if record.Unit == unit {
			t.Records = append(t.Records, record)
		}
	}
	t.records = ByUnit(t.Records)
	return t, found.Problems.Err()
}

func (t *Tree) list(file string, entry fs.DirEntry, err error) error {
	switch {
	case file == "." && errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return t.failure(file, "cannot be read", err)
	case file == ".":
		return nil
	}
	if entry.Type() == fs.ModeSymlink {
		t.links[file] = true
		// Only the links that stand for the tree's own folders are followed, so none can lead in a circle.
		isUnits := file == manifest.TenantsFolder || file == manifest.Folder(UnitOf(file+"/"))
		if info, err := os.Stat(t.path(file)); err == nil && (isUnits || info.Mode().IsRegular()) {
			return fs.WalkDir(os.DirFS(t.dir), file, t.list)
		}
	}
	t.entries[file] = entry.Type()
	unit := UnitOf(file)
	if unit != "" && !entry.IsDir() {
		t.files[unit] = append(t.files[unit], file)
	}
	if entry.IsDir() && file != manifest.TenantsFolder && UnitOf(file+"/") == "" {
		return fs.SkipDir
	}
	return nil
}

func (t *Tree) readRecord(unit string) (manifest.Record, error) {
	file := path.Join(manifest.Folder(unit), RecordFile)
	if !t.isRegular(file) {
		return manifest.Record{}, nil
	}
	documents, err := t.pool.ReadFile(t.path(file))
	if err != nil || len(documents) != 1 {
		return manifest.Record{}, damaged(t.path(file))
	}
	return DecodeRecord(documents[0])
}

// Unit reads one unit's objects from the files that tenantset wrote. They must not be changed.
func (t *Tree) Unit(name string) (*manifest.Unit, error) {
	unit := &manifest.Unit{Name: name}
	for _, file := range t.files[name] {
		base := strings.TrimPrefix(file, manifest.Folder(name)+"/")
		component, isYAML := strings.CutSuffix(base, ".yaml")
		if !isYAML || base == RecordFile || base == KustomizationFile || !t.isOurs(file) {
			continue
		}
		documents, err := t.pool.ReadFile(t.path(file))
		if err != nil {
			return nil, err
		}
		read := manifest.Component{Name: component}
		for _, document := range documents {
			read.Objects = append(read.Objects, document.Object)
		}
		unit.Components = append(unit.Components, read)
	}
	return unit, nil
}

func (t *Tree) isRegular(file string) bool {
	mode, exists := t.entries[file]
	return exists && mode.IsRegular()
}

func (t *Tree) isOurs(file string) bool {
	if !t.isRegular(file) {
		return false
	}
	unit := UnitOf(file)
	name := strings.TrimPrefix(file, manifest.Folder(unit)+"/")
	if record, recorded := t.records[unit]; recorded && (name == RecordFile || slices.Contains(record.Files, name)) {
		return true
	}
	content, err := os.ReadFile(t.path(file))
	return err == nil && splitFile(file, content).hasBanner
}

func (t *Tree) path(file string) string {
	return filepath.Join(t.dir, filepath.FromSlash(file))
}

func (t *Tree) failure(file, what string, err error) diag.Problem {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return diag.InFile(t.path(file), 0, "check the folder's permissions and free space, and run again",
		"%s: %v", what, err)
}
