package etcd_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"

	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

func (s *server) leader() string {
	s.t.Helper()
	for _, endpoint := range s.Endpoints {
		status, err := s.Root.Status(etcdtest.Context(s.t), endpoint)
		if testenv.Must(s.t, err); status.Leader == status.Header.MemberId {
			return endpoint
		}
	}
	s.t.Fatal("there is no leader")
	return ""
}

func (s *server) defragmentations() int {
	return len(slices.DeleteFunc(s.Requests(), func(request any) bool {
		_, is := request.(*etcdserverpb.DefragmentRequest)
		return !is
	}))
}

func TestDefragmentTakesTurnsAndStopsWhileAMemberIsDown(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{Members: 3})
	leader := s.leader()
	var order []string
	testenv.Must(t, s.session.Defragment(t.Context(), func(endpoint string, _, _ int64) {
		if order = append(order, endpoint); s.defragmentations() != len(order) {
			t.Errorf("turn %d ended after %d requests", len(order), s.defragmentations())
		}
	}))
	if len(order) != 3 || order[2] != leader || s.leader() == leader {
		t.Errorf("want %s to come last and hand over, got %v and the leader %s", leader, order, s.leader())
	}

	config := s.config(s.Secret(t, "root"))
	config.Endpoints = []string{s.Endpoints[0], s.Endpoints[1], "https://" + testenv.ReserveAddress(t)}
	config.Timeout = 3 * time.Second
	session, err := etcd.Connect(t.Context(), config)
	testenv.Must(t, err)
	defer session.Close()
	wantError(t, session.Defragment(t.Context(), nil), "is not healthy")
	if s.defragmentations() != 3 {
		t.Error("a member was paused while another was down")
	}
}

func TestDefragmentLetsAFullEtcdWriteAgain(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{
		Adjust: func(_ *testenv.CA, config *embed.Config) { config.QuotaBackendBytes = 1 << 20 },
	})
	ctx := etcdtest.Context(t)
	var err error
	for err == nil {
		_, err = s.Root.Put(ctx, "large", strings.Repeat("x", 100<<10))
	}
	if !errors.Is(err, rpctypes.ErrNoSpace) {
		t.Fatal(err)
	}
	deleted, err := s.Root.Delete(ctx, "large")
	testenv.Must(t, err)
	_, err = s.Root.Compact(ctx, deleted.Header.Revision, clientv3.WithCompactPhysical())
	testenv.Must(t, err)

	testenv.Must(t, s.connect().Defragment(ctx, func(_ string, before, after int64) {
		if after > before/4 {
			t.Errorf("the database went from %d to %d bytes", before, after)
		}
	}))
	_, err = s.Root.Put(ctx, "small", "x")
	testenv.Must(t, err)
}

func TestOneKeyMakesAnEtcdWorthSaving(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	for _, want := range []bool{true, false} {
		if got, err := s.session.IsEmpty(etcdtest.Context(t)); got != want || err != nil {
			t.Errorf("empty is %v, %v; want %v", got, err, want)
		}
		_, err := s.Root.Put(etcdtest.Context(t), "any", "")
		testenv.Must(t, err)
	}
}

func TestOnlyAWholeSnapshotReplacesAnOldOne(t *testing.T) {
	t.Parallel()
	var snapshot bytes.Buffer
	testenv.Must(t, start(t, etcdtest.Options{}).session.Snapshot(etcdtest.Context(t), &snapshot))
	folder := etcd.SnapshotFolder{Dir: t.TempDir(), Name: "main", Keep: 2}
	others := []string{"main-2-20200101T000000Z.db", "main-by-hand.db"}
	for _, name := range others {
		testenv.Must(t, os.WriteFile(filepath.Join(folder.Dir, name), nil, 0o600))
	}
	save := func(day int, data []byte) error {
		_, err := folder.Save(time.Date(2030, 1, day, 0, 0, 0, 0, time.UTC), func(out io.Writer) error {
			_, err := out.Write(data)
			return err
		})
		return err
	}
	for day := 1; day <= 3; day++ {
		testenv.Must(t, save(day, snapshot.Bytes()))
	}
	for _, damaged := range [][]byte{nil, snapshot.Bytes()[:snapshot.Len()-1], append(snapshot.Bytes(), '\n')} {
		wantError(t, save(4, damaged), "not a whole etcd snapshot")
	}
	entries, err := os.ReadDir(folder.Dir)
	testenv.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	same(t, []string{others[0], "main-20300102T000000Z.db", "main-20300103T000000Z.db", others[1]}, names)
}
