package harness

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"tenantset.dev/tenantset/internal/testenv"
)

// Options are what a cluster of a test's own can have besides.
type Options struct {
	// Audit records the requests of ServiceAccounts, for Cluster.Requests.
	Audit bool
	// Controllers is more of kube-controller-manager's to run. A Node runs them all.
	Controllers []string
}

// Cluster is a kube-apiserver with RBAC and OwnerReferencesPermissionEnforcement,
// its etcd, and the controller that aggregates ClusterRoles.
type Cluster struct {
	// Config, Client and the file Kubeconfig act as a cluster administrator.
	Config     *rest.Config
	Client     client.Client
	Kubeconfig string
	// CA is the one authority that the API server trusts for a webhook without
	// a caBundle, so that no CA injector has to edit webhook configurations.
	CA *CA

	dir   string
	proxy *proxy

	crds      sync.Mutex
	installed map[string]bool
}

// StartCluster starts a cluster for this test alone.
func StartCluster(t testing.TB, options Options) *Cluster {
	t.Helper()
	return startCluster(t, t.TempDir(), options, atEndOf(t))
}

// atEndOf returns what has something stopped when a test ends.
func atEndOf(t testing.TB) func(func() error) {
	return func(stop func() error) {
		t.Cleanup(func() {
			if err := stop(); err != nil {
				t.Error(err)
			}
		})
	}
}

func startCluster(t testing.TB, dir string, options Options, onClose func(func() error)) *Cluster {
	t.Helper()
	c := &Cluster{CA: NewCA(t, "cluster"), dir: dir, proxy: newProxy(), installed: map[string]bool{}}
	onClose(c.proxy.close)

	logPath := filepath.Join(dir, "kube-apiserver.log")
	output, err := os.Create(logPath)
	Must(t, err)
	onClose(output.Close)

	environment := &envtest.Environment{
		// Otherwise a variable could point these tests at the developer's own cluster.
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: waitTimeout,
		ControlPlaneStopTimeout:  waitTimeout,
	}
	environment.ControlPlane.Etcd = c.etcd(t)
	environment.ControlPlane.APIServer = c.apiServer(t, options)
	environment.ControlPlane.APIServer.Err = output
	if c.Config, err = environment.Start(); err != nil {
		t.Fatalf("%v\n%s", errors.Join(err, environment.Stop()), tail(ReadFile(t, logPath)))
	}
	onClose(environment.Stop)

	c.Config.WarningHandler = rest.NoWarnings{}
	c.Config.QPS = -1
	c.Client, err = client.New(c.Config, client.Options{})
	Must(t, err)
	c.Kubeconfig = WriteFile(t, dir, "kubeconfig", string(environment.KubeConfig))
	c.startControllers(t, options.Controllers, onClose)
	return c
}

// etcd and apiServer reserve their ports. Those that envtest picks can go to another test before the server starts.
func (c *Cluster) etcd(t testing.TB) *envtest.Etcd {
	t.Helper()
	server := &envtest.Etcd{
		Path: c.launcher(t, "etcd"), DataDir: filepath.Join(c.dir, "etcd-data"),
		URL: &url.URL{Scheme: "http", Host: testenv.ReserveAddress(t)},
	}
	server.Configure().Set("listen-peer-urls", "http://"+testenv.ReserveAddress(t))
	return server
}

func (c *Cluster) apiServer(t testing.TB, options Options) *envtest.APIServer {
	t.Helper()
	server := &envtest.APIServer{Path: c.launcher(t, "kube-apiserver",
		"HTTPS_PROXY="+c.proxy.server.URL, "NO_PROXY=", "no_proxy=",
		"SSL_CERT_FILE="+WriteFile(t, c.dir, "ca.crt", string(c.CA.PEM)))}
	var err error
	server.Address, server.Port, err = net.SplitHostPort(testenv.ReserveAddress(t))
	Must(t, err)
	flags := server.Configure().
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "10.0.0.0/16").
		// Then the server never dials a cluster IP, which here would be somebody else's address.
		Set("enable-aggregator-routing", "true").
		Set("enable-priority-and-fairness", "false").
		Set("request-timeout", waitTimeout.String())
	if options.Audit {
		policy := WriteFile(t, c.dir, "audit-policy.yaml", auditPolicy)
		flags.Set("audit-policy-file", policy).Set("audit-log-path", c.auditLog())
	}
	return server
}

// launcher writes a script that runs a program with more variables and ends it
// when the test binary dies, neither of which envtest can do.
func (c *Cluster) launcher(t testing.TB, program string, env ...string) string {
	t.Helper()
	words := append(append([]string{Program(t, "setpriv"), "--pdeathsig", "KILL", "env"}, env...), Program(t, program))
	return WriteFile(t, c.dir, program, fmt.Sprintf("#!/bin/sh\nexec '%s' \"$@\"\n", strings.Join(words, "' '")))
}

func (c *Cluster) startControllers(t testing.TB, more []string, onClose func(func() error)) {
	t.Helper()
	//nolint:noctx // The shared cluster outlives the test that starts it.
	cmd := exec.Command(Program(t, "kube-controller-manager"), "--kubeconfig", c.Kubeconfig,
		"--controllers="+strings.Join(append(more, "clusterrole-aggregation-controller"), ","),
		"--leader-elect=false", "--secure-port=0")
	stop, err := startServer(cmd, filepath.Join(c.dir, "kube-controller-manager.log"))
	Must(t, err)
	onClose(stop)
	c.awaitAdminRole(t)
}

func (c *Cluster) awaitAdminRole(t testing.TB) {
	t.Helper()
	Eventually(t, "the admin ClusterRole is aggregated", func() error {
		var admin rbacv1.ClusterRole
		if err := c.Client.Get(t.Context(), client.ObjectKey{Name: "admin"}, &admin); err != nil {
			return err
		}
		// This right reaches admin last, by way of view and edit.
		for _, rule := range admin.Rules {
			if slices.Contains(rule.Resources, "pods/log") {
				return nil
			}
		}
		return errors.New("it lacks the rules of view")
	})
}
