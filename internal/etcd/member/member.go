// Package member starts one member of a managed etcd. It runs in etcd's container, gets the volume ready, and then
// replaces itself with etcd.
//
// Two rules keep the cluster safe at every moment. A member serves other pods only from data in which authentication
// is on: until then its etcd listens for clients on loopback. And a new cluster begins only when every other member
// has said that it has no data, so a member that cannot be reached is waited for and never replaced by an empty etcd.
package member

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"tenantset.dev/tenantset/internal/etcd"
)

const (
	// requestTimeout is short, because whatever fails is tried again from the start.
	requestTimeout = 5 * time.Second
	pause          = 500 * time.Millisecond
)

// Member is one member before its etcd has started.
type Member struct {
	// Command is how etcd is started once the volume is ready.
	Command *Command
	// AdminDir holds root's certificate.
	AdminDir string
	// WaitingPort is where each member tells the others that it has no data.
	WaitingPort int
	// Log gets what the member does and waits for, and the output of the programs that it runs.
	Log io.Writer

	// founding is set before this member asks the others, so that two cannot both find the other empty.
	founding atomic.Bool
	// unpacked is the staged snapshot that lies unpacked in the volume.
	unpacked os.FileInfo
	lastSaid string
}

// Prepare returns once the volume holds the data of a voting member. It can be killed at any point and run again.
func (m *Member) Prepare(ctx context.Context) error {
	stop, err := m.answerOthers(ctx)
	if err != nil {
		return err
	}
	defer stop()
	for {
		state, err := m.Command.volume.state()
		if err != nil {
			return err
		}
		if state == ready {
			// A restore that was cancelled leaves this behind.
			return os.RemoveAll(m.Command.volume.path(foundingFolder))
		}
		if err := m.advance(ctx, state); err != nil && ctx.Err() == nil {
			m.say("waiting: %v", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (m *Member) advance(ctx context.Context, state state) error {
	switch state {
	case restoring:
		return m.restore(ctx)
	case joining:
		return m.catchUp(ctx, m.Command.peers)
	}
	var notFounded error
	if m.Command.isFirst() {
		if notFounded = m.found(ctx); notFounded == nil {
			return nil
		}
	}
	if err := m.join(ctx); err != nil {
		return errors.Join(fmt.Errorf("this member has no data, and cannot join the others: %w", err), notFounded)
	}
	return nil
}

// say leaves out a repetition, so that a long wait does not fill the log.
func (m *Member) say(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != m.lastSaid {
		m.lastSaid = text
		fmt.Fprintf(m.Log, "tenantset: %s\n", text)
	}
}

// asRoot makes requests of some endpoints. It reads the certificate each time, since a wait can outlast one.
func (m *Member) asRoot(ctx context.Context, config etcd.Config, work func(*etcd.Session) error) (err error) {
	config.Timeout = requestTimeout
	if config.Admin, err = etcd.ReadAdmin(m.AdminDir); err != nil {
		return err
	}
	session, err := etcd.Connect(ctx, config)
	if err != nil {
		return err
	}
	defer session.Close()
	return work(session)
}
