package randomset

import (
	_ "embed"
	"os"
	"path/filepath"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// install is the source of every release that has one.
//
//go:embed gadgets.yaml
var install []byte

const installFile = "gadgets.yaml"

// Sources serves the drawn sets' sources from memory.
func Sources() source.Loader { return embedded{} }

type embedded struct{}

func (embedded) Load(name string) ([]manifest.Document, error) {
	if name == objectsFile {
		return manifest.Parse(name, []byte(listedObjects))
	}
	return manifest.Parse(name, install)
}

// YAML returns a set and its Tenant documents as one file would hold them.
func YAML(t rapid.TB, set *v1alpha1.TenantSet) []byte {
	t.Helper()
	document, tenantFiles := split(set)
	documents := []*yaml.RNode{document}
	for _, file := range tenantFiles {
		documents = append(documents, file.document)
	}
	return encode(t, documents...)
}

// Files returns the text of a set, its Tenant documents and its sources, by their paths.
func Files(t rapid.TB, set *v1alpha1.TenantSet) map[string][]byte {
	t.Helper()
	document, tenantFiles := split(set)
	files := map[string][]byte{"tenantset.yaml": encode(t, document), installFile: install}
	files[objectsFile] = []byte(listedObjects)
	for _, file := range tenantFiles {
		files[file.path] = encode(t, file.document)
	}
	return files
}

// Write puts a set's files into an empty folder, and returns that as the PATH for a command.
func Write(t rapid.TB, dir string, set *v1alpha1.TenantSet) string {
	t.Helper()
	for file, text := range Files(t, set) {
		path := filepath.Join(dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatalf("%v", err)
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return dir
}

// ResourceList returns what a host hands to the function: the set, and its other files as items.
func ResourceList(t rapid.TB, set *v1alpha1.TenantSet) []byte {
	t.Helper()
	document, tenantFiles := split(set)
	list := yaml.MustParse("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems: []\n")
	manifest.Set(list.YNode(), document.YNode(), "functionConfig")
	var items []*yaml.Node
	for _, file := range tenantFiles {
		items = append(items, file.document.YNode())
	}
	for _, release := range set.Spec.Operators {
		if release.Source != "" {
			items = append(items, sourceItems(t, installFile)...)
			break
		}
	}
	items = append(items, sourceItems(t, objectsFile)...)
	manifest.Add(list.YNode(), items, "items")
	return encode(t, list)
}

func sourceItems(t rapid.TB, file string) []*yaml.Node {
	t.Helper()
	documents, err := Sources().Load(file)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var items []*yaml.Node
	for _, document := range documents {
		item := document.Object.YNode()
		manifest.Set(item, yaml.NewStringRNode(file).YNode(), "metadata", "annotations", "tenantset.dev/source")
		items = append(items, item)
	}
	return items
}

func encode(t rapid.TB, documents ...*yaml.RNode) []byte {
	t.Helper()
	text, err := manifest.AppendDocuments(nil, documents)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return text
}
