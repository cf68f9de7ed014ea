package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Profile is the facts about an operator that cannot be read from its manifests. A built-in profile consists of these
// fields. Lists on a release are added to the built-in ones, and its other values override them. In a value,
// $(tenantset.namespace) is replaced with the namespace of each copy of the operator.
type Profile struct {
	// How the operator is told which namespaces to watch.
	Watch *Watch `json:"watch,omitempty"`
	// Flags to set on controllers.
	SetFlags []Assignment `json:"setFlags,omitempty"`
	// Flags to remove from controllers, with their values.
	RemoveFlags []string `json:"removeFlags,omitempty"`
	// Environment variables to set on the controllers. A tenant cannot override them.
	SetEnv []Assignment `json:"setEnv,omitempty"`
	// Patches for the operator's manifests. They are applied before the manifests are limited to a namespace, so they
	// target the original kinds and names.
	Patches []Patch `json:"patches,omitempty"`
	// Objects in the operator's manifests to leave out.
	Drop []ObjectReference `json:"drop,omitempty"`
	// Objects to add to the operator's manifests. They are limited to a namespace like the rest.
	// +kubebuilder:pruning:PreserveUnknownFields
	Objects []runtime.RawExtension `json:"objects,omitempty"`
	// Objects in the operator's manifests that must exist in every watched namespace, and not only where the controller
	// runs.
	PerNamespace []ObjectReference `json:"perNamespace,omitempty"`
	// Cluster-scoped resources that each tenant's copy of the operator may read, written as resource.group. For example:
	// nodes, storageclasses.storage.k8s.io.
	ClusterReads []string `json:"clusterReads,omitempty"`
	// ClusterRoles whose names are fixed in the operator's code. They are installed once for the cluster, under the same
	// names.
	KeepClusterRoles []string `json:"keepClusterRoles,omitempty"`
	// A prefix for the name of every object. Use it if the operator's names collide with another operator's.
	NamePrefix string `json:"namePrefix,omitempty"`
	// Has cert-manager issue the webhook's certificate. Use it for an operator that would otherwise generate its own.
	WebhookCertificate *WebhookCertificate `json:"webhookCertificate,omitempty"`
	// The Service of the CRDs' conversion webhook, which you run once, outside all tenants' namespaces.
	ConversionService *ConversionService `json:"conversionService,omitempty"`
	// Silences the "runs without" warning, which lists the permissions that the operator loses, whatever it lists. Prefer
	// acceptedWarnings, which is more precise.
	Reviewed bool `json:"reviewed,omitempty"`
	// Warnings about the operator's manifests to silence. Each warning's message gives the name to list here.
	AcceptedWarnings []string `json:"acceptedWarnings,omitempty"`
	// The Namespace label that makes a cluster-wide install of this operator ignore the namespace.
	FenceLabel string `json:"fenceLabel,omitempty"`
	// Set it if a cluster-wide install of the operator deletes the objects of per-namespace ones, so that the two cannot
	// run in one cluster.
	Exclusive bool `json:"exclusive,omitempty"`
	// Set it if the operator cannot be limited to a namespace. Its install is then always External.
	ExternalOnly bool `json:"externalOnly,omitempty"`
	// Set it if the operator writes any route that a tenant's resource asks for, by default for the path /NAMESPACE/. It
	// is then refused without guardrails.
	WritesRoutes bool `json:"writesRoutes,omitempty"`
	// Set it if the operator needs the Secret model-serving-etcd in each namespace.
	UsesEtcd bool `json:"usesEtcd,omitempty"`
	// How several releases of the operator, each with its own instanceID, divide up the objects in one namespace.
	Instances *Instances `json:"instances,omitempty"`
	// The resources that admins and viewers get permissions on, written as resource.group. The namespaced CRDs in the
	// operator's manifests are included automatically.
	CustomResources []string `json:"customResources,omitempty"`
	// The ConfigMap that the settings field is written to.
	SettingsIn *SettingsPlace `json:"settingsIn,omitempty"`
	// The API kind of the objects in the runtimes field.
	RuntimeKind *RuntimeKind `json:"runtimeKind,omitempty"`
	// Changes that apply only under a condition.
	Options []Option `json:"options,omitempty"`
	// The pods that the operator creates, and the ports on which they serve.
	Pods []PodGroup `json:"pods,omitempty"`
	// With install: External, the pods of the cluster-wide controller. Set it if the controller calls the pods that it
	// creates. Give serviceAccount only if the controller has a sidecar.
	ExternalController *Workload `json:"externalController,omitempty"`
}

// Watch is the option that limits an operator to some namespaces. Set one of flag, booleanFlag, env and configMap.
type Watch struct {
	// A flag that takes the namespace.
	Flag string `json:"flag,omitempty"`
	// A flag with no value that confines the operator to its own namespace.
	BooleanFlag string `json:"booleanFlag,omitempty"`
	// An environment variable that takes the namespace.
	Env string `json:"env,omitempty"`
	// A setting in a ConfigMap that takes the namespace.
	ConfigMap *WatchLine `json:"configMap,omitempty"`
	// Set it if the option accepts several namespaces, separated by commas.
	List bool `json:"list,omitempty"`
	// The workloads that are controllers. Default: every Deployment and StatefulSet.
	Workloads []string `json:"workloads,omitempty"`
	// The controller's container. Default: the pod's default container, or else the one named "manager", or else the
	// first that is not a proxy.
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
	// The keys of the ConfigMap that hold a configuration file with this setting. Omit it if the setting is itself a key
	// of the ConfigMap.
	Files []string `json:"files,omitempty"`
	// The entries of files in which the value must not be quoted. List a file that only looks like YAML, and whose parser
	// would keep the quotes around a name such as "123".
	Unquoted []string `json:"unquoted,omitempty"`
}

// Assignment sets a flag or a variable.
type Assignment struct {
	// The flag, with its dashes, or the variable.
	// +required
	Name string `json:"name"`
	// The value. Omit it for a flag that takes none.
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
	// The Service's namespace. It must not belong to a tenant.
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
	// The label whose value is the instanceID of the release that handles an object.
	// +required
	Label string `json:"label"`
	// The environment variable that tells a controller its instanceID.
	// +required
	Env string `json:"env"`
	// The flag that names the leader election lock, which must differ between copies.
	LockFlag string `json:"lockFlag,omitempty"`
	// Objects whose names are fixed in the operator's code. All releases in a namespace share one of each.
	Common []ObjectReference `json:"common,omitempty"`
}

// SettingsPlace is where in a ConfigMap an operator reads its settings.
type SettingsPlace struct {
	// The ConfigMap's name.
	// +required
	ConfigMap string `json:"configMap"`
	// The key of the ConfigMap that holds all settings as a YAML file. If you omit it, each setting is a separate key,
	// with text or JSON as its value.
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
	// The cluster-scoped kind. Objects of this kind in the operator's manifests are converted to the namespaced kind.
	ClusterKind string `json:"clusterKind,omitempty"`
}

// Option changes a copy of an operator under a condition. Set one of when and whenEnv.
type Option struct {
	// The condition under which the option applies.
	When Condition `json:"when,omitempty"`
	// The name of one of the controller's environment variables. The option applies if its value is "true".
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
