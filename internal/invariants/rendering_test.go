package invariants_test

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const (
	setLabel    = "tenantset.dev/set"
	tenantLabel = "tenantset.dev/tenant"
)

func must(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tempDir returns a folder that lasts for one case.
func tempDir(t *rapid.T) string {
	dir, err := os.MkdirTemp("", "invariants")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

type result struct {
	code           int
	stdout, stderr string
}

func run(t *rapid.T, stdin []byte, args ...string) result {
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), args, bytes.NewReader(stdin), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

// write returns a new folder with a set's files.
func write(t *rapid.T, set *v1alpha1.TenantSet) string { return randomset.Write(t, tempDir(t), set) }

// rendering is a valid set and the tree that render --out makes of it. Checks change neither.
type rendering struct {
	set  *v1alpha1.TenantSet
	tree string
	// files is the tree's text, by path.
	files  map[string]string
	parsed []object
	seen   tally
}

func render(t *rapid.T, set *v1alpha1.TenantSet) *rendering {
	t.Logf("rendering:\n%s", randomset.YAML(t, set))
	tree := tempDir(t)
	if got := run(t, nil, "render", write(t, set), "--out", tree); got.code != 0 {
		t.Fatalf("a valid set exits %d:\n%s", got.code, got.stderr)
	}
	return &rendering{set: set, tree: tree, files: readFiles(t, tree)}
}

func readFiles(t *rapid.T, dir string) map[string]string {
	files, top := map[string]string{}, os.DirFS(dir)
	must(t, fs.WalkDir(top, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(top, file)
		files[file] = string(text)
		return err
	}))
	return files
}

// withTenants returns a copy of a set that has these tenants.
func withTenants(set *v1alpha1.TenantSet, tenants ...v1alpha1.Tenant) *v1alpha1.TenantSet {
	changed := *set
	changed.Spec.Tenants = tenants
	return &changed
}

// object is one manifest of a tree, as Kubernetes reads it: under YAML 1.1.
type object struct {
	*unstructured.Unstructured
	// unit is shared, delivery or a tenant's name.
	unit, text string
}

// String tells an object from every other in a cluster.
func (o object) String() string {
	return o.GroupVersionKind().GroupKind().String() + " " + o.GetNamespace() + "/" + o.GetName()
}

func (o object) metadata(t *rapid.T) metav1.ObjectMeta {
	return decode[metav1.PartialObjectMetadata](t, o).ObjectMeta
}

func decode[T any](t *rapid.T, o object) (typed T) {
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &typed); err != nil {
		t.Fatalf("%s: %v", o, err)
	}
	return typed
}

// objects returns all that the tree applies.
func (r *rendering) objects(t *rapid.T) []object {
	if r.parsed != nil {
		return r.parsed
	}
	for _, file := range slices.Sorted(maps.Keys(r.files)) {
		if name := path.Base(file); name == "kustomization.yaml" || strings.HasPrefix(name, ".") {
			continue
		}
		unit, _, _ := strings.Cut(strings.TrimPrefix(file, "tenants/"), "/")
		// A comment comes before the first document.
		for _, text := range strings.Split(r.files[file], "\n---\n")[1:] {
			o := object{Unstructured: &unstructured.Unstructured{}, unit: unit, text: text + "\n"}
			must(t, yaml.Unmarshal([]byte(o.text), &o.Object))
			r.parsed = append(r.parsed, o)
		}
	}
	if len(r.parsed) == 0 {
		t.Fatal("the tree has no object")
	}
	return r.parsed
}
