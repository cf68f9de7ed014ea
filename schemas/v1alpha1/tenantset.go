package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The API's names.
const (
	Group         = "tenantset.dev"
	APIVersion    = Group + "/v1alpha1"
	TenantSetKind = "TenantSet"
)

// TenantSet describes the ML-serving tenants of one or more Kubernetes clusters.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type TenantSet struct {
	metav1.TypeMeta `json:",inline"`
	// +required
	metav1.ObjectMeta `json:"metadata"`
	// +required
	Spec TenantSetSpec `json:"spec"`
}

// TenantSetSpec is the operators and etcd clusters on offer, and the tenants that use them.
type TenantSetSpec struct {
	// A unique name for this Kubernetes cluster. Required with a shared etcd that you run, which uses it to record who
	// owns each prefix. If you set clusters, each cluster's name is used instead.
	ClusterID string `json:"clusterID,omitempty"`
	// The Kubernetes clusters. Each entry can override fields of spec for that cluster. Omit it if you have only one
	// cluster.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Clusters []Cluster `json:"clusters,omitempty"`
	// With OpenShift, fixed user IDs are removed from all pods, so that OpenShift can assign them. Default: Kubernetes.
	Platform Platform `json:"platform,omitempty"`
	// The namespace for the etcd Jobs, etcd's admin credentials and any managed etcd. Default: tenantset-<name>.
	AdminNamespace string `json:"adminNamespace,omitempty"`
	// The TenantSet's previous name. Set it to confirm a rename.
	RenamedFrom string `json:"renamedFrom,omitempty"`
	// Where images come from.
	Images Images `json:"images,omitzero"`
	// The operators that tenants can choose from. Each entry is a release: one operator at one version, with its
	// settings.
	Operators []Operator `json:"operators,omitempty"`
	// Moves tenants from one release to another, a few at a time.
	Rollouts []Rollout `json:"rollouts,omitempty"`
	// The etcd clusters that ModelMesh namespaces can choose from. If you omit it, each namespace gets a dedicated etcd.
	Etcd []EtcdCluster `json:"etcd,omitempty"`
	// The cluster's service mesh and gateways. If you omit it, no Istio objects are generated.
	Mesh Mesh `json:"mesh,omitzero"`
	// Facts about the cluster's network that egress policies need.
	Network Network `json:"network,omitzero"`
	// Admission policies that stop tenants' admins from undoing their isolation. By default there are none.
	Guardrails *Guardrails `json:"guardrails,omitempty"`
	// The kinds of GPU that tenants share through Kueue. Once there is one, a tenant has only those that its gpus lists.
	GPUPools []GPUPool `json:"gpuPools,omitempty"`
	// The Argo CD or Flux objects that apply the output.
	Delivery *Delivery `json:"delivery,omitempty"`
	// Default values for every tenant. They are overridden, in this order, by the cluster's defaults, the class, the
	// tenant, the tenant's entry for the cluster, and the namespace.
	Defaults TenantSettings `json:"defaults,omitzero"`
	// Named groups of values, such as sizes, that tenants choose from.
	Classes []Class `json:"classes,omitempty"`
	// The fields that a tenant's own Tenant document may set. Default: admins and viewers.
	Delegate []DelegatedField `json:"delegate,omitempty"`
	// The tenants, in any order.
	// +required
	Tenants []Tenant `json:"tenants,omitzero"`
}

// Platform is the kind of cluster.
// +kubebuilder:validation:Enum=Kubernetes;OpenShift
type Platform string

// The platforms.
const (
	Kubernetes Platform = "Kubernetes"
	OpenShift  Platform = "OpenShift"
)

// Images says where images come from.
type Images struct {
	// The tenantset image, which the etcd Jobs run. Required once there is a Job.
	TenantSet string `json:"tenantset,omitempty"`
	// Rewrites the name of every image, including those in ConfigMaps and environment variables. The longest matching
	// entry wins.
	Mirrors []Mirror `json:"mirrors,omitempty"`
	// Secrets for pulling images. They must exist in each namespace.
	PullSecrets []NameReference `json:"pullSecrets,omitempty"`
}

// Mirror replaces the beginning of image names.
type Mirror struct {
	// A registry, or a registry and a path. An image that names no registry is from docker.io.
	// +required
	From string `json:"from"`
	// The registry, or registry and path, to use instead.
	// +required
	To string `json:"to"`
}

// NameReference names an object in the namespace where it is used.
type NameReference struct {
	// The object's name.
	// +required
	Name string `json:"name"`
}
