package importer_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/importer"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

// imported is an import's whole output, and its TenantSet as a render sees it.
type imported struct {
	t *testing.T
	*fleet.Fleet
	text string
}

func run(t *testing.T, objects ...string) imported {
	t.Helper()
	documents, err := manifest.Parse("dump.yaml", []byte(strings.Join(objects, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return runOn(t, documents)
}

func runOn(t *testing.T, documents []manifest.Document) imported {
	t.Helper()
	var texts [2]string
	for i := range texts {
		result, err := importer.Import(documents, importer.Options{Name: "ml"})
		if err != nil {
			t.Fatal(err)
		}
		texts[i] = result.Notes.Text("# ") + string(result.Set)
		slices.Reverse(documents)
	}
	if texts[0] != texts[1] {
		t.Errorf("the order of the dump matters:\n%s", cmp.Diff(texts[0], texts[1]))
	}
	set, err := manifest.Parse("imported.yaml", []byte(texts[0]))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := render.Prepare(render.Input{Documents: set})
	if err != nil {
		t.Fatalf("%v\n%s", err, texts[0])
	}
	return imported{t, plan.Fleet, texts[0]}
}

func (r imported) says(wanted ...string) {
	r.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(r.text, want) {
			r.t.Errorf("the output lacks %q:\n%s", want, r.text)
		}
	}
}

func (r imported) neverSays(unwanted ...string) {
	r.t.Helper()
	for _, text := range unwanted {
		if strings.Contains(r.text, text) {
			r.t.Errorf("the output has %q:\n%s", text, r.text)
		}
	}
}

// has compares each namespace's state, owner, releases and etcd prefix.
func (r imported) has(want ...string) {
	r.t.Helper()
	var got []string
	for namespace := range r.Namespaces() {
		line := []string{namespace.Name, string(namespace.State), string(namespace.Owner)}
		for _, operator := range namespace.Operators {
			line = append(line, strings.TrimSuffix(operator.Release.Name+"@"+operator.Tuning.Version, "@"))
		}
		if namespace.Etcd != nil {
			line = append(line, namespace.Etcd.Cluster.Endpoints[0], namespace.Etcd.Prefix)
		}
		got = append(got, strings.Join(line, " "))
	}
	if difference := cmp.Diff(want, got); difference != "" {
		r.t.Errorf("namespaces (-want +got):\n%s\n%s", difference, r.text)
	}
}

func profile(name string) string {
	return fmt.Sprintf(
		`{apiVersion: kubeflow.org/v1, kind: Profile, metadata: {name: %q}, spec: {owner: {kind: User, name: owner}}}`, name)
}

func binding(namespace, role, user string) string {
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %q, namespace: %s},
		roleRef: {kind: ClusterRole, name: %s}, subjects: [{kind: User, name: %[1]q}]}`, user, namespace, role)
}

func namespace(name, labels string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}`, name, labels)
}

func deployment(namespace, name, image, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, namespace: %s},
		spec: {template: {spec: {containers: [{name: manager, image: %q, %s}]}}}}`, name, namespace, image, container)
}

func etcdSecret(namespace, connection string) string {
	return fmt.Sprintf(
		`{apiVersion: v1, kind: Secret, metadata: {name: model-serving-etcd, namespace: %s}, data: {etcd_connection: %s}}`,
		namespace, base64.StdEncoding.EncodeToString([]byte(connection)))
}

func TestProfilesGiveNoOneMore(t *testing.T) {
	result := run(t, profile("no"), profile("shared"), profile("kubeflow"),
		binding("no", "kubeflow-admin", "admin"), binding("no",
			"kubeflow-edit", "editor"), binding("no", "kubeflow-view", "viewer"),
		binding("no", "kubeflow-view", "owner"), binding("no", "custom",
			"other"), binding("no", "kubeflow-view", "x\nkind: Injected"),
		binding("elsewhere", "kubeflow-admin", "stranger"))
	result.has("no Active Kubeflow kserve", "shared Active Kubeflow kserve")
	tenant := result.Tenant("no")
	got := fmt.Sprint(tenant.Admins, tenant.Viewers)
	if got != "[{User admin } {User owner }] [{User editor } {User viewer }]" {
		t.Errorf("admins and viewers are %s", got)
	}
	result.says("In no (editor): the edit role", "the role custom of User other",
		"The namespace kubeflow: ", "one of the viewers")
	result.neverSays("stranger", "\nkind: Injected")
}

func TestClusterScopeModelMeshKeepsPrefixesAndNoSecret(t *testing.T) {
	const login = `"endpoints": "https://root:hush,1@etcd/", "userid": "root", "password": "hush2", "client_key": "hush3"`
	result := run(t,
		deployment("mm", "modelmesh-controller", "kserve/modelmesh-controller:v0.11.2", ""),
		etcdSecret("mm", `{`+login+`, "root_prefix": "/root"}`),
		etcdSecret("copied", `{"endpoints": "https://etcd.mm.svc:2379", "root_prefix": "earlier/mm_ns/copied"}`),
		namespace("mm", `modelmesh-enabled: "true"`), namespace("labelled",
			`modelmesh-enabled: "true"`), namespace("off", `modelmesh-enabled: "false"`),
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: model-serving-config, namespace: mm}, data: {config.yaml:
			"{podsPerRuntime: 3, payloadProcessors: 'https://u:hush4@log',
			internalModelMeshEnvVars: [{name: API_TOKEN, value: hush5}]}"}}`,
		`{apiVersion: serving.kserve.io/v1alpha1, kind: ClusterServingRuntime, metadata: {name: own}, spec: {multiModel: true,
			containers: [{name: c, image: own, env: [{name: API_TOKEN, valueFrom: {secretKeyRef: {name: s, key: k}}}]}]}}`,
		`{apiVersion: serving.kserve.io/v1alpha1, kind: ClusterServingRuntime, metadata: {name: leaky},
			spec: {multiModel: true,
			containers: [{name: c, image: own, args: [--password, hush6]}]}}`)
	result.has(
		"copied Staged External modelmesh@v0.11.2 https://etcd.mm.svc:2379 earlier/mm_ns/copied",
		"labelled Staged External modelmesh@v0.11.2 https://etcd.mm.svc:2379 /root/mm_ns/labelled")
	result.says("podsPerRuntime: 3", "- name: own",
		"ClusterServingRuntime leaky, which may hold a secret", "setting payloadProcessors",
		"kubectl scale deployment modelmesh-controller -n mm",
		"In mm: the models in the controller's own namespace", "adopt: true")
	result.neverSays("hush", "root:")
}

func TestOverlappingPrefixesAreNamedAndGivenUp(t *testing.T) {
	const scope = `env: [{name: NAMESPACE_SCOPE, value: "true"}]`
	const connection = `{"endpoints": "http://etcd.example.com:2379", "root_prefix": "same"}`
	result := run(t,
		deployment("a", "modelmesh-controller", "kserve/modelmesh-controller:v0.12.0", scope), etcdSecret("a", connection),
		deployment("b", "modelmesh-controller", "kserve/modelmesh-controller:v0.12.0", scope), etcdSecret("b", connection))
	result.has("a Active External modelmesh@v0.12.0 http://etcd.example.com:2379 same",
		"b Active External modelmesh@v0.12.0 http://etcd.example.com:2379 tenants/b")
	result.says("In b: the etcd prefix: ", "passwordSecretRef")
}

func TestSeldonInstallsBecomeReleases(t *testing.T) {
	const own = `args: ["--namespace=$(POD_NAMESPACE)"], ` +
		`env: [{name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}`
	seldon := func(namespace, tag, container string) string {
		return deployment(namespace, "seldon-controller-manager", "seldonio/seldon-core-operator:"+tag, container)
	}
	webhook := func(namespace string) string {
		return fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
			metadata: {name: hook-%s}, webhooks: [
			{clientConfig: {service: {namespace: %[1]s}}, rules: [{apiGroups: [machinelearning.seldon.io]}]}]}`, namespace)
	}
	result := run(t,
		seldon("a", "1.17.1", own+"]"), namespace("a", "seldon.io/controller-id: a"), seldon("b", "1.17.1", own+"]"),
		seldon("c", "1.18.2", own+`, {name: KEDA_ENABLED, value: "true"}, {name: MINE, value: hush}]`),
		seldon("d", "1.17.1", own+"]"), namespace("d", "istio-injection: enabled"),
		seldon("seldon-system", "1.17.1", ""), webhook("seldon-system"), webhook("uninstalled"),
		`{apiVersion: machinelearning.seldon.io/v1, kind: SeldonDeployment, metadata: {name: model, namespace: e}}`)
	result.has("a Active External seldon@1.17.1", "b Staged External seldon@1.17.1", "c Staged External seldon-2@1.18.2",
		"d Active TenantSet seldon@1.17.1", "e Active External seldon-central")
	result.says(`KEDA_ENABLED: "true"`, "variable MINE",
		"hook-uninstalled, which is called for every namespace", "In b, c: run `kubectl label")
	result.neverSays("hush", "hook-seldon-system")
}

func TestATakenOverNamespaceKeepsItsIstioRevision(t *testing.T) {
	result := run(t, namespace("a", "istio.io/rev: canary"),
		deployment("a", "seldon-controller-manager",
			"seldonio/seldon-core-operator:1.17.1", "env: [{name: WATCH_NAMESPACE, value: a}]"))
	result.has("a Active TenantSet seldon@1.17.1")
	result.says("istio.io/rev: canary")
}

func TestUpstreamInstalls(t *testing.T) {
	for path, want := range map[string][]string{
		"kubeflow":                            {"team-a Active Kubeflow kserve", "team-b Active Kubeflow kserve"},
		"seldon/install-singlenamespace.yaml": {"tenant-a Active TenantSet seldon@1.17.1"},
		"modelmesh/cluster-scope": {
			"modelmesh-serving Staged External modelmesh@v0.12.0 https://etcd.example.com:2379 modelmesh-serving",
		},
		"modelmesh/namespace-scope": {
			"modelmesh-serving Active External modelmesh@v0.12.0 https://etcd.example.com:2379 modelmesh-serving",
		},
	} {
		documents, err := manifest.Read(testenv.Upstream(t, path), nil)
		if err != nil {
			t.Fatal(err)
		}
		result := runOn(t, documents)
		result.has(want...)
		result.neverSays("may hold a secret", "may be a secret")
	}
}
