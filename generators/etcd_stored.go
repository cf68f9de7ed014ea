package generators

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

type externalSecretSpec struct {
	RefreshInterval string                         `json:"refreshInterval,omitempty"`
	SecretStoreRef  *v1alpha1.SecretStoreReference `json:"secretStoreRef"`
	Target          externalSecretTarget           `json:"target"`
	Data            []externalSecretValue          `json:"data"`
}

type externalSecretTarget struct {
	Name           string                  `json:"name"`
	CreationPolicy string                  `json:"creationPolicy"`
	Template       *externalSecretTemplate `json:"template,omitempty"`
}

type externalSecretTemplate struct {
	Data map[string]string `json:"data"`
}

type externalSecretValue struct {
	SecretKey string       `json:"secretKey"`
	RemoteRef remoteRef    `json:"remoteRef"`
	SourceRef *storeSource `json:"sourceRef,omitempty"`
}

type remoteRef struct {
	Key      string `json:"key"`
	Property string `json:"property,omitempty"`
}

type storeSource struct {
	StoreRef *v1alpha1.SecretStoreReference `json:"storeRef"`
}

// read adds a value. The first one's store becomes the common one.
func (spec *externalSecretSpec) read(placement *fleet.EtcdPlacement, name string, from v1alpha1.StoredValue) {
	value := externalSecretValue{SecretKey: name, RemoteRef: remoteRef{placement.Expand(from.Key), placement.Expand(from.Property)}}
	if spec.SecretStoreRef == nil {
		spec.SecretStoreRef = from.SecretStoreRef
	} else if *spec.SecretStoreRef != *from.SecretStoreRef {
		value.SourceRef = &storeSource{from.SecretStoreRef}
	}
	spec.Data = append(spec.Data, value)
}

// copyTo reads a value and puts it, as it is, under a key of the Secret.
func (spec *externalSecretSpec) copyTo(placement *fleet.EtcdPlacement, key, name string, from *v1alpha1.StoredValue) {
	if from != nil {
		spec.read(placement, name, *from)
		spec.Target.Template.Data[key] = "{{ ." + name + " }}"
	}
}

func newExternalSecret(meta metav1.ObjectMeta, spec externalSecretSpec) *yaml.RNode {
	return newCustomResource("external-secrets.io/v1", "ExternalSecret", meta, spec)
}

func tenantSecretSpec(creationPolicy string, keys map[string]string) externalSecretSpec {
	return externalSecretSpec{Target: externalSecretTarget{
		Name: fleet.EtcdSecretName, CreationPolicy: creationPolicy, Template: &externalSecretTemplate{Data: keys},
	}}
}

func tenantExternalSecret(s namespaceScope, spec externalSecretSpec) *yaml.RNode {
	object := newExternalSecret(s.meta(fleet.EtcdSecretName), spec)
	if rotation := s.namespace.Etcd.Rotation; rotation > 0 {
		// External Secrets reads the store again when any annotation changes.
		manifest.PutAnnotation(object, rotationAnnotation, strconv.Itoa(int(rotation)))
	}
	return object
}

// storedCredentials has External Secrets own the whole Secret.
func storedCredentials(s namespaceScope) *yaml.RNode {
	placement := s.namespace.Etcd
	settings := placement.Cluster.Credentials.ExternalSecret
	spec := tenantSecretSpec("Owner", etcdSecretKeys(placement, placement.Cluster.Endpoints, secretContents{
		ca: settings.CA != nil, certificate: settings.Certificate != nil, password: settings.Password != nil,
	}))
	// The controller writes a duration back in Go's own form, which would show as a difference.
	interval, _ := time.ParseDuration(settings.RefreshInterval) // Load has checked it.
	spec.RefreshInterval = interval.String()
	spec.copyTo(placement, caKey, "ca", settings.CA)
	spec.copyTo(placement, corev1.TLSCertKey, "certificate", settings.Certificate)
	spec.copyTo(placement, corev1.TLSPrivateKeyKey, "privateKey", settings.PrivateKey)
	if settings.Password != nil {
		spec.copyTo(placement, passwordKey, "password", &settings.Password.StoredValue)
	}
	return tenantExternalSecret(s, spec)
}

// mergedPassword has External Secrets add the two keys that hold the password, and leave cert-manager's alone.
func mergedPassword(s namespaceScope, password *v1alpha1.StoredPassword, connection string) *yaml.RNode {
	spec := tenantSecretSpec("Merge", map[string]string{connectionKey: connection})
	spec.copyTo(s.namespace.Etcd, passwordKey, "password", &password.StoredValue)
	return tenantExternalSecret(s, spec)
}

// jobPassword brings a namespace's password to the admin namespace. Each rotation
// has a Secret of its own, so that its Job cannot start on the password before.
func jobPassword(s namespaceScope, password *v1alpha1.StoredPassword) (name string, object *yaml.RNode) {
	placement, from := s.namespace.Etcd, password.StoredValue
	from.SecretStoreRef = password.AdminSecretStoreRef
	var spec externalSecretSpec
	spec.read(placement, passwordKey, from)
	name = nameByContent("etcd-password-"+s.namespace.Name, s.namespace.Name, placement.Rotation, spec)
	spec.Target = externalSecretTarget{Name: name, CreationPolicy: "Owner"}
	return name, newExternalSecret(metav1.ObjectMeta{Name: name, Namespace: s.fleet.Spec.AdminNamespace}, spec)
}
