package audit_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/format"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

func must[T any](value T, err error) func(rapid.TB) T {
	return func(t rapid.TB) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func parse(t rapid.TB, text string) []manifest.Document {
	t.Helper()
	return must(manifest.Parse("in.yaml", []byte(text)))(t)
}

// rendered returns a TenantSet's output as a file would hold it.
func rendered(t rapid.TB, set []manifest.Document) string {
	t.Helper()
	var text bytes.Buffer
	if err := must(render.Prepare(render.Input{
		Documents: set, Sources: randomset.Sources(),
	}))(t).Write(&text); err != nil {
		t.Fatalf("%v", err)
	}
	return text.String()
}

func isolatedFleet(t rapid.TB) string {
	t.Helper()
	return rendered(t, must(manifest.Read("testdata/fleet.yaml", nil))(t))
}

func run(t rapid.TB, documents []manifest.Document, tenants ...string) audit.Report {
	t.Helper()
	return must(audit.Run(documents, audit.Options{Tenants: tenants}))(t)
}

// apartFromGuardrails drops the warnings that any cluster without Pod Security and admission policies gets.
func apartFromGuardrails(report audit.Report) audit.Report {
	report.Findings = slices.DeleteFunc(report.Findings, func(finding audit.Finding) bool {
		return finding.Severity == audit.Warning &&
			(finding.Rule == "pod-security-off" || finding.Rule == "guardrail-missing")
	})
	return report
}

func textOf(report audit.Report) string {
	var text strings.Builder
	_ = format.Text(&text, report)
	return text.String()
}

// expect requires a finding for each "SEVERITY RULE", or "SEVERITY RULE: words of its message".
func expect(t *testing.T, report audit.Report, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		head, words, _ := strings.Cut(want, ": ")
		if !slices.ContainsFunc(report.Findings, func(f audit.Finding) bool {
			return string(f.Severity)+" "+f.Rule == head && strings.Contains(f.Message, words)
		}) {
			t.Errorf("no finding %q in:\n%s", want, textOf(report))
		}
	}
}

// mutation changes a cluster's objects.
type mutation func(*testing.T, []manifest.Document) []manifest.Document

func find(t *testing.T, documents []manifest.Document, id string) int {
	t.Helper()
	i := slices.IndexFunc(documents, func(d manifest.Document) bool { return manifest.IDOf(d.Object).String() == id })
	if i < 0 {
		t.Fatalf("there is no %s", id)
	}
	return i
}

func remove(id string) mutation {
	return func(t *testing.T, documents []manifest.Document) []manifest.Document {
		i := find(t, documents, id)
		return slices.Delete(documents, i, i+1)
	}
}

func add(text string) mutation {
	return func(t *testing.T, documents []manifest.Document) []manifest.Document {
		return append(documents, parse(t, text)...)
	}
}

// set puts a value at a path of keys and indexes, separated by spaces. The index "+" appends, and null deletes.
func set(id, path, value string) mutation {
	return func(t *testing.T, documents []manifest.Document) []manifest.Document {
		node, steps := documents[find(t, documents, id)].Object.YNode(), strings.Fields(path)
		last, parsed := steps[len(steps)-1], must(manifest.ParseValue(value))(t)
		for _, step := range steps[:len(steps)-1] {
			if i, err := strconv.Atoi(step); err == nil {
				node = node.Content[i]
			} else if node = manifest.Get(node, step); node == nil {
				t.Fatalf("%s has no %s", id, path)
			}
		}
		switch i, _ := strconv.Atoi(last); {
		case last == "+":
			node.Content = append(node.Content, parsed)
		case node.Kind == yaml.SequenceNode:
			node.Content[i] = parsed
		case manifest.IsNull(parsed):
			manifest.Delete(node, last)
		default:
			manifest.Set(node, parsed, last)
		}
		return documents
	}
}

func all(mutations ...mutation) mutation {
	return func(t *testing.T, documents []manifest.Document) []manifest.Document {
		for _, mutate := range mutations {
			documents = mutate(t, documents)
		}
		return documents
	}
}

// object writes one document. The name may be "NAMESPACE/NAME".
func object(kind, name, rest string) string {
	version := map[string]string{
		"Role": "rbac.authorization.k8s.io/v1", "Deployment": "apps/v1", "NetworkPolicy": "networking.k8s.io/v1",
		"AuthorizationPolicy": "security.istio.io/v1", "PeerAuthentication": "security.istio.io/v1",
		"Sidecar":     "networking.istio.io/v1",
		"Certificate": "cert-manager.io/v1", "Issuer": "cert-manager.io/v1", "ExternalSecret": "external-secrets.io/v1",
		"CiliumNetworkPolicy": "cilium.io/v2",
		"InferenceService":    "serving.kserve.io/v1beta1", "SealedSecret": "bitnami.com/v1alpha1",
		"CustomResourceDefinition": "apiextensions.k8s.io/v1", "APIService": "apiregistration.k8s.io/v1",
		"ValidatingWebhookConfiguration": "admissionregistration.k8s.io/v1",
		"MutatingWebhookConfiguration":   "admissionregistration.k8s.io/v1",
	}[strings.TrimSuffix(strings.TrimPrefix(kind, "Cluster"), "Binding")]
	if version == "" {
		version = "v1"
	}
	metadata := "name: " + name
	if namespace, name, ok := strings.Cut(name, "/"); ok && !strings.Contains(namespace, ",") {
		metadata = "namespace: " + namespace + ", name: " + name
	}
	return "---\n{apiVersion: " + version + ", kind: " + kind + ", metadata: {" + metadata + "}, " + rest + "}\n"
}

// binding writes a RoleBinding to a ClusterRole, or without a namespace a ClusterRoleBinding.
func binding(namespace, role, subject string) string {
	rest := "roleRef: {kind: ClusterRole, name: '" + role + "'}, subjects: [" + subject + "]"
	if namespace == "" {
		return object("ClusterRoleBinding", "extra", rest)
	}
	return object("RoleBinding", namespace+"/extra", rest)
}

func deployment(name, labels, podSpec string) string {
	return object("Deployment", name, "spec: {template: {metadata: {labels: {"+labels+"}}, spec: {"+podSpec+"}}}")
}

func allow(name, spec string) string { return object("AuthorizationPolicy", name, "spec: "+spec) }

func networkPolicy(name, spec string) string { return object("NetworkPolicy", name, "spec: "+spec) }

// connection gives the value of an etcd_connection on the fleet's etcd.
func connection(fields string) string {
	return `{etcd_connection: '{"endpoints": "https://etcd-1.etcd.svc.cluster.local:2379", ` + fields + `}'}`
}
