package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
)

// writer creates files where there are none, and can take back what it did.
type writer struct {
	Result
	dir string
	// made is the files and folders that were not there before.
	made []string
}

// create writes a file, or warns if one is there. O_EXCL also refuses a symbolic link, even one that leads nowhere.
func (w *writer) create(f file) error {
	path := filepath.Join(w.dir, filepath.FromSlash(f.path))
	if err := w.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode)
	if errors.Is(err, fs.ErrExist) {
		w.Warnings = append(w.Warnings, diag.Problem{
			Warning: true, File: path, Message: "exists, and was left as it is",
			Remedy: "to see what init would put there, run it in an empty folder",
		})
		return nil
	}
	if err != nil {
		return err
	}
	w.made, w.Created = append(w.made, path), append(w.Created, f.path)
	_, err = created.WriteString(f.text)
	return errors.Join(err, created.Close())
}

// makeFolder is os.MkdirAll, but notes each folder that it makes.
func (w *writer) makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Lstat(path); err == nil || parent == path {
		return nil
	}
	if err := w.makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	w.made = append(w.made, path)
	return nil
}

func (w *writer) undo() error {
	var errs []error
	for _, path := range slices.Backward(w.made) {
		errs = append(errs, os.RemoveAll(path))
	}
	return errors.Join(errs...)
}
