package e2e

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
)

// These repeat, with real processes and on etcd 3.4, what internal/etcd shows on an embedded 3.7.

// etcdNames returns names of which each begins the next two.
func etcdNames(count int) (names, tenants []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("t%d%s", i/3, []string{"", "-a", "-a0"}[i%3]))
		tenants = append(tenants, "name: "+names[i])
	}
	return names, tenants
}

func (s *etcdServer) job(t *testing.T, verb, clusterID, namespace string) *exec.Cmd {
	return exec.CommandContext(t.Context(), suite.Binary(t), "etcd", verb,
		"--endpoints="+strings.Join(s.Endpoints, ","), "--admin-dir="+s.adminDir,
		"--cluster-id="+clusterID, "--set=ml", "--namespace="+namespace, "--prefix=tenants/"+namespace, "--timeout=3m")
}

// grants returns a namespace's role's grants, and fails the test on any but the wanted one.
func (s *etcdServer) grants(t *testing.T, namespace string) int {
	t.Helper()
	role, err := s.root.RoleGet(t.Context(), "_"+namespace)
	if err != nil {
		return 0
	}
	for _, grant := range role.Perm {
		coversPrefix := string(grant.Key) == "tenants/"+namespace+"/" &&
			string(grant.RangeEnd) == "tenants/"+namespace+"0"
		if !coversPrefix || grant.PermType != clientv3.PermReadWrite {
			t.Errorf("role _%s has the grant %v", namespace, grant)
		}
	}
	return len(role.Perm)
}

func (s *etcdServer) hasExactly(t *testing.T, names []string) {
	t.Helper()
	users, err := s.root.UserList(t.Context())
	harness.Must(t, err)
	if len(users.Users) != len(names)+1 {
		t.Errorf("etcd has %d users, want root and %d", len(users.Users), len(names))
	}
	for _, name := range names {
		user, err := s.root.UserGet(t.Context(), "_"+name)
		harness.Must(t, err)
		if !slices.Equal(user.Roles, []string{"_" + name}) || s.grants(t, name) != 1 {
			t.Errorf("user _%s has the roles %v, or its role lacks the grant", name, user.Roles)
		}
	}
}

func TestEtcd34ThreeHundredTenants(t *testing.T) {
	t.Parallel()
	s := etcdStartWithAuth(t, "etcd", 1)
	names, tenants := etcdNames(300)
	command := harness.Command{Stdin: etcdSet(s.Endpoints, etcdByCertManager, tenants...)}
	var revisions []string
	for _, want := range []string{"1500 changes made", "0 changes made"} {
		binary, began := suite.Binary(t), time.Now()
		output := command.Output(t, binary, "etcd", "apply", "-", "--admin-dir", s.adminDir)
		if !strings.HasSuffix(output, "main: 300 namespaces, "+want+"\n") {
			t.Errorf("want %s, and the output ends %q", want, output[max(0, len(output)-200):])
		}
		t.Logf("%s in %v", want, time.Since(began))
		revisions = append(revisions, s.authRevision(t))
	}
	if revisions[0] != revisions[1] {
		t.Errorf("the second apply wrote: %v", revisions)
	}
	s.hasExactly(t, names)
	for i, name := range names {
		client := s.Client(t, "_"+name)
		etcdtest.Allowed(t, client, "tenants/"+name)
		for _, neighbour := range names[i/3*3:][:3] {
			if neighbour != name {
				etcdtest.Denied(t, client, "tenants/"+neighbour)
			}
		}
		_ = client.Close()
	}
	result := command.Run(t, suite.Binary(t), "etcd", "verify", "-", "--admin-dir", s.adminDir)
	reportsRelease := strings.Contains(result.Stdout, "runs etcd 3.4.")
	if result.Code != 1 || !reportsRelease || !strings.HasSuffix(result.Stdout, ", 1 finding\n") {
		t.Errorf("verify should find only the unsafe release: %+v", result)
	}
}

func TestEtcd34FiftyJobsLoseTheirLeader(t *testing.T) {
	t.Parallel()
	s := etcdStartWithAuth(t, "etcd", 3)
	names, _ := etcdNames(50)
	killLeader := sync.OnceFunc(func() {
		for i, endpoint := range s.Endpoints {
			if status, err := s.root.Status(t.Context(), endpoint); err == nil && status.Leader == status.Header.MemberId {
				s.kills[i]()
				return
			}
		}
		t.Error("there was no leader to kill")
	})
	var group sync.WaitGroup
	for _, name := range names {
		job := s.job(t, "apply", "prod", name)
		group.Go(func() {
			if log, err := etcdFollow(job, func(line string) {
				s.grants(t, name)
				if strings.Contains(line, "add role") {
					killLeader()
				}
			}); err != nil {
				t.Errorf("%s: %v\n%s", name, err, log)
			}
		})
	}
	group.Wait()
	s.hasExactly(t, names)
}

// etcdFollow runs a Job, and calls each with every line that it prints.
func etcdFollow(job *exec.Cmd, each func(line string)) (stderr string, err error) {
	var log strings.Builder
	job.Stderr = &log
	stdout, err := job.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := job.Start(); err != nil {
		return "", err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		each(lines.Text())
	}
	err = job.Wait()
	return log.String(), err
}

func TestEtcd34JobsKilledAndOtherClusters(t *testing.T) {
	t.Parallel()
	s := etcdStartWithAuth(t, "etcd", 1)
	names, _ := etcdNames(5)
	for i, name := range names {
		job, writes := s.job(t, "apply", "prod", name), 0
		_, _ = etcdFollow(job, func(string) {
			if writes++; writes == i+1 {
				_ = job.Process.Kill()
			}
		})
		s.grants(t, name)
		harness.Must(t, s.job(t, "apply", "prod", name).Run())
	}
	before := s.authRevision(t)
	for _, verb := range []string{"apply", "revoke"} {
		output, err := s.job(t, verb, "staging", names[0]).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "has another owner") {
			t.Errorf("%s by another cluster: %v\n%s", verb, err, output)
		}
	}
	if s.authRevision(t) != before {
		t.Error("another cluster changed a user or role")
	}
	s.hasExactly(t, names)
}

func TestEtcd34OneStopsAndTheOthersTenantsWork(t *testing.T) {
	t.Parallel()
	east, west := etcdStartWithAuth(t, "etcd", 1), etcdStartWithAuth(t, "etcd", 1)
	adminDir := t.TempDir()
	harness.Must(t, os.Symlink(east.adminDir, filepath.Join(adminDir, "east")))
	harness.Must(t, os.Symlink(west.adminDir, filepath.Join(adminDir, "main")))
	second := fmt.Sprintf(`    - name: east
      endpoints: [%q]
      adminSecretRef: {name: east-admin}
      restart: Reloader
      credentials: {certManager: {issuerRef: {name: east-clients}}}
  defaults:`, east.Endpoints[0])
	set := etcdSet(west.Endpoints, etcdByCertManager, "{name: e, etcd: {cluster: east}}", "name: w")
	command := harness.Command{Stdin: strings.Replace(set, "  defaults:", second, 1)}

	command.Output(t, suite.Binary(t), "etcd", "apply", "-", "--admin-dir", adminDir, "--only", "e")
	etcdtest.Allowed(t, east.Client(t, "_e"), "tenants/e")
	east.kills[0]()
	result := command.Run(t, suite.Binary(t), "etcd", "apply", "-", "--admin-dir", adminDir, "--timeout", "5s")
	eastFailed := strings.Contains(result.Stderr, "east: gave up after 5s")
	mainApplied := strings.Contains(result.Stdout, "main: 1 namespace, 5 changes made")
	if result.Code != 2 || !eastFailed || !mainApplied {
		t.Errorf("want east to fail and main to be applied: %+v", result)
	}
	client := west.Client(t, "_w")
	etcdtest.Allowed(t, client, "tenants/w")
	etcdtest.Denied(t, client, "tenants/e")
}

// On a fleet's first sync with enableAuth, every Job finds authentication off.
func TestEtcdJobsRaceToEnableAuth(t *testing.T) {
	etcdEachRelease(t, func(t *testing.T, _, program string) {
		for _, login := range []map[string][]byte{nil, {"username": []byte("root"), "password": []byte("s3cret")}} {
			s := etcdStart(t, program, 1)
			admin := s.Secret(t, "root")
			if login != nil {
				admin = s.Secret(t, "transport")
				maps.Copy(admin, login)
			}
			s.adminDir = etcdtest.Mount(t, admin)
			names, _ := etcdNames(12)
			var group sync.WaitGroup
			for _, name := range names {
				job := s.job(t, "apply", "prod", name)
				job.Args = append(job.Args, "--enable-auth")
				group.Go(func() {
					if output, err := job.CombinedOutput(); err != nil {
						t.Errorf("%s: %v\n%s", name, err, output)
					}
				})
			}
			group.Wait()
			s.hasExactly(t, names)
			etcdtest.Denied(t, s.Client(t, "_"+names[0]), "tenants/"+names[1])
		}
	})
}
