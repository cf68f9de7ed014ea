package v1alpha1

// Guardrails is the admission policies that keep a tenant's own admins from lifting its fences.
type Guardrails struct {
	// Enforce refuses a request that breaks a guardrail. Warn admits it, with a warning and an entry in the audit log.
	// +required
	Mode GuardrailMode `json:"mode"`
	// The images, without a tag, that Istio's injector gives its containers. Default: proxyv2 in Istio's own registries,
	// and in their mirrors.
	IstioImages []string `json:"istioImages,omitempty"`
}

// GuardrailMode is what happens to a request that breaks a guardrail.
// +kubebuilder:validation:Enum=Enforce;Warn
type GuardrailMode string

// The guardrail modes.
const (
	EnforceGuardrails GuardrailMode = "Enforce"
	WarnOfGuardrails  GuardrailMode = "Warn"
)

// Allow is what guardrails let a tenant use. Of each list, the nearest replaces the others.
type Allow struct {
	// The hosts that routes may claim: a name, or all names with an ending, as in *.fraud.example.com or
	// *-fraud.example.com. No two tenants may have a host in common. Default: none.
	Hosts []string `json:"hosts,omitempty"`
	// The types that a Service may have. Default: ClusterIP.
	ServiceTypes []ServiceType `json:"serviceTypes,omitempty"`
	// Where images may come from: a registry, or a registry and a path. The TenantSet's own images need no entry.
	// Default: anywhere.
	Registries []string `json:"registries,omitempty"`
	// The StorageClasses that a claim may have. Default: any.
	StorageClasses []string `json:"storageClasses,omitempty"`
	// The PriorityClasses that a pod may have. Default: any.
	PriorityClasses []string `json:"priorityClasses,omitempty"`
}

// ServiceType is the type of a Service.
// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer;ExternalName
type ServiceType string
