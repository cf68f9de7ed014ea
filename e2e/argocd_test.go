package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// These tests cover the plugin's sidecar, which the real Argo CD of the other tests runs as a plain process.

func textAt(object map[string]any, path ...string) string {
	text, _, _ := unstructured.NestedString(object, path...)
	return text
}

func listAt(object map[string]any, path ...string) []any {
	list, _, _ := unstructured.NestedSlice(object, path...)
	return list
}

func argoPlugin(t *testing.T) map[string]any {
	t.Helper()
	path := filepath.Join(testenv.Root(t), "kustomize-plugin/argocd/plugin.yaml")
	return harness.ParseOne(t, harness.ReadFile(t, path)).Object
}

// argoGenerate runs plugin.yaml's command as the sidecar does: in the image, as
// uid 999, in the Application's folder of a copy whose files are not executable.
func argoGenerate(t *testing.T, repository, folder string, parameters any) harness.Result {
	t.Helper()
	plugin := argoPlugin(t)
	pattern := filepath.Join(repository, folder, textAt(plugin, "spec", "discover", "fileName"))
	if found, _ := filepath.Glob(pattern); len(found) == 0 {
		t.Fatalf("the plugin does not discover %s", folder)
	}
	harness.Must(t, os.Chmod(repository, 0o755))
	command, _ := json.Marshal(listAt(plugin, "spec", "generate", "command"))
	encoded, _ := json.Marshal(parameters)
	return harness.Command{Env: suite.Podman(t).Env}.Run(t, "podman", "run",
		"--rm", "--network=none", "--user=999", "--read-only", "--cap-drop=all",
		"--volume="+repository+":/repository:ro,noexec", "--workdir=/repository/"+folder, "--entrypoint="+string(command),
		"--env=ARGOCD_APP_PARAMETERS="+string(encoded), "--env=ARGOCD_APP_SOURCE_PATH="+folder, suite.Image(t))
}

func TestArgoCDPluginImageYieldsWhatRenderDoes(t *testing.T) {
	repository := t.TempDir()
	set := harness.WriteFile(t, repository, "ml/tenantset.yaml",
		"apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\n"+hostSpec)
	result := argoGenerate(t, repository, "ml", nil)
	if result.Code != 0 {
		t.Fatal(result.Stderr)
	}
	checkSameObjects(t, suite.RenderPath(t, set), harness.Parse(t, result.Stdout))
}

// To Argo CD, success with no output means that everything is to be deleted.
func TestArgoCDPluginFailsRatherThanPrintsNothing(t *testing.T) {
	const head = "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\n"
	for want, input := range map[string]string{
		`no unit "gone"`:     head + hostSpec,
		"holds no TenantSet": "# emptied by a bad merge\n",
		"spec.tenants":       head + "spec: {operators: [{name: modelmesh}], tenants: []}\n",
	} {
		repository := t.TempDir()
		harness.WriteFile(t, repository, "ml/tenantset.yaml", input)
		result := argoGenerate(t, repository, "ml", []map[string]string{{"name": "only", "string": "gone"}})
		if result.Code != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, want) {
			t.Errorf("want exit 2 with %q, got %+v", want, result)
		}
	}
}

// argoRepoServer has the parts of Argo CD's Deployment that a sidecar relies on.
const argoRepoServer = `apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  selector: {matchLabels: {app: repo-server}}
  template:
    metadata: {labels: {app: repo-server}}
    spec:
      containers: [{name: argocd-repo-server, image: example.com/argocd}]
      volumes: [{name: var-files, emptyDir: {}}, {name: plugins, emptyDir: {}}, {name: tmp, emptyDir: {}}]
`

func TestArgoCDSidecarPatch(t *testing.T) {
	dir := t.TempDir()
	component := os.DirFS(filepath.Join(testenv.Root(t), "kustomize-plugin/argocd"))
	harness.Must(t, os.CopyFS(filepath.Join(dir, "tenantset"), component))
	harness.WriteFile(t, dir, "install.yaml", argoRepoServer)
	harness.WriteFile(t, dir, "kustomization.yaml", `namespace: argocd
resources: [install.yaml]
components: [tenantset]
`)
	objects := harness.Parse(t, harness.Command{Dir: dir}.Output(t, "kustomize", "build"))
	cluster := suite.Cluster(t)
	cluster.CreateNamespaces(t, "argocd")
	for _, object := range objects {
		harness.Must(t, cluster.TryApply(t, object, client.DryRunAll))
	}
	pod := harness.As[appsv1.Deployment](t, objects.Kind("Deployment").One(t)).Spec.Template.Spec
	if len(pod.Containers) != 2 || *pod.Containers[0].SecurityContext.RunAsUser != 999 {
		t.Errorf("want the repo server and a sidecar of uid 999, got %+v", pod.Containers)
	}
	mounted := objects.Kind("ConfigMap").Named(pod.Volumes[0].ConfigMap.Name).One(t)
	if textAt(mounted.Object, "data", "plugin.yaml") == "" {
		t.Error("the sidecar's ConfigMap has no plugin.yaml")
	}
}
