package harness

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// The kernel kills a server when the thread that started it ends, and the thread that a
// network takes may have started any of them, the shared API server too.
func TestAServerOutlivesTheNetworkThatTookItsThread(t *testing.T) {
	// Two, since one may get the main thread, which Go never ends.
	servers := []*exec.Cmd{exec.CommandContext(t.Context(), "sleep", "1"), exec.CommandContext(t.Context(), "sleep", "1")}
	logs := t.TempDir()
	t.Run("networks", func(t *testing.T) {
		for _, server := range servers {
			Must(t, newNetwork(t).inside(func() error {
				_, err := startServer(server, filepath.Join(logs, "log"))
				return err
			}))
		}
	})
	for _, server := range servers {
		Must(t, server.Wait())
	}
}
