package v1alpha1

// Delivery is the GitOps tool that applies the output. Set one of argocd and flux.
type Delivery struct {
	// Begins the name of every delivery object. Default: the set's name, for Argo CD after clusterID and a dot.
	Name string `json:"name,omitempty"`
	// Gives each unit an Argo CD Application.
	ArgoCD *ArgoCD `json:"argocd,omitempty"`
	// Gives each unit a Flux Kustomization.
	Flux *Flux `json:"flux,omitempty"`
}

// ArgoCD is where Argo CD finds the output and where it applies it.
type ArgoCD struct {
	// The Git repository.
	// +required
	RepoURL string `json:"repoURL"`
	// The tree's folder in the repository, or with plugin the TenantSet's folder. It may hold $(tenantset.cluster).
	// +required
	Path string `json:"path"`
	// A branch, tag or commit. Default: HEAD.
	Revision string `json:"revision,omitempty"`
	// The tenants' cluster. Default: the one that Argo CD runs in.
	Destination ArgoCDDestination `json:"destination,omitzero"`
	// Argo CD's own namespace. Default: argocd.
	Namespace string `json:"namespace,omitempty"`
	// Renders in Argo CD, through the tenantset plugin, in place of a committed tree.
	Plugin bool `json:"plugin,omitempty"`
	// Whether Argo CD deletes what a unit no longer holds. Default: true for a tree, false for the plugin.
	Prune *bool `json:"prune,omitempty"`
	// NAMESPACE:NAME of the ServiceAccount that applies the units where Argo CD's impersonation is on. Default, while a
	// tenant has apps: Argo CD's application controller, or in another cluster kube-system:argocd-manager.
	ServiceAccount string `json:"serviceAccount,omitempty"`
}

// ArgoCDDestination is a cluster that Argo CD knows. Set one of name and server.
type ArgoCDDestination struct {
	// The cluster's name in Argo CD. It may hold $(tenantset.cluster).
	Name string `json:"name,omitempty"`
	// The URL of the cluster's API server.
	Server string `json:"server,omitempty"`
}

// LocalCluster is what Argo CD calls the cluster that it runs in.
const LocalCluster = "https://kubernetes.default.svc"

// Flux is where Flux finds the tree.
type Flux struct {
	// The source that holds the tree.
	// +required
	SourceRef FluxSource `json:"sourceRef"`
	// The tree's folder in the source. It may hold $(tenantset.cluster).
	// +required
	Path string `json:"path"`
	// Where the Kustomizations live. Default: flux-system.
	Namespace string `json:"namespace,omitempty"`
	// How often Flux corrects drift. Default: 10m.
	Interval string `json:"interval,omitempty"`
	// The ServiceAccount that Flux applies as, where it is not allowed to use its own.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
}

// FluxSource names a Flux source.
type FluxSource struct {
	// Default: GitRepository.
	// +kubebuilder:validation:Enum=GitRepository;OCIRepository;Bucket
	Kind string `json:"kind,omitempty"`
	// The source's name.
	// +required
	Name string `json:"name"`
	// Default: that of the Kustomizations.
	Namespace string `json:"namespace,omitempty"`
}

// FormerEtcd is a place in etcd that a namespace leaves on purpose.
type FormerEtcd struct {
	// The cluster that it was on.
	Cluster string `json:"cluster,omitempty"`
	// The root_prefix that it had, or the cluster's prefix that this lay under.
	Prefix string `json:"prefix,omitempty"`
}
