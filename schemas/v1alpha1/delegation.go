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
	// The team's values. Only the fields that the TenantSet lists in delegate may be set.
	Spec DelegatedSettings `json:"spec,omitzero"`
}

// DelegatedSettings is the fields of a tenant that a team can be allowed to set. Fields that decide which namespaces
// and data belong to the tenant, or whether it is isolated, cannot be delegated.
type DelegatedSettings struct {
	// Who gets the admin role in the tenant's namespaces, in addition to the admins in the TenantSet.
	Admins []Subject `json:"admins,omitempty"`
	// Who can read everything but Secrets in the tenant's namespaces, in addition to the viewers in the TenantSet.
	Viewers []Subject `json:"viewers,omitempty"`
	// The operators that the tenant's namespaces use, by their names in spec.operators, with any settings and patches.
	Operators []OperatorChoice `json:"operators,omitempty"`
	// The hard limits of each namespace's ResourceQuota.
	Quota corev1.ResourceList `json:"quota,omitempty"`
	// Patches for the objects inside the tenant's namespaces.
	Patches []Patch `json:"patches,omitempty"`
	// Extra labels for the Namespace object. They apply only with namespaceOwner: TenantSet.
	NamespaceLabels map[string]string `json:"namespaceLabels,omitempty"`
	// Annotations for the Namespace object. They apply only with namespaceOwner: TenantSet.
	NamespaceAnnotations map[string]string `json:"namespaceAnnotations,omitempty"`
	// Extra objects to create in each namespace, in addition to those in the TenantSet. They must be of kinds that the
	// admin role may write.
	// +kubebuilder:pruning:PreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects,omitempty"`

	NetworkSettings `json:",inline"`
}

// DelegatedField is a field that a Tenant document may set.
// +kubebuilder:validation:Enum=admins;viewers;operators;quota;patches;namespaceLabels;namespaceAnnotations;shares;monitoring;modelStores;objects
type DelegatedField string
