package fleet

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (r *resolver) resolveDelivery() {
	delivery, path := r.fleet.Spec.Delivery, diag.Spec("delivery")
	if delivery == nil {
		return
	}
	if (delivery.ArgoCD == nil) == (delivery.Flux == nil) {
		r.Fail(path, "keep one of them, or leave delivery out", "needs exactly one of argocd and flux")
	}
	r.checkIfGiven(objectName, path.Child("name"), delivery.Name)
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
	argo.Destination.Name = r.fillForCluster(path.Child("destination", "name"), argo.Destination.Name)
	argo.Destination = cmp.Or(argo.Destination, v1alpha1.ArgoCDDestination{Server: v1alpha1.LocalCluster})
	// The plugin sees no earlier output, so nothing there stops a mistake before it is pruned.
	argo.Prune = cmp.Or(argo.Prune, new(!argo.Plugin))
	argo.Path = r.cleanFolder(path.Child("path"), argo.Path)
	r.check(repositoryURL, path.Child("repoURL"), argo.RepoURL)
	r.check(revision, path.Child("revision"), argo.Revision)
	r.checkDeliveryNamespace(path.Child("namespace"), argo.Namespace, isLocal(argo.Destination))
	switch destination := argo.Destination; {
	case destination.Name == "":
		r.check(serverURL, path.Child("destination", "server"), destination.Server)
	case destination.Server == "":
		r.check(clusterName, path.Child("destination", "name"), destination.Name)
	default:
		r.Fail(path.Child("destination"), "keep one of them", "has both name and server")
	}
}

func (r *resolver) resolveFlux(flux *v1alpha1.Flux, path *diag.Path) {
	flux.SourceRef.Kind = cmp.Or(flux.SourceRef.Kind, "GitRepository")
	flux.Namespace = cmp.Or(flux.Namespace, "flux-system")
	flux.Interval = cmp.Or(flux.Interval, "10m")
	flux.Path = r.cleanFolder(path.Child("path"), flux.Path)
	r.check(objectName, path.Child("sourceRef", "name"), flux.SourceRef.Name)
	r.checkIfGiven(dnsLabel, path.Child("sourceRef", "namespace"), flux.SourceRef.Namespace)
	r.checkIfGiven(objectName, path.Child("serviceAccountName"), flux.ServiceAccountName)
	r.checkDeliveryNamespace(path.Child("namespace"), flux.Namespace, true)
	r.check(fluxInterval, path.Child("interval"), flux.Interval)
}

// checkDeliveryNamespace keeps the objects that apply the whole fleet out of tenants' hands.
func (r *resolver) checkDeliveryNamespace(path *diag.Path, name string, inTenantsCluster bool) {
	if !r.check(dnsLabel, path, name) || !inTenantsCluster {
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
	folder = r.fillForCluster(at, folder)
	clean := path.Clean(strings.TrimPrefix(folder, "/"))
	if !fs.ValidPath(clean) || !plainName.MatchString(folder) {
		r.Fail(at, "write it like clusters/prod, or . for the root", "%.80q is not a folder inside the repository", folder)
	}
	return clean
}
