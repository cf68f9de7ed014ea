package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// Argo CD itself does not run here. These tests hold us to its CRDs and to its contract with a plugin.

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
	return harness.ParseOne(t, harness.ReadFile(t, filepath.Join(testenv.Root(t), "kustomize-plugin/argocd/plugin.yaml"))).Object
}

// argoGenerate runs plugin.yaml's command as the sidecar does: in the image, as
// uid 999, in the Application's folder of a copy whose files are not executable.
func argoGenerate(t *testing.T, repository, folder string, parameters any) harness.Result {
	t.Helper()
	plugin := argoPlugin(t)
	if found, _ := filepath.Glob(filepath.Join(repository, folder, textAt(plugin, "spec", "discover", "fileName"))); len(found) == 0 {
		t.Fatalf("the plugin does not discover %s", folder)
	}
	harness.Must(t, os.Chmod(repository, 0o755))
	command, _ := json.Marshal(listAt(plugin, "spec", "generate", "command"))
	encoded, _ := json.Marshal(parameters)
	return harness.Command{Env: suite.Podman(t).Env}.Run(t, "podman", "run", "--rm", "--network=none", "--user=999", "--read-only", "--cap-drop=all",
		"--volume="+repository+":/repository:ro,noexec", "--workdir=/repository/"+folder, "--entrypoint="+string(command),
		"--env=ARGOCD_APP_PARAMETERS="+string(encoded), "--env=ARGOCD_APP_SOURCE_PATH="+folder, suite.Image(t))
}

// argoApplications returns the Applications among objects, and those that their ApplicationSets make.
func argoApplications(t *testing.T, objects harness.Objects, repository string) harness.Objects {
	t.Helper()
	applications := objects.Kind("Application")
	for _, set := range objects.Kind("ApplicationSet") {
		if preserved, _, _ := unstructured.NestedBool(set.Object, "spec", "syncPolicy", "preserveResourcesOnDeletion"); !preserved {
			t.Errorf("%s would give its Applications the resources finalizer", set.GetName())
		}
		elements := argoParameters(t, listAt(set.Object, "spec", "generators")[0].(map[string]any), repository)
		fields, _, _ := unstructured.NestedMap(set.Object, "spec", "template")
		maps.Copy(fields, map[string]any{"apiVersion": set.GetAPIVersion(), "kind": "Application"})
		source, _ := json.Marshal(fields)
		for _, element := range elements {
			applications = append(applications, harness.ParseOne(t, argoExpand(t, string(source), element)))
			applications[len(applications)-1].SetNamespace(set.GetNamespace())
		}
	}
	return applications
}

// argoParameters does what an ApplicationSet's generator does: git, or a matrix of git and a list.
func argoParameters(t *testing.T, generator map[string]any, repository string) (found []map[string]any) {
	t.Helper()
	for _, directory := range listAt(generator, "git", "directories") {
		folders, _ := filepath.Glob(filepath.Join(repository, textAt(directory.(map[string]any), "path")))
		for _, folder := range folders {
			found = append(found, map[string]any{"path": map[string]any{"basename": filepath.Base(folder)}})
		}
	}
	for _, file := range listAt(generator, "git", "files") {
		found = append(found, harness.Parse(t, harness.ReadFile(t, filepath.Join(repository, textAt(file.(map[string]any), "path"))))[0].Object)
	}
	if matrix := listAt(generator, "matrix", "generators"); matrix != nil {
		for _, outer := range argoParameters(t, matrix[0].(map[string]any), repository) {
			var inner []map[string]any
			harness.Must(t, yaml.Unmarshal([]byte(argoExpand(t, textAt(matrix[1].(map[string]any), "list", "elementsYaml"), outer)), &inner))
			found = append(found, inner...)
		}
	}
	return found
}

func argoExpand(t *testing.T, source string, parameters map[string]any) string {
	t.Helper()
	var text strings.Builder
	harness.Must(t, template.Must(template.New("").Option("missingkey=error").Parse(source)).Execute(&text, parameters))
	return text.String()
}

func TestArgoCDApplicationsYieldWhatRenderDoes(t *testing.T) {
	cluster := suite.Cluster(t)
	cluster.CreateNamespaces(t, "argocd")
	for name, source := range map[string]string{"tree": "path: out", "plugin": "path: ml, plugin: true"} {
		t.Run(name, func(t *testing.T) {
			repository := t.TempDir()
			set := harness.WriteFile(t, repository, "ml/tenantset.yaml", "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: "+name+"}\n"+
				hostSpec+"  delivery: {argocd: {repoURL: \"https://git.example.com/fleet.git\", "+source+"}}\n")
			harness.Command{Dir: repository}.Output(t, suite.Binary(t), "render", set, "--out=out")
			delivery := harness.Parse(t, harness.Command{Dir: repository}.Output(t, "kustomize", "build", "out/delivery"))
			checkSameObjects(t, suite.RenderPath(t, set, "--only=delivery"), delivery)
			applications := argoApplications(t, delivery, repository)
			cluster.Apply(t, slices.Concat(delivery, applications)...)

			var all harness.Objects
			for _, application := range applications {
				project := delivery.Kind("AppProject").Named(textAt(application.Object, "spec", "project")).One(t)
				if len(application.GetFinalizers())+len(project.GetFinalizers()) > 0 {
					t.Errorf("deleting %s would delete what it applied", application.GetName())
				}
				if prunes, _, _ := unstructured.NestedBool(application.Object, "spec", "syncPolicy", "automated", "prune"); prunes != (name == "tree") {
					t.Errorf("%s has prune: %v", application.GetName(), prunes)
				}
				all = append(all, argoManifests(t, repository, application)...)
			}
			if len(applications) != 3 {
				t.Errorf("got %d Applications for three units", len(applications))
			}
			checkSameObjects(t, suite.RenderPath(t, set), all)
		})
	}
}

func argoManifests(t *testing.T, repository string, application *harness.Object) harness.Objects {
	t.Helper()
	source, _, _ := unstructured.NestedMap(application.Object, "spec", "source")
	if source["plugin"] == nil {
		return harness.Parse(t, harness.Command{Dir: repository}.Output(t, "kustomize", "build", textAt(source, "path")))
	}
	plugin := argoPlugin(t)
	if name := textAt(plugin, "metadata", "name") + "-" + textAt(plugin, "spec", "version"); textAt(source, "plugin", "name") != name {
		t.Errorf("%s does not name the plugin %s", application.GetName(), name)
	}
	result := argoGenerate(t, repository, textAt(source, "path"), listAt(source, "plugin", "parameters"))
	if result.Code != 0 {
		t.Fatal(result.Stderr)
	}
	return harness.Parse(t, result.Stdout)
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
	harness.Must(t, os.CopyFS(filepath.Join(dir, "tenantset"), os.DirFS(filepath.Join(testenv.Root(t), "kustomize-plugin/argocd"))))
	harness.WriteFile(t, dir, "install.yaml", argoRepoServer)
	harness.WriteFile(t, dir, "kustomization.yaml", "namespace: argocd\nresources: [install.yaml]\ncomponents: [tenantset]\n")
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
	if mounted := objects.Kind("ConfigMap").Named(pod.Volumes[0].ConfigMap.Name).One(t); textAt(mounted.Object, "data", "plugin.yaml") == "" {
		t.Error("the sidecar's ConfigMap has no plugin.yaml")
	}
}
