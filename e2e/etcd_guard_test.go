package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// etcdCertManager is what cert-manager's chart adds to a cluster, as far as the guard
// cares. The CertificateRequest has no schema, so that only the guard can refuse one.
const etcdCertManager = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: certificaterequests.cert-manager.io}
spec:
  group: cert-manager.io
  names: {kind: CertificateRequest, plural: certificaterequests}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: order-certificates
rules:
  - {apiGroups: [cert-manager.io], resources: ["*"], verbs: ["*"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: order-certificates}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: order-certificates}
subjects:
  - {kind: User, name: alice}
  - {kind: ServiceAccount, namespace: cert-manager, name: cert-manager}
`

type etcdGuard struct {
	t      *testing.T
	serial int
}

// order creates an object whose spec is the allowed one with a merge patch laid over it.
func (g *etcdGuard) order(as client.Client, kind, namespace, change string) (*harness.Object, error) {
	g.serial++
	spec := "request: YQ=="
	if kind == "Certificate" {
		spec = "secretName: s, commonName: _team-a, usages: [digital signature, client auth]"
	}
	object := harness.ParseOne(g.t, fmt.Sprintf(`
apiVersion: cert-manager.io/v1
kind: %s
metadata: {name: o%d, namespace: %s}
spec: {%s, issuerRef: {name: etcd-clients, kind: ClusterIssuer, group: cert-manager.io}}
`, kind, g.serial, namespace, spec))
	changed := harness.ParseOne(g.t, "{apiVersion: v1, kind: Change, spec: {"+change+"}}")
	for field, value := range changed.Object["spec"].(map[string]any) {
		harness.Must(g.t, unstructured.SetNestedField(object.Object, value, "spec", field))
		if value == nil {
			unstructured.RemoveNestedField(object.Object, "spec", field)
		}
	}
	return object, as.Create(g.t.Context(), object, client.FieldValidation("Strict"))
}

func (g *etcdGuard) allowed(as client.Client, kind, namespace, change string) *harness.Object {
	g.t.Helper()
	object, err := g.order(as, kind, namespace, change)
	harness.Must(g.t, err)
	return object
}

func etcdGuardDenied(err error) bool {
	return err != nil && strings.Contains(err.Error(), "ValidatingAdmissionPolicy 'tenantset-etcd-issuer-etcd-clients'") &&
		(strings.Contains(err.Error(), "this issuer signs") || strings.Contains(err.Error(), "only cert-manager"))
}

func (g *etcdGuard) denied(as client.Client, kind, namespace, change string) {
	g.t.Helper()
	if _, err := g.order(as, kind, namespace, change); !etcdGuardDenied(err) {
		g.t.Errorf("a %s in %s with {%s}: got %v, want the guard's denial", kind, namespace, change, err)
	}
}

func etcdMergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func TestEtcdIssuerGuard(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	objects := suite.Render(t, etcdSet([]string{"https://etcd.example:2379"},
		"credentials: {certManager: {issuerRef: {name: etcd-clients}, exemptNamespaces: [etcd]}}",
		"{name: team-a, admins: [{kind: User, name: alice}, {kind: User, name: bob}], etcd: {rotation: 7}}",
		"name: team-ab", "name: root"))
	cluster.InstallCRDs(t, "cert-manager.io")
	cluster.Apply(t, harness.Parse(t, etcdCertManager)...)
	cluster.Apply(t, objects.Kind("Namespace")...)
	cluster.CreateNamespaces(t, "etcd")
	g := &etcdGuard{t: t}
	alice := cluster.As(t, harness.User("alice"))
	certManager := cluster.As(t, harness.ServiceAccount("cert-manager", "cert-manager"))

	var older *harness.Object
	harness.Eventually(t, "without the guard a tenant can order root", func() (err error) {
		older, err = g.order(alice, "Certificate", "team-a", "commonName: root")
		return err
	})
	cluster.Apply(t, objects.Kind("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")...)
	harness.Eventually(t, "the guard holds", func() error {
		if _, err := g.order(alice, "Certificate", "team-a", "commonName: root"); !etcdGuardDenied(err) {
			return fmt.Errorf("no denial: %w", err)
		}
		return nil
	})

	cluster.Apply(t, objects.Kind("Certificate")...)
	own := g.allowed(alice, "Certificate", "team-a", "")
	g.allowed(cluster.Client, "Certificate", "tenantset-ml", "commonName: root")
	g.allowed(cluster.Client, "Certificate", "etcd", "commonName: etcd, dnsNames: [etcd.example], usages: [server auth]")
	request := g.allowed(certManager, "CertificateRequest", "team-a", "")
	elsewhere := g.allowed(alice, "Certificate", "team-a", "commonName: root, issuerRef: {name: other}")
	requestElsewhere := g.allowed(alice, "CertificateRequest", "team-a", "issuerRef: {name: other}")
	harness.Must(t, alice.Patch(t.Context(), older, etcdMergePatch(`{"metadata":{"labels":{"a":"b"}}}`)))

	for _, change := range etcdForbiddenOrders() {
		g.denied(alice, "Certificate", "team-a", change)
	}
	g.denied(cluster.Client, "Certificate", "team-a", "commonName: root")
	g.denied(cluster.Client, "Certificate", "root", "commonName: root")
	g.denied(certManager, "Certificate", "team-a", "commonName: root, dnsNames: [root]")
	g.denied(alice, "CertificateRequest", "team-a", "")
	g.denied(alice, "CertificateRequest", "team-a", "username: 'system:serviceaccount:cert-manager:cert-manager'")
	for _, update := range []struct {
		object *harness.Object
		spec   string
	}{
		{own, `{"commonName":"root"}`}, {own, `{"dnsNames":["root"]}`}, {request, `{"request":"Yg=="}`},
		{elsewhere, `{"issuerRef":{"name":"etcd-clients"}}`}, {requestElsewhere, `{"issuerRef":{"name":"etcd-clients"}}`},
	} {
		if err := alice.Patch(t.Context(), update.object, etcdMergePatch(`{"spec":`+update.spec+`}`)); !etcdGuardDenied(err) {
			t.Errorf("changing a %s to %s: got %v, want the guard's denial", update.object.GetKind(), update.spec, err)
		}
	}
	etcdCheckOtherRoutes(t, cluster, objects)
	harness.Must(t, alice.Status().Patch(t.Context(), own, etcdMergePatch(`{"spec":{"commonName":"root"}}`)))
	if name, _, _ := unstructured.NestedString(own.Object, "spec", "commonName"); name != "_team-a" {
		t.Errorf("the status route changed the name to %q", name)
	}
}

// etcdCheckOtherRoutes checks the routes to a certificate that the guard does not see.
func etcdCheckOtherRoutes(t *testing.T, cluster *harness.Cluster, objects harness.Objects) {
	t.Helper()
	cluster.Apply(t, objects.Kind("Role", "RoleBinding")...)
	admin, readSecrets := harness.User("bob"), harness.Access{Verb: "get", Resource: "secrets"}
	harness.Eventually(t, "the admin has its own namespace", func() error {
		if !cluster.Allowed(t, admin, readSecrets.In("team-a")) {
			return errors.New("it cannot read its Secrets")
		}
		return nil
	})
	if granted := cluster.Granted(t, admin, []harness.Access{
		readSecrets.In("tenantset-ml"), readSecrets.In("cert-manager"), readSecrets.In("team-ab"),
		{Verb: "create", Group: "cert-manager.io", Resource: "certificates", Namespace: "tenantset-ml"},
		{Verb: "create", Group: "cert-manager.io", Resource: "clusterissuers"},
		{Verb: "create", Group: "certificates.k8s.io", Resource: "certificatesigningrequests"},
		{Verb: "impersonate", Resource: "serviceaccounts", Namespace: "cert-manager"},
		{Verb: "delete", Group: "admissionregistration.k8s.io", Resource: "validatingadmissionpolicies"},
		{Verb: "delete", Group: "admissionregistration.k8s.io", Resource: "validatingadmissionpolicybindings"},
	}); len(granted) > 0 {
		t.Errorf("a tenant's admin may %v", granted)
	}
}

func etcdForbiddenOrders() []string {
	changes := []string{
		"commonName: _team-ab", "commonName: team-a", "commonName: null",
		"literalSubject: CN=root", "commonName: null, literalSubject: CN=root", "subject: {organizations: [root]}",
		"isCA: true", "encodeUsagesInRequest: false", "duration: 87600h", "duration: 2160h1s",
		"dnsNames: [root]", "ipAddresses: [127.0.0.1]", "uris: ['spiffe://example/root']",
		"emailAddresses: [root@example.com]", "otherNames: [{oid: 2.5.4.3, utf8Value: root}]",
		"usages: [client auth, server auth]", "usages: [client auth, any]", "usages: [client auth, cert sign]",
		"usages: null", "usages: []", "usages: [digital signature]",
	}
	for _, spelling := range []string{
		"", ", group: ''", ", group: example.com", ", kind: ''", ", kind: Issuer", ", kind: clusterissuer",
	} {
		changes = append(changes, "commonName: root, issuerRef: {name: etcd-clients"+spelling+"}")
	}
	return changes
}
