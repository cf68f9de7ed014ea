package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	progressDelay    = time.Second
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// progress is a line on a terminal that shows how far a slow command is. All of
// the command's output passes through it, so that the line is cleared first.
type progress struct {
	terminal io.Writer
	started  time.Time

	mutex       sync.Mutex
	timer       *time.Timer
	done, total int
	// state, once it is set, is shown in place of the count.
	state                   string
	shown, midLine, stopped bool
}

// showProgress gives a command's work a progress line if its standard error is
// a terminal. The caller must call stop when the command has ended.
func showProgress(root *cobra.Command, args []string) (stop func()) {
	typed := onTerminal(root.InOrStdin()) && slices.Contains(args, manifest.Stdin)
	if !onTerminal(root.ErrOrStderr()) || typed {
		return func() {}
	}
	p := startProgress(root.ErrOrStderr())
	root.SetErr(progressWriter{Writer: root.ErrOrStderr(), progress: p})
	// Whatever reads a pipe, such as a pager, may take over the terminal.
	root.SetOut(progressWriter{Writer: root.OutOrStdout(), progress: p, ends: isPipe(root.OutOrStdout())})
	return p.stop
}

func isPipe(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

// countUnits adds units to a command's work, and returns what to call as each is done.
func countUnits(cmd *cobra.Command, units int) func() {
	out, shown := cmd.ErrOrStderr().(progressWriter)
	if !shown {
		return func() {}
	}
	p := out.progress
	p.locked(func() { p.total += units })
	return func() { p.locked(func() { p.done = min(p.done+1, p.total) }) }
}

// showState puts a few words on a command's progress line.
func showState(cmd *cobra.Command, state string) {
	if out, shown := cmd.ErrOrStderr().(progressWriter); shown {
		out.progress.locked(func() { out.progress.state = state })
	}
}

func startProgress(terminal io.Writer) *progress {
	p := &progress{terminal: terminal, started: time.Now()}
	p.locked(func() { p.timer = time.AfterFunc(progressDelay, func() { p.locked(p.draw) }) })
	return p
}

func (p *progress) locked(do func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	do()
}

func (p *progress) draw() {
	if p.stopped {
		return
	}
	p.timer.Reset(progressInterval)
	if p.midLine {
		return
	}
	state := "working"
	if p.state != "" {
		state = p.state
	} else if p.done > 0 && p.done < p.total {
		state = fmt.Sprintf("%d of %d units", p.done, p.total)
	}
	fmt.Fprintf(p.terminal, "%stenantset: %s, %s", clearLine, state, time.Since(p.started).Truncate(time.Second))
	p.shown = true
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprint(p.terminal, clearLine)
		p.shown = false
	}
}

func (p *progress) stop() {
	p.locked(func() {
		p.stopped = true
		p.timer.Stop()
		p.clear()
	})
}

// progressWriter is a stream that may share a terminal with a progress line.
type progressWriter struct {
	io.Writer
	progress *progress
	// ends says that the first write stops the progress line for good.
	ends bool
}

func (w progressWriter) Write(data []byte) (written int, err error) {
	p := w.progress
	if w.ends {
		p.stop()
	}
	if w.Writer != p.terminal && !onTerminal(w.Writer) {
		return w.Writer.Write(data)
	}
	p.locked(func() {
		p.clear()
		p.midLine = !bytes.HasSuffix(data, []byte("\n"))
		written, err = w.Writer.Write(data)
	})
	return written, err
}
