package etcd_test

import (
	"testing"

	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

func startWithModels(t *testing.T) *server {
	t.Helper()
	s := start(t, etcdtest.Options{})
	s.apply(tenant("a"), tenant("ab"))
	s.did(s.Root.Put(t.Context(), "tenants/a/model", "a"))
	s.did(s.Root.Put(t.Context(), "tenants/ab/model", "ab"))
	return s
}

func TestRevokeKeepsTheKeysAndApplyRestores(t *testing.T) {
	t.Parallel()
	s := startWithModels(t)
	client := s.Client(t, "_a")
	s.apply(retired(tenant("a")), retired(tenant("never-made")))
	s.hasExactly(retired(tenant("a")), tenant("ab"))
	etcdtest.Denied(t, client, "tenants/a")
	same(t, nil, s.apply(retired(tenant("a"))))

	s.apply(tenant("a"))
	etcdtest.Allowed(t, client, "tenants/a")
	if s.count("tenants/") != 2 {
		t.Error("a key is gone")
	}
}

func TestReleaseLetsAnotherOwnerAdopt(t *testing.T) {
	t.Parallel()
	s := startWithModels(t)
	_, problems := s.try(prod, etcd.Options{Release: true}, retired(tenant("a")))
	testenv.Must(t, problems.Err())
	s.refuses("holds keys", staging, etcd.Options{}, tenant("a"))
	_, problems = s.try(staging, etcd.Options{}, adopting(tenant("a")))
	testenv.Must(t, problems.Err())
	s.refuses("cluster staging", prod, etcd.Options{}, tenant("a"))
}

func TestDeleteKeysDeletesOnlyWhatTheRecordCovers(t *testing.T) {
	t.Parallel()
	s := startWithModels(t)
	s.did(s.Root.Put(t.Context(), "unowned/key", "x"))
	s.refuses("has prefix tenants/a/, not tenants/", prod,
		etcd.Options{DeleteKeys: true}, retired(at(tenant("a"), "tenants")))
	s.refuses("holds keys and has no owner", prod, etcd.Options{DeleteKeys: true}, retired(at(tenant("c"), "unowned")))
	for range 2 {
		_, problems := s.try(prod, etcd.Options{DeleteKeys: true}, retired(tenant("a")))
		testenv.Must(t, problems.Err())
	}
	s.hasExactly(tenant("ab"))
	if s.count("tenants/a/") != 0 || s.count("tenants/ab/") != 1 ||
		s.count("unowned/") != 1 || s.count("@tenantset/") != 2 {
		t.Error("want a's key and record gone, and all else kept")
	}
}

func TestVerifyReportsAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := startWithModels(t)
	ctx := t.Context()
	s.apply(tenant("forgotten"), retired(tenant("ab")), tenant("leaving"))
	_, problems := s.try(staging, etcd.Options{}, tenant("theirs"))
	testenv.Must(t, problems.Err())
	s.did(s.Root.UserAdd(ctx, "_stray", "pw"))
	s.did(s.Root.UserGrantRole(ctx, "_stray", "_a"))
	s.did(s.Root.UserRevokeRole(ctx, "_a", "_a"))
	before := s.revisions()

	same(t, []string{
		"drift a: still to do: give user _a its role",
		"overlap a: user _stray holds role _a",
		"drift leaving: still to do: delete user _leaving",
		"drift leaving: still to do: delete role _leaving",
		"drift leaving: still to do: record tenants/leaving/ as retired, and keep the keys",
	}, s.verify(tenant("a"), retired(tenant("leaving"))))

	orphans, err := s.session.Orphans(ctx, prod, []string{"a", "leaving"})
	testenv.Must(t, err)
	var got []string
	for _, finding := range orphans {
		got = append(got, finding.Kind+" "+finding.Namespace)
	}
	same(t, []string{"leftover ab", "orphan forgotten", "orphan stray"}, got)
	same(t, []string{before}, []string{s.revisions()})
}
