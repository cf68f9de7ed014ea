package v1alpha1

// Mesh is the cluster's service mesh, and the platform's workloads that call tenants' pods.
type Mesh struct {
	// Set it to Sidecar if the cluster runs Istio with sidecars, to generate Istio policies as well as NetworkPolicies.
	// Default: None.
	Mode MeshMode `json:"mode,omitempty"`
	// Istio's trust domain, the first part of every workload's principal. Default: cluster.local.
	TrustDomain string `json:"trustDomain,omitempty"`
	// Whether Istio rewrites preStop hooks, as it does from 1.25. If false, the kubelet is allowed to call Knative's
	// drain port. Default: true.
	RewritesHooks *bool `json:"rewritesHooks,omitempty"`
	// The ingress gateway. Default: the pods labelled istio: ingressgateway in istio-system, with the ServiceAccount
	// istio-ingressgateway-service-account.
	IngressGateway Workload `json:"ingressGateway,omitzero"`
	// The namespace of Kubeflow's own controllers and pipelines. Default: kubeflow.
	KubeflowNamespace string `json:"kubeflowNamespace,omitempty"`
	// The cluster's Knative install. If you omit it, no policies are generated for Knative.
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

// Workload identifies pods of a platform component. NetworkPolicies match them by namespace and labels, and Istio
// policies by ServiceAccount.
type Workload struct {
	// The pods' namespace.
	Namespace string `json:"namespace,omitempty"`
	// Labels that the pods carry.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// The pods' ServiceAccount, by which Istio identifies them.
	ServiceAccount string `json:"serviceAccount,omitempty"`
}

// Knative is the cluster's Knative Serving install.
type Knative struct {
	// Whether Knative's own pods have sidecars. If they do not, only NetworkPolicy protects the models. Default: true if
	// mesh.mode is Sidecar.
	Meshed *bool `json:"meshed,omitempty"`
	// Which tenants may call models through Knative's activator and cluster-local gateway. None allows no tenant.
	// OwnTenantBestEffort lets each tenant call its own models through the activator, and may not stop a crafted request.
	// AnyTenant lets every tenant call every tenant's Knative models.
	// +required
	LocalCalls LocalCalls `json:"localCalls"`
	// The namespace of Knative Serving. Default: knative-serving.
	Namespace string `json:"namespace,omitempty"`
	// Knative's activator. Default: the pods labelled app: activator, with the ServiceAccount activator.
	Activator Workload `json:"activator,omitzero"`
	// Knative's autoscaler. Default: the pods labelled app: autoscaler, with the ServiceAccount controller.
	Autoscaler Workload `json:"autoscaler,omitzero"`
	// Knative's cluster-local gateway. Default: the ingress gateway's pods. For a namespace that Kubeflow owns, the
	// default is Kubeflow's cluster-local-gateway.
	LocalGateway *LocalGateway `json:"localGateway,omitempty"`
	// Whether the generated NetworkPolicies open or close the ports of the activator and the local gateway that carry no
	// model traffic. Default: Open. If Kubeflow owns any namespace, the default is to close them on all pods but the
	// ingress gateway's, and to leave the metrics ports open to spec.defaults.monitoring.
	OtherPorts OtherPorts `json:"otherPorts,omitempty"`
	// The cluster's DNS domain, the last part of a model's host name. Default: cluster.local.
	ClusterDomain string `json:"clusterDomain,omitempty"`
	// Non-tenant namespaces that may use the activator and the local gateway. They can call every tenant's Knative
	// models.
	ExemptNamespaces []string `json:"exemptNamespaces,omitempty"`
}

// LocalGateway is the gateway that serves Knative's cluster-local addresses. Omitted fields default to those of the
// ingress gateway.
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

// OtherPorts is what happens to the ports that carry no model traffic. Open allows everyone, even if another
// NetworkPolicy had closed them. Closed allows only what other NetworkPolicies allow.
// +kubebuilder:validation:Enum=Open;Closed
type OtherPorts string

// What becomes of the other ports.
const (
	OtherPortsOpen   OtherPorts = "Open"
	OtherPortsClosed OtherPorts = "Closed"
)
