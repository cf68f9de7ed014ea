package generators

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/certmanager"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The keys of the Secret that ModelMesh reads.
const (
	connectionKey = "etcd_connection"
	passwordKey   = "password"
	caKey         = "ca.crt"
	// caBundleKey is apart from ca.crt, which cert-manager writes.
	caBundleKey = "server-ca.crt"
)

// etcdObjects returns all that gives one namespace its etcd, the Job in the admin namespace included.
func etcdObjects(s namespaceScope) []*yaml.RNode {
	if s.namespace.Etcd == nil {
		return nil
	}
	cluster := s.namespace.Etcd.Cluster
	var objects []*yaml.RNode
	if cluster.HasJobs() {
		objects = etcdJobObjects(s)
	}
	switch {
	case s.namespace.State != v1alpha1.Active:
		// While a namespace is Staged, a cluster-scope ModelMesh still writes its Secret.
	case cluster.Dedicated != nil:
		return dedicatedEtcd(s)
	case cluster.Managed != nil:
		return append(append(objects, managedEtcdAccess(s)), certManagerCredentials(s)...)
	case cluster.Credentials.CertManager != nil:
		return append(objects, certManagerCredentials(s)...)
	case cluster.Credentials.ExternalSecret != nil:
		return append(objects, storedCredentials(s))
	}
	return objects
}

// etcdConnection is the JSON that both of ModelMesh's clients read. The Java one
// takes an empty string for a value, so what is not used is left out.
type etcdConnection struct {
	Endpoints             string `json:"endpoints"`
	RootPrefix            string `json:"root_prefix"`
	OverrideAuthority     string `json:"override_authority,omitempty"`
	CertificateFile       string `json:"certificate_file,omitempty"`
	ClientCertificateFile string `json:"client_certificate_file,omitempty"`
	ClientKeyFile         string `json:"client_key_file,omitempty"`
	UserID                string `json:"userid,omitempty"`
}

// secretContents says which of the keys that a connection can name will be there.
type secretContents struct {
	ca, certificate, password bool
}

// etcdSecretKeys returns the Secret's keys that hold no secret. With a password,
// etcd_connection is a template for External Secrets.
func etcdSecretKeys(placement *fleet.EtcdPlacement, endpoints []string, has secretContents) map[string]string {
	connection := etcdConnection{
		Endpoints: strings.Join(endpoints, ","), RootPrefix: placement.Prefix,
		OverrideAuthority: placement.Cluster.ServerName,
	}
	keys := map[string]string{"endpoints": connection.Endpoints, "root_prefix": connection.RootPrefix}
	if bundle := placement.Cluster.CABundle; bundle != "" {
		connection.CertificateFile, keys[caBundleKey] = caBundleKey, bundle
	} else if has.ca {
		connection.CertificateFile = caKey
	}
	if has.certificate {
		connection.ClientCertificateFile, connection.ClientKeyFile = corev1.TLSCertKey, corev1.TLSPrivateKeyKey
	}
	if has.password {
		connection.UserID, keys["userid"] = placement.User, placement.User
	}
	text, _ := json.Marshal(connection) // Strings cannot fail.
	keys[connectionKey] = string(text)
	if has.password {
		// toJson supplies the quotes.
		keys[connectionKey] = strings.TrimSuffix(string(text), "}") + `,"password":{{ .password | toJson }} }`
	}
	return keys
}

// etcdSecret has no type and uses data, not stringData: cert-manager adds its keys
// to the same Secret, and may create it first, as kubernetes.io/tls.
func etcdSecret(s namespaceScope, keys map[string]string) *yaml.RNode {
	data := map[string][]byte{}
	for key, value := range keys {
		data[key] = []byte(value)
	}
	return kinds.Object(&corev1.Secret{ObjectMeta: s.meta(fleet.EtcdSecretName), Data: data})
}

func certManagerCredentials(s namespaceScope) []*yaml.RNode {
	placement := s.namespace.Etcd
	settings := placement.Cluster.CertManager()
	has := secretContents{ca: true, certificate: true, password: settings.Password != nil}
	keys := etcdSecretKeys(placement, placement.Cluster.Endpoints, has)
	certificate := clientCertificate(s, settings.IssuerRef, clientLifetime)
	if settings.Password == nil {
		return []*yaml.RNode{etcdSecret(s, keys), certificate}
	}
	password := mergedPassword(s, settings.Password, keys[connectionKey])
	delete(keys, connectionKey)
	return []*yaml.RNode{etcdSecret(s, keys), certificate, password}
}

const (
	day = 24 * time.Hour
	// clientLifetime is also the most that the guard lets a tenant order.
	clientLifetime = 90 * day
	// Certificates that were issued together are renewed over these 30 days.
	latestRenewal = 15 * day
	renewalSpread = 30 * day
)

func clientCertificate(s namespaceScope, issuer v1alpha1.IssuerReference, lifetime time.Duration) *yaml.RNode {
	name := s.namespace.Name
	hash, _ := strconv.ParseUint(manifest.Hash(name), 16, 64) // Ten hex digits cannot fail.
	offset := time.Duration(hash%uint64(renewalSpread/time.Minute)) * time.Minute
	return newCertificate(s, certmanager.CertificateSpec{
		SecretName: fleet.EtcdSecretName,
		CommonName: fleet.EtcdUser(name),
		// Each rotation changes the duration and the key's size, and cert-manager reissues for either.
		Duration:    metav1.Duration{Duration: lifetime - time.Duration(s.namespace.Etcd.Rotation)*time.Second},
		RenewBefore: metav1.Duration{Duration: latestRenewal + offset},
		Usages:      []string{"digital signature", "client auth"},
		PrivateKey:  clientKey(s.namespace.Etcd.Rotation),
		IssuerRef:   issuer,
	})
}

// clientKey has a size that differs from the last two rotations'. cert-manager compares the size with the Secret, but
// the duration only with the last CertificateRequest, which a cluster that was restored from a backup lacks.
func clientKey(rotation int32) certmanager.PrivateKey {
	key := rsaKey("Always")
	key.Size += 1024 * int(rotation%3)
	return key
}

// rsaKey is in PKCS #8, which the Java client requires and is not cert-manager's default.
func rsaKey(rotationPolicy string) certmanager.PrivateKey {
	return certmanager.PrivateKey{Algorithm: "RSA", Size: 2048, Encoding: "PKCS8", RotationPolicy: rotationPolicy}
}

// newCertificate names the Certificate as its Secret.
func newCertificate(s namespaceScope, spec certmanager.CertificateSpec) *yaml.RNode {
	return certmanager.Certificate(s.meta(spec.SecretName), spec)
}
