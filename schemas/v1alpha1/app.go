package v1alpha1

// App is a folder of a team's own Git repository, which the GitOps tool applies with an admin's rights and no more.
type App struct {
	// The app's name, a DNS label.
	// +required
	Name string `json:"name"`
	// The Git repository, without a password.
	// +required
	RepoURL string `json:"repoURL"`
	// The folder in the repository. Default: its root.
	Path string `json:"path,omitempty"`
	// A branch, a whole commit hash, or a reference such as refs/tags/v1. Default: HEAD for Argo CD, main for Flux.
	Revision string `json:"revision,omitempty"`
	// The one of the tenant's namespaces that the objects go to. Default: its only one, or the one named as the tenant.
	Namespace string `json:"namespace,omitempty"`
	// For Flux, the Secret in that namespace with the repository's credentials.
	SecretRef *NameReference `json:"secretRef,omitempty"`
}
