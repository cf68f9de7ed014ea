package generators

import (
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

type externalSecretSpec struct {
	RefreshInterval string                         `json:"refreshInterval,omitempty"`
	SecretStoreRef  *v1alpha1.SecretStoreReference `json:"secretStoreRef"`
	Target          struct {
		Name           string `json:"name"`
		CreationPolicy string `json:"creationPolicy"`
		Template       struct {
			Data map[string]string `json:"data"`
		} `json:"template,omitzero"`
	} `json:"target"`
	Data []externalSecretValue `json:"data"`
}

type externalSecretValue struct {
	SecretKey string `json:"secretKey"`
	RemoteRef struct {
		Key      string `json:"key"`
		Property string `json:"property,omitempty"`
	} `json:"remoteRef"`
	SourceRef struct {
		StoreRef *v1alpha1.SecretStoreReference `json:"storeRef"`
	} `json:"sourceRef,omitzero"`
}

// read adds a value. The first one's store becomes the common one.
func (spec *externalSecretSpec) read(placement *fleet.EtcdPlacement, name string, from v1alpha1.StoredValue) {
	value := externalSecretValue{SecretKey: name}
	value.RemoteRef.Key, value.RemoteRef.Property = placement.Expand(from.Key), placement.Expand(from.Property)
	if spec.SecretStoreRef == nil {
		spec.SecretStoreRef = from.SecretStoreRef
	} else if *spec.SecretStoreRef != *from.SecretStoreRef {
		value.SourceRef.StoreRef = from.SecretStoreRef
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

// object returns an ExternalSecret for the Secret of its own name.
func (spec *externalSecretSpec) object(meta metav1.ObjectMeta, creationPolicy string) *yaml.RNode {
	spec.Target.Name, spec.Target.CreationPolicy = meta.Name, creationPolicy
	return kinds.CustomObject("external-secrets.io/v1", "ExternalSecret", meta, spec)
}

func tenantExternalSecret(s namespaceScope, spec externalSecretSpec, creationPolicy string) *yaml.RNode {
	object := spec.object(s.meta(fleet.EtcdSecretName), creationPolicy)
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
	var spec externalSecretSpec
	spec.Target.Template.Data = etcdSecretKeys(placement, placement.Cluster.Endpoints, secretContents{
		ca: settings.CA != nil, certificate: settings.Certificate != nil, password: settings.Password != nil,
	})
	// The controller writes a duration back in Go's own form, which would show as a difference.
	interval, _ := time.ParseDuration(settings.RefreshInterval) // Package fleet has checked it.
	spec.RefreshInterval = interval.String()
	spec.copyTo(placement, caKey, "ca", settings.CA)
	spec.copyTo(placement, corev1.TLSCertKey, "certificate", settings.Certificate)
	spec.copyTo(placement, corev1.TLSPrivateKeyKey, "privateKey", settings.PrivateKey)
	if settings.Password != nil {
		spec.copyTo(placement, passwordKey, "password", &settings.Password.StoredValue)
	}
	return tenantExternalSecret(s, spec, "Owner")
}

// mergedPassword has External Secrets add the two keys that hold the password, and leave cert-manager's alone.
func mergedPassword(s namespaceScope, password *v1alpha1.StoredPassword, connection string) *yaml.RNode {
	var spec externalSecretSpec
	spec.Target.Template.Data = map[string]string{connectionKey: connection}
	spec.copyTo(s.namespace.Etcd, passwordKey, "password", &password.StoredValue)
	return tenantExternalSecret(s, spec, "Merge")
}

// jobPassword brings a namespace's password to the admin namespace. Each rotation
// has a Secret of its own, so that its Job cannot start on the password before.
func jobPassword(s namespaceScope, password *v1alpha1.StoredPassword) (name string, object *yaml.RNode) {
	placement, from := s.namespace.Etcd, password.StoredValue
	from.SecretStoreRef = password.AdminSecretStoreRef
	var spec externalSecretSpec
	spec.read(placement, passwordKey, from)
	name = nameByContent("etcd-password-"+s.namespace.Name, s.namespace.Name, placement.Rotation, spec)
	return name, spec.object(metav1.ObjectMeta{Name: name, Namespace: s.fleet.Spec.AdminNamespace}, "Owner")
}
