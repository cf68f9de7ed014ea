// Package source loads the installs that releases name. It never uses the
// network, and reads nothing outside the repository.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"tenantset.dev/tenantset/internal/manifest"
)

// Loader finds an install by the path that a release gives as its source.
type Loader interface {
	Load(source string) ([]manifest.Document, error)
}

// ErrNotFound is wrapped by the error of a loader that has nothing at the path.
var ErrNotFound = errors.New("does not exist")

// Folder loads sources from disk, relative to the folder that holds the TenantSet.
type Folder string

// Load reads a file, a kustomization, or a folder of plain manifests.
func (f Folder) Load(source string) ([]manifest.Document, error) {
	dir, err := filepath.Abs(string(f))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	top := repositoryOf(dir)
	full := filepath.Join(dir, filepath.FromSlash(source))
	// A Root takes an absolute link for one that leads out, wherever it leads.
	target, err := filepath.EvalSymlinks(full)
	if err == nil && strings.HasPrefix(target, top+string(filepath.Separator)) {
		full = target
	}
	name, err := filepath.Rel(top, full)
	if err != nil || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s is outside the repository", source)
	}
	// A Root also refuses a link that leads out.
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return load(root.FS(), filepath.ToSlash(name), source)
}

// repositoryOf returns the top of the Git checkout that dir is in. Without one,
// as in an archive, it is the working folder if that holds dir, and else dir.
func repositoryOf(dir string) string {
	for top := dir; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
		if top == filepath.Dir(top) {
			break
		}
	}
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	if err != nil {
		return dir
	}
	// Argo CD runs a plugin in the Application's folder of a copy without .git.
	working = strings.TrimSuffix(working, string(filepath.Separator)+filepath.Clean(os.Getenv("ARGOCD_APP_SOURCE_PATH")))
	inside, err := filepath.Rel(working, dir)
	if err == nil && filepath.IsLocal(inside) && working != filepath.Dir(working) {
		return working
	}
	return dir
}

// load reads name from a repository. Messages call it shownAs, which is the same on every machine.
func load(repository fs.FS, name, shownAs string) ([]manifest.Document, error) {
	files := limitedReader{repository: repository}
	info, err := fs.Stat(repository, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s %w", shownAs, ErrNotFound)
	case err != nil:
		return nil, fmt.Errorf("%s cannot be read: %w", shownAs, err)
	case !info.IsDir():
		return files.parse(name, shownAs)
	}
	for _, file := range konfig.RecognizedKustomizationFileNames() {
		if _, err := fs.Stat(repository, path.Join(name, file)); err == nil {
			return build(repository, name, shownAs)
		}
	}
	entries, err := fs.ReadDir(repository, name)
	if err != nil {
		return nil, err
	}
	var documents []manifest.Document
	for _, entry := range entries {
		if entry.IsDir() || isEditorsFile(entry.Name()) || !manifest.HasManifestExtension(entry.Name()) {
			continue
		}
		parsed, err := files.parse(path.Join(name, entry.Name()), path.Join(shownAs, entry.Name()))
		if err != nil {
			return nil, err
		}
		documents = append(documents, parsed...)
	}
	return documents, nil
}

func (r *limitedReader) parse(name, shownAs string) ([]manifest.Document, error) {
	data, err := r.read(name, shownAs)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(shownAs, data)
}
