package audit_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

func upstream(t *testing.T, names ...string) []manifest.Document {
	t.Helper()
	var documents []manifest.Document
	for _, name := range names {
		documents = append(documents, must(manifest.Read(testenv.Upstream(t, name), nil))(t)...)
	}
	return documents
}

func TestClusterScopeModelMeshSharesOneCredentialWithoutItsKeys(t *testing.T) {
	const value = `"userid": "root", "password": "hunter2", "certificate_file": "ca.crt", "root_prefix": "mm`
	central := object("Secret", "modelmesh-serving/model-serving-etcd",
		"data: {ca.crt: eA==}, stringData: "+connection(value+`"`))
	install := add(central)(t, upstream(t, "modelmesh/cluster-scope"))
	expect(t, run(t, install, "a", "b"), "error controller-cluster-scope",
		"error etcd-shared-credentials: copies the user", "error secret-missing-key: ca.crt")

	// What that controller leaves in each namespace, with nothing else in the dump.
	copyIn := func(namespace string) string {
		return object("Secret", namespace+"/model-serving-etcd", "stringData: "+connection(value+"/mm_ns/"+namespace+`"`))
	}
	report := run(t, parse(t, copyIn("a")+copyIn("b")), "a", "b")
	expect(t, report, "error etcd-root-credentials", "error etcd-shared-credentials", "error secret-missing-key: ca.crt")
	if strings.Contains(textOf(report), "hunter2") {
		t.Error("the report shows the password")
	}
}

func TestNamespacedModelMeshIsNotIsolated(t *testing.T) {
	report := must(audit.Run(upstream(t, "modelmesh/namespace-scope"),
		audit.Options{Tenants: []string{"modelmesh-serving"}, Namespace: "modelmesh-serving"}))(t)
	expect(t, report, "error webhook-other-tenant", "error webhook-cluster-scoped: clusterservingruntimes",
		"error network-other-tenant: :8033")
}

func TestSeldonBesideAClusterWideOne(t *testing.T) {
	both := upstream(t, "seldon/install-clusterwide.yaml", "seldon/install-singlenamespace.yaml")
	unlabelled := add(object("Namespace", "tenant-a", ""))(t, slices.Clone(both))
	expect(t, run(t, unlabelled, "tenant-a"), "error controller-conflict", "error webhook-matches-nothing",
		"error webhook-editable-label")

	labelled := add(object("Namespace", "tenant-a, labels: {seldon.io/controller-id: tenant-a}", ""))(t, both)
	if text := textOf(run(t, labelled, "tenant-a")); strings.Contains(text, "[controller-") ||
		strings.Contains(text, "matches-nothing") {
		t.Errorf("the label keeps the cluster-wide operator out, yet:\n%s", text)
	}
}

func TestSeldonThatRegistersItsOwnWebhook(t *testing.T) {
	const hook = "ValidatingWebhookConfiguration seldon-validating-webhook-configuration-tenant-a"
	registered := all(
		set("Deployment tenant-a/seldon-controller-manager", firstOfPods+"env +",
			"{name: MANAGER_CREATE_RESOURCES, value: 'true'}"),
		set(hook, "webhooks 0 namespaceSelector", "null"),
	)(t, upstream(t, "seldon/install-singlenamespace.yaml"))
	expect(t, run(t, registered, "tenant-a", "tenant-b"), "error webhook-self-registered",
		"error webhook-other-tenant: in tenant-b")

	leftover := []manifest.Document{registered[find(t, registered, hook)]}
	expect(t, run(t, leftover, "tenant-a", "tenant-b"), "error webhook-service-missing")
}

func TestKubeflowProfilesOpenMetricsUntilASetClosesThem(t *testing.T) {
	profiles := upstream(t, "kubeflow")
	expect(t, run(t, profiles), "warning rbac-unknown-role: kubeflow-edit",
		"error mesh-anonymous: a pod in team-b may GET :8888/metrics on any pod in team-a, "+
			"by rule 3 of AuthorizationPolicy team-a/ns-owner-access-istio")

	ours := rendered(t,
		must(manifest.Read(filepath.Join(testenv.Root(t), "fixtures", "kubeflow", "tenantset.yaml"), nil))(t))
	if report := run(t, add(ours)(t, profiles)); len(report.Errors()) > 0 {
		t.Error(textOf(report))
	}
}

func TestOperatorsOfThePlatformAreQuiet(t *testing.T) {
	for _, install := range must(filepath.Glob(filepath.Join(testenv.Upstream(t, "operators"), "*",
		"install.slim.yaml")))(t) {
		documents := add(networkPair)(t, must(manifest.Read(install, nil))(t))
		if report := must(audit.Run(documents,
			audit.Options{Tenants: []string{"a", "b"}, Namespace: "operators"}))(t); len(report.Errors()) > 0 {
			t.Errorf("%s:\n%s", install, textOf(report))
		}
	}
}

func TestAServerMayReadItsCertificateFromTheAPI(t *testing.T) {
	spark := upstream(t, "operators/spark-operator/install.slim.yaml")
	injected := all(
		set("MutatingWebhookConfiguration spark-operator-webhook", "metadata annotations",
			"{cert-manager.io/inject-ca-from: spark-operator/serving}"),
		add("---\n{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: serving, "+
			"namespace: spark-operator}, spec: {secretName: spark-operator-webhook-certs}}\n"),
	)(t, spark)
	report := must(audit.Run(injected, audit.Options{Tenants: []string{"spark-operator"}, Namespace: "spark-operator"}))(t)
	expect(t, report, "error secret-certificate-name")
	if text := textOf(report); strings.Contains(text, "do not mount") {
		t.Errorf("a flag names the Secret, yet:\n%s", text)
	}
}
