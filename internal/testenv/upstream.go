// Package testenv gives tests what they need from outside: upstream's files, certificates and ports.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// UpstreamVariable names the folder of upstream manifests. The default is
// ../shared/upstream beside the repository.
const UpstreamVariable = "TENANTSET_UPSTREAM"

// Root returns the repository's root folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "tenantset")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("the test does not run inside the tenantset repository")
		}
		dir = filepath.Dir(dir)
	}
}

// Upstream returns the path of one of upstream's files or folders. Where it is
// absent the test is skipped, except in CI, where it fails.
func Upstream(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv(UpstreamVariable)
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared", "upstream")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Lacks(t,
			"needs upstream's manifests, which are not in the repository: %v; set %s to their folder", err, UpstreamVariable)
	}
	return path
}

// Lacks ends a test that cannot run on this machine. It skips, except in CI, where it fails.
func Lacks(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}
