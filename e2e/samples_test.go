package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

const (
	seldonGroup = "machinelearning.seldon.io"
	kserveGroup = "serving.kserve.io"
	// seldonIDLabel keeps a cluster-wide Seldon operator out of a Namespace, and gives an object to one instance.
	seldonIDLabel = "seldon.io/controller-id"
)

// tenantSetOf returns a TenantSet with the given spec, which is not indented. Any Job gets an image.
func tenantSetOf(name, spec string) string {
	return "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: " + name + "}\n" +
		"spec:\n  images: {tenantset: registry.example.com/tenantset:v0.1.0}\n  " +
		strings.ReplaceAll(strings.TrimSpace(spec), "\n", "\n  ") + "\n"
}

// upstreamInstall returns the files of upstream's that make up an operator's cluster-wide install.
func upstreamInstall(operator string) []string {
	switch operator {
	case "seldon":
		return []string{"seldon/crd.yaml", "seldon/install-clusterwide.yaml"}
	case "modelmesh":
		const dir = "modelmesh/cluster-scope/"
		return []string{
			dir + "00-storage-secret.yaml",
			dir + "10-rbac.yaml",
			dir + "20-crds-controller-webhook.yaml",
			dir + "30-runtimes.yaml",
		}
	default:
		return []string{"operators/" + operator + "/install.yaml"}
	}
}

// renderWithUpstream renders a TenantSet beside which vendor/OPERATOR.yaml is each operator's real install.
func renderWithUpstream(t *testing.T, tenantSet string, operators ...string) harness.Objects {
	t.Helper()
	return suite.RenderPath(t, writeWithUpstream(t, tenantSet, operators...))
}

func writeWithUpstream(t *testing.T, tenantSet string, operators ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, operator := range operators {
		var texts []string
		for _, name := range upstreamInstall(operator) {
			texts = append(texts, harness.ReadFile(t, testenv.Upstream(t, name)))
		}
		harness.WriteFile(t, filepath.Join(dir, "vendor"), operator+".yaml", strings.Join(texts, "\n---\n"))
	}
	return harness.WriteFile(t, dir, "tenantset.yaml", tenantSet)
}

func sampleSeldonDeployment(t *testing.T, namespace, name string) *harness.Object {
	t.Helper()
	return harness.ParseOne(t, fmt.Sprintf(`
apiVersion: machinelearning.seldon.io/v1
kind: SeldonDeployment
metadata: {namespace: %q, name: %q}
spec:
  predictors:
    - name: main
      graph: {name: classifier, implementation: SKLEARN_SERVER, modelUri: "s3://models/iris"}
`, namespace, name))
}

// sampleRuntime returns a ServingRuntime, or for no namespace a ClusterServingRuntime.
func sampleRuntime(t *testing.T, namespace, name string) *harness.Object {
	t.Helper()
	object := harness.ParseOne(t, `
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
spec:
  multiModel: true
  grpcEndpoint: port:8085
  grpcDataEndpoint: port:8001
  supportedModelFormats: [{name: custom}]
  containers: [{name: server, image: "registry.example.com/server:1"}]
`)
	object.SetNamespace(namespace)
	object.SetName(name)
	if namespace == "" {
		object.SetKind("ClusterServingRuntime")
	}
	return object
}
