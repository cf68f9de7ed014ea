package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TenantKind is the kind of a TenantDocument.
const TenantKind = "Tenant"

// TenantDocument is the part of one tenant that its own team writes, in a file of its own.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,path=tenants,singular=tenant
type TenantDocument struct {
	metav1.TypeMeta `json:",inline"`
	// +required
	metav1.ObjectMeta `json:"metadata"`
	// Only the fields that the TenantSet delegates may be set.
	Spec DelegatedSettings `json:"spec,omitzero"`
}

// DelegatedSettings is the fields of a tenant that can be delegated. Those that
// say which namespaces, data and fences are the tenant's never can.
type DelegatedSettings struct {
	// Who administers the tenant's namespaces. Adds to those in the TenantSet.
	Admins []Subject `json:"admins,omitempty"`
	// Who may read the tenant's namespaces, Secrets apart. Adds to those in the TenantSet.
	Viewers []Subject `json:"viewers,omitempty"`
	// The releases that serve the tenant's namespaces, with their tuning and patches.
	Operators []OperatorChoice `json:"operators,omitempty"`
	// The hard limits of each namespace's ResourceQuota.
	Quota corev1.ResourceList `json:"quota,omitempty"`
	// Patches for the objects inside the tenant's namespaces.
	Patches []Patch `json:"patches,omitempty"`
	// More labels for a Namespace that the TenantSet owns.
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// Annotations for a Namespace that the TenantSet owns.
	NamespaceAnnotations map[string]string `json:"namespaceAnnotations,omitempty"`
	// Manifests to make in each namespace, of the kinds that its admins may write. Adds to those in the TenantSet.
	// +kubebuilder:pruning:PreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects,omitempty"`

	NetworkSettings `json:",inline"`
}

// DelegatedField is a field that a Tenant document may set.
// +kubebuilder:validation:Enum=admins;viewers;operators;quota;patches;namespaceLabels;namespaceAnnotations;shares;monitoring;modelStores;objects
type DelegatedField string
