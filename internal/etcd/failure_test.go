package etcd_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.etcd.io/etcd/api/v3/etcdserverpb"

	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

// jobs runs each tenant on a connection of its own, all at once, and returns their errors.
func (s *server) jobs(owners []etcd.Owner, tenants []etcd.Tenant, report func(namespace, change string)) []error {
	config := s.config(s.Secret(s.t, "root"))
	errs := make([]error, len(tenants))
	var group sync.WaitGroup
	for i, t := range tenants {
		group.Go(func() {
			session, err := etcd.Connect(s.t.Context(), config)
			if errs[i] = err; err == nil {
				defer session.Close()
				errs[i] = session.Apply(s.t.Context(), owners[i%len(owners)], []etcd.Tenant{t}, etcd.Options{Report: report}).Err()
			}
		})
	}
	group.Wait()
	return errs
}

// neverWider checks every grant that the server was ever asked for, whether or not it still stands.
func neverWider(t *testing.T, requests []any, tenants []etcd.Tenant) {
	t.Helper()
	wanted, seen := rightsOf(tenants...), 0
	for _, request := range requests {
		var line string
		switch r := request.(type) {
		case *etcdserverpb.AuthRoleGrantPermissionRequest:
			line = fmt.Sprintf("role %s may %v %s to %s", r.Name, r.Perm.PermType, r.Perm.Key, r.Perm.RangeEnd)
		case *etcdserverpb.AuthUserGrantRoleRequest:
			line = "user " + r.User + " has " + r.Role
		default:
			continue
		}
		if seen++; !slices.Contains(wanted, line) && line != "user root has root" {
			t.Errorf("unwanted: %s", line)
		}
	}
	if seen < 2*len(tenants) {
		t.Errorf("saw only %d grants", seen)
	}
}

func TestFiftyJobsAtOnce(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	tenants := fleet(50)
	for i := 0; i < len(tenants); i += 5 {
		tenants[i] = withPassword(tenants[i], "pw")
	}
	// Kubernetes may also run one Job twice.
	for _, err := range s.jobs([]etcd.Owner{prod}, slices.Concat(tenants, tenants[:10]), nil) {
		testenv.Must(t, err)
	}
	s.hasExactly(tenants...)
	neverWider(t, s.Requests(), tenants)
}

func TestOfRacingClaimsExactlyOneWins(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	var winners []etcd.Tenant
	for round := range 10 {
		name := fmt.Sprint("r", round)
		rivals := []etcd.Tenant{
			at(tenant(name+"-a"), name), at(tenant(name+"-b"), name+"/x"), at(tenant(name+"-c"), name+"/x/y"),
		}
		if round%2 == 0 {
			rivals = []etcd.Tenant{at(tenant(name), "prod/"+name), at(tenant(name), "staging/"+name)}
		}
		for i, err := range s.jobs([]etcd.Owner{prod, staging}, rivals, nil) {
			if err == nil {
				winners = append(winners, rivals[i])
			} else {
				wantError(t, err, "has another owner")
			}
		}
		if len(winners) != round+1 {
			t.Fatalf("winners after round %d: %v", round, winners)
		}
	}
	same(t, rightsOf(winners...), s.rights())
}

func TestTheLeaderStopsMidway(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{Members: 3})
	tenants := fleet(20)
	var writes atomic.Int32
	var stopped atomic.Bool
	errs := s.jobs([]etcd.Owner{prod}, tenants, func(_, _ string) {
		if writes.Add(1) >= 40 && stopped.CompareAndSwap(false, true) {
			stopped.Store(s.StopLeader())
		}
	})
	for _, err := range errs {
		testenv.Must(t, err)
	}
	if !stopped.Load() {
		t.Fatal("no leader was stopped")
	}
	s.hasExactly(tenants...)
	neverWider(t, s.Requests(), tenants)
}

func TestAJobKilledAfterEachWrite(t *testing.T) {
	t.Parallel()
	a := tenant("a")
	for name, test := range map[string]struct {
		before  func(*server)
		want    etcd.Tenant
		options etcd.Options
		writes  int
	}{
		"onboard": {func(*server) {}, a, etcd.Options{}, 5},
		"move and narrow": {func(s *server) {
			s.apply(at(a, "old/a"))
			s.grant("_a", "old/", "old0")
			s.did(s.Root.UserGrantRole(s.t.Context(), "_a", "root"))
		}, a, etcd.Options{}, 5},
		"to a password":    {func(s *server) { s.apply(a) }, withPassword(a, "new"), etcd.Options{}, 4},
		"to a certificate": {func(s *server) { s.apply(withPassword(a, "old")) }, a, etcd.Options{}, 4},
		"retire":           {func(s *server) { s.apply(a) }, retired(a), etcd.Options{}, 3},
		"delete keys":      {func(s *server) { s.apply(a) }, retired(a), etcd.Options{DeleteKeys: true}, 3},
		"restore":          {func(s *server) { s.apply(a); s.apply(retired(a)) }, a, etcd.Options{}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, etcdtest.Options{})
			test.before(s)
			writes := 0
			for ; writes <= test.writes; writes++ {
				before := s.rights()
				if !s.killAfterOneWrite(test.want, test.options) {
					break
				}
				checkStep(t, before, s.rights(), rightsOf(test.want))
			}
			if writes != test.writes {
				t.Errorf("it took %d writes, want %d", writes, test.writes)
			}
			s.hasExactly(test.want)
			if _, err := s.Login(t, "transport", "_a", "old"); err == nil {
				t.Error("the old password still logs in")
			}
		})
	}
}

// killAfterOneWrite reports whether a new Job had anything to write. A cancelled
// run sends nothing more, so to etcd it is a killed one.
func (s *server) killAfterOneWrite(t etcd.Tenant, options etcd.Options) bool {
	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	options.Report = func(_, _ string) { kill() }
	problems := s.connect().Apply(ctx, prod, []etcd.Tenant{t}, options)
	if ctx.Err() == nil {
		testenv.Must(s.t, problems.Err())
	}
	return ctx.Err() != nil
}

// checkStep allows a write to add only what is wanted, and only once all else is gone.
func checkStep(t *testing.T, before, after, wanted []string) {
	t.Helper()
	unwanted := slices.ContainsFunc(after, func(line string) bool { return !slices.Contains(wanted, line) })
	if unwanted && slices.ContainsFunc(after, func(line string) bool { return !slices.Contains(before, line) }) {
		t.Errorf("a right was added beside an unwanted one:\n%s", strings.Join(after, "\n"))
	}
}
