package schemas

// Delivery is the GitOps tool that applies the output. Set one of argocd and flux.
type Delivery struct {
	// Emits an Argo CD Application for each unit.
	ArgoCD *ArgoCD `json:"argocd,omitempty"`
}

// ArgoCD is where Argo CD finds the output.
type ArgoCD struct {
	// The Git repository.
	// +required
	RepoURL string `json:"repoURL"`
	// The tree's folder in the repository.
	// +required
	Path string `json:"path"`
}
