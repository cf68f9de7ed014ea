package v1alpha1

// ManagedEtcd is a shared etcd that the TenantSet runs in the admin namespace. Its replicas and storage cannot change
// once it exists.
type ManagedEtcd struct {
	// The number of members: 1, 3 or 5. Default: 3.
	Replicas int32 `json:"replicas,omitempty"`
	// An image with etcd and etcdutl in /usr/local/bin. Default: gcr.io/etcd-development/etcd:v3.7.4.
	Image string `json:"image,omitempty"`
	// Each member's volume.
	Storage EtcdStorage `json:"storage,omitzero"`
	// How much history compaction keeps, such as 30m. Default: 1h.
	CompactionRetention string `json:"compactionRetention,omitempty"`
	// Replaces each member's requests and limits.
	Resources *EtcdResources `json:"resources,omitempty"`
	// Saves snapshots on a schedule. By default none are taken.
	Snapshots *EtcdSnapshots `json:"snapshots,omitempty"`
	// Where cert-manager runs, if that differs from the defaults of its Helm chart.
	CertManager CertManagerInstall `json:"certManager,omitzero"`
}

// EtcdSnapshots has a CronJob save snapshots to a volume.
type EtcdSnapshots struct {
	// A PersistentVolumeClaim that you create in the admin namespace.
	// +required
	ClaimName string `json:"claimName"`
	// The time between two snapshots: 1h, 2h, 3h, 4h, 6h, 8h, 12h or 24h. Default: 6h.
	Interval string `json:"interval,omitempty"`
	// How many snapshots to keep. Default: 28.
	// +kubebuilder:validation:Minimum=1
	Keep int32 `json:"keep,omitempty"`
}

// CertManagerInstall is where cert-manager runs.
type CertManagerInstall struct {
	// The ServiceAccount of cert-manager's controller. Default: cert-manager in cert-manager.
	ServiceAccount *ServiceAccountReference `json:"serviceAccount,omitempty"`
	// The namespace from which cert-manager reads the Secrets of ClusterIssuers. etcd's CA for clients is stored there.
	// Default: the namespace of serviceAccount.
	ClusterResourceNamespace string `json:"clusterResourceNamespace,omitempty"`
}

// Members returns the settings that it has in common with a dedicated etcd.
func (m *ManagedEtcd) Members() *DedicatedEtcd {
	return &DedicatedEtcd{
		Replicas: m.Replicas, Image: m.Image, Storage: m.Storage,
		CompactionRetention: m.CompactionRetention, Resources: m.Resources,
	}
}
