package etcd_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/etcd"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

var prod = etcd.Owner{ClusterID: "prod", Set: "ml"}

func tenant(namespace string) etcd.Tenant {
	return etcd.Tenant{Namespace: namespace, Prefix: "tenants/" + namespace, Login: etcd.ByCertificate}
}

func withPassword(t etcd.Tenant, password string) etcd.Tenant {
	t.Login, t.Password = etcd.ByPassword, password
	return t
}

func retired(t etcd.Tenant) etcd.Tenant {
	t.Retired = true
	return t
}

func adopting(t etcd.Tenant) etcd.Tenant {
	t.Adopt = true
	return t
}

func at(t etcd.Tenant, prefix string) etcd.Tenant {
	t.Prefix = prefix
	return t
}

// server is an etcd with an admin session.
type server struct {
	*etcdtest.Cluster
	t       *testing.T
	session *etcd.Session
}

func start(t *testing.T, options etcdtest.Options) *server {
	t.Helper()
	s := &server{Cluster: etcdtest.Start(t, options), t: t}
	s.session = s.connect()
	return s
}

func (s *server) config(secret map[string][]byte) etcd.Config {
	s.t.Helper()
	admin, err := etcd.ReadAdmin(etcdtest.Mount(s.t, secret))
	testenv.Must(s.t, err)
	return etcd.Config{Endpoints: s.Endpoints, Admin: admin, Timeout: etcdtest.Patience}
}

func (s *server) connect() *etcd.Session {
	s.t.Helper()
	session, err := etcd.Connect(s.t.Context(), s.config(s.Secret(s.t, "root")))
	testenv.Must(s.t, err)
	s.t.Cleanup(session.Close)
	return session
}

func (s *server) try(
	owner etcd.Owner, options etcd.Options, tenants ...etcd.Tenant,
) (changes []string, problems diag.Problems) {
	options.Report = func(_, change string) { changes = append(changes, change) }
	problems = s.session.Apply(s.t.Context(), owner, tenants, options)
	return changes, problems
}

func (s *server) apply(tenants ...etcd.Tenant) []string {
	s.t.Helper()
	changes, problems := s.try(prod, etcd.Options{}, tenants...)
	testenv.Must(s.t, problems.Err())
	return changes
}

// refuses checks the error, and that nothing at all was written.
func (s *server) refuses(want string, owner etcd.Owner, options etcd.Options, t etcd.Tenant) {
	s.t.Helper()
	before := s.revisions()
	_, problems := s.try(owner, options, t)
	wantError(s.t, problems.Err(), want)
	if after := s.revisions(); after != before {
		s.t.Errorf("a refusal wrote to etcd: %s, then %s", before, after)
	}
}

func (s *server) revisions() string {
	s.t.Helper()
	response, err := s.Root.Get(s.t.Context(), "any")
	testenv.Must(s.t, err)
	return fmt.Sprintf("keys at %d, auth at %d", response.Header.Revision, s.AuthRevision(s.t))
}

// did checks the result of one call made as root.
func (s *server) did(_ any, err error) {
	s.t.Helper()
	testenv.Must(s.t, err)
}

func (s *server) grant(role, start, end string) {
	s.t.Helper()
	_, _ = s.Root.RoleAdd(s.t.Context(), role) // It may exist; the grant fails if it does not.
	s.did(s.Root.RoleGrantPermission(s.t.Context(), role, start, end, clientv3.PermissionType(clientv3.PermReadWrite)))
}

func (s *server) count(prefix string) int64 {
	s.t.Helper()
	response, err := s.Root.Get(s.t.Context(), prefix, clientv3.WithPrefix(), clientv3.WithCountOnly())
	testenv.Must(s.t, err)
	return response.Count
}

// rights lists every user but root and every role, a line each, straight from etcd.
func (s *server) rights() []string {
	s.t.Helper()
	ctx := s.t.Context()
	var lines []string
	users, err := s.Root.UserList(ctx)
	testenv.Must(s.t, err)
	for _, name := range slices.DeleteFunc(users.Users, func(name string) bool { return name == "root" }) {
		user, err := s.Root.UserGet(ctx, name)
		testenv.Must(s.t, err)
		lines = append(lines, "user "+name)
		for _, role := range user.Roles {
			lines = append(lines, "user "+name+" has "+role)
		}
	}
	roles, err := s.Root.RoleList(ctx)
	testenv.Must(s.t, err)
	for _, name := range roles.Roles {
		role, err := s.Root.RoleGet(ctx, name)
		testenv.Must(s.t, err)
		lines = append(lines, "role "+name)
		for _, grant := range role.Perm {
			lines = append(lines, fmt.Sprintf("role %s may %v %s to %s", name, grant.PermType, grant.Key, grant.RangeEnd))
		}
	}
	slices.Sort(lines)
	return lines
}

func rightsOf(tenants ...etcd.Tenant) []string {
	var lines []string
	for _, t := range tenants {
		if name := "_" + t.Namespace; !t.Retired {
			lines = append(lines, "user "+name, "user "+name+" has "+name, "role "+name,
				fmt.Sprintf("role %s may READWRITE %s/ to %s0", name, t.Prefix, t.Prefix))
		}
	}
	slices.Sort(lines)
	return lines
}

// hasExactly checks that etcd holds these tenants' rights and no others, and that Verify agrees.
func (s *server) hasExactly(tenants ...etcd.Tenant) {
	s.t.Helper()
	same(s.t, rightsOf(tenants...), s.rights())
	same(s.t, nil, s.verify(tenants...))
}

func (s *server) verify(tenants ...etcd.Tenant) []string {
	s.t.Helper()
	findings, err := s.session.Verify(s.t.Context(), prod, tenants)
	testenv.Must(s.t, err)
	return texts(findings)
}

func texts(findings []etcd.Finding) []string {
	var lines []string
	for _, finding := range findings {
		lines = append(lines, finding.Kind+" "+finding.Namespace+": "+finding.Message)
	}
	return lines
}

func same(t *testing.T, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
