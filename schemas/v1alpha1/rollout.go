package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rollout gives one release to the tenants that chose another, where all of its conditions hold.
type Rollout struct {
	// The release that tenants chose, or that another rollout gave them.
	// +required
	From string `json:"from"`
	// The release that they get in its place, of the same profile.
	// +required
	To string `json:"to"`
	// Only on these clusters. Default: all.
	Clusters []string `json:"clusters,omitempty"`
	// Only the tenants whose labels match. Default: all.
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Only about this share of the tenants, by a hash of each one's name. Raising it only adds tenants. Default: 100.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Percent *int32 `json:"percent,omitempty"`
}
