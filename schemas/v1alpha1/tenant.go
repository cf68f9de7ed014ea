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
	// The tenant's namespaces. Default: one namespace with the tenant's name.
	Namespaces []Namespace `json:"namespaces,omitempty"`
	// Active runs everything. Staged prepares a migration, and starts no controller. Retired removes controllers,
	// credentials and access, and keeps the data. Default: Active.
	State State `json:"state,omitempty"`
	// The tenant's previous name. Set it to confirm a rename.
	RenamedFrom string `json:"renamedFrom,omitempty"`
	// The path of the tenant's Tenant document, relative to the TenantSet. If you set it, the file must be in the input.
	// By default tenantset looks for <name>.yaml, <name>.tenant.yaml, tenant-<name>.yaml or <name>/tenant.yaml, next to
	// the TenantSet or in tenants/ or teams/.
	File string `json:"file,omitempty"`
	// The fields that this tenant's Tenant document may set. It replaces spec.delegate.
	Delegate []DelegatedField `json:"delegate,omitempty"`

	TenantSettings `json:",inline"`
}

// TenantSettings is what defaults, a class and a tenant can all set.
type TenantSettings struct {
	// The name of an entry in spec.classes. A tenant has only one class, and a class cannot inherit from another.
	Class string `json:"class,omitempty"`
	// Labels for use in rollout selectors and placeholders. They are not added to any Kubernetes object.
	Labels map[string]string `json:"labels,omitempty"`
	// The clusters that the tenant is on. Each entry can override the tenant's fields for that cluster. Default: all of
	// spec.clusters.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Clusters []TenantCluster `json:"clusters,omitempty"`
	// Who gets the admin role in the tenant's namespaces. The lists of defaults, class and tenant are combined.
	Admins []Subject `json:"admins,omitempty" layers:"add"`
	// Who can read everything but Secrets in the tenant's namespaces. The lists of defaults, class and tenant are
	// combined.
	Viewers []Subject `json:"viewers,omitempty" layers:"add"`
	// Enforced blocks traffic from outside the tenant. Open generates no such policies, and is meant for a migration.
	// Default: Enforced.
	Isolation Isolation `json:"isolation,omitempty"`
	// Patches for the objects inside the tenant's namespaces.
	Patches []Patch `json:"patches,omitempty"`
	// Extra objects to create once for the tenant, outside its namespaces. An entry is a manifest or {source: PATH}. The
	// lists of defaults, class and tenant are combined. If two have the same kind and name, the more specific one wins.
	// +kubebuilder:pruning:PreserveUnknownFields
	ClusterObjects []runtime.RawExtension `json:"clusterObjects,omitempty" layers:"add"`
	// The team's own Git repositories. The GitOps tool applies them with only the permissions of a tenant's admin.
	Apps []App `json:"apps,omitempty"`
	// The tenant's GPUs, by pool, in the order in which Kueue tries the pools. The nearest list replaces the others.
	GPUs []GPUQuota `json:"gpus,omitempty"`

	NamespaceSettings `json:",inline"`
}

// Namespace is one of a tenant's namespaces.
type Namespace struct {
	// The namespace's name.
	// +required
	Name string `json:"name"`
	// The state of this namespace alone. Default: the tenant's state.
	State State `json:"state,omitempty"`
	// The tenant that this namespace belonged to before. Set it to confirm a move, and remove it once the move has
	// synced.
	MovingFrom string `json:"movingFrom,omitempty"`

	NamespaceSettings `json:",inline"`
}

// NamespaceSettings is what defaults, a tenant and a namespace can all set.
type NamespaceSettings struct {
	// The operators that the namespace uses, by their names in spec.operators. You can omit it if spec.operators has only
	// one entry.
	Operators []OperatorChoice `json:"operators,omitempty"`
	// The etcd, and the prefix in it, where ModelMesh keeps the namespace's model registry.
	Etcd EtcdChoice `json:"etcd,omitzero"`
	// The hard limits of each namespace's ResourceQuota.
	Quota corev1.ResourceList `json:"quota,omitempty"`
	// Who creates the Namespace object. Default: TenantSet.
	NamespaceOwner NamespaceOwner `json:"namespaceOwner,omitempty"`
	// Extra labels for the Namespace object. They apply only with namespaceOwner: TenantSet.
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// Annotations for the Namespace object. They apply only with namespaceOwner: TenantSet.
	NamespaceAnnotations map[string]string `json:"namespaceAnnotations,omitempty"`
	// Confirms that you have added the label that makes a cluster-wide operator ignore this namespace. Needed only if
	// someone else manages the Namespace object.
	FenceLabelSet *bool `json:"fenceLabelSet,omitempty"`
	// What the namespace's pods may call. Default: anything.
	Egress Egress `json:"egress,omitzero"`
	// What guardrails let the namespace use.
	Allow Allow `json:"allow,omitzero"`
	// Extra objects to create in each namespace. An entry is a manifest or {source: PATH}. The lists of defaults, class,
	// tenant and namespace are combined. If two have the same kind and name, the more specific one wins.
	// +kubebuilder:pruning:PreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects,omitempty" layers:"add"`

	NetworkSettings `json:",inline"`
}

// Subject is a user, a group or a ServiceAccount.
type Subject struct {
	// The kind of subject, as in a RoleBinding.
	// +required
	// +kubebuilder:validation:Enum=User;Group;ServiceAccount
	Kind string `json:"kind"`
	// The name as the API server knows it.
	// +required
	Name string `json:"name"`
	// A ServiceAccount's namespace. Default: the namespace of the RoleBinding.
	Namespace string `json:"namespace,omitempty"`
}

// State is the lifecycle stage of a tenant or namespace. Staged creates the etcd user, and nothing that a running
// cluster-wide controller manages. Retired removes controllers, credentials and access, and keeps namespaces,
// default-deny policies and data.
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

// Isolation is whether traffic from outside a tenant is blocked.
// +kubebuilder:validation:Enum=Enforced;Open
type Isolation string

// The isolation levels.
const (
	Enforced Isolation = "Enforced"
	Open     Isolation = "Open"
)
