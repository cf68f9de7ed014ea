package fleet

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// hostOf returns the host of a URL, or of Git's user@host:path.
func hostOf(address string) string {
	if !strings.Contains(address, "://") {
		address, _, _ = strings.Cut(address, ":")
		address = "ssh://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), ".")
}

// memberName is a pod of a StatefulSet.
var memberName = regexp.MustCompile(`^(.+)-[0-9]+$`)

// serviceNamespace returns the namespace in which the cluster's DNS would find a host, or "".
func serviceNamespace(host string) string {
	labels := strings.Split(host, ".")
	if i := slices.Index(labels, "svc"); i >= 2 {
		return labels[i-1]
	}
	if len(labels) == 2 || len(labels) == 3 && memberName.MatchString(labels[0]) {
		return labels[len(labels)-1]
	}
	return ""
}

// withoutNamespace returns the part of a host that a namespace would have to follow, if the host lacks one.
func withoutNamespace(host string) (service string, lacksOne bool) {
	first, rest, _ := strings.Cut(host, ".")
	if rest == "" || rest == "svc" || rest == "svc.cluster.local" {
		return first, true
	}
	member := memberName.FindStringSubmatch(first)
	return host, member != nil && (rest == member[1] || rest == member[1]+"-headless")
}

// checkEtcdNames warns of an endpoint that means another server in each pod that calls it.
func (r *resolver) checkEtcdNames(cluster *v1alpha1.EtcdCluster, at *diag.Path, namespaces int) {
	for i, endpoint := range cluster.Endpoints {
		if !etcdEndpoint.MatchString(endpoint) {
			continue
		}
		host, at := hostOf(endpoint), at.Child("endpoints").Index(i)
		address, _ := netip.ParseAddr(host)
		switch service, lacksNamespace := withoutNamespace(host); {
		case host == "localhost" || address.IsLoopback() || address.IsUnspecified():
			r.Warn(at, "give the Service's full name, like etcd.NAMESPACE.svc",
				"%s would make each pod connect to itself, and not to etcd", host)
		// The one namespace on an etcd may well be the one that runs it.
		case lacksNamespace && (cluster.HasJobs() || namespaces > 1):
			scheme, _, _ := strings.Cut(endpoint, "://")
			full := scheme + "://" + service + ".NAMESPACE.svc" + endpoint[strings.LastIndex(endpoint, ":"):]
			r.Warn(at, "write the full name, "+full+", with the namespace that etcd runs in",
				"%s names no namespace, so each tenant looks it up in its own", host)
		}
	}
}

// isLocal reports whether a destination is the cluster that Argo CD runs in.
func isLocal(destination v1alpha1.ArgoCDDestination) bool {
	return destination.Name == "in-cluster" || strings.HasPrefix(hostOf(destination.Server)+".", "kubernetes.default.")
}

// checkPlatformOwners refuses a tenant that has a namespace which the whole set depends on. The namespaces that
// a field of the mesh, of a guard or of a GitOps tool names are checked with that field.
func (r *resolver) checkPlatformOwners() {
	refuse := func(at *diag.Path, namespace, remedy, power string) {
		if owner := r.owners[namespace]; owner != nil {
			r.Fail(at, remedy, "%s belongs to tenant %s, whose admins could then %s", namespace, owner.Name, power)
		}
	}
	const moveOne = "give the tenant another namespace, or use a non-tenant namespace here"
	const rewriteAll = "change what every tenant gets"
	if delivery, at := r.fleet.Spec.Delivery, diag.Spec("delivery"); delivery != nil && delivery.Flux != nil {
		refuse(at.Child("flux", "sourceRef", "namespace"), delivery.Flux.SourceRef.Namespace, moveOne, rewriteAll)
	} else if delivery != nil && delivery.ArgoCD != nil && isLocal(delivery.ArgoCD.Destination) {
		if host := hostOf(delivery.ArgoCD.RepoURL); strings.Contains(host+".", ".svc.") {
			refuse(at.Child("argocd", "repoURL"), serviceNamespace(host), moveOne, rewriteAll)
		}
	}
	for _, release := range r.fleet.Releases {
		if release.Install == v1alpha1.External && release.ExternalController == nil {
			refuse(release.At, release.Builtin.Upstream.Namespace,
				"give the tenant another namespace, or say in externalController where the controller runs",
				"control the cluster-wide "+release.ProfileName+", which runs there by default")
		}
	}
	if len(r.fleet.Spec.GPUPools) > 0 {
		refuse(diag.Spec("gpuPools"), "kueue-system", "give the tenant another namespace",
			"control Kueue, which runs there by default and admits every tenant's GPU workloads")
	}
	for i, cluster := range r.fleet.Spec.Etcd {
		if given := cluster.Credentials; given != nil && (given.ExternalSecret != nil || given.StoredPassword() != nil) {
			refuse(diag.Spec("etcd").Index(i).Child("credentials"), "external-secrets", "give the tenant another namespace",
				"control External Secrets, which runs there by default and reads every tenant's credentials")
		}
	}
}
