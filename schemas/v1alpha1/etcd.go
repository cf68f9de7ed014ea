package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// EtcdCluster is an etcd that ModelMesh namespaces can use: one that exists, one that the set runs for
// them all, or a dedicated one for each.
type EtcdCluster struct {
	// The name by which tenants choose it.
	// +required
	Name string `json:"name"`
	// An existing cluster's client URLs, each with its port.
	Endpoints []string `json:"endpoints,omitempty"`
	// The name in the servers' certificates, if it is not the endpoints' own.
	ServerName string `json:"serverName,omitempty"`
	// The PEM certificates by which tenants trust the servers. Default: ca.crt from their credentials.
	CABundle string `json:"caBundle,omitempty"`
	// A namespace's root_prefix is <prefix>/<namespace>. Default: tenants.
	Prefix string `json:"prefix,omitempty"`
	// Who makes the etcd users. Default: TenantSet.
	Users EtcdUsers `json:"users,omitempty"`
	// The Secret in the admin namespace with ca.crt, and either tls.crt and tls.key or username and password.
	AdminSecretRef *NameReference `json:"adminSecretRef,omitempty"`
	// Lets the Jobs turn etcd's authentication on. That locks out every client that has no user.
	EnableAuth bool `json:"enableAuth,omitempty"`
	// Where tenants' credentials come from: exactly one of its fields.
	Credentials *EtcdCredentials `json:"credentials,omitempty"`
	// How pods are restarted when their credentials change, since ModelMesh never rereads them. Required with
	// endpoints. With managed the default is Reloader.
	Restart Restart `json:"restart,omitempty"`
	// Runs an etcd in each namespace that chooses this entry.
	Dedicated *DedicatedEtcd `json:"dedicated,omitempty"`
	// Runs one etcd that the namespaces which choose this entry share.
	Managed *ManagedEtcd `json:"managed,omitempty"`
}

// EtcdUsers is who makes an existing etcd's users. With TenantSet a Job for each
// namespace does. With External the etcd's owner does, and no admin credentials are needed.
// +kubebuilder:validation:Enum=TenantSet;External
type EtcdUsers string

// The makers of users.
const (
	UsersByTenantSet EtcdUsers = "TenantSet"
	ExternalUsers    EtcdUsers = "External"
)

// EtcdCredentials is where tenants' credentials come from.
type EtcdCredentials struct {
	// cert-manager issues a client certificate for each namespace.
	CertManager *CertManagerCredentials `json:"certManager,omitempty"`
	// External Secrets fills each namespace's Secret from a store.
	ExternalSecret *ExternalSecretCredentials `json:"externalSecret,omitempty"`
	// Someone else supplies each namespace's whole model-serving-etcd Secret.
	ExistingSecret *ExistingSecretCredentials `json:"existingSecret,omitempty"`
}

// CertManagerCredentials has cert-manager issue client certificates.
type CertManagerCredentials struct {
	// A ClusterIssuer for this set's client certificates alone.
	// +required
	IssuerRef IssuerReference `json:"issuerRef"`
	// The ServiceAccount of cert-manager's controller. Default: cert-manager in cert-manager.
	ServiceAccount *ServiceAccountReference `json:"serviceAccount,omitempty"`
	// Namespaces that may order any certificate from the issuer, root's included, as the admin namespace may.
	ExemptNamespaces []string `json:"exemptNamespaces,omitempty"`
	// Logs in with this password, which External Secrets adds. The certificate then serves only for TLS.
	Password *StoredPassword `json:"password,omitempty"`
}

// IssuerReference names a cluster-scoped cert-manager issuer.
type IssuerReference struct {
	// The issuer's name.
	// +required
	Name string `json:"name"`
	// An external issuer's kind. Default: ClusterIssuer.
	Kind string `json:"kind,omitempty"`
	// An external issuer's API group. Default: cert-manager.io.
	Group string `json:"group,omitempty"`
}

// ServiceAccountReference names a ServiceAccount.
type ServiceAccountReference struct {
	// Its namespace.
	// +required
	Namespace string `json:"namespace"`
	// Its name.
	// +required
	Name string `json:"name"`
}

// ExternalSecretCredentials has External Secrets read a certificate, a password or both.
type ExternalSecretCredentials struct {
	// The store for the values that name none of their own.
	SecretStoreRef *SecretStoreReference `json:"secretStoreRef,omitempty"`
	// How often the store is read, such as 15m. Default: 1h.
	RefreshInterval string `json:"refreshInterval,omitempty"`
	// The CA of etcd's servers. Left out, caBundle or else the system's CAs are trusted.
	CA *StoredValue `json:"ca,omitempty"`
	// The client certificate. Without a password, its common name must be _<namespace>.
	Certificate *StoredValue `json:"certificate,omitempty"`
	// The certificate's key, as unencrypted PKCS #8.
	PrivateKey *StoredValue `json:"privateKey,omitempty"`
	// Logs in with this password instead of the certificate's name.
	Password *StoredPassword `json:"password,omitempty"`
}

// StoredValue is one value in a secret store. In key and property, $(NAMESPACE)
// stands for the namespace's name and $(ROTATION) for its etcd.rotation.
type StoredValue struct {
	// The store, if not the common one.
	SecretStoreRef *SecretStoreReference `json:"secretStoreRef,omitempty"`
	// The entry in the store, such as etcd/$(NAMESPACE).
	// +required
	Key string `json:"key"`
	// The part of the entry, if it has several.
	Property string `json:"property,omitempty"`
}

// StoredPassword is a password that both a tenant and its Job read.
type StoredPassword struct {
	StoredValue `json:",inline"`
	// The store through which the admin namespace reads it. Default: the same name as the tenant's.
	AdminSecretStoreRef *SecretStoreReference `json:"adminSecretStoreRef,omitempty"`
}

// SecretStoreReference names a store of External Secrets.
type SecretStoreReference struct {
	// The store's name.
	// +required
	Name string `json:"name"`
	// Default: SecretStore, one in each namespace.
	// +kubebuilder:validation:Enum=SecretStore;ClusterSecretStore
	Kind string `json:"kind,omitempty"`
}

// ExistingSecretCredentials leaves each namespace's Secret to someone else.
type ExistingSecretCredentials struct {
	// Where in the admin namespace the Job finds the user's password. Left out, the user logs in by certificate.
	PasswordSecretRef *SecretKeyReference `json:"passwordSecretRef,omitempty"`
}

// SecretKeyReference names one key of a Secret. Both fields may hold $(NAMESPACE) and $(ROTATION).
type SecretKeyReference struct {
	// The Secret's name, such as etcd-$(NAMESPACE).
	// +required
	Name string `json:"name"`
	// Default: password.
	Key string `json:"key,omitempty"`
}

// Restart is how pods learn of renewed credentials.
// +kubebuilder:validation:Enum=Reloader;None
type Restart string

// The ways to restart.
const (
	RestartByReloader Restart = "Reloader"
	NoRestart         Restart = "None"
)

// DedicatedEtcd is an etcd inside a tenant's namespace. Its members and storage cannot change once it exists.
type DedicatedEtcd struct {
	// The number of members, 1 or 3. Default: 1.
	Replicas int32 `json:"replicas,omitempty"`
	// An image with /usr/local/bin/etcd. Default: gcr.io/etcd-development/etcd:v3.7.4.
	Image string `json:"image,omitempty"`
	// Each member's volume.
	Storage EtcdStorage `json:"storage,omitzero"`
	// How much history compaction keeps, such as 30m. Default: 1h.
	CompactionRetention string `json:"compactionRetention,omitempty"`
	// Replaces each member's requests and limits.
	Resources *EtcdResources `json:"resources,omitempty"`
}

// EtcdStorage is the volume of one member.
type EtcdStorage struct {
	// At least 1Gi. The database may fill a quarter of it. Default: 2Gi, and for a managed etcd 4Gi.
	Size *resource.Quantity `json:"size,omitempty"`
	// Default: the cluster's default class.
	ClassName string `json:"className,omitempty"`
}

// EtcdResources is the compute resources of one member.
type EtcdResources struct {
	// What the scheduler sets aside.
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// The most that it may use.
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// EtcdChoice places a namespace on an etcd.
type EtcdChoice struct {
	// A name from spec.etcd. Default: its only entry, if that is managed.
	Cluster string `json:"cluster,omitempty"`
	// The namespace's whole root_prefix, to keep one that it already has.
	Prefix string `json:"prefix,omitempty"`
	// Takes over a prefix that already holds keys, or that another role covers.
	Adopt *bool `json:"adopt,omitempty"`
	// Says that a change of cluster or prefix is meant. The data stays where it was.
	MovedFrom FormerEtcd `json:"movedFrom,omitzero"`
	// The user that goes with the password, where users are External. Default: _<namespace>.
	User string `json:"user,omitempty"`
	// Raise it to renew the namespace's credentials now and run its Job again.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=99999
	Rotation *int32 `json:"rotation,omitempty"`
}
