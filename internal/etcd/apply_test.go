package etcd_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

// fleet returns tenants in which each name begins the next two: t7, t7-a, t7-a0.
// "-" sorts just before the slash that ends a prefix, and "0" just after it.
func fleet(size int) []etcd.Tenant {
	var tenants []etcd.Tenant
	for i := range size {
		tenants = append(tenants, tenant(fmt.Sprintf("t%d%s", i/3, []string{"", "-a", "-a0"}[i%3])))
	}
	return tenants
}

func TestThreeHundredTenantsAreKeptApart(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	tenants := fleet(300)
	began := time.Now()
	s.apply(tenants...)
	t.Logf("applied %d tenants in %v", len(tenants), time.Since(began))
	s.hasExactly(tenants...)

	before := s.revisions()
	same(t, nil, s.apply(tenants...))
	same(t, []string{before}, []string{s.revisions()})

	for i, own := range tenants {
		client := s.Client(t, "_"+own.Namespace)
		etcdtest.Allowed(t, client, own.Prefix)
		for j, other := range tenants {
			if j != i && (j == (i+1)%len(tenants) || strings.HasPrefix(other.Prefix, own.Prefix) ||
				strings.HasPrefix(own.Prefix, other.Prefix)) {
				etcdtest.Denied(t, client, other.Prefix)
			}
		}
		_ = client.Close()
	}
}

func BenchmarkApply300(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		cluster := etcdtest.Start(b, etcdtest.Options{Durable: true})
		admin, err := etcd.ReadAdmin(cluster.SecretDir(b, "root"))
		testenv.Must(b, err)
		b.StartTimer()
		session, err := etcd.Connect(b.Context(),
			etcd.Config{Endpoints: cluster.Endpoints, Admin: admin, Timeout: etcdtest.Patience})
		testenv.Must(b, err)
		testenv.Must(b, session.Apply(b.Context(), prod, fleet(300), etcd.Options{}).Err())
		again := time.Now()
		b.StopTimer()
		testenv.Must(b, session.Apply(b.Context(), prod, fleet(300), etcd.Options{}).Err())
		b.ReportMetric(time.Since(again).Seconds(), "s/second-apply")
		session.Close()
		b.StartTimer()
	}
}

func TestANamespaceCalledRootIsAnOrdinaryTenant(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	s.apply(tenant("root"))
	client := s.Client(t, "_root")
	etcdtest.Allowed(t, client, "tenants/root")
	etcdtest.Denied(t, client, "tenants")
	etcdtest.Denied(t, client, "@tenantset")
}

func TestTheStoredRecord(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	s.apply(tenant("a"))
	stored, err := s.Root.Get(t.Context(), "", clientv3.WithPrefix())
	testenv.Must(t, err)
	var got []string
	for _, kv := range stored.Kvs {
		got = append(got, string(kv.Key), string(kv.Value))
	}
	const record = `{"version":1,"clusterID":"prod","set":"ml","namespace":"a","prefix":"tenants/a",` +
		`"state":"Active","login":"Certificate"}`
	same(t, []string{"@tenantset/prefixes/tenants/a/", record, "@tenantset/users/_a", record}, got)
}

func TestDryRunReportsWhatApplyThenDoes(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	for _, want := range []etcd.Tenant{tenant("a"), at(withPassword(tenant("a"), "pw"), "moved/a"), retired(tenant("a"))} {
		before := s.revisions()
		planned, problems := s.try(prod, etcd.Options{DryRun: true}, want)
		testenv.Must(t, problems.Err())
		same(t, []string{before}, []string{s.revisions()})
		if len(planned) == 0 {
			t.Error("nothing was planned")
		}
		same(t, planned, s.apply(want))
	}
}

func TestApplyRepairsDrift(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	ctx := t.Context()
	a, b := tenant("a"), tenant("ab")
	s.apply(a, b)
	s.did(s.Root.Put(ctx, "tenants/a/model", "kept"))
	for name, drift := range map[string]func(){
		"a grant without the slash": func() { s.grant("_a", "tenants/a", "tenants/b") },
		"a grant of every key":      func() { s.grant("_a", "\x00", "\x00") },
		"a grant of one other key":  func() { s.grant("_a", "tenants/ab/model", "") },
		"two roles over each other": func() {
			s.grant("_a", "tenants/", "tenants0")
			s.grant("_ab", "tenants/", "tenants0")
		},
		"the root role":              func() { s.did(s.Root.UserGrantRole(ctx, "_a", "root")) },
		"a neighbour's role":         func() { s.did(s.Root.UserGrantRole(ctx, "_a", "_ab")) },
		"a lost user":                func() { s.did(s.Root.UserDelete(ctx, "_a")) },
		"a lost role":                func() { s.did(s.Root.RoleDelete(ctx, "_a")) },
		"a lost record, by user":     func() { s.did(s.Root.Delete(ctx, "@tenantset/users/_a")) },
		"a lost record, by prefix":   func() { s.did(s.Root.Delete(ctx, "@tenantset/prefixes/tenants/a/")) },
		"a grant that can only read": func() { s.did(s.Root.RoleGrantPermission(ctx, "_a", "tenants/a/", "tenants/a0", 0)) },
	} {
		t.Log(name)
		drift()
		if len(s.verify(a, b)) == 0 {
			t.Errorf("%s: Verify found nothing", name)
		}
		s.apply(b, a)
		s.hasExactly(a, b)
	}
	if s.count("tenants/a/") != 1 {
		t.Error("the tenant's key is gone")
	}
}

func TestJobsWhoseRolesCoverEachOtherDoNotDeadlock(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	a, b := tenant("a"), tenant("b")
	s.apply(a, b)
	s.grant("_a", "tenants/", "tenants0")
	s.grant("_b", "tenants/", "tenants0")
	_, problems := s.try(prod, etcd.Options{}, a)
	wantError(t, problems.Err(), "covered by role _b")
	s.apply(b)
	s.apply(a)
	s.hasExactly(a, b)
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	logsIn := func(password string, want bool) {
		t.Helper()
		client, err := s.Login(t, "transport", "_a", password)
		if (err == nil) != want {
			t.Fatalf("login with %q: %v", password, err)
		}
		if want {
			etcdtest.Allowed(t, client, "tenants/a")
			etcdtest.Denied(t, client, "tenants/ab")
		}
	}
	s.refuses("password was not given", prod, etcd.Options{}, withPassword(tenant("a"), ""))

	changes := s.apply(withPassword(tenant("a"), `first "s3cret"`))
	logsIn(`first "s3cret"`, true)
	same(t, nil, s.apply(withPassword(tenant("a"), `first "s3cret"`)))
	same(t, nil, s.apply(withPassword(tenant("a"), "")))

	changes = append(changes, s.apply(withPassword(tenant("a"), "second s3cret"))...)
	logsIn(`first "s3cret"`, false)
	logsIn("second s3cret", true)

	s.apply(tenant("a"))
	logsIn("second s3cret", false)
	etcdtest.Allowed(t, s.Client(t, "_a"), "tenants/a")

	s.apply(withPassword(tenant("a"), "third s3cret"))
	s.did(s.Root.UserDelete(t.Context(), "_a"))
	s.did(s.Root.UserAddWithOptions(t.Context(), "_a", "", &clientv3.UserAddOptions{NoPassword: true}))
	changes = append(changes, s.apply(withPassword(tenant("a"), "third s3cret"))...)
	logsIn("third s3cret", true)

	if log := strings.Join(changes, "\n"); strings.Contains(log, "s3cret") {
		t.Errorf("a password was reported:\n%s", log)
	}
}

func TestAPrefixCanMoveAndReturn(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	home, away := tenant("a"), at(tenant("a"), "/elsewhere/a")
	s.apply(home)
	s.did(s.Root.Put(t.Context(), "tenants/a/model", "kept"))
	s.apply(away)
	s.hasExactly(away)
	etcdtest.Denied(t, s.Client(t, "_a"), home.Prefix)
	s.refuses("holds keys", prod, etcd.Options{}, at(tenant("b"), home.Prefix))
	s.apply(home)
	s.hasExactly(home)
	if s.count("tenants/a/") != 1 || s.count("@tenantset/") != 2 {
		t.Error("want the tenant's key and one record, stored twice")
	}
}
