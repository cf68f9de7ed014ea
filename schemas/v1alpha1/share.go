package v1alpha1

// NetworkSettings is what a namespace opens beyond what its operators need.
type NetworkSettings struct {
	// Workloads that are opened on purpose to callers outside the tenant.
	Shares []Share `json:"shares,omitempty"`
	// The Prometheus servers that may scrape the metrics ports of models and controllers. Give serviceAccount only for one
	// that scrapes over the mesh's mTLS.
	Monitoring []Workload `json:"monitoring,omitempty"`
	// The tenant's meshed pods, such as a MinIO, that its own pods must reach without a sidecar: ModelMesh's runtimes,
	// Jobs, and init containers unless Istio uses native sidecars.
	ModelStores []ModelStore `json:"modelStores,omitempty"`
}

// Share opens some pods to some callers, in the mesh and on the network. Set operator, or podLabels and ports.
type Share struct {
	// The share's name, from which its policies' names derive.
	// +required
	Name string `json:"name"`
	// The operator whose models are shared, by profile or release. It gives the pods and the ports.
	Operator string `json:"operator,omitempty"`
	// Labels that select the pods, in place of all of the operator's.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// The pods' ports, in place of the operator's inference ports.
	Ports []Port `json:"ports,omitempty"`
	// Also opens ports that carry a management API, such as ModelMesh's gRPC port.
	Management bool `json:"management,omitempty"`
	// Who may call.
	// +required
	With []Recipient `json:"with"`
}

// Recipient is who a share is for. Set one of tenant, namespace and gateway.
type Recipient struct {
	// Another tenant.
	Tenant string `json:"tenant,omitempty"`
	// Which of that tenant's namespaces may call. Default: the one named as the tenant.
	Namespaces []string `json:"namespaces,omitempty"`
	// Any one namespace.
	Namespace string `json:"namespace,omitempty"`
	// Admits only this ServiceAccount of the namespace. It needs sidecars at both ends.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// The ingress gateway, and so whoever it routes for.
	Gateway bool `json:"gateway,omitempty"`
	// False admits callers that have no sidecar, so that only NetworkPolicy guards the ports. Default: true.
	Meshed *bool `json:"meshed,omitempty"`
}

// ModelStore is pods of the tenant's that accept its other pods' plaintext.
type ModelStore struct {
	// The store's name, from which its policies' names derive.
	// +required
	Name string `json:"name"`
	// Labels that select its pods.
	// +required
	PodLabels map[string]string `json:"podLabels"`
	// The pods' ports.
	// +required
	Ports []Port `json:"ports"`
}
