package v1alpha1

// NetworkSettings is what a namespace opens beyond what its operators need.
type NetworkSettings struct {
	// The tenant's pods that callers outside the tenant may reach.
	Shares []Share `json:"shares,omitempty"`
	// The Prometheus servers that may scrape the metrics ports of models and controllers. Give serviceAccount only for one
	// that scrapes over the mesh's mTLS.
	Monitoring []Workload `json:"monitoring,omitempty"`
	// The tenant's pods with sidecars, such as a MinIO, that must accept plaintext from its pods without one. Those
	// callers are ModelMesh's runtimes, Jobs, and init containers unless Istio uses native sidecars.
	ModelStores []ModelStore `json:"modelStores,omitempty"`
}

// Share lets callers outside the tenant reach some of its pods, in both NetworkPolicy and Istio. Set operator, or
// podLabels and ports.
type Share struct {
	// The share's name. It becomes part of the names of its policies.
	// +required
	Name string `json:"name"`
	// The operator whose models are shared, as the name of a profile or a release. It provides the defaults for podLabels
	// and ports.
	Operator string `json:"operator,omitempty"`
	// Labels that select the pods to share. Default: all of the operator's model pods.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// The pods' ports to open. Default: the operator's inference ports.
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
	// Which of that tenant's namespaces may call. Default: the one with the tenant's name.
	Namespaces []string `json:"namespaces,omitempty"`
	// A namespace, whether or not it belongs to a tenant.
	Namespace string `json:"namespace,omitempty"`
	// Admits only this ServiceAccount of the namespace. It needs sidecars at both ends.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// The ingress gateway, and therefore anyone whose requests it routes.
	Gateway bool `json:"gateway,omitempty"`
	// Set it to false if the caller has no sidecar. Only NetworkPolicy then protects the ports. Default: true.
	Meshed *bool `json:"meshed,omitempty"`
}

// ModelStore is some of the tenant's pods that accept plaintext connections from its other pods.
type ModelStore struct {
	// The store's name. It becomes part of the names of its policies.
	// +required
	Name string `json:"name"`
	// Labels that select its pods.
	// +required
	PodLabels map[string]string `json:"podLabels"`
	// The pods' ports.
	// +required
	Ports []Port `json:"ports"`
}
