package tree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

// The umask narrows these.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// stagingFolder is inside the tree, since a rename is atomic only within one file system.
const stagingFolder = ".tenantset-staging"

// staging holds new files, numbered as they came, until all of them are written.
type staging struct {
	tree  *Tree
	count int
}

func (s *staging) file(number int) string {
	return s.tree.path(path.Join(stagingFolder, strconv.Itoa(number)))
}

func (s *staging) put(file string, content []byte) error {
	if s.count == 0 {
		if err := os.Mkdir(s.tree.path(stagingFolder), folderMode); err != nil {
			return s.tree.failure(".", "cannot be written", err)
		}
	}
	if err := os.WriteFile(s.file(s.count), content, fileMode); err != nil {
		return s.tree.failure(file, "cannot be written", err)
	}
	s.count++
	return nil
}

// commit makes the changes, whose contents were put in the same order.
func (s *staging) commit(changes []Change) error {
	if err := s.makeFolders(changes); err != nil {
		return err
	}
	number := 0
	for _, change := range changes {
		if change.Action == Deleted {
			if err := os.Remove(s.tree.path(change.File)); err != nil {
				return s.tree.failure(change.File, "cannot be deleted", err)
			}
			s.removeEmptyFolders(path.Dir(change.File))
			continue
		}
		if err := os.Rename(s.file(number), s.tree.path(change.File)); err != nil {
			return s.tree.failure(change.File, "cannot be written", err)
		}
		number++
	}
	return nil
}

// makeFolders goes before any file changes, since folders too need room on the disk.
func (s *staging) makeFolders(changes []Change) error {
	var made []string
	for _, change := range changes {
		folder := path.Dir(change.File)
		if _, exists := s.tree.entries[folder]; exists {
			continue
		}
		if err := os.MkdirAll(s.tree.path(folder), folderMode); err != nil {
			for _, empty := range made {
				s.removeEmptyFolders(empty)
			}
			return s.tree.failure(folder, "cannot be created", err)
		}
		s.tree.entries[folder] = os.ModeDir
		made = append(made, folder)
	}
	return nil
}

func (s *staging) removeEmptyFolders(folder string) {
	for folder != "." && os.Remove(s.tree.path(folder)) == nil {
		folder = path.Dir(folder)
	}
}

// clear removes the staging folder, whether this run or a killed one made it.
func (s *staging) clear() error {
	if err := os.RemoveAll(s.tree.path(stagingFolder)); err != nil {
		return s.tree.failure(stagingFolder, "cannot be deleted", err)
	}
	return nil
}

// lock waits until no other run has the tree. The system releases the lock of a killed process.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	// Locking the folder itself leaves no file to commit, but Windows can lock only a file.
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		held = flock.New(filepath.Join(dir, ".tenantset-lock"))
	}
	if _, err := held.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, (&Tree{dir: dir}).failure(".", "cannot be locked", err)
	}
	return func() { _ = held.Unlock() }, nil
}
