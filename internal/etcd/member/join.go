package member

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"tenantset.dev/tenantset/internal/etcd"
)

// join makes an empty member a new one of the cluster that the others have. That takes their quorum.
func (m *Member) join(ctx context.Context) error {
	c := m.Command
	if len(c.others()) == 0 {
		return errors.New("there are none")
	}
	var urls []string
	err := m.askOthers(ctx, func(session *etcd.Session) (err error) {
		if err := m.requireTurn(ctx); err != nil {
			return err
		}
		urls, err = session.AddLearner(ctx, c.self.url)
		return err
	})
	if err != nil {
		return err
	}
	m.say("this member has no data, so it joins the others as a new member")
	if err := os.RemoveAll(c.volume.path(joiningFolder)); err != nil {
		return err
	}
	isAbsent := func(p peer) bool { return !slices.Contains(urls, p.url) }
	return m.catchUp(ctx, slices.DeleteFunc(slices.Clone(c.peers), isAbsent))
}

// catchUp runs etcd as a learner until it has the others' data, authentication included, and has got its vote.
func (m *Member) catchUp(ctx context.Context, members []peer) error {
	c := m.Command
	flags := []string{
		"--data-dir=" + c.volume.path(joiningFolder), initialCluster(members...), "--initial-cluster-state=existing",
	}
	err := c.runHidden(ctx, m.Log, flags, func(ctx context.Context, endpoint string) error {
		return m.until(ctx, "catching up with the others", func() error {
			// etcd accepts no client before it has applied the log up to its own arrival.
			if err := m.requireServing(ctx, endpoint); err != nil {
				return err
			}
			return m.askOthers(ctx, func(session *etcd.Session) error { return session.Promote(ctx, c.self.url) })
		})
	})
	if err != nil {
		return err
	}
	m.say("this member has caught up, and votes")
	return c.volume.serve(joiningFolder)
}

func (m *Member) askOthers(ctx context.Context, work func(*etcd.Session) error) error {
	return m.asRoot(ctx, etcd.Config{Endpoints: m.Command.othersEndpoints()}, work)
}

func (m *Member) requireServing(ctx context.Context, endpoint string) error {
	admin, err := etcd.ReadAdmin(m.AdminDir)
	if err != nil {
		return err
	}
	return etcd.Probe(ctx, etcd.Config{Endpoints: []string{endpoint}, ServerName: m.Command.self.host, Admin: admin})
}

// until repeats a step until it succeeds or the context ends.
func (m *Member) until(ctx context.Context, what string, step func() error) error {
	for {
		err := step()
		if err == nil || ctx.Err() != nil {
			return err
		}
		m.say("%s: %v", what, err)
		time.Sleep(pause)
	}
}
