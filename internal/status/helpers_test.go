package status_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/status"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/mockapi"
)

// platform is what the cluster's owner provides. The objects in the namespace other have their kinds served.
const platform = `
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
- {apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, metadata: {name: any, namespace: other}}
- {apiVersion: serving.kserve.io/v1alpha1, kind: Predictor, metadata: {name: any, namespace: other}}
- {apiVersion: machinelearning.seldon.io/v1, kind: SeldonDeployment, metadata: {name: any, namespace: other}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: any, namespace: other}}
- {apiVersion: v1, kind: Pod, metadata: {name: any, namespace: other}}
`

// cluster is a mock that has the output of a TenantSet, in which everything is ready.
type cluster struct {
	*mockapi.Server
	t    *testing.T
	path string
}

func writeSet(t *testing.T, spec string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tenantset.yaml")
	testenv.Must(t, os.WriteFile(path, []byte("apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\n"+
		"metadata: {name: ml}\nspec:\n  images: {tenantset: registry.example.com/tenantset:v1}\n  "+
		strings.ReplaceAll(strings.TrimSpace(spec), "\n", "\n  ")), 0o600))
	return path
}

func healthy(t *testing.T, spec string) *cluster {
	t.Helper()
	c := &cluster{mockapi.Start(t), t, writeSet(t, spec)}
	c.Put(platform)
	plans, err := render.PrepareAt(c.path, nil, render.Input{})
	testenv.Must(t, err)
	plans[0].Selected = plans[0].UnitNames()
	var output bytes.Buffer
	testenv.Must(t, plans[0].Write(&output))
	c.Put(strings.ReplaceAll(output.String(), "  clientConfig:\n", "  clientConfig:\n    caBundle: Y2E=\n"))
	documents, err := manifest.Parse("", output.Bytes())
	testenv.Must(t, err)
	for _, document := range documents {
		c.makeReady(manifest.IDOf(document.Object), manifest.Text(document.Object.YNode(), "apiVersion"))
	}
	return c
}

const (
	isReady   = `status: {conditions: [{type: Ready, status: "True"}]}`
	rolledOut = `status: {replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: 1, currentReplicas: 1,
  conditions: [{type: Available, status: "True"}]}`
)

func (c *cluster) makeReady(id manifest.ID, apiVersion string) {
	switch id.Kind {
	case "Deployment", "StatefulSet":
		c.edit(apiVersion, id.String(), rolledOut)
	case "Job":
		c.edit(apiVersion, id.String(), `status: {conditions: [{type: Complete, status: "True"}]}`)
	case "Certificate", "Issuer", "ClusterIssuer", "ExternalSecret", "Kustomization", "GitRepository":
		c.edit(apiVersion, id.String(), isReady)
	case "ClusterQueue", "LocalQueue":
		c.edit(apiVersion, id.String(), `status: {conditions: [{type: Active, status: "True"}]}`)
	case "Service":
		c.edit("discovery.k8s.io/v1", "EndpointSlice "+id.Namespace+"/"+id.Name,
			"metadata: {labels: {kubernetes.io/service-name: "+id.Name+"}}, endpoints: [{conditions: {ready: true}}]")
	}
}

// edit creates or patches an object, named as in messages, with the entries of a YAML flow mapping.
func (c *cluster) edit(apiVersion, object, fields string) {
	c.t.Helper()
	node, err := manifest.ParseValue("{" + fields + "}")
	testenv.Must(c.t, err)
	kind, name, _ := strings.Cut(object, " ")
	if namespace, rest, isNamespaced := strings.Cut(name, "/"); isNamespaced {
		manifest.SetText(node, namespace, "metadata", "namespace")
		name = rest
	}
	manifest.SetText(node, name, "metadata", "name")
	manifest.SetText(node, kind, "kind")
	manifest.SetText(node, apiVersion, "apiVersion")
	text, err := manifest.AppendJSON(nil, node)
	testenv.Must(c.t, err)
	c.Put(string(text))
}

// install adds someone else's running Deployment.
func (c *cluster) install(name, image, container string) {
	c.edit("apps/v1", "Deployment "+name,
		fmt.Sprintf("spec: {template: {spec: {containers: [{name: main, image: %q, %s}]}}}, %s", image, container, rolledOut))
}

func (c *cluster) connect(only ...string) (*live.Client, *status.Expected) {
	c.t.Helper()
	expected, err := status.Read(c.path, nil, fleet.Choice{One: true, Way: "--cluster"}, only)
	testenv.Must(c.t, err)
	client, err := live.Connect(c.t.Context(), live.Options{Kubeconfig: c.Kubeconfig})
	testenv.Must(c.t, err)
	return client, expected
}

func (c *cluster) check(only ...string) *status.Report {
	c.t.Helper()
	client, expected := c.connect(only...)
	return status.Check(c.t.Context(), client, expected)
}

func plain(text string) string { return text }

// want checks a report's result, and that its text has some parts in order, whatever the spaces. A part that begins
// with "!" must be nowhere.
func want(t *testing.T, report *status.Report, result status.Result, parts ...string) {
	t.Helper()
	text := report.Text(false, plain)
	if report.Result != result {
		t.Errorf("got %s, want %s:\n%s%v", report.Result, result, text, report.Failures)
	}
	rest := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		if unwanted, isUnwanted := strings.CutPrefix(part, "!"); isUnwanted {
			if strings.Contains(text, unwanted) {
				t.Errorf("the text has %q:\n%s", unwanted, text)
			}
		} else if _, after, found := strings.Cut(rest, part); found {
			rest = after
		} else {
			t.Errorf("the text lacks %q, or has it earlier:\n%s", part, text)
		}
	}
}
