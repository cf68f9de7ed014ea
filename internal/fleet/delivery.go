package fleet

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// These values end up in an ApplicationSet's template and glob, and in objects
// that Flux may substitute variables in, so they hold no braces or wildcards.
var (
	plainText  = regexp.MustCompile(`^[^\s{}*?\[\]\\]+$`)
	folderPath = regexp.MustCompile(`^[^\x00-\x1f{}*?\[\]\\]+$`)
	serverURL  = regexp.MustCompile(`^https?://[^\s{}*?\\]+$`)
	// fluxInterval is narrower than time.ParseDuration, as Flux's CRD is.
	fluxInterval = regexp.MustCompile(`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`)
)

func (r *resolver) resolveDelivery() {
	delivery, path := r.fleet.Spec.Delivery, diag.Spec("delivery")
	if delivery == nil {
		return
	}
	if (delivery.ArgoCD == nil) == (delivery.Flux == nil) {
		r.Fail(path, "keep one of them, or leave delivery out", "needs exactly one of argocd and flux")
	}
	ifGiven(r.checkObjectName, path.Child("name"), delivery.Name)
	if argo := delivery.ArgoCD; argo != nil {
		r.resolveArgoCD(argo, path.Child("argocd"))
		if cluster := cmp.Or(r.fleet.Spec.ClusterID, shortName(argo.Destination)); cluster != "" {
			delivery.Name = cmp.Or(delivery.Name, cluster+"."+r.fleet.Name)
		}
	}
	if delivery.Flux != nil {
		r.resolveFlux(delivery.Flux, path.Child("flux"))
	}
	delivery.Name = cmp.Or(delivery.Name, r.fleet.Name)
}

// shortName tells the clusters of one Argo CD apart where there is no clusterID.
func shortName(d v1alpha1.ArgoCDDestination) string {
	if d.Server == v1alpha1.LocalCluster {
		return ""
	}
	return manifest.Hash(d.Name + d.Server)
}

func (r *resolver) resolveArgoCD(argo *v1alpha1.ArgoCD, path *diag.Path) {
	argo.Revision = cmp.Or(argo.Revision, "HEAD")
	argo.Namespace = cmp.Or(argo.Namespace, "argocd")
	argo.Destination = cmp.Or(argo.Destination, v1alpha1.ArgoCDDestination{Server: v1alpha1.LocalCluster})
	// The plugin sees no earlier output, so nothing there stops a mistake before it is pruned.
	argo.Prune = cmp.Or(argo.Prune, new(!argo.Plugin))
	argo.Path = r.cleanFolder(path.Child("path"), argo.Path)
	r.checkPattern(path.Child("repoURL"), argo.RepoURL, plainText,
		"a repository's URL", "https://git.example.com/fleet.git")
	r.checkPattern(path.Child("revision"), argo.Revision, plainText, "a branch, tag or commit", "main")
	r.checkDeliveryNamespace(path.Child("namespace"), argo.Namespace, argo.Destination.Server == v1alpha1.LocalCluster)
	switch destination := argo.Destination; {
	case destination.Name == "":
		r.checkPattern(path.Child("destination", "server"), destination.Server, serverURL,
			"an API server's URL", v1alpha1.LocalCluster)
	case destination.Server == "":
		r.checkPattern(path.Child("destination", "name"), destination.Name, folderPath, "a cluster's name", "prod-eu")
	default:
		r.Fail(path.Child("destination"), "keep one of them", "has both name and server")
	}
}

func (r *resolver) resolveFlux(flux *v1alpha1.Flux, path *diag.Path) {
	flux.SourceRef.Kind = cmp.Or(flux.SourceRef.Kind, "GitRepository")
	flux.Namespace = cmp.Or(flux.Namespace, "flux-system")
	flux.Interval = cmp.Or(flux.Interval, "10m")
	flux.Path = r.cleanFolder(path.Child("path"), flux.Path)
	r.checkObjectName(path.Child("sourceRef", "name"), flux.SourceRef.Name)
	ifGiven(r.checkLabel, path.Child("sourceRef", "namespace"), flux.SourceRef.Namespace)
	ifGiven(r.checkObjectName, path.Child("serviceAccountName"), flux.ServiceAccountName)
	r.checkDeliveryNamespace(path.Child("namespace"), flux.Namespace, true)
	interval, err := time.ParseDuration(flux.Interval)
	if err != nil || interval <= 0 || !fluxInterval.MatchString(flux.Interval) {
		r.Fail(path.Child("interval"), "write it like 10m or 1h30m", "%.80q is not a length of time", flux.Interval)
	}
}

// checkDeliveryNamespace keeps the objects that apply the whole fleet out of tenants' hands.
func (r *resolver) checkDeliveryNamespace(path *diag.Path, name string, inTenantsCluster bool) {
	if !r.checkLabel(path, name) || !inTenantsCluster {
		return
	}
	for namespace := range r.fleet.Namespaces() {
		if namespace.Name == name {
			r.Fail(path, "use the GitOps tool's own namespace",
				"%s belongs to tenant %s, whose admins could then apply anything", name, namespace.Tenant.Name)
		}
	}
}

func (r *resolver) cleanFolder(at *diag.Path, folder string) string {
	clean := path.Clean(strings.TrimPrefix(folder, "/"))
	if !fs.ValidPath(clean) || !folderPath.MatchString(folder) {
		r.Fail(at, "write it like clusters/prod, or . for the root", "%.80q is not a folder inside the repository", folder)
	}
	return clean
}
