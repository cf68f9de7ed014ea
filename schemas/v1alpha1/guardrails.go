package v1alpha1

// Guardrails is the admission policies that stop a tenant's admins from undoing its isolation.
type Guardrails struct {
	// Enforce refuses a request that breaks a guardrail. Warn admits it, with a warning and an entry in the audit log.
	// +required
	Mode GuardrailMode `json:"mode"`
	// The images of the containers that Istio injects, without a tag. Default: proxyv2 from Istio's own registries and
	// their mirrors.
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

// Allow is what guardrails let a tenant use. For each list, the most specific one replaces the others.
type Allow struct {
	// The host names that the tenant's Ingresses and other routes may use. An entry is an exact name, or a wildcard such
	// as *.fraud.example.com or *-fraud.example.com. The entries of two tenants must not overlap. Default: none.
	Hosts []string `json:"hosts,omitempty"`
	// The types that a Service may have. Default: ClusterIP.
	ServiceTypes []ServiceType `json:"serviceTypes,omitempty"`
	// The registries that images may come from, each optionally with a path. The images in the generated objects are
	// always allowed. Default: any registry.
	Registries []string `json:"registries,omitempty"`
	// The StorageClasses that a claim may have. Default: any.
	StorageClasses []string `json:"storageClasses,omitempty"`
	// The PriorityClasses that a pod may have. Default: any.
	PriorityClasses []string `json:"priorityClasses,omitempty"`
	// The capabilities that a container may add beyond Pod Security's level baseline, as multi-node serving does. The
	// guardrails then enforce the rest of that level in its place. Default: none.
	Capabilities []Capability `json:"capabilities,omitempty"`
}

// Capability is a Linux capability. SYS_RAWIO would reach the node's devices, so only a pod with hostUsers: false may
// add it.
// +kubebuilder:validation:Enum=IPC_LOCK;NET_RAW;SYS_RAWIO
type Capability string

// ServiceType is the type of a Service.
// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer;ExternalName
type ServiceType string
