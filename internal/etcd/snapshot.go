package etcd

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// Snapshot writes the whole database, with its users and roles, in the format of `etcdctl snapshot save`.
func (s *Session) Snapshot(ctx context.Context, out io.Writer) error {
	stream, err := s.client.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	_, err = io.Copy(out, stream)
	return err
}

// IsEmpty reports whether etcd has no key, and so no tenant's owner record either.
func (s *Session) IsEmpty(ctx context.Context) (bool, error) {
	all, err := s.client.Get(ctx, "", clientv3.WithPrefix(), clientv3.WithCountOnly())
	if err != nil {
		return false, err
	}
	return all.Count == 0, nil
}

// SnapshotFolder is a folder of snapshots, named NAME-TIME.db. It may hold other files, and other etcds' snapshots.
type SnapshotFolder struct {
	Dir, Name string
	// Keep is how many stay. With 0, all do.
	Keep int
}

// Save stores a snapshot, and only once that is whole deletes the oldest ones.
func (f SnapshotFolder) Save(now time.Time, write func(io.Writer) error) (path string, err error) {
	path = filepath.Join(f.Dir, f.Name+"-"+now.UTC().Format("20060102T150405Z")+".db")
	if err := SaveSnapshot(path, filepath.Join(f.Dir, f.Name+".partial"), write); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(f.Dir)
	if err != nil || f.Keep == 0 {
		return path, err
	}
	ours := regexp.MustCompile(`^` + regexp.QuoteMeta(f.Name) + `-\d{8}T\d{6}Z\.db$`)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !ours.MatchString(entry.Name()) })
	for _, entry := range entries[:max(len(entries)-f.Keep, 0)] {
		err = errors.Join(err, os.Remove(filepath.Join(f.Dir, entry.Name())))
	}
	return path, err
}

// SaveSnapshot writes a snapshot to the file partial, and renames that to path once its checksum is right.
func SaveSnapshot(path, partial string, write func(io.Writer) error) error {
	// The group may write, since the next pod that mounts the volume may be another user.
	file, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o660)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = checkSnapshot(file)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, path)
}

// checkSnapshot compares a snapshot with the SHA-256 that ends it.
func checkSnapshot(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if length := info.Size() - sha256.Size; length > 0 {
		hash, stored := sha256.New(), make([]byte, sha256.Size)
		if _, err := io.Copy(hash, io.NewSectionReader(file, 0, length)); err != nil {
			return err
		}
		if _, err := file.ReadAt(stored, length); err != nil || bytes.Equal(hash.Sum(nil), stored) {
			return err
		}
	}
	return fmt.Errorf("these %d bytes are not a whole etcd snapshot: they do not end with their checksum; "+
		"with kubectl exec, use -i to send one, and never -t, which changes the bytes", info.Size())
}
