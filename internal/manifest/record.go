package manifest

import "tenantset.dev/tenantset/internal/diag"

// Record is what a unit holds that a later render could lose, and what its
// TenantSet says about renames and moves. Trees store it, so fields are only ever added.
type Record struct {
	Unit string `json:"-"`
	Set  string `json:"set"`
	// RenamedFrom is a tenant's former name, or in SharedUnit the set's.
	RenamedFrom string `json:"renamedFrom,omitempty"`
	// AdminNamespace is in SharedUnit, where Jobs run in it.
	AdminNamespace string `json:"adminNamespace,omitempty"`
	// ManagedEtcds is in SharedUnit.
	ManagedEtcds []ManagedEtcdRecord `json:"managedEtcds,omitempty"`
	// DeliveryName is in DeliveryUnit: what the names of its objects begin with.
	DeliveryName string            `json:"deliveryName,omitempty"`
	Namespaces   []NamespaceRecord `json:"namespaces,omitempty"`
	// Files is filled in by whoever writes the unit.
	Files []string `json:"files,omitempty"`
	// OffCluster is in SharedUnit: the tenants that are only on other clusters, and where that is said. It is not stored.
	OffCluster map[string]*diag.Path `json:"-"`
	// At is the tenant's place in a TenantSet. It is not stored.
	At *diag.Path `json:"-"`
}

// NamespaceRecord is one of the namespaces in a unit.
type NamespaceRecord struct {
	Name  string `json:"name"`
	State string `json:"state"`
	// MovingTo is the tenant whose unit may take the namespace over.
	MovingTo string `json:"movingTo,omitempty"`
	// MovedFrom is a tenant that had the namespace and is no more.
	MovedFrom string `json:"movedFrom,omitempty"`
	// Etcd is zero where the namespace uses none.
	Etcd          EtcdRecord `json:"etcd,omitzero"`
	EtcdMovedFrom EtcdRecord `json:"etcdMovedFrom,omitzero"`
	// ExistingEtcdSecret says that the namespace needs the Secret EtcdSecretName, and that the user supplies it.
	ExistingEtcdSecret bool `json:"existingEtcdSecret,omitempty"`
	// At is the namespace's place in a TenantSet. It is not stored.
	At *diag.Path `json:"-"`
}

// ManagedEtcdRecord is what cannot change freely about an etcd that the set runs.
type ManagedEtcdRecord struct {
	Name         string `json:"name"`
	Namespace    string `json:"namespace"`
	Replicas     int32  `json:"replicas"`
	StorageSize  string `json:"storageSize"`
	StorageClass string `json:"storageClass,omitempty"`
	// CANamespace holds the CA of its clients.
	CANamespace string `json:"caNamespace"`
	ImageTag    string `json:"imageTag,omitempty"`
	// At is the place of its settings in a TenantSet. It is not stored.
	At *diag.Path `json:"-"`
}

// EtcdRecord is a place in etcd.
type EtcdRecord struct {
	Cluster string `json:"cluster,omitempty"`
	Prefix  string `json:"prefix,omitempty"`
	// Endpoints is empty for a dedicated etcd.
	Endpoints []string `json:"endpoints,omitempty"`
}
