package v1alpha1

// Network is what egress policies must know about the cluster's network.
type Network struct {
	// The CIDRs that contain the API server's endpoint addresses, such as 10.0.0.0/28. Required if any namespace denies
	// egress.
	APIServer []string `json:"apiServer,omitempty"`
	// The ports of the API server's endpoints. Default: 443 and 6443.
	APIServerPorts []Port `json:"apiServerPorts,omitempty"`
	// The CIDRs of DNS servers other than the cluster's DNS pods, such as a cache on each node. Default:
	// 169.254.20.10/32, the address of NodeLocal DNSCache.
	DNS []string `json:"dns,omitempty"`
	// The namespace of istiod. Default: istio-system.
	IstiodNamespace string `json:"istiodNamespace,omitempty"`
	// The cluster's network plugin. Needed to allow egress by host name. With Cilium it is also needed to allow egress to
	// the API server.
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
	// With Deny, pods can reach only the tenant's own namespaces, what they need to run (such as DNS and the API server),
	// what is shared with them, and the entries of `to`. Default: Allow.
	Default EgressDefault `json:"default,omitempty"`
	// The destinations that pods can still reach with Deny. The lists of defaults, class, tenant and namespace are
	// combined.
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
	// DNS names outside the cluster. A leading "*." matches exactly one label. Needs network.plugin.
	Hosts []string `json:"hosts,omitempty"`
	// The pods of a namespace.
	Namespace string `json:"namespace,omitempty"`
	// The pods of another tenant's namespaces. That tenant must still accept the connection with a share.
	Tenant string `json:"tenant,omitempty"`
	// Every public address. Private and link-local ranges are excluded.
	Internet bool `json:"internet,omitempty"`
	// Limits namespace or tenant to the pods with these labels.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// The TCP ports. For pods, give the pod's port and not the Service's. Default: every port of every protocol.
	Ports []Port `json:"ports,omitempty"`
}
