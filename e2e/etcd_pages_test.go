package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
	"tenantset.dev/tenantset/internal/testenv"
)

// etcdPage runs the commands of a page in docs/, against servers of the test's own.
type etcdPage struct {
	text  string
	shell harness.Command
}

func etcdOpenPage(t *testing.T, name string, server *etcdServer, env ...string) etcdPage {
	t.Helper()
	dir := t.TempDir()
	harness.Must(t, os.Symlink(filepath.Join(testenv.Root(t), "fixtures"), filepath.Join(dir, "fixtures")))
	path := []string{filepath.Dir(suite.Binary(t)), filepath.Dir(harness.Program(t, "kubectl")), os.Getenv("PATH")}
	return etcdPage{
		text: harness.ReadFile(t, filepath.Join(testenv.Root(t), "docs", name)),
		shell: harness.Command{Dir: dir, Env: append([]string{
			"PATH=" + strings.Join(path, ":"), "ETCD=" + server.Endpoints[0], "ADMIN=" + server.adminDir,
			"KUBECONFIG=" + os.DevNull, "KUBECACHEDIR=" + t.TempDir(),
		}, env...)},
	}
}

var etcdPageBlock = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

// run runs the sh blocks under a heading, and looks for the lines of the text block below each.
func (p etcdPage) run(t *testing.T, heading string) {
	t.Helper()
	_, section, _ := strings.Cut(p.text, "\n## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := etcdPageBlock.FindAllStringSubmatch(section, -1)
	if len(blocks) == 0 {
		t.Fatalf("there are no commands under %q", heading)
	}
	for _, block := range blocks {
		output := p.shell.Output(t, "bash", "-euo", "pipefail", "-c", block[1])
		for want := range strings.SplitSeq(block[2], "...\n") {
			if !strings.Contains(output, want) {
				t.Errorf("%s: the page shows\n%s\nand the output is\n%s", heading, want, output)
			}
		}
	}
}

func TestEtcdCommandsPage(t *testing.T) {
	t.Parallel()
	page := etcdOpenPage(t, "etcd-commands.md", etcdStartWithAuth(t, harness.EtcdPrograms(t)["3.7"], 1))
	for _, heading := range []string{"apply", "verify", "revoke"} {
		page.run(t, heading)
	}
}

const (
	etcdOldPrefix = "modelmesh-serving/mm_ns/legacy"
	etcdOldSecret = `{apiVersion: v1, kind: Secret, metadata: {name: model-serving-etcd, namespace: %s},
  stringData: {etcd_connection: '{"endpoints":"https://etcd.modelmesh-serving.svc:2379","root_prefix":"%s","userid":"root","password":"copied"}'}}`
)

// etcdOldInstall returns a cluster with upstream's cluster-scope ModelMesh, which serves the namespace legacy.
func etcdOldInstall(t *testing.T, options harness.Options) *harness.Cluster {
	t.Helper()
	cluster := harness.StartCluster(t, options)
	cluster.InstallCRDs(t, "cert-manager.io")
	cluster.CreateNamespaces(t, "modelmesh-serving", "old-team")
	cluster.Apply(t, harness.ParseOne(t, `{apiVersion: v1, kind: Namespace, metadata: {name: legacy, labels: {modelmesh-enabled: "true"}}}`))
	const folder = "modelmesh/cluster-scope/"
	install := harness.Upstream(t, folder+"10-rbac.yaml", folder+"20-crds-controller-webhook.yaml", folder+"30-runtimes.yaml")
	cluster.Apply(t, install.Except("ValidatingWebhookConfiguration")...)
	cluster.Apply(t, install.Kind("ValidatingWebhookConfiguration")...)
	return cluster
}

func TestModelMeshMigrationPage(t *testing.T) {
	t.Parallel()
	server, cluster := etcdStartWithAuth(t, harness.EtcdPrograms(t)["3.7"], 1), etcdOldInstall(t, harness.Options{})
	page := etcdOpenPage(t, "migrating-modelmesh.md", server,
		"KUBECONFIG="+cluster.Kubeconfig, "NEW_PASSWORD="+harness.WriteFile(t, t.TempDir(), "password", "changed\n"))
	for _, prefix := range []string{etcdOldPrefix, etcdOldPrefix + "2"} {
		_, err := server.root.Put(t.Context(), prefix+"/model", "from before")
		harness.Must(t, err)
	}
	copySecret := func() {
		secret := harness.ParseOne(t, fmt.Sprintf(etcdOldSecret, "legacy", etcdOldPrefix))
		harness.Must(t, cluster.Client.Create(t.Context(), secret))
	}
	connection := func() string {
		secret := cluster.List(t, "v1", "Secret", "legacy").Named("model-serving-etcd").One(t)
		return string(harness.As[corev1.Secret](t, secret).Data["etcd_connection"])
	}
	oldWebhookBlocks := func() {
		harness.Eventually(t, "the old webhook refuses a runtime", func() error {
			runtime := harness.ParseOne(t, `{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, metadata: {name: r, namespace: legacy}, spec: {containers: []}}`)
			if err := cluster.TryApply(t, runtime, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
				return fmt.Errorf("got %w", err)
			}
			return nil
		})
	}
	activate := func() {
		page.run(t, "3.")
		harness.Eventually(t, "the old webhook is gone", func() error {
			return cluster.TryApply(t, harness.Upstream(t, "modelmesh/cluster-scope/30-runtimes.yaml")[0], client.DryRunAll)
		})
		page.run(t, "4.")
	}

	copySecret()
	page.run(t, "1.")
	page.run(t, "2.")
	if !strings.Contains(connection(), "copied") || len(cluster.List(t, "apps/v1", "Deployment", "legacy")) > 0 {
		t.Error("the rehearsal changed the old Secret, or started a controller")
	}
	oldWebhookBlocks()
	activate()

	page.run(t, "The way back")
	oldWebhookBlocks()
	copySecret()
	activate()
	page.run(t, "5.")

	if strings.Contains(connection(), "copied") {
		t.Error("the namespace still has the old password")
	}
	if _, err := server.Login(t, "transport", "root", etcdtest.RootPassword); err == nil {
		t.Error("root's old password still logs in")
	}
	secrets := etcdSecrets{}
	secrets.issue(t, slices.Concat(cluster.List(t, "v1", "Secret", "legacy"), cluster.List(t, "cert-manager.io/v1", "Certificate", "legacy").Named("model-serving-etcd")), server.CA)
	config, prefix := secrets.connection(t, "legacy")
	// The fixture names an etcd in a cluster.
	config.Endpoints = server.Endpoints
	tenant, err := etcdtest.Dial(t, config)
	harness.Must(t, err)
	if found, err := tenant.Get(t.Context(), prefix+"/model"); err != nil || found.Count != 1 {
		t.Errorf("the model from before is gone: %v, %v", found, err)
	}
	etcdtest.Denied(t, tenant, etcdOldPrefix+"2")
}
