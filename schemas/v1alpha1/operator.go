package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Operator is a named release: one operator, at one version, with its settings.
type Operator struct {
	// The name by which tenants choose the release. No generated name derives from it.
	// +required
	Name string `json:"name"`
	// Which operator this is: a built-in profile, or any name for your own. Default: the release's name.
	ProfileName string `json:"profile,omitempty"`
	// External means that a cluster-wide operator serves the tenants: only roles and policies are emitted. Default:
	// Namespaced.
	Install Install `json:"install,omitempty"`
	// Upstream's cluster-wide install: a file or folder, relative to the TenantSet.
	Source string `json:"source,omitempty"`
	// Lets the release run beside another of its profile, taking only the objects labelled with this id.
	InstanceID string `json:"instanceID,omitempty"`
	// Where releases bring different CRDs of one name, true marks the one whose CRDs are installed. False leaves this
	// release's CRDs out.
	OwnsCRDs *bool `json:"ownsCRDs,omitempty"`
	// Says that you may use versions whose licence restricts use, such as Seldon Core from 1.18, and ends the warning.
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
	// A name from spec.operators.
	// +required
	Name string `json:"name"`
	// Patches for the objects of this copy of the operator.
	Patches []Patch `json:"patches,omitempty"`

	Tuning `json:",inline"`
}

// Tuning is what a release sets for all of its copies and a tenant for its own.
type Tuning struct {
	// The image tag. It replaces the controller's tag on every image that has it.
	Version string `json:"version,omitempty"`
	// Tenant runs one controller, in the first namespace that chooses the release, for all that do. Default: Namespace.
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
	// The operator's own settings, merged into its ConfigMap. A null removes a key.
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
	// What the scheduler reserves.
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// What the container may use at most.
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
	// The runtime's spec, merged over the operator's own runtime of this name if there is one.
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
