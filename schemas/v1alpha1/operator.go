package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Operator is a named release: one operator, at one version, with its settings.
type Operator struct {
	// The name by which tenants choose this release of the operator. It appears in no generated object's name.
	// +required
	Name string `json:"name"`
	// Which operator this is: a built-in profile, or any name for your own. Default: the release's name.
	ProfileName string `json:"profile,omitempty"`
	// Namespaced runs a copy of the operator for each tenant. External means that you installed it cluster-wide, so only
	// roles and policies are generated. Default: Namespaced.
	Install Install `json:"install,omitempty"`
	// The path of the operator's cluster-wide manifests: a file, a folder or a kustomization, relative to the TenantSet.
	Source string `json:"source,omitempty"`
	// Lets this release run in the same namespace as another release of the operator. It then handles only the objects
	// that are labelled with this ID.
	InstanceID string `json:"instanceID,omitempty"`
	// Whether this release's CRDs are installed. If several releases contain different versions of a CRD, set it to true
	// on the one to use. False leaves this release's CRDs out.
	OwnsCRDs *bool `json:"ownsCRDs,omitempty"`
	// Confirms that you accept the restrictive licence of this version, such as that of Seldon Core from 1.18, and
	// silences the warning.
	LicenseAccepted bool `json:"licenseAccepted,omitempty"`

	Tuning  `json:",inline"`
	Profile `json:",inline"`
}

// Install is who installs an operator.
// +kubebuilder:validation:Enum=Namespaced;External
type Install string

// The ways to install.
const (
	Namespaced Install = "Namespaced"
	External   Install = "External"
)

// OperatorChoice picks a release for a namespace, and may tune it.
type OperatorChoice struct {
	// The name of an entry in spec.operators.
	// +required
	Name string `json:"name"`
	// Patches for the objects of this copy of the operator.
	Patches []Patch `json:"patches,omitempty"`

	Tuning `json:",inline"`
}

// Tuning is the settings of an operator. On a release they apply to every tenant, and on a tenant to that tenant only.
type Tuning struct {
	// The tag of the controller's image. Other images of the operator that have the same tag are changed too.
	Version string `json:"version,omitempty"`
	// Namespace runs a controller in each namespace. Tenant runs one for all of a tenant's namespaces, in the first one
	// that uses the release. Default: Namespace.
	ControllerPer ControllerPer `json:"controllerPer,omitempty"`
	// The number of pods of each controller.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Replicas *int32 `json:"replicas,omitempty"`
	// The controller's requests and limits.
	Resources Resources `json:"resources,omitzero"`
	// Where the controller's pods run.
	Scheduling Scheduling `json:"scheduling,omitzero"`
	// The serving runtimes to install. Default: all that the operator brings.
	Runtimes []Runtime `json:"runtimes,omitempty"`
	// Environment variables for the controller.
	Env map[string]string `json:"env,omitempty"`
	// The operator's own settings, which are merged into its ConfigMap. Set a key to null to remove it.
	// +kubebuilder:pruning:PreserveUnknownFields
	Settings *runtime.RawExtension `json:"settings,omitempty"`
}

// ControllerPer is how many namespaces one copy of an operator serves.
// +kubebuilder:validation:Enum=Namespace;Tenant
type ControllerPer string

// What one controller can serve.
const (
	PerNamespace ControllerPer = "Namespace"
	PerTenant    ControllerPer = "Tenant"
)

// Resources is a container's requests and limits.
type Resources struct {
	// The container's resource requests.
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// The container's resource limits.
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// Scheduling is where pods run.
type Scheduling struct {
	// Labels that the node must have.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Taints that the pods tolerate.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Affinity, as in a pod.
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// The pods' PriorityClass.
	PriorityClassName string `json:"priorityClassName,omitempty"`
}

// Runtime is one serving runtime: the operator's own, or a new one.
type Runtime struct {
	// The runtime's name.
	// +required
	Name string `json:"name"`
	// The runtime's spec. If the operator already has a runtime with this name, the two are merged.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec *runtime.RawExtension `json:"spec,omitempty"`
}

// Patch is a strategic merge patch or a JSON 6902 patch, as in a kustomization.
type Patch struct {
	// The patch, as YAML or JSON text.
	// +required
	Patch string `json:"patch"`
	// The objects to patch. Default: the kind and name that a strategic merge patch gives.
	Target *PatchTarget `json:"target,omitempty"`
	// Allows the patch to match nothing, which is otherwise an error.
	Optional bool `json:"optional,omitempty"`
}

// PatchTarget selects objects as a kustomization's patch target does.
type PatchTarget struct {
	// The API group, a regular expression.
	Group string `json:"group,omitempty"`
	// The API version, a regular expression.
	Version string `json:"version,omitempty"`
	// The kind, a regular expression.
	Kind string `json:"kind,omitempty"`
	// The name, a regular expression.
	Name string `json:"name,omitempty"`
	// The namespace, a regular expression.
	Namespace string `json:"namespace,omitempty"`
	// A selector on the object's labels.
	LabelSelector string `json:"labelSelector,omitempty"`
	// A selector on the object's annotations.
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}
