package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Profile is what an install's YAML cannot say about its operator. A built-in
// profile is these fields; a release's own lists add to it and its other values win.
// Values may hold $(tenantset.namespace), which becomes each copy's namespace.
type Profile struct {
	// How the operator is told which namespaces to watch.
	Watch *Watch `json:"watch,omitempty"`
	// Flags to set on controllers.
	SetFlags []Assignment `json:"setFlags,omitempty"`
	// Flags to remove from controllers, with their values.
	RemoveFlags []string `json:"removeFlags,omitempty"`
	// Variables to set on controllers. A tenant cannot change them.
	SetEnv []Assignment `json:"setEnv,omitempty"`
	// Patches for the install, applied before it is scoped. They target upstream's kinds and names.
	Patches []Patch `json:"patches,omitempty"`
	// Objects of the install to leave out.
	Drop []ObjectReference `json:"drop,omitempty"`
	// Objects that the install lacks. They are scoped with it.
	// +kubebuilder:pruning:PreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects,omitempty"`
	// Objects of the install that every watched namespace needs, not only the controller's.
	PerNamespace []ObjectReference `json:"perNamespace,omitempty"`
	// Cluster-scoped resources that each copy may read, as resource.group: nodes, storageclasses.storage.k8s.io.
	ClusterReads []string `json:"clusterReads,omitempty"`
	// ClusterRoles that the operator's code names. They are installed once, unrenamed.
	KeepClusterRoles []string `json:"keepClusterRoles,omitempty"`
	// Put before the name of every object, for an install whose names collide with another's.
	NamePrefix string `json:"namePrefix,omitempty"`
	// Has cert-manager issue the webhook certificate, for an operator that would make its own.
	WebhookCertificate *WebhookCertificate `json:"webhookCertificate,omitempty"`
	// The Service, outside every tenant, that converts the CRDs' versions.
	ConversionService *ConversionService `json:"conversionService,omitempty"`
	// Silences the one warning that lists the rights that the operator runs without, whatever it lists. acceptedWarnings
	// is more exact.
	Reviewed bool `json:"reviewed,omitempty"`
	// Warnings about the install that you have read, each by the name that its message gives. Any other still shows.
	AcceptedWarnings []string `json:"acceptedWarnings,omitempty"`
	// The Namespace label that keeps a cluster-wide install of this operator out.
	FenceLabel string `json:"fenceLabel,omitempty"`
	// Says that a cluster-wide install destroys namespaced ones, so that they cannot share a cluster.
	Exclusive bool `json:"exclusive,omitempty"`
	// Says that the operator cannot be namespaced, so that it is always External.
	ExternalOnly bool `json:"externalOnly,omitempty"`
	// Says that each copy needs the model-serving-etcd Secret.
	UsesEtcd bool `json:"usesEtcd,omitempty"`
	// How copies with an instanceID share a namespace.
	Instances *Instances `json:"instances,omitempty"`
	// The resources that admins and viewers get rights on, as resource.group. The install's namespaced CRDs are added.
	CustomResources []string `json:"customResources,omitempty"`
	// Where settings go.
	SettingsIn *SettingsPlace `json:"settingsIn,omitempty"`
	// What kind of object a runtime is.
	RuntimeKind *RuntimeKind `json:"runtimeKind,omitempty"`
	// Changes that apply only under a condition.
	Options []Option `json:"options,omitempty"`
	// The pods that the operator creates, and the ports on which they serve.
	Pods []PodGroup `json:"pods,omitempty"`
	// Where the cluster-wide controller of an External release runs, if it calls those pods. Give serviceAccount only if
	// it has a sidecar.
	ExternalController *Workload `json:"externalController,omitempty"`
}

// Watch is the switch that confines an operator. Set one of flag, booleanFlag, env and configMap.
type Watch struct {
	// A flag that takes the namespace.
	Flag string `json:"flag,omitempty"`
	// A flag with no value that confines the operator to its own namespace.
	BooleanFlag string `json:"booleanFlag,omitempty"`
	// A variable that takes the namespace.
	Env string `json:"env,omitempty"`
	// A line in a ConfigMap that takes the namespace.
	ConfigMap *WatchLine `json:"configMap,omitempty"`
	// Says that the switch takes several namespaces, separated by commas.
	List bool `json:"list,omitempty"`
	// The workloads that are controllers. Default: every Deployment and StatefulSet.
	Workloads []string `json:"workloads,omitempty"`
	// The controller's container. Default: the pod's default container, or "manager", or the first that is no proxy.
	Container string `json:"container,omitempty"`
}

// WatchLine is a setting inside a ConfigMap.
type WatchLine struct {
	// The ConfigMap's name.
	// +required
	Name string `json:"name"`
	// The setting's name. In YAML or JSON it may be a path, with dots between the keys.
	// +required
	Setting string `json:"setting"`
	// The ConfigMap's keys whose text gets a "setting: value" line. Left out, the setting is itself a key.
	Files []string `json:"files,omitempty"`
	// Those of the files that only look like YAML, and whose reader would keep the quotes around a name such as "123".
	Unquoted []string `json:"unquoted,omitempty"`
}

// Assignment sets a flag or a variable.
type Assignment struct {
	// The flag, with its dashes, or the variable.
	// +required
	Name string `json:"name"`
	// The value. A flag without one is written bare.
	Value string `json:"value,omitempty"`
	// The workload to change. Default: every controller.
	Workload string `json:"workload,omitempty"`
	// The container to change. Default: the controller's.
	Container string `json:"container,omitempty"`
	// Allows the workload or container to be absent.
	Optional bool `json:"optional,omitempty"`
}

// ObjectReference names an object of an install.
type ObjectReference struct {
	// The object's kind.
	// +required
	Kind string `json:"kind"`
	// The object's name.
	// +required
	Name string `json:"name"`
	// Allows the object to be absent.
	Optional bool `json:"optional,omitempty"`
}

// WebhookCertificate is a certificate for the Services of an install's webhooks.
type WebhookCertificate struct {
	// The Secret from which the operator takes its serving certificate.
	// +required
	SecretName string `json:"secretName"`
}

// ConversionService is a conversion webhook that you run once for the cluster.
type ConversionService struct {
	// The Service's namespace, which is no tenant's.
	// +required
	Namespace string `json:"namespace"`
	// The Service's name.
	// +required
	Name string `json:"name"`
	// The cert-manager Certificate in that namespace whose CA the API server trusts.
	// +required
	Certificate string `json:"certificate"`
}

// Instances is how several copies of an operator divide one namespace.
type Instances struct {
	// The label that gives an object to the copy with that id.
	// +required
	Label string `json:"label"`
	// The variable that tells a controller its id.
	// +required
	Env string `json:"env"`
	// The flag that names the leader election lock, which must differ between copies.
	LockFlag string `json:"lockFlag,omitempty"`
	// Objects whose names the operator fixes, so that all copies use one.
	Common []ObjectReference `json:"common,omitempty"`
}

// SettingsPlace is where in a ConfigMap an operator reads its settings.
type SettingsPlace struct {
	// The ConfigMap's name.
	// +required
	ConfigMap string `json:"configMap"`
	// The key that holds them as YAML. Left out, each setting is a key of its own, as text or JSON.
	File string `json:"file,omitempty"`
	// The setting that takes the image pull Secrets of the pods that the operator creates.
	PullSecrets string `json:"pullSecrets,omitempty"`
}

// RuntimeKind is the API type of an operator's serving runtimes.
type RuntimeKind struct {
	// The runtimes' group and version.
	// +required
	APIVersion string `json:"apiVersion"`
	// The namespaced kind.
	// +required
	Kind string `json:"kind"`
	// The cluster-scoped kind, whose objects in an install become namespaced ones.
	ClusterKind string `json:"clusterKind,omitempty"`
}

// Option changes a copy of an operator under a condition. Set one of when and whenEnv.
type Option struct {
	// The circumstance in which it applies.
	When Condition `json:"when,omitempty"`
	// A variable of the controller. The option applies where it is "true".
	WhenEnv string `json:"whenEnv,omitempty"`
	// Variables to set on controllers.
	Env map[string]string `json:"env,omitempty"`
	// Variables to remove from controllers.
	RemoveEnv []string `json:"removeEnv,omitempty"`
	// Settings to merge.
	// +kubebuilder:pruning:PreserveUnknownFields
	Settings *runtime.RawExtension `json:"settings,omitempty"`
	// Labels for the controllers' pods.
	PodLabels map[string]string `json:"podLabels,omitempty"`
	// Annotations for the controllers' Deployments.
	Annotations map[string]string `json:"annotations,omitempty"`
	// More rights for the controllers, in the namespaces that they watch.
	Rules []Rule `json:"rules,omitempty"`
}

// Condition is a circumstance of one copy of an operator: the platform is
// OpenShift, the mesh has sidecars, its etcd restarts pods through Reloader, or
// its pods are shared with the ingress gateway.
// +kubebuilder:validation:Enum=OpenShift;Sidecar;Reloader;Gateway
type Condition string

// The conditions.
const (
	OnOpenShift  Condition = "OpenShift"
	WithSidecars Condition = "Sidecar"
	WithReloader Condition = "Reloader"
	WithGateway  Condition = "Gateway"
)

// Rule is a rule of a Role.
type Rule struct {
	// The API groups.
	// +required
	APIGroups []string `json:"apiGroups"`
	// The namespaced resources.
	// +required
	Resources []string `json:"resources"`
	// The verbs.
	// +required
	Verbs []string `json:"verbs"`
}
