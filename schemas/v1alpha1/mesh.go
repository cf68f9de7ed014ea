package v1alpha1

// Mesh is the cluster's service mesh, and the platform's workloads that call tenants' pods.
type Mesh struct {
	// Sidecar emits Istio policies. Default: None.
	Mode MeshMode `json:"mode,omitempty"`
	// The mesh's trust domain, with which principals begin. Default: cluster.local.
	TrustDomain string `json:"trustDomain,omitempty"`
	// Whether Istio rewrites preStop hooks, as it does from 1.25. False opens Knative's drain port to the kubelet.
	// Default: true.
	RewritesHooks *bool `json:"rewritesHooks,omitempty"`
	// The ingress gateway. Default: the pods labelled istio: ingressgateway in istio-system, as
	// istio-ingressgateway-service-account.
	IngressGateway Workload `json:"ingressGateway,omitzero"`
	// Where Kubeflow's own controllers and pipelines run. Default: kubeflow.
	KubeflowNamespace string `json:"kubeflowNamespace,omitempty"`
	// The cluster's Knative install. Left out, no rule mentions Knative.
	Knative *Knative `json:"knative,omitempty"`
}

// MeshMode is how Istio runs. Ambient is refused, since it would drop or widen the rules on paths and headers.
// +kubebuilder:validation:Enum=None;Sidecar
type MeshMode string

// The mesh modes.
const (
	NoMesh  MeshMode = "None"
	Sidecar MeshMode = "Sidecar"
	Ambient MeshMode = "Ambient"
)

// Workload is some pods of the platform's. NetworkPolicy knows them by namespace and labels, the mesh by
// ServiceAccount.
type Workload struct {
	// The pods' namespace.
	Namespace string `json:"namespace,omitempty"`
	// Labels that the pods carry.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// The ServiceAccount whose identity they present in the mesh.
	ServiceAccount string `json:"serviceAccount,omitempty"`
}

// Knative is the cluster's Knative Serving install.
type Knative struct {
	// Whether Knative's own pods have sidecars. Without them only NetworkPolicy fences a model. Default: true with mode
	// Sidecar.
	Meshed *bool `json:"meshed,omitempty"`
	// Who may call a model through the activator and the cluster-local gateway.
	// +required
	LocalCalls LocalCalls `json:"localCalls"`
	// Where Knative Serving runs. Default: knative-serving.
	Namespace string `json:"namespace,omitempty"`
	// The activator. Default: the pods labelled app: activator, as activator.
	Activator Workload `json:"activator,omitzero"`
	// The autoscaler. Default: the pods labelled app: autoscaler, as controller.
	Autoscaler Workload `json:"autoscaler,omitzero"`
	// The cluster-local gateway. Default: the ingress gateway's pods; for a namespace that Kubeflow owns, Kubeflow's
	// cluster-local-gateway.
	LocalGateway *LocalGateway `json:"localGateway,omitempty"`
	// What the NetworkPolicies on the activator and the local gateway do with those pods' other ports. Default: Open; in a
	// set with a namespace that Kubeflow owns, Closed for all pods but the ingress gateway's, with the metrics ports open
	// to spec.defaults.monitoring.
	OtherPorts OtherPorts `json:"otherPorts,omitempty"`
	// The cluster's DNS domain, with which a model's host name ends. Default: cluster.local.
	ClusterDomain string `json:"clusterDomain,omitempty"`
	// Namespaces that are no tenant's and may use the activator and the local gateway freely. They can call every tenant's
	// Knative models.
	ExemptNamespaces []string `json:"exemptNamespaces,omitempty"`
}

// LocalGateway is the gateway behind Knative's cluster-local addresses. What is left out is the ingress gateway's.
type LocalGateway struct {
	Workload `json:",inline"`
	// The pod ports on which it takes cluster-local calls. Default: 8081 and 8444.
	Ports []Port `json:"ports,omitempty"`
}

// LocalCalls is who may call a model through the activator and the cluster-local gateway, which hide the caller.
// None admits only the platform. OwnTenantBestEffort lets a tenant name its own models to the activator, which stops
// accidents but not a crafted request. AnyTenant lets every tenant call every tenant's Knative models.
// +kubebuilder:validation:Enum=None;OwnTenantBestEffort;AnyTenant
type LocalCalls string

// The choices for local calls.
const (
	NoLocalCalls        LocalCalls = "None"
	OwnTenantBestEffort LocalCalls = "OwnTenantBestEffort"
	AnyTenant           LocalCalls = "AnyTenant"
)

// Port is a pod's TCP port, not a Service's.
// +kubebuilder:validation:Minimum=1
// +kubebuilder:validation:Maximum=65535
type Port int32

// OtherPorts is Open, to everyone, even where a NetworkPolicy of the cluster's had closed them, or
// Closed, to all whom no NetworkPolicy of the cluster's admits.
// +kubebuilder:validation:Enum=Open;Closed
type OtherPorts string

// What becomes of the other ports.
const (
	OtherPortsOpen   OtherPorts = "Open"
	OtherPortsClosed OtherPorts = "Closed"
)
