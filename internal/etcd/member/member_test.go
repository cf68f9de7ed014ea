package member

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

// These tests cover what a member decides before it runs etcd. The end-to-end tests run it with the real one.

// newPair returns the two members of a cluster, of which only the second answers on the waiting port.
func newPair(t *testing.T, secondCA func(first etcdtest.Access) etcdtest.Access) (first, second *Member) {
	t.Helper()
	_, port, _ := net.SplitHostPort(testenv.ReserveAddress(t))
	build := func(name string, access etcdtest.Access) *Member {
		secret := access.SecretDir(t, "peer", "127.0.0.1")
		command, err := ParseCommand([]string{
			filepath.Join(t.TempDir(), "no-etcd"), "--name=" + name, "--data-dir=" + t.TempDir() + "/data",
			"--initial-cluster=a=https://127.0.0.1:1,b=https://127.0.0.1:2",
			"--advertise-client-urls=https://127.0.0.1:" + port, "--listen-peer-urls=https://127.0.0.1:1",
			"--peer-cert-file=" + secret + "/tls.crt", "--peer-key-file=" + secret + "/tls.key",
			"--peer-trusted-ca-file=" + secret + "/ca.crt",
		})
		testenv.Must(t, err)
		number, _ := strconv.Atoi(port)
		return &Member{Command: command, WaitingPort: number, Log: io.Discard}
	}
	access := etcdtest.Access{CA: testenv.NewCA(t, "peers")}
	return build("a", access), build("b", secondCA(access))
}

func sameCA(access etcdtest.Access) etcdtest.Access { return access }

func listen(t *testing.T, m *Member) {
	t.Helper()
	stop, err := m.answerOthers(t.Context())
	testenv.Must(t, err)
	t.Cleanup(stop)
}

func put(t *testing.T, m *Member, path, text string) {
	t.Helper()
	path = m.Command.volume.path(path)
	testenv.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testenv.Must(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestAClusterBeginsOnlyWhenTheOthersSayThatTheyHaveNoData(t *testing.T) {
	holds := func(path string) func(*testing.T, *Member) {
		return func(t *testing.T, other *Member) { put(t, other, path, ""); listen(t, other) }
	}
	for name, test := range map[string]struct {
		prepare    func(*testing.T, *Member)
		anotherCA  bool
		wantsStart bool
	}{
		"the other is empty":             {prepare: listen, wantsStart: true},
		"it has only lost+found":         {prepare: holds("lost+found/file"), wantsStart: true},
		"it does not answer":             {prepare: func(*testing.T, *Member) {}},
		"it has data":                    {prepare: holds("data/member/wal/0.wal")},
		"it has a database and no log":   {prepare: holds("data/member/snap/db")},
		"it was stopped while it joined": {prepare: holds("joining/member/wal/0.wal")},
		"it has a snapshot to restore":   {prepare: holds("restore.db")},
		"it is beginning a cluster": {
			prepare: func(t *testing.T, other *Member) { other.founding.Store(true); listen(t, other) },
		},
		"its volume is not there": {prepare: func(t *testing.T, other *Member) {
			testenv.Must(t, os.Remove(string(other.Command.volume)))
			listen(t, other)
		}},
		"something else has its address": {prepare: listen, anotherCA: true},
	} {
		t.Run(name, func(t *testing.T) {
			first, other := newPair(t, func(access etcdtest.Access) etcdtest.Access {
				if test.anotherCA {
					access.CA = testenv.NewCA(t, "others")
				}
				return access
			})
			test.prepare(t, other)
			want := "these are not: b"
			if test.wantsStart {
				want = "no-etcd"
			}
			if err := first.found(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestALaterMemberBeginsNoClusterAndJoinsInItsTurn(t *testing.T) {
	first, second := newPair(t, sameCA)
	listen(t, first)
	if err := second.advance(t.Context(), empty); err == nil || strings.Contains(err.Error(), "no-etcd") {
		t.Errorf("want the second member to wait, got %v", err)
	}
	if err := second.requireTurn(t.Context()); fmt.Sprint(err) != "a joins first" {
		t.Errorf("while the first is empty too, got %v", err)
	}
	put(t, first, "joining/member/wal/0.wal", "")
	testenv.Must(t, second.requireTurn(t.Context()))
}

func TestAMemberWithDataAsksNobodyAndADamagedOneStops(t *testing.T) {
	m, _ := newPair(t, sameCA)
	put(t, m, "data/member/snap/db", "keys")
	if err := m.Prepare(t.Context()); !strings.Contains(fmt.Sprint(err), "delete this member's volume") {
		t.Errorf("without a log, got %v", err)
	}
	put(t, m, "data/member/wal/0.wal", "")
	testenv.Must(t, m.Prepare(t.Context()))
}

// logFunc calls a function with each line.
type logFunc func(string)

func (f logFunc) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func TestARestoreThatFailsAndIsCancelledKeepsTheData(t *testing.T) {
	m, _ := newPair(t, sameCA)
	volume := m.Command.volume
	put(t, m, "data/member/snap/db", "keys")
	put(t, m, "data/member/wal/0.wal", "")
	if err := volume.StageRestore(strings.NewReader("half a snapshot")); err == nil {
		t.Error("a file without its checksum was staged")
	}
	if err := volume.CancelRestore(); err == nil {
		t.Error("it left something staged")
	}
	var salvaged bytes.Buffer
	testenv.Must(t, volume.Salvage(&salvaged))
	testenv.Must(t, volume.StageRestore(&salvaged))

	said := ""
	m.Log = logFunc(func(line string) {
		said += line
		testenv.Must(t, volume.CancelRestore())
	})
	ctx, cancel := context.WithTimeout(t.Context(), etcdtest.Patience)
	defer cancel()
	testenv.Must(t, m.Prepare(ctx))
	data, err := os.ReadFile(volume.path("data/member/snap/db"))
	if err != nil || string(data) != "keys" || !strings.Contains(said, "cannot be restored") {
		t.Errorf("the database is %q (%v), and the member said %q", data, err, said)
	}
}
