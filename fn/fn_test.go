package fn_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/fn"
)

func tenantSet(spec string) string {
	return `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata:
  name: ml
  annotations: {config.kubernetes.io/local-config: "true"}
spec:
  operators: [{name: modelmesh}]
  ` + spec + "\n"
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

func resourceList(config string, items ...string) string {
	list := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nfunctionConfig:\n" + indent(config) + "items:"
	if len(items) == 0 {
		return list + " []\n"
	}
	list += "\n"
	for _, item := range items {
		list += "-" + indent(item)[1:]
	}
	return list
}

func run(list string, only ...string) (string, error) {
	var out strings.Builder
	err := fn.Run(strings.NewReader(list), &out, fn.Options{Only: only})
	return out.String(), err
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

// files is a package, which render passes through the function as kpt does.
type files map[string]string

func (f files) render(t *testing.T, only ...string) (files, error) {
	t.Helper()
	var items []*yaml.RNode
	var config *yaml.RNode
	for _, name := range slices.Sorted(maps.Keys(f)) {
		reader := kio.ByteReader{
			Reader: strings.NewReader(f[name]), SetAnnotations: map[string]string{kioutil.PathAnnotation: name},
		}
		if items = append(items,
			must(reader.Read())(t)...); strings.HasSuffix(name, "set.yaml") && !strings.Contains(name, ".tenantset") {
			config = items[len(items)-1]
		}
	}
	var list strings.Builder
	writer := kio.ByteWriter{
		Writer: &list, KeepReaderAnnotations: true, FunctionConfig: config,
		WrappingKind: kio.ResourceListKind, WrappingAPIVersion: kio.ResourceListAPIVersion,
	}
	must(0, writer.Write(items))(t)
	out, err := run(list.String(), only...)
	if err != nil {
		return nil, err
	}
	after := files{}
	for _, item := range must((&kio.ByteReader{Reader: strings.NewReader(out), OmitReaderAnnotations: true}).Read())(t) {
		var text bytes.Buffer
		name := item.GetAnnotations()[kioutil.PathAnnotation]
		hidden := []string{kioutil.PathAnnotation, "config.kubernetes.io/path"}
		must(0, kio.ByteWriter{Writer: &text, ClearAnnotations: hidden}.Write([]*yaml.RNode{item}))(t)
		after[name] = strings.TrimPrefix(after[name]+"---\n", "---\n") + text.String()
	}
	return after, nil
}

func (f files) with(name, text string) files {
	changed := maps.Clone(f)
	changed[name] = text
	return changed
}

func (f files) under(folder string) files {
	inside := maps.Clone(f)
	maps.DeleteFunc(inside, func(name, _ string) bool { return !strings.HasPrefix(name, folder) })
	return inside
}

func ExampleRun() {
	list := `
apiVersion: config.kubernetes.io/v1
kind: ResourceList
functionConfig:
  apiVersion: tenantset.dev/v1alpha1
  kind: TenantSet
  metadata: {name: ml}
  spec:
    operators: [{name: modelmesh}]
    tenants: [{name: fraud}]
`
	var out strings.Builder
	err := fn.Run(strings.NewReader(list), &out, fn.Options{Only: []string{"fraud"}})
	fmt.Println(strings.Contains(out.String(), "name: modelmesh-controller"), err)
	// Output: true <nil>
}

func TestForeignItemsPassThroughUntouched(t *testing.T) {
	foreign := `apiVersion: v1
kind: ConfigMap
metadata:
  name: 'mine' # a comment
  labels: &labels {tenantset.dev/set: other, answer: no}
  annotations:
    <<: *labels
data:
  big: "9007199254740993"
  text: |+
    kept

    `
	item := "-" + indent(foreign)[1:] + "\n"
	list := strings.Replace(resourceList(tenantSet("tenants: [{name: a}]")),
		" []\n", "\n"+strings.ReplaceAll(item, "\n  \n", "\n\n"), 1)
	out := must(run(list))(t)
	if !strings.Contains(out, item) {
		t.Errorf("the item changed:\n%.600s", out)
	}
	if items := must((&kio.ByteReader{Reader: strings.NewReader(out)}).Read())(t); len(items) < 10 {
		t.Errorf("the list ends after %d items", len(items))
	}
}

func TestErrorsAreResultsAndNoItems(t *testing.T) {
	out, err := run(resourceList(tenantSet("tenants: [{name: A}, {name: 12}]"),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: mine}}"))
	wantError(t, err, "spec.tenants[1].name")
	for _, want := range []string{
		"items: []\n", "severity: error", "spec.tenants[0].name", "spec.tenants[1].name", "kind: TenantSet",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
}

func TestWhatIsNoResourceListWritesNothing(t *testing.T) {
	for _, input := range []string{
		"", "# a comment", "null", "[]", "a: [", "text", "\x00\x01\x02", tenantSet(""),
		"kind: ResourceList\nitems: [1]", "kind: ResourceList\nfunctionConfig: []",
	} {
		if out, err := run(input); err == nil || out != "" {
			t.Errorf("%q gave %q and %v", input, out, err)
		}
	}
}

func TestNullIsNoItemsAndNoConfig(t *testing.T) {
	set := tenantSet("tenants: [{name: a}]")
	for _, list := range []string{
		strings.Replace(resourceList(set), "items: []", "items:", 1),
		resourceList("null", set),
	} {
		if out := must(run(list))(t); !strings.Contains(out, "name: modelmesh-controller") {
			t.Errorf("no tenant came of\n%s", list)
		}
	}
}

func TestReadsJSON(t *testing.T) {
	out := must(
		run(`{"kind": "ResourceList", "items": [{"kind": "ConfigMap", "data": {"note": "\ud83d\ude00\/", "answer": "no"}}],
	"functionConfig": {"apiVersion": "tenantset.dev/v1alpha1", "kind": "TenantSet", "metadata": {"name": "ml"},
		"spec": {"operators": [{"name": "modelmesh"}], "tenants": [{"name": "a"}]}}}`))(t)
	items := must((&kio.ByteReader{Reader: strings.NewReader(out)}).Read())(t)
	if items[0].GetDataMap()["note"] != "😀/" || !strings.Contains(out, `answer: "no"`) {
		t.Errorf("got\n%.300s", out)
	}
}

func TestOwnOutputIsReplaced(t *testing.T) {
	config := func(tenants string) string { return "functionConfig:\n" + indent(tenantSet("tenants: "+tenants)) }
	first := must(run(resourceList(tenantSet("tenants: [{name: a}, {name: b}]"))))(t)
	if diff := cmp.Diff(first, must(run(first+config("[{name: b}, {name: a}]")))(t)); diff != "" {
		t.Error(diff)
	}
	_, err := run(first + config("[{name: a}]"))
	wantError(t, err, "tenant b is gone and was not retired")
	retired := must(run(first + config("[{name: a}, {name: b, state: Retired}]")))(t)
	if out := must(run(retired + config("[{name: a}]")))(t); strings.Contains(out, "tenant: b") {
		t.Error("the removed tenant's objects stayed")
	}
}

func TestKustomizeIsToldOfALabelledResourceThatIsLeftOut(t *testing.T) {
	config := strings.Replace(tenantSet("tenants: [{name: a}]"), "annotations: {",
		"annotations: {config.kubernetes.io/function: 'exec: {path: tenantset}', ", 1)
	out := must(run(resourceList(config,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: copied, labels: {tenantset.dev/set: ml}}}")))(t)
	if !strings.Contains(out, "ConfigMap copied is left out") || strings.Contains(out, "name: copied") {
		t.Errorf("want a warning in place of the item, got\n%s", out[len(out)-400:])
	}
}

func TestPackage(t *testing.T) {
	const both = "tenants: [{name: a}, {name: b}]"
	first := must(files{"ml/set.yaml": tenantSet(both)}.render(t))(t)
	changeTo := func(spec string) files { return first.with("ml/set.yaml", tenantSet(spec)) }

	t.Run("a copy of our object stays", func(t *testing.T) {
		mine := first.with("ml/tenants/a/mine.yaml", first["ml/tenants/a/access.yaml"]).with("tenants/a/access.yaml",
			first["ml/tenants/a/access.yaml"])
		if diff := cmp.Diff(mine, must(mine.render(t))(t)); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("only leaves other units", func(t *testing.T) {
		after := must(changeTo("tenants: [{name: a, state: Retired}, {name: b, state: Retired}]").render(t, "a"))(t)
		if cmp.Equal(first.under("ml/tenants/a/"), after.under("ml/tenants/a/")) ||
			!cmp.Equal(first.under("ml/tenants/b/"), after.under("ml/tenants/b/")) {
			t.Error("a must change, and b must not")
		}
	})
	t.Run("the records guard namespaces and etcd", func(t *testing.T) {
		_, err := changeTo("tenants: [{name: a, namespaces: [{name: c}]}, {name: b, operators: []}]").render(t)
		wantError(t, err, "spec.tenants[0].namespaces: namespace a of tenant a is gone")
		wantError(t, err, "namespace b would leave its data behind")
	})
	t.Run("a rename is whole and removes nothing", func(t *testing.T) {
		const quota, renamed = "quota: {pods: 9}", "tenants: [{name: b}, {name: c, renamedFrom: a, namespaces: [{name: a}], "
		before := must(changeTo("tenants: [{name: b}, {name: a, " + quota + "}]").render(t))(t)
		must(before.with("ml/set.yaml", tenantSet(renamed+quota+"}]")).render(t))(t)
		_, err := before.with("ml/set.yaml", tenantSet(renamed+"}]")).render(t)
		wantError(t, err, "ResourceQuota a/tenantset")
		_, err = before.with("ml/set.yaml", tenantSet(renamed+quota+"}]")).render(t, "c")
		wantError(t, err, "only one of the two is selected")
	})
	t.Run("output follows the TenantSet", func(t *testing.T) {
		moved := first.with("set.yaml", tenantSet(both))
		delete(moved, "ml/set.yaml")
		if after := must(moved.render(t))(t); len(after.under("ml/")) > 0 || len(after) != len(first) {
			t.Errorf("got the files %v", slices.Sorted(maps.Keys(after)))
		}
	})
	t.Run("delivery stays current once it is there", func(t *testing.T) {
		const flux = "delivery: {flux: {sourceRef: {name: git}, path: ml}}\n  "
		if after := must(changeTo(flux + both).render(t))(t); len(after.under("ml/delivery/")) > 0 {
			t.Error("delivery was not asked for")
		}
		asked := must(changeTo(flux+both).render(t, "delivery"))(t)
		grown := must(asked.with("ml/set.yaml", tenantSet(flux+"tenants: [{name: a}, {name: b}, {name: c}]")).render(t))(t)
		if was, now := len(asked.under("ml/delivery/")), len(grown.under("ml/delivery/")); was == 0 || now != was+1 {
			t.Errorf("delivery had %d files and has %d", was, now)
		}
		if after := must(asked.with("ml/set.yaml", tenantSet(both)).render(t))(t); !cmp.Equal(first, after) {
			t.Error(cmp.Diff(first, after))
		}
	})
}

const tenantDocument = "apiVersion: tenantset.dev/v1alpha1\nkind: " +
	"Tenant\nmetadata: {name: a}\nspec: {admins: [{kind: Group, name: a-team}]}\n"

func TestTenantDocumentsAreInput(t *testing.T) {
	set := tenantSet("tenants: [{name: a}]")
	items := must((&kio.ByteReader{Reader: strings.NewReader(must(run(resourceList(set, tenantDocument)))(t))}).Read())(t)
	if items[0].GetAnnotations()["config.kubernetes.io/local-config"] != "true" {
		t.Errorf("the Tenant would be applied:\n%s", items[0].MustString())
	}
	pkg := files{"set.yaml": set, "tenants/a.yaml": tenantDocument}
	if after := must(pkg.render(t))(t); !strings.Contains(after["tenants/a/access.yaml"], "a-team") ||
		after["tenants/a.yaml"] == "" {
		t.Errorf("got %v", after)
	}
	_, err := pkg.with("tenants/a.yaml",
		tenantDocument+"---\n{apiVersion: v1, kind: Namespace, metadata: {name: more}}").render(t)
	wantError(t, err, "tenants/a.yaml: Namespace more would be applied")
}

const widgets = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: widgets
  namespace: widgets-system
spec:
  selector: {matchLabels: &labels {app: widgets}}
  template:
    metadata: {labels: *labels}
    spec:
      containers: [{name: manager, image: example.com/widgets:1}]
`

func TestSourcesAmongTheItemsAreNotApplied(t *testing.T) {
	set := strings.Replace(tenantSet("tenants: [{name: a}]"), "name: modelmesh",
		"name: widgets, source: vendor/widgets.yaml, watch: {env: WATCH}", 1)
	marked := strings.Replace(widgets, "metadata:\n",
		"metadata:\n  annotations: {tenantset.dev/source: vendor/widgets.yaml}\n", 1)
	if out := must(run(resourceList(set, marked)))(t); strings.Contains(out, "widgets-system") ||
		!strings.Contains(out, "example.com/widgets:1") {
		t.Errorf("want the tenant's copy alone, got\n%s", out)
	}
	first := must(files{"set.yaml": set, "vendor/widgets.yaml": widgets}.render(t))(t)
	if !strings.Contains(first["vendor/widgets.yaml"], "local-config") ||
		strings.Contains(first["tenants/a/operator-widgets.yaml"], "local-config") {
		t.Errorf("want the source marked local, and not its copy, got %v", first)
	}
	if diff := cmp.Diff(first, must(first.render(t))(t)); diff != "" {
		t.Error(diff)
	}
	_, err := files{"set.yaml": set}.render(t)
	wantError(t, err, "among the function's items")
}

func fleet(size int) string {
	var tenants strings.Builder
	for i := range size {
		fmt.Fprintf(&tenants, "{name: t%d},", i)
	}
	return resourceList(tenantSet("tenants: [" + tenants.String() + "]"))
}

func TestWarnsOfASlowKustomizeBuild(t *testing.T) {
	for _, c := range []struct {
		size, warnings int
		only           []string
	}{{10, 0, nil}, {50, 1, nil}, {50, 0, []string{"t1"}}} {
		var warnings []error
		options := fn.Options{Only: c.only, Warn: func(warning error) { warnings = append(warnings, warning) }}
		if err := fn.Run(strings.NewReader(fleet(c.size)), io.Discard, options); err != nil || len(warnings) != c.warnings {
			t.Errorf("%+v: got %v and the warnings %v", c, err, warnings)
		}
	}
}

// heapWatcher notes the most live memory that it saw while output was written.
type heapWatcher struct{ writes, written, peak int }

func (w *heapWatcher) Write(text []byte) (int, error) {
	if w.writes++; w.writes%50 == 0 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		w.peak = max(w.peak, int(stats.HeapAlloc))
	}
	w.written += len(text)
	return len(text), nil
}

func TestOutputIsNeverHeldWhole(t *testing.T) {
	var watcher heapWatcher
	if err := fn.Run(strings.NewReader(fleet(1000)), &watcher, fn.Options{}); err != nil {
		t.Fatal(err)
	}
	if watcher.peak == 0 || watcher.peak > watcher.written*2/3 {
		t.Errorf("%d bytes were live while %d were written", watcher.peak, watcher.written)
	}
}
