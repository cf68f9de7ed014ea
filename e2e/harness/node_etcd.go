package harness

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/sandbox"
)

// sharedEtcdObjects is what a platform's owner sets up before a TenantSet can use a shared etcd.
const sharedEtcdObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: $(ETCD)}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: $(ADMIN)}}
---
{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: $(ETCD)-selfsigned}, spec: {selfSigned: {}}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: $(CA), namespace: ` + certManagerNamespace + `}
spec:
  secretName: $(CA)
  commonName: $(CA)
  isCA: true
  privateKey: {algorithm: ECDSA}
  issuerRef: {kind: ClusterIssuer, name: $(ETCD)-selfsigned}
---
{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: $(ETCD)}, spec: {ca: {secretName: $(CA)}}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: etcd, namespace: $(ETCD)}
spec:
  secretName: etcd
  dnsNames: [etcd.$(ETCD).svc]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA}
  issuerRef: {kind: ClusterIssuer, name: $(ETCD)}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: etcd-admin, namespace: $(ADMIN)}
spec:
  secretName: etcd-admin
  commonName: root
  usages: [digital signature, client auth]
  privateKey: {algorithm: ECDSA}
  issuerRef: {kind: ClusterIssuer, name: $(ETCD)}
---
apiVersion: v1
kind: Service
metadata: {name: etcd, namespace: $(ETCD)}
spec: {selector: {app: etcd}, ports: [{port: 2379}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: etcd, namespace: $(ETCD)}
spec:
  selector: {matchLabels: {app: etcd}}
  template:
    metadata: {labels: {app: etcd}}
    spec:
      containers:
        - name: etcd
          image: localhost/etcd:3.7
          args:
            - --data-dir=/data/etcd
            - --listen-client-urls=https://0.0.0.0:2379
            - --advertise-client-urls=https://etcd.$(ETCD).svc:2379
            - --enable-grpc-gateway=false
            - --client-cert-auth
            - --trusted-ca-file=/tls/ca.crt
            - --cert-file=/tls/tls.crt
            - --key-file=/tls/tls.key
          volumeMounts: [{name: data, mountPath: /data}, {name: tls, mountPath: /tls}]
      volumes: [{name: data, emptyDir: {}}, {name: tls, secret: {secretName: etcd}}]
`

const sharedEtcdEntry = `{name: main, endpoints: ["https://etcd.$(ETCD).svc:2379"], ` +
	`adminSecretRef: {name: etcd-admin}, restart: Reloader, ` +
	`credentials: {certManager: {issuerRef: {name: $(ETCD)}, exemptNamespaces: [$(ETCD)]}}}`

// SharedEtcd is an etcd 3.7 in a pod, with TLS and with authentication on.
type SharedEtcd struct {
	// Entry is one line of YAML for a TenantSet's spec.etcd. Its name is main. The set also needs a clusterID,
	// and TenantsetImage as its images.tenantset.
	Entry string
	// Namespace is where etcd runs.
	Namespace string
	// Admin is root's credentials.
	Admin EtcdCredentials

	node *Node
}

// EtcdCredentials is a copy of a Secret with a client certificate. It stays as it is when the Secret changes or goes.
type EtcdCredentials struct {
	dir string
}

// StartEtcd starts a shared etcd for the TenantSet of the given name, with a ClusterIssuer on its CA. It makes
// the set's admin namespace, with the admin Secret in it. All are removed when the test ends.
func (n *Node) StartEtcd(t testing.TB, set string) *SharedEtcd {
	t.Helper()
	namespace, admin := set+"-etcd", "tenantset-"+set
	fill := strings.NewReplacer("$(ETCD)", namespace, "$(ADMIN)", admin, "$(CA)", n.FreshName("etcd-ca-")).Replace
	objects := Parse(t, fill(sharedEtcdObjects))
	// In steps, because what fails for want of an issuer or a Secret is tried again only after a pause.
	n.Deploy(t, objects.Kind("Namespace")...)
	for _, object := range objects.Except("Namespace") {
		n.Deploy(t, object)
		n.AwaitReady(t, object)
	}

	e := &SharedEtcd{Entry: fill(sharedEtcdEntry), Namespace: namespace, node: n}
	e.Admin = e.copySecret(t, admin, "etcd-admin")
	n.eventually(t, "the shared etcd answers", func() error { return e.Etcdctl(t, e.Admin, "get", "any").Err() })
	for _, command := range []string{
		"user add root --no-password", "role add root", "user grant-role root root", "auth enable",
	} {
		Must(t, e.Etcdctl(t, e.Admin, strings.Fields(command)...).Err())
	}
	return e
}

// Credentials waits until cert-manager has filled a namespace's Secret model-serving-etcd, and copies it.
func (e *SharedEtcd) Credentials(t testing.TB, namespace string) EtcdCredentials {
	t.Helper()
	return e.copySecret(t, namespace, "model-serving-etcd")
}

func (e *SharedEtcd) copySecret(t testing.TB, namespace, name string) EtcdCredentials {
	t.Helper()
	var secret corev1.Secret
	e.node.eventually(t, "the Secret "+namespace+"/"+name+" has a certificate", func() error {
		err := e.node.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &secret)
		if err == nil && len(secret.Data[corev1.TLSCertKey]) == 0 {
			return errors.New("it has none")
		}
		return err
	})
	credentials := EtcdCredentials{dir: t.TempDir()}
	for key, data := range secret.Data {
		WriteFile(t, credentials.dir, key, string(data))
	}
	return credentials
}

// CanWrite says whether etcd lets the credentials write a key. Any failure but etcd's refusal ends the test.
func (e *SharedEtcd) CanWrite(t testing.TB, credentials EtcdCredentials, key string) bool {
	t.Helper()
	result := e.Etcdctl(t, credentials, "put", key, "written")
	if strings.Contains(result.Stderr, "etcdserver: permission denied") {
		return false
	}
	Must(t, result.Err())
	return true
}

// Etcdctl runs etcdctl on the node, whatever its exit code turns out to be.
func (e *SharedEtcd) Etcdctl(t testing.TB, credentials EtcdCredentials, args ...string) Result {
	t.Helper()
	return e.node.Run(t, sandbox.Node, append([]string{
		Program(t, "etcdctl"), "--endpoints=https://etcd." + e.Namespace + ".svc:2379", "--command-timeout=30s",
		"--dial-timeout=30s", "--cacert", filepath.Join(credentials.dir, "ca.crt"),
		"--cert", filepath.Join(credentials.dir, "tls.crt"), "--key", filepath.Join(credentials.dir, "tls.key"),
	}, args...)...)
}
