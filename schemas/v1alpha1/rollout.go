package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rollout moves tenants from one release of an operator to another. A tenant is moved if it meets all of the rollout's
// conditions.
type Rollout struct {
	// The release to move tenants away from. That includes tenants which another rollout has moved to it.
	// +required
	From string `json:"from"`
	// The release to move them to. It must have the same profile.
	// +required
	To string `json:"to"`
	// Only on these clusters. Default: all.
	Clusters []string `json:"clusters,omitempty"`
	// Only the tenants whose labels match. Default: all.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// The approximate percentage of tenants to move, chosen by a hash of their names. Increasing it never moves a tenant
	// back. Default: 100.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Percent *int32 `json:"percent,omitempty"`
}
