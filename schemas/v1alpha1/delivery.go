package v1alpha1

// Delivery is the GitOps tool that applies the output. Set one of argocd and flux.
type Delivery struct {
	// The prefix for the names of the generated Argo CD or Flux objects. Default: the TenantSet's name. For Argo CD, the
	// clusterID and a dot come before it.
	Name string `json:"name,omitempty"`
	// Generates an Argo CD Application for each tenant, and one for the shared objects.
	ArgoCD *ArgoCD `json:"argocd,omitempty"`
	// Generates a Flux Kustomization for each tenant, and one for the shared objects.
	Flux *Flux `json:"flux,omitempty"`
}

// ArgoCD is where Argo CD finds the output and where it applies it.
type ArgoCD struct {
	// The Git repository.
	// +required
	RepoURL string `json:"repoURL"`
	// The folder in the repository that render --out writes to. With plugin, the folder of the TenantSet instead. It may
	// contain $(tenantset.cluster).
	// +required
	Path string `json:"path"`
	// A branch, tag or commit. Default: HEAD.
	Revision string `json:"revision,omitempty"`
	// The cluster that Argo CD applies the output to. Default: the one that Argo CD runs in.
	Destination ArgoCDDestination `json:"destination,omitzero"`
	// Argo CD's own namespace. Default: argocd.
	Namespace string `json:"namespace,omitempty"`
	// Has Argo CD render the TenantSet with the tenantset plugin, so that you commit no rendered manifests.
	Plugin bool `json:"plugin,omitempty"`
	// Whether Argo CD deletes objects that are no longer in the output. Default: true, or false with plugin.
	Prune *bool `json:"prune,omitempty"`
	// The ServiceAccount, as NAMESPACE:NAME, that applies the output when Argo CD's impersonation is on. If any tenant
	// has apps, the default is Argo CD's application controller, or kube-system:argocd-manager for a remote cluster.
	ServiceAccount string `json:"serviceAccount,omitempty"`
}

// ArgoCDDestination is a cluster that Argo CD knows. Set one of name and server.
type ArgoCDDestination struct {
	// The cluster's name in Argo CD. It may contain $(tenantset.cluster).
	Name string `json:"name,omitempty"`
	// The URL of the cluster's API server.
	Server string `json:"server,omitempty"`
}

// LocalCluster is what Argo CD calls the cluster that it runs in.
const LocalCluster = "https://kubernetes.default.svc"

// Flux is where Flux finds the tree.
type Flux struct {
	// The Flux source that contains the rendered manifests.
	// +required
	SourceRef FluxSource `json:"sourceRef"`
	// The folder in that source that render --out writes to. It may contain $(tenantset.cluster).
	// +required
	Path string `json:"path"`
	// The namespace of the generated Kustomizations. Default: flux-system.
	Namespace string `json:"namespace,omitempty"`
	// How often Flux corrects drift. Default: 10m.
	Interval string `json:"interval,omitempty"`
	// The ServiceAccount that Flux impersonates to apply the output. Set it if Flux is not allowed to use its own.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
}

// FluxSource names a Flux source.
type FluxSource struct {
	// The source's kind. Default: GitRepository.
	// +kubebuilder:validation:Enum=GitRepository;OCIRepository;Bucket
	Kind string `json:"kind,omitempty"`
	// The source's name.
	// +required
	Name string `json:"name"`
	// The source's namespace. Default: the namespace of the Kustomizations.
	Namespace string `json:"namespace,omitempty"`
}

// FormerEtcd is a place in etcd that a namespace leaves on purpose.
type FormerEtcd struct {
	// The name of the etcd cluster that the namespace used before.
	Cluster string `json:"cluster,omitempty"`
	// The root_prefix that the namespace had before, or the prefix of the spec.etcd entry that it was under.
	Prefix string `json:"prefix,omitempty"`
}
