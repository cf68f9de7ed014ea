package render_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

const patchedSet = `
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod
  images: {tenantset: registry.example.com/tenantset:v0.1.0}
  mesh: {mode: Sidecar}
  operators: [{name: modelmesh}, {name: seldon, profile: seldon-core, patches: [RELEASE]}]
  etcd:
    - name: main
      endpoints: [https://etcd.etcd.svc:2379]
      adminSecretRef: {name: etcd-admin}
      credentials: {certManager: {issuerRef: {name: etcd-clients}}}
      restart: Reloader
  defaults: {operators: [{name: modelmesh}, {name: seldon}], etcd: {cluster: main}, patches: [DEFAULTS]}
  tenants:
    - name: a
      namespaces: [{name: a}, {name: a-dev}]
      admins: [{kind: Group, name: a-team}]
      shares: [{name: s, operator: seldon, with: [{tenant: b}]}]
      operators: [{name: modelmesh}, {name: seldon, patches: [COPY]}]
      patches: [TENANT]
    - name: b
    - name: c
    - name: d
`

func TestPatchesThatBreakIsolationAreRefused(t *testing.T) {
	patch := func(kind, name, op, path, value string) string {
		return `{target: {kind: ` + kind + `, name: '` + name + `'}, ` +
			`patch: "[{op: ` + op + `, path: ` + path + `, value: ` + value + `}]"}`
	}
	harmless := patch("Deployment", "seldon-controller-manager", "replace", "/spec/replicas", "2")
	peer := func(text string) string {
		return patch("NetworkPolicy", "tenantset", "add", "/spec/ingress/0/from/-", text)
	}
	named := func(namespace string) string {
		return peer("{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: " + namespace + "}}}")
	}
	everyone := patch("RoleBinding", "seldon-manager-rolebinding", "add", "/subjects/-",
		"{kind: Group, name: 'system:serviceaccounts'}")
	for name, test := range map[string]struct{ where, patches, want string }{
		"replicas":           {"TENANT", harmless, ""},
		"replicas of all":    {"RELEASE", harmless, ""},
		"a label on a share": {"TENANT", patch("NetworkPolicy", ".*", "add", "/metadata/labels/cost", "x"), ""},
		"its own loss": {"TENANT", patch("Certificate", "seldon-serving-cert", "replace",
			"/spec/dnsNames", "[x]"), ""},
		"the platform":      {"TENANT", named("logging"), ""},
		"its own namespace": {"TENANT", named("a-dev"), ""},
		"another tenant": {"TENANT", harmless + "," + named("c"),
			"spec.tenants[0].patches[1]: breaks isolation (network-other-tenant): a pod in c"},
		"the next tenant": {"TENANT", peer("{namespaceSelector: {matchExpressions: " +
			"[{key: kubernetes.io/metadata.name, operator: NotIn, values: [b, c]}]}}"), "(network-other-tenant)"},
		"addresses": {"TENANT", peer("{ipBlock: {cidr: 10.0.0.0/16}}"), "(network-unjudged)"},
		"for every tenant": {"DEFAULTS", peer("{namespaceSelector: {}}"),
			"spec.defaults.patches[0]: breaks isolation"},
		"one tenant for all": {"DEFAULTS", named("b"), "a pod in b"},
		"the last tenant's, under a patch for all": {"DEFAULTS", strings.Replace(peer("{namespaceSelector: {}}"),
			"'}, ", "', namespace: d}, optional: true, ", 1) + "," + named("logging"),
			"spec.defaults.patches[0]: breaks isolation (network-other-tenant)"},
		"the mesh": {"TENANT", patch("AuthorizationPolicy", "tenantset", "add", "/spec/rules/-",
			"{}"), "(mesh-anonymous)"},
		"a deleted fence": {"TENANT", harmless + `, {target: {kind: NetworkPolicy, name: tenantset}, ` +
			`patch: "{$patch: delete, kind: NetworkPolicy, metadata: {name: x}}"}`,
			"patches[1]: breaks isolation (network-unfenced)"},
		"a widened share": {"TENANT", patch("NetworkPolicy", "tenantset.share.*", "replace",
			"/spec/podSelector", "{}"), "opened on purpose"},
		"an unreadable policy": {"TENANT", patch("AuthorizationPolicy", "tenantset", "replace",
			"/spec/rules", "all"), "patches[0]: leaves an object whose isolation cannot be checked"},
		"a neighbour's pods": {"TENANT", patch("RoleBinding", "tenantset-admin", "add",
			"/subjects/-", "{kind: ServiceAccount, name: x, namespace: b}"), "(rbac-other-tenant)"},
		"a neighbour's etcd": {"TENANT", patch("Certificate", "model-serving-etcd", "replace",
			"/spec/commonName", "_b"), "shared issuer"},
		"a CA of its own": {"TENANT", patch("Certificate", "model-serving-etcd", "add",
			"/spec/isCA", "true"), "shared issuer"},
		"a cluster address": {"TENANT", patch("Service", ".*", "add", "/spec/externalIPs",
			"[10.0.0.10]"), "through externalIPs"},
		"a capability": {"TENANT", patch("Deployment", ".*", "add",
			"/spec/template/spec/containers/0/securityContext/capabilities/add", "[SYS_ADMIN]"),
			"through the capability"},
		"a port of the node": {"TENANT", patch("Deployment", ".*", "add",
			"/spec/template/spec/containers/0/ports/0/hostPort", "53"), "through a hostPort"},
		"a runtime's volume": {"TENANT", patch("ServingRuntime", ".*", "add", "/spec/volumes",
			"[{name: v, hostPath: {path: /}}]"), "through a hostPath"},
		"any SCC": {"TENANT", patch("Role", "tenantset-admin", "add", "/rules/-",
			"{apiGroups: ['*'], resources: [securitycontextconstraints], verbs: [use]}"), "through a Security"},
		"escalate": {"TENANT", patch("Role", "tenantset-admin", "add", "/rules/-",
			"{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: ['*']}"), "through escalate or bind"},
		"a copy's watch": {"COPY", patch("Deployment", ".*", "replace",
			"/spec/template/spec/containers/0/env", "[{name: WATCH_NAMESPACE, value: b}]"),
			"operators[1].patches[0]: breaks isolation (controller-watch-scope)"},
		"a copy's binding": {"COPY", everyone, "(rbac-other-tenant)"},
		"a release's role": {"RELEASE", patch("ClusterRole", ".*", "add", "/rules/-",
			"{apiGroups: ['*'], resources: ['*'], verbs: ['*']}"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.NewReplacer(test.where, test.patches, "RELEASE", "", "DEFAULTS", "", "COPY", "", "TENANT", "").
				Replace(patchedSet)
			documents, err := manifest.Parse("set.yaml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			_, err = render.Prepare(render.Input{Documents: documents})
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
