// Package harness runs the real programs that tenantset's output is meant for:
// kube-apiserver, kustomize, kpt and podman. Servers listen on loopback only.
//
// A Cluster has no kubelet, so no pod runs, and no controller but the one that
// aggregates ClusterRoles. In particular a Namespace is never really deleted.
// A Node is a whole cluster in a sandbox, with running pods.
package harness

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// waitTimeout bounds every wait. It is long because it only matters when a test fails.
const waitTimeout = 3 * time.Minute

// Suite holds what is too costly to make for each test. Each part is made when
// a test first asks for it.
type Suite struct {
	dir     once[string]
	binary  once[string]
	etcds   once[map[string]string]
	cluster once[*Cluster]
	podman  once[*Podman]
	image   once[string]
	node    once[*Node]
	helpers once[nodeHelpers]

	mu      sync.Mutex
	closers []func() error
}

// NewSuite returns a Suite that has started nothing yet.
func NewSuite() *Suite {
	log.SetLogger(logr.Discard())
	return &Suite{}
}

// Close stops and removes all that the Suite made.
func (s *Suite) Close() error {
	var errs []error
	for _, closer := range slices.Backward(s.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

func (s *Suite) onClose(closer func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

// folder makes a folder that lasts as long as the Suite.
func (s *Suite) folder(t testing.TB, name string) string {
	t.Helper()
	root := s.dir.get(t, "the temporary folder", func() string {
		dir, err := os.MkdirTemp("", "tenantset-e2e-") //nolint:usetesting // It outlives this test.
		Must(t, err)
		s.onClose(func() error { return os.RemoveAll(dir) })
		return dir
	})
	dir := filepath.Join(root, name)
	Must(t, os.MkdirAll(dir, 0o750))
	return dir
}

// Binary returns the path of tenantset, built from this working tree. It is alone in its folder.
func (s *Suite) Binary(t testing.TB) string {
	t.Helper()
	return s.binary.get(t, "the tenantset binary", func() string {
		path := filepath.Join(s.folder(t, "bin"), "tenantset")
		goCommand(t, ".", "build", "-o", path, "./cmd/tenantset")
		return path
	})
}

// Build returns the path of a program of this module, such as ./cmd/etcdload.
func (s *Suite) Build(t testing.TB, pkg string) string {
	t.Helper()
	path := filepath.Join(s.folder(t, "built"), filepath.Base(pkg))
	goCommand(t, "e2e", "build", "-o", path, pkg)
	return path
}

// Render runs `tenantset render` on the text of a TenantSet.
func (s *Suite) Render(t testing.TB, tenantSet string, flags ...string) Objects {
	t.Helper()
	return s.RenderPath(t, WriteFile(t, t.TempDir(), "tenantset.yaml", tenantSet), flags...)
}

// RenderPath runs `tenantset render` on a file or folder.
func (s *Suite) RenderPath(t testing.TB, path string, flags ...string) Objects {
	t.Helper()
	return Parse(t, Command{}.Output(t, s.Binary(t), append([]string{"render", path}, flags...)...))
}

// Cluster returns the API server that tests share. A test that uses it keeps to
// names of its own, for its TenantSet too, and registers no webhook or
// admission policy that could match another test's objects. Others call StartCluster.
func (s *Suite) Cluster(t testing.TB) *Cluster {
	t.Helper()
	return s.cluster.get(t, "the shared cluster", func() *Cluster {
		return startCluster(t, s.folder(t, "cluster"), Options{}, s.onClose)
	})
}

// once is a value that the first test to need it makes. If that test fails
// meanwhile, the others fail at once.
type once[T any] struct {
	once  sync.Once
	value T
	made  bool
}

func (o *once[T]) get(t testing.TB, what string, build func() T) T {
	t.Helper()
	o.once.Do(func() {
		o.value = build()
		o.made = true
	})
	if !o.made {
		t.Fatalf("an earlier test failed to set up %s", what)
	}
	return o.value
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually calls check until it returns nil. The API server acts on new
// roles, webhooks and admission policies a moment after it stores them.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("waited %v until %s: %v", waitTimeout, what, err)
		}
		time.Sleep(pause)
	}
}

// WriteFile writes a file under dir, with the folders on the way, and returns
// its path. A text that begins with "#!" is made executable.
func WriteFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(text), mode))
	return path
}

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}
