package v1alpha1

// Network is what egress policies must know about the cluster's network.
type Network struct {
	// The API server's endpoints as CIDRs, such as 10.0.0.0/28. Required once a namespace's egress is denied.
	APIServer []string `json:"apiServer,omitempty"`
	// The ports of those endpoints. Default: 443 and 6443.
	APIServerPorts []Port `json:"apiServerPorts,omitempty"`
	// The CIDRs of DNS servers that are no pods of the cluster's DNS, such as a cache on each node. Default:
	// 169.254.20.10/32, which is NodeLocal DNSCache.
	DNS []string `json:"dns,omitempty"`
	// Where istiod runs. Default: istio-system.
	IstiodNamespace string `json:"istiodNamespace,omitempty"`
	// The network plugin. Needed for egress by host name, and on Cilium for reaching the API server.
	Plugin NetworkPlugin `json:"plugin,omitempty"`
}

// NetworkPlugin is a network plugin that has its own object for egress by host name.
// +kubebuilder:validation:Enum=Cilium;OVN
type NetworkPlugin string

// The network plugins.
const (
	Cilium NetworkPlugin = "Cilium"
	OVN    NetworkPlugin = "OVN"
)

// Egress is what a namespace's pods may call.
type Egress struct {
	// Deny leaves open only the tenant's own namespaces, what the set's pods need, shares and the entries of `to`.
	// Default: Allow.
	Default EgressDefault `json:"default,omitempty"`
	// What stays open under Deny. Adds to the defaults.
	To []Destination `json:"to,omitempty" layers:"add"`
}

// EgressDefault is what becomes of a call that no entry lists.
// +kubebuilder:validation:Enum=Allow;Deny
type EgressDefault string

// The egress defaults.
const (
	AllowEgress EgressDefault = "Allow"
	DenyEgress  EgressDefault = "Deny"
)

// Destination is something that pods may call. Set one of cidr, hosts, namespace, tenant and internet.
type Destination struct {
	// A range of addresses outside the cluster, such as 52.216.0.0/15.
	CIDR string `json:"cidr,omitempty"`
	// DNS names outside the cluster. A leading "*." stands for one label. Needs network.plugin.
	Hosts []string `json:"hosts,omitempty"`
	// The pods of a namespace.
	Namespace string `json:"namespace,omitempty"`
	// The pods of another tenant's namespaces. Its own fences still decide what they admit.
	Tenant string `json:"tenant,omitempty"`
	// Every public address: no private or link-local range.
	Internet bool `json:"internet,omitempty"`
	// Limits namespace or tenant to the pods with these labels.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// The TCP ports, which for pods are the pod's and not a Service's. Default: every port of every protocol.
	Ports []Port `json:"ports,omitempty"`
}
