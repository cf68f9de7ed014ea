package schemas

// Mesh is the cluster's service mesh.
type Mesh struct {
	// Sidecar emits Istio policies. Default: None.
	Mode MeshMode `json:"mode,omitempty"`
	// The cluster's Knative install. Left out, no rule mentions Knative.
	Knative *Knative `json:"knative,omitempty"`
}

// MeshMode is how Istio runs.
// +kubebuilder:validation:Enum=None;Sidecar
type MeshMode string

// The mesh modes.
const (
	NoMesh  MeshMode = "None"
	Sidecar MeshMode = "Sidecar"
)

// Knative is the cluster's Knative Serving install.
type Knative struct {
	// Whether Knative's own pods have sidecars.
	Meshed *bool `json:"meshed,omitempty"`
	// Who may call a model through the activator and the cluster-local gateway.
	// +required
	// +kubebuilder:validation:Enum=None;OwnTenantBestEffort;AnyTenant
	LocalCalls string `json:"localCalls"`
}

// PodGroup is one kind of pod that an operator creates.
type PodGroup struct {
	// The group's name.
	// +required
	Name string `json:"name"`
	// The labels that its pods carry.
	// +required
	MatchLabels map[string]string `json:"matchLabels"`
}
