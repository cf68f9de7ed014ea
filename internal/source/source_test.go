package source_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"

// repository writes a checkout, with a file beside it, and returns a loader for a TenantSet in its folder "cluster".
func repository(t *testing.T, files map[string]string) source.Folder {
	t.Helper()
	top := filepath.Join(t.TempDir(), "repository")
	files[".git/HEAD"], files["cluster/tenantset.yaml"], files["../outside.yaml"] = "", "", configMap
	for name, text := range files {
		path := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../../outside.yaml", filepath.Join(top, "cluster", "link.yaml")); err != nil {
		t.Fatal(err)
	}
	return source.Folder(filepath.Join(top, "cluster"))
}

func names(t *testing.T, loader source.Loader, path string) string {
	t.Helper()
	documents, err := loader.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, document := range documents {
		names = append(names, document.Object.GetName())
	}
	return strings.Join(names, " ")
}

func TestFilesFoldersAndKustomizationsLoad(t *testing.T) {
	loader := repository(t, map[string]string{
		"vendor/plain/a.yaml": configMap,
		"vendor/plain/b.json": `{"kind": "Secret", "metadata": {"name": "b"}}`, "vendor/plain/README": "[",
		"vendor/base/kustomization.yaml": "resources: [a.yaml]",
		"vendor/base/a.yaml":             "\uFEFF" + strings.ReplaceAll(configMap, "\n", "\r\n"),
		"cluster/overlay/kustomization.yaml": "namePrefix: my-\nresources: " +
			"[../../vendor/base]\ncommonAnnotations: {docs: 'https://example.com'}",
	})
	for path, want := range map[string]string{
		"../vendor/plain/a.yaml": "settings", "../vendor/plain": "settings b", "overlay": "my-settings",
	} {
		if got := names(t, loader, path); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
	if _, err := loader.Load("absent.yaml"); !errors.Is(err, source.ErrNotFound) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestLocalObjectsCountOnlyWhereTheKustomizationIsLocalToo(t *testing.T) {
	const mark = "  annotations: {config.kubernetes.io/local-config: 'true'}\n"
	loader := repository(t, map[string]string{
		"cluster/plain/kustomization.yaml": "resources: [a.yaml]", "cluster/plain/a.yaml": configMap + mark,
		"cluster/kpt/kustomization.yaml": "resources: [a.yaml]\nmetadata:\n" + mark, "cluster/kpt/a.yaml": configMap + mark,
	})
	for path, want := range map[string]string{"plain": "", "kpt": "settings"} {
		if got := names(t, loader, path); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
}

func TestNothingOutsideTheRepositoryLoads(t *testing.T) {
	loader := repository(t, map[string]string{
		"cluster/up/kustomization.yaml":     "resources: [../../../outside.yaml]",
		"cluster/linked/kustomization.yaml": "resources: [../link.yaml]",
	})
	for _, path := range []string{"../../outside.yaml", "link.yaml", "up", "linked"} {
		if documents, err := loader.Load(path); err == nil {
			t.Errorf("%s gave %d documents", path, len(documents))
		}
	}
}

func TestAKustomizationNeverUsesTheNetwork(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		_, _ = w.Write([]byte(configMap))
	}))
	defer server.Close()
	for _, kustomization := range []string{
		"resources: [URL/a.yaml]",
		"Resources: [URL/a.yaml]",
		"resources: [../base]",
		"components: ['URL/repo.git//x?ref=v1']",
		"patches: [{path: URL/a.yaml}]",
		"configMapGenerator: [{name: a, files: [key=URL/a]}]",
		"openapi: {path: URL/a.json}",
		"replacements: [{path: URL/a.yaml}]",
		"transformers: [plugin.yaml]",
		`transformers: ["{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/a.yaml'}"]`,
	} {
		withURL := strings.NewReplacer("URL", server.URL).Replace
		_, err := repository(t, map[string]string{
			"cluster/top/kustomization.yaml": withURL(kustomization),
			"cluster/top/plugin.yaml": withURL(
				"{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/a.yaml'}"),
			"cluster/base/kustomization.yaml": withURL("resources: [URL/a.yaml]"),
		}).Load("top")
		if err == nil || !strings.Contains(err.Error(), "never uses the network") || calls.Load() > 0 {
			t.Fatalf("%s: %d calls, %v", kustomization, calls.Load(), err)
		}
	}
}

func TestItemsLoadByFileOrByAnnotation(t *testing.T) {
	var items []manifest.Document
	for _, file := range [][2]string{
		{"set/vendor/a.yaml", configMap},
		{"set/vendor/kustomization.yaml", "{namePrefix: my-, resources: [a.yaml]}"},
		{"set/vendor-2/a.yaml", configMap},
		{"", "{kind: Secret, metadata: {name: marked, annotations: {tenantset.dev/source: ./other.yaml}}}"},
	} {
		parsed, err := manifest.Parse(file[0], []byte(file[1]))
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, parsed...)
	}
	loader := source.FromDocuments(items, "set")
	for path, want := range map[string]string{
		"vendor/a.yaml": "settings", "vendor": "my-settings", "other.yaml": "marked",
	} {
		if got := names(t, loader, path); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
	if !loader.Holds(items[0], "vendor") || loader.Holds(items[2], "vendor") {
		t.Error("a source holds other items than those in its folder")
	}
}
