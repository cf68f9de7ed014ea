package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// EtcdCluster is an etcd that ModelMesh namespaces can use: an existing one (endpoints), a shared one that the
// TenantSet runs (managed), or one in each namespace (dedicated).
type EtcdCluster struct {
	// The name by which tenants choose it.
	// +required
	Name string `json:"name"`
	// An existing cluster's client URLs, each with its port.
	Endpoints []string `json:"endpoints,omitempty"`
	// The name in the servers' certificates, if it differs from the host names in endpoints.
	ServerName string `json:"serverName,omitempty"`
	// The CA certificates, as PEM, that tenants use to verify the servers. Default: the ca.crt that comes with their
	// credentials.
	CABundle string `json:"caBundle,omitempty"`
	// Where the namespaces' keys go. ModelMesh's root_prefix for a namespace is <prefix>/<namespace>. Default: tenants.
	Prefix string `json:"prefix,omitempty"`
	// Who creates the etcd users: generated Jobs (TenantSet) or the etcd's owner (External). Default: TenantSet.
	Users EtcdUsers `json:"users,omitempty"`
	// The Secret with etcd's root credentials, which you create in the admin namespace. It holds ca.crt, and either
	// tls.crt and tls.key or username and password.
	AdminSecretRef *NameReference `json:"adminSecretRef,omitempty"`
	// Lets the Jobs turn etcd's authentication on. That locks out every client that has no user.
	EnableAuth bool `json:"enableAuth,omitempty"`
	// Where tenants' credentials come from. Set exactly one of its fields.
	Credentials *EtcdCredentials `json:"credentials,omitempty"`
	// How ModelMesh is restarted when its credentials change, because it reads them only at startup. Required with
	// endpoints. With managed, the default is Reloader.
	Restart Restart `json:"restart,omitempty"`
	// Runs an etcd in each namespace that chooses this entry.
	Dedicated *DedicatedEtcd `json:"dedicated,omitempty"`
	// Runs one etcd, which is shared by all namespaces that choose this entry.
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
	// The ClusterIssuer for the client certificates. No other TenantSet may use it.
	// +required
	IssuerRef IssuerReference `json:"issuerRef"`
	// The ServiceAccount of cert-manager's controller. Default: cert-manager in cert-manager.
	ServiceAccount *ServiceAccountReference `json:"serviceAccount,omitempty"`
	// Namespaces that may request any certificate from the issuer, including one for root. The admin namespace always
	// may.
	ExemptNamespaces []string `json:"exemptNamespaces,omitempty"`
	// A password to log in with, which External Secrets adds to the Secret. The certificate is then used only for TLS.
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
	// The secret store for every value below that has no secretStoreRef of its own.
	SecretStoreRef *SecretStoreReference `json:"secretStoreRef,omitempty"`
	// How often the store is read, such as 15m. Default: 1h.
	RefreshInterval string `json:"refreshInterval,omitempty"`
	// The CA that signs etcd's server certificates. Default: caBundle, or the system's CAs if that is not set.
	CA *StoredValue `json:"ca,omitempty"`
	// The client certificate. Without a password, its common name must be _<namespace>.
	Certificate *StoredValue `json:"certificate,omitempty"`
	// The certificate's key, as unencrypted PKCS #8.
	PrivateKey *StoredValue `json:"privateKey,omitempty"`
	// A password to log in with, instead of the certificate's common name.
	Password *StoredPassword `json:"password,omitempty"`
}

// StoredValue is one value in a secret store. In key and property, $(NAMESPACE)
// stands for the namespace's name and $(ROTATION) for its etcd.rotation.
type StoredValue struct {
	// The secret store for this value. Default: the secretStoreRef of externalSecret.
	SecretStoreRef *SecretStoreReference `json:"secretStoreRef,omitempty"`
	// The entry in the store, such as etcd/$(NAMESPACE).
	// +required
	Key string `json:"key"`
	// The property to read, if the entry has several.
	Property string `json:"property,omitempty"`
}

// StoredPassword is a password that both a tenant and its Job read.
type StoredPassword struct {
	StoredValue `json:",inline"`
	// The secret store through which the Job in the admin namespace reads the password. Default: a store with the same
	// name as the tenant's.
	AdminSecretStoreRef *SecretStoreReference `json:"adminSecretStoreRef,omitempty"`
}

// SecretStoreReference names a store of External Secrets.
type SecretStoreReference struct {
	// The store's name.
	// +required
	Name string `json:"name"`
	// The store's kind. Default: SecretStore, which means that each namespace needs its own.
	// +kubebuilder:validation:Enum=SecretStore;ClusterSecretStore
	Kind string `json:"kind,omitempty"`
}

// ExistingSecretCredentials leaves each namespace's Secret to someone else.
type ExistingSecretCredentials struct {
	// The Secret in the admin namespace from which the Job reads the user's password. Omit it if the user logs in with a
	// certificate.
	PasswordSecretRef *SecretKeyReference `json:"passwordSecretRef,omitempty"`
}

// SecretKeyReference names one key of a Secret. Both fields may hold $(NAMESPACE) and $(ROTATION).
type SecretKeyReference struct {
	// The Secret's name, such as etcd-$(NAMESPACE).
	// +required
	Name string `json:"name"`
	// The key in that Secret. Default: password.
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
	// The volume's size, at least 1Gi. The database may fill a quarter of it. Default: 2Gi, or 4Gi for a managed etcd.
	Size *resource.Quantity `json:"size,omitempty"`
	// The volume's StorageClass. Default: the cluster's default StorageClass.
	ClassName string `json:"className,omitempty"`
}

// EtcdResources is the compute resources of one member.
type EtcdResources struct {
	// The container's resource requests.
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// The container's resource limits.
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// EtcdChoice places a namespace on an etcd.
type EtcdChoice struct {
	// The name of an entry in spec.etcd. You can omit it if spec.etcd has only one entry, and that entry is managed.
	Cluster string `json:"cluster,omitempty"`
	// The namespace's complete root_prefix. Set it to keep a prefix that the namespace already uses.
	Prefix string `json:"prefix,omitempty"`
	// Uses the prefix even if it already holds keys, or if another etcd role has access to it.
	Adopt *bool `json:"adopt,omitempty"`
	// The namespace's previous etcd cluster or prefix. Set it to confirm that you mean to change them. No keys are
	// copied.
	MovedFrom FormerEtcd `json:"movedFrom,omitzero"`
	// The etcd user name that goes with the password, on an etcd with users: External. Default: _<namespace>.
	User string `json:"user,omitempty"`
	// A counter. Increase it to replace the namespace's credentials now, and to run its Job again.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=99999
	Rotation *int32 `json:"rotation,omitempty"`
}
