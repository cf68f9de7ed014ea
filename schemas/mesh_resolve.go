package schemas

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ResolvedNetwork is what a namespace's fences let through.
type ResolvedNetwork struct {
	// Openings and Monitoring are empty unless the namespace is Active and Fenced.
	Openings   []Opening
	Monitoring []Workload
	// GatewayProfiles is the profiles whose models are shared with Istio's ingress gateway.
	GatewayProfiles []string

	// viaActivator is the namespaces of others that a share lets name this one to the activator.
	viaActivator []string
}

// tenantsByNamespace says whose each namespace is.
type tenantsByNamespace map[string]*ResolvedTenant

func meshPath(name string, more ...string) *field.Path { return specPath("mesh").Child(name, more...) }

func (r *resolver) resolveMesh() {
	owners := r.owners
	r.defaultMesh(owners)
	r.checkNamespacesDiffer(owners)
	for _, release := range r.fleet.Releases {
		r.checkExternalController(release, owners)
	}
	r.checkNetworkSettings(&r.fleet.Spec.Defaults.NetworkSettings, specPath("defaults"), nil, owners)
	for _, tenant := range r.fleet.Tenants {
		r.checkNetworkSettings(&tenant.Entry.NetworkSettings, tenant.Path, tenant.Namespaces, owners)
		for i, namespace := range tenant.Namespaces {
			r.checkNetworkSettings(&namespace.Entry.NetworkSettings, namespace.Path, tenant.Namespaces[i:i+1], owners)
			r.checkInjection(namespace)
			r.resolveNetwork(namespace, owners)
		}
	}
	r.planLocalCalls()
}

func (r *resolver) defaultMesh(owners tenantsByNamespace) {
	mesh := &r.fleet.Spec.Mesh
	if mesh.Mode == ambient {
		r.fail(meshPath("mode"), "use Sidecar, or None to fence with NetworkPolicy alone",
			"ambient mode is not supported: ztunnel drops or widens every rule on a path, a host or a header")
		mesh.Mode = Sidecar
	}
	mesh.TrustDomain = cmp.Or(mesh.TrustDomain, "cluster.local")
	r.checkObjectName(meshPath("trustDomain"), mesh.TrustDomain)
	mesh.RewritesHooks = cmp.Or(mesh.RewritesHooks, new(true))
	mesh.KubeflowNamespace = cmp.Or(mesh.KubeflowNamespace, "kubeflow")
	r.checkPlatformNamespace(meshPath("kubeflowNamespace"), mesh.KubeflowNamespace, owners)
	r.defaultWorkload(&mesh.IngressGateway, meshPath("ingressGateway"), owners, Workload{
		Namespace: "istio-system", PodLabels: map[string]string{"istio": "ingressgateway"}, ServiceAccount: "istio-ingressgateway-service-account",
	})
	if mesh.Knative != nil {
		r.defaultKnative(mesh, owners)
	}
}

// checkNamespacesDiffer refuses the one pair that Istio confuses: it looks for /ns/NAME/ anywhere in an identity.
func (r *resolver) checkNamespacesDiffer(owners tenantsByNamespace) {
	if admitting, caller := owners["sa"], owners["ns"]; r.fleet.Spec.Mesh.Mode == Sidecar && admitting != nil && caller != nil && admitting != caller {
		r.fail(caller.Path, "rename one of the two namespaces",
			"has the namespace ns, whose pods Istio also takes for those of tenant %s's namespace sa", admitting.Name)
	}
}

// defaultWorkload checks what is given and fills in the rest.
func (r *resolver) defaultWorkload(workload *Workload, path *field.Path, owners tenantsByNamespace, usual Workload) {
	if workload.Namespace != "" {
		r.checkPlatformNamespace(path.Child("namespace"), workload.Namespace, owners)
	}
	if workload.ServiceAccount != "" {
		r.checkObjectName(path.Child("serviceAccount"), workload.ServiceAccount)
	}
	if workload.PodLabels == nil {
		workload.PodLabels = usual.PodLabels
	} else {
		r.checkSelector(path.Child("podLabels"), workload.PodLabels)
	}
	workload.Namespace = cmp.Or(workload.Namespace, usual.Namespace)
	workload.ServiceAccount = cmp.Or(workload.ServiceAccount, usual.ServiceAccount)
}

// checkWorkload checks a workload that has no defaults.
func (r *resolver) checkWorkload(workload Workload, path *field.Path) {
	if workload.Namespace == "" {
		r.fail(path.Child("namespace"), "add it", "is required")
	} else {
		r.checkLabel(path.Child("namespace"), workload.Namespace)
	}
	if workload.ServiceAccount != "" {
		r.checkObjectName(path.Child("serviceAccount"), workload.ServiceAccount)
	}
	r.checkLabels(path.Child("podLabels"), workload.PodLabels)
}

// checkPlatformNamespace checks a namespace whose pods every tenant's fences let through.
func (r *resolver) checkPlatformNamespace(path *field.Path, name string, owners tenantsByNamespace) {
	if tenant := owners[name]; r.checkLabel(path, name) && tenant != nil {
		r.fail(path, "name a namespace of the platform's, or open chosen workloads to that tenant with shares",
			"%s belongs to tenant %s, which would get through other tenants' fences", name, tenant.Name)
	}
}

func (r *resolver) checkExternalController(release *Release, owners tenantsByNamespace) {
	if controller := release.ExternalController; release.Install == External && controller != nil && owners[controller.Namespace] != nil {
		r.checkPlatformNamespace(release.Path.Child("externalController", "namespace"), controller.Namespace, owners)
	}
}

// checkNetworkSettings checks one layer as written. Its namespaces are nil for the defaults.
func (r *resolver) checkNetworkSettings(settings *NetworkSettings, path *field.Path, namespaces []*ResolvedNamespace, owners tenantsByNamespace) {
	shares := r.newNames("share")
	for i, share := range settings.Shares {
		at := path.Child("shares").Index(i)
		shares.claim(at.Child("name"), share.Name)
		r.checkShare(share, at, namespaces, owners)
	}
	r.checkCount(path.Child("monitoring"), len(settings.Monitoring), 0)
	for i, server := range settings.Monitoring {
		at := path.Child("monitoring").Index(i)
		r.checkWorkload(server, at)
		if owner := owners[server.Namespace]; owner != nil && (len(namespaces) == 0 || namespaces[0].Tenant != owner) {
			r.checkPlatformNamespace(at.Child("namespace"), server.Namespace, owners)
		}
	}
	stores := r.newNames("model store")
	for i, store := range settings.ModelStores {
		at := path.Child("modelStores").Index(i)
		stores.claim(at.Child("name"), store.Name)
		r.checkSelector(at.Child("podLabels"), store.PodLabels)
		r.checkCount(at.Child("ports"), len(store.Ports), 1)
	}
}

// checkInjection reports what would leave a fenced namespace's pods and its mesh policies at odds.
func (r *resolver) checkInjection(namespace *ResolvedNamespace) {
	switch mode := r.fleet.Spec.Mesh.Mode; {
	case !namespace.Fenced():
	case mode == NoMesh && namespace.Owner == OwnedByKubeflow:
		r.warnOnce(meshPath("mode"), "set it to Sidecar", "is None, so only NetworkPolicy closes the paths that Kubeflow's Profiles open to everyone")
	case mode == NoMesh || namespace.Owner != OwnedByTenantSet:
	case namespace.Labels["istio.io/dataplane-mode"] == "ambient":
		r.fail(namespace.Path.Child("namespaceLabels"), "remove istio.io/dataplane-mode", "put %s in ambient mode, which is not supported", namespace.Name)
	case cmp.Or(namespace.Labels["istio-injection"], "enabled") != "enabled":
		r.fail(namespace.Path.Child("namespaceLabels"), "remove istio-injection, or set isolation: Open",
			"turn off the sidecars that enforce the mesh policies of %s", namespace.Name)
	}
}

func (r *resolver) resolveNetwork(namespace *ResolvedNamespace, owners tenantsByNamespace) {
	if namespace.State != Active {
		return
	}
	network := &namespace.Network
	settings, sharesPath := r.nearestNetworkSettings(namespace)
	for _, share := range settings.Shares {
		withGateway := slices.ContainsFunc(share.With, func(with Recipient) bool { return with.Gateway })
		if withGateway && share.Operator != "" && r.fleet.Spec.Mesh.Mode == Sidecar {
			network.GatewayProfiles = append(network.GatewayProfiles, r.profileNamed(share.Operator))
		}
	}
	if !namespace.Fenced() {
		return
	}
	network.Monitoring = settings.Monitoring
	network.Openings = slices.Concat(r.openPods(namespace), openModelStores(settings.ModelStores))
	if namespace.Owner == OwnedByKubeflow {
		network.Openings = append(network.Openings, openToKubeflow(&r.fleet.Spec.Mesh, namespace))
	}
	for i, share := range settings.Shares {
		network.Openings = append(network.Openings, r.openShare(namespace, share, sharesPath.Index(i), owners)...)
	}
	r.checkIdentitiesHold(network.Openings)
}

func (r *resolver) nearestNetworkSettings(namespace *ResolvedNamespace) (settings NetworkSettings, sharesPath *field.Path) {
	for _, layer := range []layer{
		{&r.fleet.Spec.Defaults.NamespaceSettings, specPath("defaults")},
		{&namespace.Tenant.Entry.NamespaceSettings, namespace.Tenant.Path},
		{&namespace.Entry.NamespaceSettings, namespace.Path},
	} {
		if layer.settings.Shares != nil {
			settings.Shares, sharesPath = layer.settings.Shares, layer.path.Child("shares")
		}
		settings.Monitoring = replace(settings.Monitoring, layer.settings.Monitoring)
		settings.ModelStores = replace(settings.ModelStores, layer.settings.ModelStores)
	}
	return settings, sharesPath
}

// failOnce is fail for a field that many namespaces inherit.
func (r *resolver) failOnce(path *field.Path, remedy, format string, args ...any) {
	if r.firstTime(path, format) {
		r.fail(path, remedy, format, args...)
	}
}

func (r *resolver) warnOnce(path *field.Path, remedy, format string, args ...any) {
	if r.firstTime(path, format) {
		r.warn(path, remedy, format, args...)
	}
}

func (r *resolver) firstTime(path *field.Path, format string) bool {
	key := [2]string{path.String(), format}
	seen := r.reported[key]
	r.reported[key] = true
	return !seen
}
