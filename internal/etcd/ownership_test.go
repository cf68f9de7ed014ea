package etcd_test

import (
	"testing"

	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

var staging = etcd.Owner{ClusterID: "staging", Set: "ml"}

func TestAnotherOwnerCanNeitherTakeNorRevoke(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	a := tenant("a")
	for _, state := range []etcd.Tenant{retired(a), a} {
		s.apply(a)
		s.apply(state)
		for _, other := range []etcd.Owner{
			staging, {ClusterID: "prod", Set: "other"}, {ClusterID: "staging", Set: "new", RenamedFrom: "ml"},
		} {
			const owner = "has another owner: namespace a of TenantSet ml on cluster prod"
			for _, attempt := range []etcd.Tenant{
				a, adopting(a), at(a, "staging/a"), retired(a), retired(at(tenant("b"), a.Prefix)),
				adopting(at(tenant("b"), a.Prefix)), adopting(at(tenant("b"), "tenants")),
				adopting(at(tenant("b"), "tenants/a/inner")),
			} {
				s.refuses(owner, other, etcd.Options{}, attempt)
			}
			s.refuses(owner, other, etcd.Options{DeleteKeys: true}, retired(a))
		}
	}
	s.refuses("has another owner", prod, etcd.Options{}, adopting(at(tenant("b"), a.Prefix)))

	_, problems := s.try(staging, etcd.Options{}, a, tenant("ab"))
	wantError(t, problems.Err(), "a: user _a has another owner")
	s.refuses("cluster staging", prod, etcd.Options{}, retired(tenant("ab")))
	etcdtest.Allowed(t, s.Client(t, "_a"), "tenants/a")
	etcdtest.Allowed(t, s.Client(t, "_ab"), "tenants/ab")
}

func TestARenamedSetTakesItsRecordsOver(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	tenants := []etcd.Tenant{tenant("a"), retired(tenant("b"))}
	s.apply(tenant("b"))
	s.apply(tenants...)
	before := s.AuthRevision(t)
	_, problems := s.try(etcd.Owner{ClusterID: "prod", Set: "serving", RenamedFrom: "ml"}, etcd.Options{}, tenants...)
	testenv.Must(t, problems.Err())
	if s.AuthRevision(t) != before {
		t.Error("a rename changed a user or role")
	}
	changes, problems := s.try(etcd.Owner{ClusterID: "prod", Set: "serving"}, etcd.Options{}, tenants...)
	testenv.Must(t, problems.Err())
	same(t, nil, changes)
	s.refuses("TenantSet serving", prod, etcd.Options{}, retired(tenant("a")))
}

func TestWhatOthersMadeIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	s.did(s.Root.UserAdd(t.Context(), "_a", "theirs"))
	s.did(s.Root.RoleAdd(t.Context(), "_b"))
	s.did(s.Root.Put(t.Context(), "@tenantset/users/_c", `{"version":2}`))
	s.did(s.Root.Put(t.Context(), "@tenantset/prefixes/tenants/d/", "scribble"))
	for namespace, want := range map[string]string{
		"a": "user _a exists and has no owner record",
		"b": "role _b exists and has no owner record",
		"c": "has version 2",
		"d": "is damaged",
	} {
		s.refuses(want, prod, etcd.Options{}, adopting(tenant(namespace)))
		s.refuses(want, prod, etcd.Options{DeleteKeys: true}, retired(tenant(namespace)))
	}
}

func TestKeysWithoutAnOwnerNeedAdopt(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	legacy := at(tenant("legacy"), "modelmesh-serving/mm_ns/legacy")
	s.did(s.Root.Put(t.Context(), legacy.Prefix+"/mm/modelmesh-serving/registry/model", "old"))
	s.refuses("holds keys and has no owner", prod, etcd.Options{}, legacy)
	s.apply(at(tenant("leg"), "modelmesh-serving/mm_ns/leg"), adopting(legacy))
	found, err := s.Client(t, "_legacy").Get(t.Context(), legacy.Prefix+"/mm/modelmesh-serving/registry/model")
	if err != nil || found.Count != 1 {
		t.Errorf("the tenant cannot read its old model: %v, %v", found, err)
	}
	same(t, nil, s.apply(legacy))
}

func TestACoveringRoleNeedsAdopt(t *testing.T) {
	t.Parallel()
	s := start(t, etcdtest.Options{})
	s.grant("before", "tenants/", "tenants/a/")
	s.grant("after", "tenants/a0", "\x00")
	s.grant("bare", "tenants/a", "")
	for _, keys := range [][2]string{
		{"tenants/", "tenants0"}, {"\x00", "\x00"}, {"tenants/a/one", ""}, {"tenants/a/m", "tenants/a/n"},
	} {
		s.grant("backup", keys[0], keys[1])
		s.refuses("prefix tenants/a/ is covered by role backup;", prod, etcd.Options{}, tenant("a"))
		s.did(s.Root.RoleDelete(t.Context(), "backup"))
	}
	s.grant("backup", "tenants/", "tenants0")
	_, problems := s.try(prod, etcd.Options{}, adopting(tenant("a")))
	testenv.Must(t, problems.Err())
	wantError(t, problems, "also covered by role backup")
	same(t, []string{"overlap a: role backup reaches keys under tenants/a/"}, s.verify(adopting(tenant("a"))))
}
