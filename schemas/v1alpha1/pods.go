package v1alpha1

// PodGroup is one kind of pod that an operator creates.
type PodGroup struct {
	// The group's name. It replaces a built-in group of that name.
	// +required
	Name string `json:"name"`
	// Labels that select these pods and no other pods.
	// +required
	PodLabels map[string]string `json:"podLabels"`
	// The key of a label that all these pods have, with different values. With mesh.mode None, the pods are selected by
	// this key instead of by podLabels. Istio cannot select by a key alone.
	LabelKey string `json:"labelKey,omitempty"`
	// Set it if these pods never have a sidecar, so that only NetworkPolicy protects them.
	OutsideMesh bool `json:"outsideMesh,omitempty"`
	// Set it if the pods call each other by IP, on ports that vary. If they have sidecars, every port except these then
	// accepts plaintext, and only NetworkPolicy protects it.
	PlaintextExcept []Port `json:"plaintextExcept,omitempty"`
	// The ports that must be opened, and for whom. The tenant's own pods need no entry if they have sidecars.
	Serves []ServedPorts `json:"serves,omitempty"`
}

// ServedPorts is some ports, and the kinds of caller that need them.
type ServedPorts struct {
	// The pods' ports.
	// +required
	Ports []Port `json:"ports"`
	// Who calls them.
	// +required
	To []CallerKind `json:"to"`
	// Limits callers from platform components to GET requests for this path. It is enforced only if the pods have
	// sidecars.
	Path string `json:"path,omitempty"`
	// Set it if these ports exist only when the pods run on Knative.
	Knative bool `json:"knative,omitempty"`
}

// CallerKind is a role in which something calls a pod. Activator, Autoscaler and Gateways are Knative's.
// Kubelet is a preStop hook that Istio does not rewrite. Monitoring is the tenant's monitoring entries.
// Operator is the cluster-wide controller of an External release. Peers is the tenant's own pods where they
// call without an identity. Shares is whoever a share names, and ManagementShares only where it sets management.
// GatewayShares is the ingress gateway, where a share names it.
// +kubebuilder:validation:Enum={Activator,Autoscaler,Gateways,Kubelet,Monitoring,Operator,Peers,Shares,ManagementShares,GatewayShares}
type CallerKind string

// The kinds of caller.
const (
	ToActivator        CallerKind = "Activator"
	ToAutoscaler       CallerKind = "Autoscaler"
	ToGateways         CallerKind = "Gateways"
	ToKubelet          CallerKind = "Kubelet"
	ToMonitoring       CallerKind = "Monitoring"
	ToOperator         CallerKind = "Operator"
	ToPeers            CallerKind = "Peers"
	ToShares           CallerKind = "Shares"
	ToManagementShares CallerKind = "ManagementShares"
	ToGatewayShares    CallerKind = "GatewayShares"
)
