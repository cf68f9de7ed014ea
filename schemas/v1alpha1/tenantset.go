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
	// Names this Kubernetes cluster. Required with a shared etcd, which records whose each prefix is. With clusters,
	// each one's name takes its place.
	ClusterID string `json:"clusterID,omitempty"`
	// The Kubernetes clusters, each with the fields of spec that differ on it. Left out, the set describes one cluster.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Clusters []Cluster `json:"clusters,omitempty"`
	// OpenShift leaves out every fixed user id. Default: Kubernetes.
	Platform Platform `json:"platform,omitempty"`
	// Where etcd Jobs and etcd's admin credentials live. Default: tenantset-<name>.
	AdminNamespace string `json:"adminNamespace,omitempty"`
	// The name that this TenantSet had before. Says that the rename is meant.
	RenamedFrom string `json:"renamedFrom,omitempty"`
	// Where images come from.
	Images Images `json:"images,omitzero"`
	// The named operator releases that tenants choose from.
	Operators []Operator `json:"operators,omitempty"`
	// Moves tenants from one release to another, a few at a time.
	Rollouts []Rollout `json:"rollouts,omitempty"`
	// The etcd clusters that ModelMesh namespaces choose from. Left out, each gets a dedicated etcd.
	Etcd []EtcdCluster `json:"etcd,omitempty"`
	// The service mesh. Left out, nothing of Istio's is emitted.
	Mesh Mesh `json:"mesh,omitzero"`
	// The cluster's network, as far as denying egress needs to know it.
	Network Network `json:"network,omitzero"`
	// Admission policies that keep tenants' own admins from lifting the fences. Left out, there are none.
	Guardrails *Guardrails `json:"guardrails,omitempty"`
	// The Argo CD or Flux objects that apply the output.
	Delivery *Delivery `json:"delivery,omitempty"`
	// Values for every tenant. The nearer value wins: namespace, the tenant's entry for the cluster, tenant, class, the
	// cluster's defaults, these.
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
	// Rewrites every image, those inside ConfigMaps and variables too. The longest match wins.
	Mirrors []Mirror `json:"mirrors,omitempty"`
	// Secrets for pulling images. They must exist in each namespace.
	PullSecrets []NameReference `json:"pullSecrets,omitempty"`
}

// Mirror replaces the beginning of image names.
type Mirror struct {
	// A registry, or a registry and a path. An image that names no registry is from docker.io.
	// +required
	From string `json:"from"`
	// What stands in its place.
	// +required
	To string `json:"to"`
}

// NameReference names an object in the namespace where it is used.
type NameReference struct {
	// The object's name.
	// +required
	Name string `json:"name"`
}
