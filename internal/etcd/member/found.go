package member

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"tenantset.dev/tenantset/internal/etcd"
)

// revisionBump puts a restored cluster's revision above any that a client has seen, so that no watch waits for
// revisions that it thinks are past.
const revisionBump = "1000000000"

// found begins an empty cluster of this member alone, which the others then join.
func (m *Member) found(ctx context.Context) error {
	m.founding.Store(true)
	defer m.founding.Store(false)
	if err := m.requireOthersEmpty(ctx); err != nil {
		return err
	}
	m.say("no member has data, so this one begins a new cluster")
	m.unpacked = nil
	if err := os.RemoveAll(m.Command.volume.path(foundingFolder)); err != nil {
		return err
	}
	return m.secureAndServe(ctx, empty)
}

// restore is found, from the staged snapshot. The member's own data stays until the new cluster has started once.
func (m *Member) restore(ctx context.Context) error {
	if err := m.unpack(ctx); err != nil {
		return fmt.Errorf("the staged snapshot cannot be restored: %w; stage another, or run `etcd member restore --cancel`",
			err)
	}
	if err := m.requireOthersEmpty(ctx); err != nil {
		return fmt.Errorf("the snapshot is ready to be restored, but %w; "+
			"delete their volumes and pods, or run `etcd member restore --cancel`", err)
	}
	m.say("no other member has data, so this one begins a new cluster from the snapshot")
	m.unpacked = nil
	return m.secureAndServe(ctx, restoring)
}

// unpack uses the etcdutl of etcd's own image, which knows that release's files.
func (m *Member) unpack(ctx context.Context) error {
	c := m.Command
	staged, err := os.Stat(c.volume.path(restoreFile))
	if err != nil || m.unpacked != nil && os.SameFile(staged, m.unpacked) && staged.ModTime().Equal(m.unpacked.ModTime()) {
		return err
	}
	m.unpacked = nil
	if err := os.RemoveAll(c.volume.path(foundingFolder)); err != nil {
		return err
	}
	args := append([]string{
		"snapshot", "restore", c.volume.path(restoreFile), "--bump-revision=" + revisionBump, "--mark-compacted",
		"--name=" + c.self.name, "--initial-advertise-peer-urls=" + c.self.url,
	}, c.newClusterFlags()...)
	etcdutl := exec.CommandContext(ctx, filepath.Join(filepath.Dir(c.line[0]), "etcdutl"), args...)
	etcdutl.Stdout, etcdutl.Stderr = m.Log, m.Log
	if err := etcdutl.Run(); err != nil {
		return fmt.Errorf("etcdutl: %w", err)
	}
	m.unpacked = staged
	return nil
}

// newClusterFlags have a random token, so that no member of an earlier cluster takes this one for its own.
func (c *Command) newClusterFlags() []string {
	return []string{
		"--data-dir=" + c.volume.path(foundingFolder), initialCluster(c.self), "--initial-cluster-token=" + rand.Text(),
	}
}

// secureAndServe turns authentication on in the new cluster, and makes that the member's data unless a restore has
// been staged or cancelled meanwhile.
func (m *Member) secureAndServe(ctx context.Context, was state) error {
	c := m.Command
	flags := append(c.newClusterFlags(), "--initial-cluster-state=new")
	err := c.runHidden(ctx, m.Log, flags, func(ctx context.Context, endpoint string) error {
		return m.until(ctx, "turning authentication on", func() error {
			config := etcd.Config{Endpoints: []string{endpoint}, ServerName: c.self.host}
			return m.asRoot(ctx, config, func(session *etcd.Session) error { return session.EnableAuth(ctx) })
		})
	})
	if err != nil {
		return err
	}
	if now, err := c.volume.state(); err != nil || now != was {
		return err
	}
	m.say("authentication is on")
	return c.volume.serve(foundingFolder)
}
