package v1alpha1

// App is a folder in a team's own Git repository. The GitOps tool applies it with only the permissions of a tenant's
// admin.
type App struct {
	// The app's name, a DNS label.
	// +required
	Name string `json:"name"`
	// The URL of the Git repository. It must not contain a password.
	// +required
	RepoURL string `json:"repoURL"`
	// The folder in the repository. Default: its root.
	Path string `json:"path,omitempty"`
	// A branch, a whole commit hash, or a reference such as refs/tags/v1. Default: HEAD for Argo CD, main for Flux.
	Revision string `json:"revision,omitempty"`
	// Which of the tenant's namespaces the objects are applied to. Default: its only namespace, or the one with the
	// tenant's name.
	Namespace string `json:"namespace,omitempty"`
	// For Flux, the Secret in that namespace with the repository's credentials.
	SecretRef *NameReference `json:"secretRef,omitempty"`
}
