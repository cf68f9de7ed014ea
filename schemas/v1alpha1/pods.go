package v1alpha1

// PodGroup is one kind of pod that an operator creates.
type PodGroup struct {
	// The group's name. It replaces a built-in group of that name.
	// +required
	Name string `json:"name"`
	// Labels that its pods carry, and no others.
	// +required
	PodLabels map[string]string `json:"podLabels"`
	// A label that all its pods carry, each with a value of its own. With mesh.mode None they are selected by it in place
	// of podLabels. Istio cannot select that way.
	LabelKey string `json:"labelKey,omitempty"`
	// Says that the profile keeps sidecars out of these pods, so that only NetworkPolicy guards them.
	OutsideMesh bool `json:"outsideMesh,omitempty"`
	// What the pods serve to callers other than the tenant's own meshed pods.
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
	// Limits the platform's callers to GET on this path, where the pods have sidecars.
	Path string `json:"path,omitempty"`
	// Says that the ports exist only under Knative.
	Knative bool `json:"knative,omitempty"`
}

// CallerKind is a role in which something calls a pod. Activator, Autoscaler and Gateways are Knative's.
// Kubelet is a preStop hook that Istio does not rewrite. Monitoring is the tenant's monitoring entries.
// Operator is the cluster-wide controller of an External release. Peers is the tenant's own pods where they
// call without an identity. Shares is whoever a share names, and ManagementShares only where it sets management.
// +kubebuilder:validation:Enum=Activator;Autoscaler;Gateways;Kubelet;Monitoring;Operator;Peers;Shares;ManagementShares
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
)
