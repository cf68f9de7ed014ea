package cli

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"
)

func TestProgressAppearsAfterASecondAndIsCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen bytes.Buffer
		p := startProgress(&screen)
		after := func(wait time.Duration) (shown string) {
			time.Sleep(wait)
			synctest.Wait()
			p.locked(func() {
				shown = screen.String()
				screen.Reset()
			})
			return shown
		}
		cmd := &cobra.Command{}
		cmd.SetErr(progressWriter{Writer: &screen, progress: p})
		countUnits(cmd, 3)()
		if got := after(900 * time.Millisecond); got != "" {
			t.Errorf("quick work showed %q", got)
		}
		if got := after(200 * time.Millisecond); !strings.HasSuffix(got, "1 of 3 units, 1s") {
			t.Errorf("slow work showed %q", got)
		}
		fmt.Fprintln(cmd.ErrOrStderr(), "warning")
		if got := after(0); got != clearLine+"warning\n" {
			t.Errorf("a warning came out as %q", got)
		}
		after(time.Second)
		fmt.Fprintln(progressWriter{Writer: io.Discard, progress: p, ends: true}, "to a pager")
		if got := after(time.Minute); got != clearLine {
			t.Errorf("after output to a pipe the terminal got %q", got)
		}
	})
}
