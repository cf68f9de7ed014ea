package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// hostSpec has names that YAML 1.1 takes for a boolean and a number, and text that a host might rewrite.
const hostSpec = `spec:
  mesh: {mode: Sidecar}
  operators:
    - name: modelmesh
    - {name: seldon, profile: seldon-core}
  defaults: {operators: [{name: modelmesh}]}
  tenants:
    - name: "1e3"
      namespaceAnnotations: {note: "${HOME} costs $$5", answer: "on"}
      operators: [{name: seldon}]
    - name: "no"
`

// workdir is a copy of one folder of kustomize-plugin/.
type workdir struct {
	harness.Command
	t *testing.T
}

// copyExample gives the TenantSet another spec, and has the host find the binary or the image that was built here.
func copyExample(t *testing.T, name, spec string) workdir {
	t.Helper()
	w := workdir{t: t, Command: harness.Command{Dir: filepath.Join(t.TempDir(), name)}}
	harness.Must(t, os.CopyFS(w.Dir, os.DirFS(filepath.Join(testenv.Root(t), "kustomize-plugin", name))))
	w.setSpec(spec)
	w.Env = []string{
		"PATH=" + filepath.Dir(suite.Binary(t)) + ":" + os.Getenv("PATH"),
		"KUSTOMIZE_PLUGIN_HOME=" + filepath.Join(w.Dir, "plugins"),
	}
	filesWithImage := map[string]string{"container": "tenantset.yaml", "kpt-container": "Kptfile"}
	if file, isContainer := filesWithImage[name]; isContainer {
		w.Env = suite.Podman(t).Env
		w.replace(file, "registry.example.com/tenantset:v0.1.0", suite.Image(t))
	}
	return w
}

func (w workdir) read(file string) string { return harness.ReadFile(w.t, filepath.Join(w.Dir, file)) }

func (w workdir) replace(file, old, replacement string) {
	w.t.Helper()
	if !strings.Contains(w.read(file), old) {
		w.t.Fatalf("%s has no %q", file, old)
	}
	harness.WriteFile(w.t, w.Dir, file, strings.Replace(w.read(file), old, replacement, 1))
}

func (w workdir) setSpec(spec string) {
	head, _, _ := strings.Cut(w.read("tenantset.yaml"), "\nspec:\n")
	harness.WriteFile(w.t, w.Dir, "tenantset.yaml", head+"\n"+spec)
}

func (w workdir) rendered(flags ...string) harness.Objects {
	return suite.RenderPath(w.t, filepath.Join(w.Dir, "tenantset.yaml"), flags...)
}

func (w workdir) mustFail(want, program string, args ...string) {
	w.t.Helper()
	result := w.Run(w.t, program, args...)
	if result.Code == 0 || result.Stdout != "" || !strings.Contains(result.Stderr, want) {
		w.t.Errorf("want a failure with %q and no output, got exit %d\n%.500s\n%s",
			want, result.Code, result.Stdout, result.Stderr)
	}
}

func (w workdir) files() map[string]string { return testenv.Files(w.t, w.Dir) }

// packageObjects returns what would be applied of a kpt package.
func (w workdir) packageObjects() (objects harness.Objects) {
	for _, text := range w.files() {
		objects = append(objects, harness.Parse(w.t, text)...)
	}
	return objects.Where(func(o *harness.Object) bool {
		return o.GetAnnotations()["config.kubernetes.io/local-config"] != "true"
	})
}

func checkSameObjects(t *testing.T, want, got harness.Objects) {
	t.Helper()
	index := func(objects harness.Objects) map[string][]any {
		byName := map[string][]any{}
		for _, object := range objects {
			byName[harness.Describe(object)] = append(byName[harness.Describe(object)], object.Object)
		}
		return byName
	}
	if diff := cmp.Diff(index(want), index(got)); diff != "" || len(want) == 0 {
		t.Errorf("%d objects differ from the %d of render (-render +host):\n%.4000s", len(got), len(want), diff)
	}
}

func kustomizeBuild(flags ...string) []string {
	return append([]string{"build", "--enable-alpha-plugins", "."}, flags...)
}

func TestKustomizeYieldsWhatRenderDoes(t *testing.T) {
	kubectl := []string{"kustomize", "--enable-alpha-plugins", "."}
	for _, host := range []struct {
		example, program string
		args             []string
		transforms       bool
	}{
		{"exec", "kustomize", kustomizeBuild("--enable-exec"), false},
		{"transformer", "kustomize", kustomizeBuild("--enable-exec"), true},
		{"container", "kustomize", kustomizeBuild(), false},
		{"container", "kubectl", kubectl, true},
		{"legacy", "kubectl", kubectl, false},
		{"legacy", "kustomize", kustomizeBuild(), true},
	} {
		t.Run(host.example+" under "+host.program, func(t *testing.T) {
			w := copyExample(t, host.example, hostSpec)
			want := w.rendered()
			if host.transforms {
				notice := harness.ReadFile(t, filepath.Join(testenv.Root(t), "kustomize-plugin/transformer/notice.yaml"))
				harness.WriteFile(t, w.Dir, "notice.yaml", notice)
				want = append(want, harness.ParseOne(t, notice))
			}
			if host.transforms && host.example != "transformer" {
				w.replace("kustomization.yaml", "generators:", "resources: [notice.yaml]\ntransformers:")
			}
			checkSameObjects(t, want, harness.Parse(t, w.Output(t, host.program, host.args...)))

			w.replace("tenantset.yaml", `name: "no"`, "name: No-Such-Name")
			w.mustFail("spec.tenants[1].name", host.program, host.args...)
		})
	}
}

func TestKustomizeFailsWithoutEnableExec(t *testing.T) {
	for _, name := range []string{"exec", "transformer"} {
		w := copyExample(t, name, hostSpec)
		w.mustFail("TenantSetRanWithEnableExec", "kustomize", kustomizeBuild()...)
		w.mustFail("TenantSetRanWithEnableExec", "kubectl", "kustomize", "--enable-alpha-plugins", ".")

		// The guard is needed: without it, the build succeeds with no tenant.
		w.replace("kustomization.yaml", "  - must-have-run.yaml", "")
		if objects := harness.Parse(t, w.Output(t, "kustomize", kustomizeBuild()...)); len(objects.Kind("Namespace")) > 0 {
			t.Error("kustomize ran the function without --enable-exec")
		}
	}
}

func TestKustomizeSelectsUnits(t *testing.T) {
	w := copyExample(t, "exec", hostSpec)
	w.Env = append(w.Env, "TENANTSET_ONLY=no")
	checkSameObjects(t, w.rendered("--only=no"),
		harness.Parse(t, w.Output(t, "kustomize", kustomizeBuild("--enable-exec")...)))

	w = copyExample(t, "container", hostSpec)
	w.replace("tenantset.yaml", "      container:\n", "      container:\n        envs: [TENANTSET_ONLY=no]\n")
	checkSameObjects(t, w.rendered("--only=no"), harness.Parse(t, w.Output(t, "kustomize", kustomizeBuild()...)))
}

const hostSourceSpec = `spec:
  operators: [{name: kuberay, source: vendor/ray}]
  tenants: [{name: fraud}]
`

func TestHostsReadSourcesAndTenantFiles(t *testing.T) {
	prepare := func(name string) (workdir, harness.Objects) {
		w := copyExample(t, name, hostSourceSpec)
		install := harness.ReadFile(t, testenv.Upstream(t, "operators/kuberay/install.slim.yaml"))
		harness.WriteFile(t, w.Dir, "vendor/ray/install.yaml", install)
		harness.WriteFile(t, w.Dir, "vendor/ray/kustomization.yaml", `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
metadata: {name: ray}
resources: [install.yaml]
`)
		harness.WriteFile(t, w.Dir, "tenants/fraud.yaml", `apiVersion: tenantset.dev/v1alpha1
kind: Tenant
metadata: {name: fraud, `+kptLocal+`}
spec: {admins: [{kind: Group, name: fraud-team}]}
`)
		want := suite.RenderPath(t, w.Dir)
		want.Kind("RoleBinding").Named("tenantset-admin").One(t)
		return w, want
	}

	w, want := prepare("transformer")
	w.replace("kustomization.yaml", "notice.yaml", "tenants/fraud.yaml")
	checkSameObjects(t, want, harness.Parse(t, w.Output(t, "kustomize", kustomizeBuild("--enable-exec")...)))

	// A container sees no disk, so there the install is among the resources.
	w, want = prepare("container")
	harness.WriteFile(t, w.Dir, "items/kustomization.yaml", `resources: [../vendor/ray]
metadata: {name: items}
transformers:
- |
  apiVersion: builtin
  kind: AnnotationsTransformer
  metadata: {name: mark}
  annotations: {tenantset.dev/source: vendor/ray}
  fieldSpecs: [{path: metadata/annotations, create: true}]
`)
	w.replace("kustomization.yaml", "generators:", "resources: [items, tenants/fraud.yaml]\ntransformers:")
	checkSameObjects(t, want, harness.Parse(t, w.Output(t, "kustomize", kustomizeBuild()...)))

	w, want = prepare("kpt-exec")
	w.Output(t, "kpt", "fn", "render", "--allow-exec")
	first := w.files()
	checkSameObjects(t, want, w.packageObjects())
	// The commands still read the source, which is now marked local.
	checkSameObjects(t, want, suite.RenderPath(t, w.Dir))
	w.Output(t, "kpt", "fn", "render", "--allow-exec")
	if diff := cmp.Diff(first, w.files()); diff != "" {
		t.Errorf("the second render differs:\n%.3000s", diff)
	}
}

const kptForeignItem = `# Mine.
apiVersion: v1
kind: ConfigMap
metadata:
  name: 'mine' # stays
  namespace: default
data: {answer: "no"}
`

func TestKptRendersAPackage(t *testing.T) {
	for name, flag := range map[string]string{"kpt-exec": "--allow-exec", "kpt-container": "--image-pull-policy=never"} {
		t.Run(name, func(t *testing.T) {
			w := copyExample(t, name, hostSpec)
			render := []string{"fn", "render", flag}
			harness.WriteFile(t, w.Dir, "tenants/no/mine.yaml", kptForeignItem)
			input := w.files()
			w.Output(t, "kpt", render...)
			checkSameObjects(t, append(w.rendered(), harness.ParseOne(t, kptForeignItem)), w.packageObjects())
			first := w.files()
			for file, text := range input {
				if first[file] != text {
					t.Errorf("%s changed:\n%s", file, first[file])
				}
			}
			w.Output(t, "kpt", render...)
			if diff := cmp.Diff(first, w.files()); diff != "" {
				t.Errorf("the second render differs:\n%.3000s", diff)
			}

			const entry = "    - name: \"no\"\n"
			without, results := strings.Replace(hostSpec, entry, "", 1), t.TempDir()
			w.setSpec(without)
			w.mustFail("tenant no (namespace no) is gone and was not retired",
				"kpt", slices.Concat(render, []string{"--results-dir", results})...)
			saved := harness.ReadFile(t, filepath.Join(results, "results.yaml"))
			if !strings.Contains(saved, "path: spec.tenants\n") {
				t.Errorf("the results have no field path:\n%s", saved)
			}
			if w.setSpec(hostSpec); !cmp.Equal(first, w.files()) {
				t.Error("a refused render changed files")
			}

			for _, spec := range []string{hostSpec + "      state: Retired\n", without} {
				w.setSpec(spec)
				w.Output(t, "kpt", render...)
				checkSameObjects(t, append(w.rendered(), harness.ParseOne(t, kptForeignItem)), w.packageObjects())
			}
		})
	}
}
