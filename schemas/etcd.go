package schemas

// EtcdCluster is an etcd that ModelMesh namespaces can use: a shared one, or a dedicated one for each.
type EtcdCluster struct {
	// The name by which tenants choose it.
	// +required
	Name string `json:"name"`
	// A shared cluster's client URLs.
	Endpoints []string `json:"endpoints,omitempty"`
	// A namespace's root_prefix is <prefix>/<namespace>. Default: tenants.
	Prefix string `json:"prefix,omitempty"`
	// The Secret in the admin namespace with ca.crt, and either tls.crt and tls.key or username and password.
	AdminSecretRef *NameReference `json:"adminSecretRef,omitempty"`
	// Where tenants' credentials come from.
	Credentials *EtcdCredentials `json:"credentials,omitempty"`
	// How pods are restarted when their credentials change, since ModelMesh never rereads them.
	Restart Restart `json:"restart,omitempty"`
	// Runs an etcd in each namespace that chooses this entry.
	Dedicated *DedicatedEtcd `json:"dedicated,omitempty"`
}

// EtcdCredentials is where tenants' credentials come from.
type EtcdCredentials struct {
	// cert-manager issues a client certificate for each namespace.
	CertManager *CertManagerCredentials `json:"certManager,omitempty"`
}

// CertManagerCredentials has cert-manager issue client certificates.
type CertManagerCredentials struct {
	// A ClusterIssuer for this set's client certificates alone.
	// +required
	IssuerRef NameReference `json:"issuerRef"`
}

// Restart is how pods learn of renewed credentials.
// +kubebuilder:validation:Enum=Reloader;None
type Restart string

// The ways to restart.
const (
	RestartByReloader Restart = "Reloader"
	NoRestart         Restart = "None"
)

// DedicatedEtcd is an etcd inside a tenant's namespace.
type DedicatedEtcd struct {
	// The number of members, 1 or 3. Default: 1.
	Replicas int32 `json:"replicas,omitempty"`
}

// EtcdChoice places a namespace on an etcd.
type EtcdChoice struct {
	// A name from spec.etcd.
	Cluster string `json:"cluster,omitempty"`
	// The namespace's whole root_prefix, to keep one that it already has.
	Prefix string `json:"prefix,omitempty"`
	// Takes over a prefix that already holds keys.
	Adopt *bool `json:"adopt,omitempty"`
}
