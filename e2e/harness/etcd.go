package harness

import (
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// EtcdPrograms returns two etcd servers by release: conda-forge's, and the one that go.mod pins.
func (s *Suite) EtcdPrograms(t testing.TB) map[string]string {
	t.Helper()
	return s.etcds.get(t, "the etcd programs", func() map[string]string {
		built := goCommand(t, "e2e", "tool", "-n", "go.etcd.io/etcd/server/v3")
		return map[string]string{"3.4": Program(t, "etcd"), "3.7": built}
	})
}

// Serve starts a server and returns what kills it, as the end of the test also does.
// If the test fails, it shows the end of the server's output.
func Serve(t testing.TB, program string, args ...string) (kill func()) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	stop, err := startServer(exec.CommandContext(t.Context(), Program(t, program), args...), log)
	Must(t, err)
	kill = sync.OnceFunc(func() { _ = stop() })
	t.Cleanup(func() {
		if kill(); t.Failed() {
			t.Logf("%s wrote:\n%s", program, tail(ReadFile(t, log)))
		}
	})
	return kill
}
