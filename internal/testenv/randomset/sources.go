package randomset

import (
	_ "embed"
	"os"
	"path/filepath"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// install is the source of every release that has one.
//
//go:embed gadgets.yaml
var install []byte

const installFile = "gadgets.yaml"

// ClusterRead is the one resource that a drawn release's clusterReads names.
const ClusterRead = "gadgetclasses"

// Sources serves the drawn sets' sources from memory.
func Sources() source.Loader { return embedded{} }

type embedded struct{}

func (embedded) Load(name string) ([]manifest.Document, error) { return manifest.Parse(name, install) }

// Write puts a set into a folder of its own, beside its sources, and returns its path.
func Write(t rapid.TB, dir string, set *v1alpha1.TenantSet) string {
	t.Helper()
	path := filepath.Join(dir, "tenantset.yaml")
	for file, text := range map[string][]byte{path: YAML(t, set), filepath.Join(dir, installFile): install} {
		if err := os.WriteFile(file, text, 0o644); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return path
}

// sourceReleases makes two operators of the one install, so that they can meet in a namespace.
func sourceReleases(t *rapid.T) []v1alpha1.Operator {
	gadgets := v1alpha1.Operator{Name: "gadgets", Source: installFile, OwnsCRDs: new(true)}
	gadgets.Watch = &v1alpha1.Watch{Flag: "--namespaces", List: true}
	gadgets.PerNamespace = []v1alpha1.ObjectReference{{Kind: "ServiceAccount", Name: "worker"}}
	gadgets.ControllerPer = oneOf[v1alpha1.ControllerPer](t, "controllerPer", "Tenant", "Namespace")
	if chance(t, "cluster reads") {
		gadgets.ClusterReads = []string{ClusterRead + ".example.com"}
	}
	other := v1alpha1.Operator{Name: "other-gadgets", Source: installFile}
	other.Watch, other.NamePrefix = &v1alpha1.Watch{Env: "WATCH_NAMESPACE"}, "other-"
	return []v1alpha1.Operator{gadgets, other}
}
