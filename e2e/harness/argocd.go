package harness

import (
	"errors"
	"net"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"tenantset.dev/tenantset/internal/testenv"
)

// ArgoNamespace is where Argo CD's settings and Applications are.
const ArgoNamespace = "argocd"

// These are in Argo CD's own network namespace, so their ports are always free.
const (
	gitAddress        = "127.0.0.1:8000"
	redisAddress      = "127.0.0.1:6379"
	repoServerAddress = "127.0.0.1:8081"
)

// argoSettings is what argocd-server would create. It holds no setting: our output must not need one.
const argoSettings = `
{apiVersion: v1, kind: ConfigMap,
 metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: v1, kind: Secret, stringData: {server.secretkey: unused},
 metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd},
 spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}]}}
`

// ArgoCD is the real application controller, ApplicationSet controller and repo server, with
// tenantset under the real plugin server, Redis and a Git server. They run in a network
// namespace that reaches only the API server, because the first listens on every address.
type ArgoCD struct {
	*Cluster
	dir     string
	network *network
	env     []string
}

// StartArgoCD runs Argo CD for a cluster until the test ends. A cluster can have one at a time.
func (s *Suite) StartArgoCD(t testing.TB, cluster *Cluster) *ArgoCD {
	t.Helper()
	// A socket's path may have 107 bytes, which a folder named after the test can exceed.
	dir, err := os.MkdirTemp(s.folder(t, "argocd"), "") //nolint:usetesting // See above.
	Must(t, err)
	a := &ArgoCD{Cluster: cluster, dir: dir, network: newNetwork(t)}
	server, err := url.Parse(cluster.Config.Host)
	Must(t, err)
	a.network.admit(t, server.Host)
	a.env = a.environment(t, s.Binary(t))
	cluster.CreateNamespaces(t, ArgoNamespace)
	cluster.Apply(t, Parse(t, argoSettings)...)

	a.serveGit(t)
	a.run(t, "redis-server", "redis-server", "--bind", "127.0.0.1", "--save", "", "--appendonly", "no")
	a.run(t, "argocd-cmp-server", "argocd", "--config-dir-path="+filepath.Join(testenv.Root(t), "kustomize-plugin/argocd"))
	a.run(t, "argocd-repo-server", "argocd", "--disable-tls", "--redis="+redisAddress, "--revision-cache-expiration=2s")
	a.awaitServers(t)
	repoServer := []string{"--repo-server=" + repoServerAddress, "--repo-server-plaintext", "--redis=" + redisAddress}
	a.run(t, "argocd-application-controller", "argocd", repoServer...)
	a.run(t, "argocd-applicationset-controller", "argocd",
		"--argocd-repo-server="+repoServerAddress, "--repo-server-plaintext", "--probe-addr=0", "--metrics-addr=0")
	return a
}

// environment keeps Argo CD's files in its folder, and passes on nothing of the test's own environment.
func (a *ArgoCD) environment(t testing.TB, tenantset string) []string {
	t.Helper()
	config, err := clientcmd.LoadFromFile(a.Kubeconfig)
	Must(t, err)
	config.Contexts[config.CurrentContext].Namespace = ArgoNamespace
	kubeconfig := filepath.Join(a.dir, "kubeconfig")
	Must(t, clientcmd.WriteToFile(*config, kubeconfig))

	path := []string{filepath.Dir(tenantset), filepath.Dir(Program(t, "kustomize")), filepath.Dir(Program(t, "git"))}
	env := []string{
		"PATH=" + strings.Join(path, ":"), "KUBECONFIG=" + kubeconfig,
		// https://kubernetes.default.svc then means the server of KUBECONFIG.
		"ARGOCD_FAKE_IN_CLUSTER=true",
		"ARGOCD_GPG_ENABLED=false", "ARGOCD_ASK_PASS_SOCK=" + filepath.Join(a.dir, "askpass.sock"),
	}
	for variable, folder := range map[string]string{
		"HOME": "home", "TMPDIR": "tmp", "ARGOCD_PLUGINSOCKFILEPATH": "plugins", "ARGOCD_CMP_WORKDIR": "work",
		"ARGOCD_SSH_DATA_PATH": "ssh", "ARGOCD_TLS_DATA_PATH": "tls", "ARGOCD_APP_CONF_PATH": "config",
	} {
		Must(t, os.Mkdir(filepath.Join(a.dir, folder), 0o750))
		env = append(env, variable+"="+filepath.Join(a.dir, folder))
	}
	return env
}

// run starts one component. The program argocd is whichever one it is told to be.
func (a *ArgoCD) run(t testing.TB, component, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(Program(t, program), args...) //nolint:noctx // It must outlive the test's own clean-up.
	cmd.Dir, cmd.Env = a.dir, append([]string{"ARGOCD_BINARY_NAME=" + component}, a.env...)
	log := filepath.Join(a.dir, component+".log")
	var stop func() error
	Must(t, a.network.inside(func() (err error) {
		stop, err = startServer(cmd, log)
		return err
	}))
	t.Cleanup(func() {
		if err := stop(); err != nil || t.Failed() {
			t.Logf("%s (%v) wrote:\n%s", component, err, tail(ReadFile(t, log)))
		}
	})
}

// awaitServers keeps the controllers from caching an error of a server that has not started.
func (a *ArgoCD) awaitServers(t testing.TB) {
	t.Helper()
	Eventually(t, "Argo CD's servers listen", func() error {
		for _, address := range []string{redisAddress, repoServerAddress} {
			connection, err := a.network.dial(t.Context(), "tcp", address)
			if err != nil {
				return err
			}
			Must(t, connection.Close())
		}
		if sockets, err := filepath.Glob(filepath.Join(a.dir, "plugins", "*.sock")); len(sockets) == 0 {
			return errors.Join(err, errors.New("the plugin server has no socket"))
		}
		return nil
	})
}

func (a *ArgoCD) repositories() string { return filepath.Join(a.dir, "git") }

func (a *ArgoCD) serveGit(t testing.TB) {
	t.Helper()
	var listener net.Listener
	Must(t, a.network.inside(func() (err error) {
		listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", gitAddress)
		return err
	}))
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: &cgi.Handler{
		Path: Program(t, "git"), Args: []string{"http-backend"}, Dir: a.dir,
		Env: []string{"GIT_PROJECT_ROOT=" + a.repositories(), "GIT_HTTP_EXPORT_ALL=1"},
	}}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
}
