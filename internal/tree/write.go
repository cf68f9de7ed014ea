package tree

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
)

// Write is WriteAll for one tree.
func Write(ctx context.Context, dir string, render Render) ([]Change, error) {
	changes, err := WriteAll(ctx, dir, Renders{"": render})
	return changes[""], err
}

// update is a write in steps, so that several trees can all be staged before any is changed.
type update struct {
	dir     string
	render  Render
	area    *staging
	changes []Change
	unlock  func()
	// mayRemoveDir says that the folder is to go if it holds nothing: it is new, or its cluster is gone.
	mayRemoveDir bool
}

// open waits until no other run has the tree.
func (u *update) open(ctx context.Context, dir string, render Render) (err error) {
	u.dir, u.render = dir, render
	if _, err := os.Stat(dir); err != nil || render.dropped != "" {
		u.mayRemoveDir = true
	}
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return (&Tree{dir: dir}).failure(".", "cannot be created", err)
	}
	u.unlock, err = lock(ctx, dir)
	return err
}

func (u *update) stage() error {
	current, err := Read(u.dir)
	if err != nil {
		return err
	}
	u.area = &staging{tree: current}
	if err := u.area.clear(); err != nil {
		return err
	}
	u.changes, err = current.compare(u.render, u.area.put)
	// The commit reads no file, and other trees may wait for theirs with this one in memory.
	current.pool = nil
	return err
}

// own returns the changes that are ours to make.
func (u *update) own() []Change {
	return slices.DeleteFunc(slices.Clone(u.changes), func(c Change) bool { return c.Action == Stray })
}

func (u *update) makeFolders() error { return u.area.makeFolders(u.own()) }

func (u *update) commit() error {
	area := u.area
	u.area = nil
	return cmp.Or(area.commit(u.own()), area.clear())
}

// close undoes what was staged and not committed, as far as it can, and releases the tree.
func (u *update) close() {
	if u.area != nil {
		_ = u.area.clear() // The next run does it otherwise.
		for _, change := range u.changes {
			if change.Action == Created {
				u.area.removeEmptyFolders(path.Dir(change.File))
			}
		}
	}
	if u.mayRemoveDir {
		_ = os.Remove(u.dir) // It fails where the folder holds anything.
	}
	if u.unlock != nil {
		u.unlock()
	}
}
