package member

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"tenantset.dev/tenantset/internal/etcd"
)

// What a volume can hold. Later releases must read it too.
const (
	// dataFolder is etcd's. It appears by a rename, once it is safe to serve.
	dataFolder = "data"
	// foundingFolder is a new cluster that nobody has seen, and so can be thrown away.
	foundingFolder = "founding"
	// joiningFolder is a member that may have its vote already, and so must be kept.
	joiningFolder = "joining"
	// restoreFile is a snapshot that replaces the cluster at the member's next start.
	restoreFile = "restore.db"
)

// Volume is the folder where a member's volume is mounted.
type Volume string

type state int

const (
	empty state = iota
	joining
	restoring
	ready
)

func (v Volume) path(names ...string) string {
	return filepath.Join(string(v), filepath.Join(names...))
}

// state never takes a volume that cannot be read for an empty one.
func (v Volume) state() (state, error) {
	for _, sign := range []struct {
		path string
		state
		err error
	}{
		{v.path(restoreFile), restoring, nil},
		{v.path(dataFolder, "member", "wal"), ready, nil},
		{v.path(dataFolder, "member"), empty, fmt.Errorf(
			"%s has lost etcd's log; delete this member's volume and pod, and it joins again", v.path(dataFolder))},
		{v.path(joiningFolder, "member", "wal"), joining, nil},
	} {
		if _, err := os.Stat(sign.path); !errors.Is(err, fs.ErrNotExist) {
			return sign.state, errors.Join(err, sign.err)
		}
	}
	_, err := os.Stat(string(v))
	return empty, err
}

// serve makes a folder the one that etcd serves, in place of whatever data the volume has.
func (v Volume) serve(folder string) error {
	if err := os.RemoveAll(v.path(dataFolder)); err != nil {
		return err
	}
	if err := os.Rename(v.path(folder), v.path(dataFolder)); err != nil {
		return err
	}
	err := os.RemoveAll(v.path(joiningFolder))
	if folder == foundingFolder {
		err = errors.Join(err, os.RemoveAll(v.path(restoreFile)))
	}
	return errors.Join(err, v.sync())
}

// sync keeps a power cut from undoing a rename after etcd has acknowledged writes.
func (v Volume) sync() error {
	dir, err := os.Open(string(v))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// StageRestore stores a snapshot, from which the member founds a new cluster at its next start.
func (v Volume) StageRestore(snapshot io.Reader) error {
	return etcd.SaveSnapshot(v.path(restoreFile), v.path(restoreFile+".partial"), func(file io.Writer) error {
		_, err := io.Copy(file, snapshot)
		return err
	})
}

// CancelRestore deletes the staged snapshot.
func (v Volume) CancelRestore() error {
	err := os.Remove(v.path(restoreFile))
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("no snapshot is staged on this member")
	}
	return err
}

// Salvage writes the member's database file as a snapshot. It is for a cluster without a quorum, which serves no
// snapshot and writes nothing, and it fails if the file changes meanwhile.
func (v Volume) Salvage(out io.Writer) error {
	copyTo := func(out io.Writer) ([]byte, error) {
		database, err := os.Open(v.path(dataFolder, "member", "snap", "db"))
		if err != nil {
			return nil, fmt.Errorf("this member has no database: %w", err)
		}
		defer database.Close()
		hash := sha256.New()
		_, err = io.Copy(io.MultiWriter(out, hash), database)
		return hash.Sum(nil), err
	}
	sum, err := copyTo(out)
	if err != nil {
		return err
	}
	again, err := copyTo(io.Discard)
	if err != nil {
		return err
	}
	if string(again) != string(sum) {
		return errors.New("the database changed while it was read; if the cluster has a quorum, use etcd snapshot")
	}
	_, err = out.Write(sum)
	return err
}
