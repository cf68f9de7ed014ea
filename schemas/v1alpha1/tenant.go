package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Tenant is one team. Its namespaces trust each other and no one else.
type Tenant struct {
	// The tenant's name, a DNS label. "shared" and "delivery" are reserved.
	// +required
	Name string `json:"name"`
	// The tenant's namespaces. Default: one, named as the tenant.
	Namespaces []Namespace `json:"namespaces,omitempty"`
	// Default: Active.
	State State `json:"state,omitempty"`
	// The name that this tenant had before. Says that the rename is meant.
	RenamedFrom string `json:"renamedFrom,omitempty"`
	// The file with the tenant's Tenant document, relative to the TenantSet. It must then be in the input. Default:
	// <name>.yaml, <name>.tenant.yaml, tenant-<name>.yaml or <name>/tenant.yaml, beside the TenantSet or in tenants/ or
	// teams/, if there is one.
	File string `json:"file,omitempty"`
	// The fields that the tenant's Tenant document may set, in place of spec.delegate.
	Delegate []DelegatedField `json:"delegate,omitempty"`

	TenantSettings `json:",inline"`
}

// TenantSettings is what defaults, a class and a tenant can all set.
type TenantSettings struct {
	// A name from spec.classes. A tenant has one class at a time, and a class cannot name another.
	Class string `json:"class,omitempty"`
	// The tenant's labels, for selectors and placeholders. They are put on no object.
	Labels map[string]string `json:"labels,omitempty"`
	// The only clusters that the tenant is on, each with the fields that differ there. Default: all of spec.clusters.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Clusters []TenantCluster `json:"clusters,omitempty"`
	// Who administers the tenant's namespaces. Adds to the defaults.
	Admins []Subject `json:"admins,omitempty" layers:"add"`
	// Who may read the tenant's namespaces, Secrets apart. Adds to the defaults.
	Viewers []Subject `json:"viewers,omitempty" layers:"add"`
	// Open emits no network or mesh fences, for moving in. Default: Enforced.
	Isolation Isolation `json:"isolation,omitempty"`
	// Patches for the objects inside the tenant's namespaces.
	Patches []Patch `json:"patches,omitempty"`
	// Manifests to make once for the tenant, outside its namespaces, or entries {source: PATH}. Layers add up, and the
	// nearer wins by kind and name.
	// +kubebuilder:pruning:PreserveUnknownFields
	ClusterObjects []runtime.RawExtension `json:"clusterObjects,omitempty" layers:"add"`
	// The team's own Git repositories, which the GitOps tool applies with an admin's rights and no more.
	Apps []App `json:"apps,omitempty"`

	NamespaceSettings `json:",inline"`
}

// Namespace is one of a tenant's namespaces.
type Namespace struct {
	// The namespace's name.
	// +required
	Name string `json:"name"`
	// Default: the tenant's state.
	State State `json:"state,omitempty"`
	// The tenant that had this namespace. Says that a move is meant; remove it once the move has synced.
	MovingFrom string `json:"movingFrom,omitempty"`

	NamespaceSettings `json:",inline"`
}

// NamespaceSettings is what defaults, a tenant and a namespace can all set.
type NamespaceSettings struct {
	// The releases that serve the namespace. May be left out where spec.operators has one entry.
	Operators []OperatorChoice `json:"operators,omitempty"`
	// Where ModelMesh keeps the namespace's state.
	Etcd EtcdChoice `json:"etcd,omitzero"`
	// The hard limits of each namespace's ResourceQuota.
	Quota corev1.ResourceList `json:"quota,omitempty"`
	// Who creates the Namespace object. Default: TenantSet.
	NamespaceOwner NamespaceOwner `json:"namespaceOwner,omitempty"`
	// More labels for a Namespace that the TenantSet owns.
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// Annotations for a Namespace that the TenantSet owns.
	NamespaceAnnotations map[string]string `json:"namespaceAnnotations,omitempty"`
	// Says that a Namespace which someone else owns carries the label that keeps a cluster-wide operator out.
	FenceLabelSet *bool `json:"fenceLabelSet,omitempty"`
	// What the namespace's pods may call. Default: anything.
	Egress Egress `json:"egress,omitzero"`
	// What guardrails let the namespace use.
	Allow Allow `json:"allow,omitzero"`
	// Manifests to make in each namespace, or entries {source: PATH}. Layers add up, and the nearer wins by kind and name.
	// +kubebuilder:pruning:PreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects,omitempty" layers:"add"`

	NetworkSettings `json:",inline"`
}

// Subject is a user, a group or a ServiceAccount.
type Subject struct {
	// What the name stands for.
	// +required
	// +kubebuilder:validation:Enum=User;Group;ServiceAccount
	Kind string `json:"kind"`
	// The name as the API server knows it.
	// +required
	Name string `json:"name"`
	// A ServiceAccount's namespace. Default: the namespace where the right is given.
	Namespace string `json:"namespace,omitempty"`
}

// State is where a tenant or namespace is in its life. Staged makes the etcd
// user and nothing that a running cluster-wide controller owns. Retired removes
// controllers, credentials and access, and keeps namespaces, fences and data.
// +kubebuilder:validation:Enum=Active;Staged;Retired
type State string

// The states.
const (
	Active  State = "Active"
	Staged  State = "Staged"
	Retired State = "Retired"
)

// NamespaceOwner is who creates a Namespace object.
// +kubebuilder:validation:Enum=TenantSet;External;Kubeflow
type NamespaceOwner string

// The namespace owners.
const (
	OwnedByTenantSet NamespaceOwner = "TenantSet"
	OwnedExternally  NamespaceOwner = "External"
	OwnedByKubeflow  NamespaceOwner = "Kubeflow"
)

// Isolation is whether a tenant's namespaces are fenced.
// +kubebuilder:validation:Enum=Enforced;Open
type Isolation string

// The isolation levels.
const (
	Enforced Isolation = "Enforced"
	Open     Isolation = "Open"
)
