package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

// etcdServer is an etcd of real processes, with TLS.
type etcdServer struct {
	etcdtest.Access
	root     *clientv3.Client
	adminDir string
	metrics  string
	// keys is the folder of the members' ca.crt, tls.crt and tls.key.
	keys   string
	starts []func() (kill func())
	kills  []func()
}

func etcdEachRelease(t *testing.T, test func(t *testing.T, release, program string)) {
	t.Helper()
	t.Parallel()
	for release, program := range suite.EtcdPrograms(t) {
		t.Run(release, func(t *testing.T) { test(t, release, program) })
	}
}

// etcdStart starts an etcd whose authentication is still off.
func etcdStart(t *testing.T, program string, members int) *etcdServer {
	t.Helper()
	s := &etcdServer{Access: etcdtest.Access{CA: harness.NewCA(t, "etcd")}}
	s.keys = s.SecretDir(t, "etcd", "127.0.0.1", "etcd.example")
	var peers, initial []string
	for i := range members {
		peers = append(peers, "http://"+testenv.ReserveAddress(t))
		initial = append(initial, fmt.Sprintf("m%d=%s", i, peers[i]))
	}
	for i, peer := range peers {
		endpoint := "https://" + testenv.ReserveAddress(t)
		s.Endpoints, s.metrics = append(s.Endpoints, endpoint), "http://"+testenv.ReserveAddress(t)
		args := []string{
			fmt.Sprintf("--name=m%d", i), "--data-dir=" + filepath.Join(t.TempDir(), "data"),
			"--initial-cluster=" + strings.Join(initial, ","),
			"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--listen-metrics-urls=" + s.metrics,
			"--listen-client-urls=" + endpoint, "--advertise-client-urls=" + endpoint,
			"--enable-grpc-gateway=false", "--bcrypt-cost=4",
			"--client-cert-auth", "--trusted-ca-file=" + s.keys + "/ca.crt",
			"--cert-file=" + s.keys + "/tls.crt", "--key-file=" + s.keys + "/tls.key",
		}
		s.starts = append(s.starts, func() func() { return harness.Serve(t, program, args...) })
	}
	s.restart(t)
	s.root, s.adminDir = s.Client(t, "root"), s.SecretDir(t, "root")
	return s
}

// restart starts every member, on the data that it has.
func (s *etcdServer) restart(t *testing.T) {
	t.Helper()
	for _, kill := range s.kills {
		kill()
	}
	s.kills = nil
	for _, start := range s.starts {
		s.kills = append(s.kills, start())
	}
	harness.Eventually(t, "etcd is healthy", func() error {
		_, err := etcdGet(t, s.metrics+"/health")
		return err
	})
}

func etcdStartWithAuth(t *testing.T, program string, members int) *etcdServer {
	t.Helper()
	s := etcdStart(t, program, members)
	etcdtest.EnableAuth(t, s.root)
	return s
}

func etcdGet(t *testing.T, url string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	harness.Must(t, err)
	// A transport of its own, so that no proxy setting applies.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

// authRevision reads the metric, since 3.4 has no call for it.
func (s *etcdServer) authRevision(t *testing.T) string {
	t.Helper()
	metrics, err := etcdGet(t, s.metrics+"/metrics")
	harness.Must(t, err)
	found := regexp.MustCompile(`(?m)^etcd_debugging_auth_revision (.+)$`).FindStringSubmatch(metrics)
	if found == nil {
		t.Fatal("etcd does not report its auth revision")
	}
	return found[1]
}

// etcdSet returns a TenantSet on one etcd. Tenants are YAML, each on one line.
func etcdSet(endpoints []string, entry string, tenants ...string) string {
	return fmt.Sprintf(`apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod
  images: {tenantset: registry.example.com/tenantset:v1}
  operators: [{name: modelmesh}]
  etcd:
    - {name: main, endpoints: ["%s"], adminSecretRef: {name: etcd-admin}, restart: Reloader, %s}
  defaults: {etcd: {cluster: main}}
  tenants:
    - %s
`, strings.Join(endpoints, `", "`), entry, strings.Join(tenants, "\n    - "))
}

const etcdByCertManager = "credentials: {certManager: {issuerRef: {name: etcd-clients}}}"
