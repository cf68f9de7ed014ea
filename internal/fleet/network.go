package fleet

import (
	"cmp"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// resolveNetwork checks the mesh and each layer's network settings, and has netplan work out what they open.
func (r *resolver) resolveNetwork() {
	r.defaultMesh()
	r.checkNamespacesDiffer()
	for _, release := range r.fleet.Releases {
		r.checkExternalController(release)
	}
	planner := netplan.NewPlanner(netplan.Cluster{
		Mesh: &r.fleet.Spec.Mesh, ProfileOf: r.profileNamed,
		IsTenantNamespace: func(name string) bool { return r.owners[name] != nil },
	}, &r.Collector)
	r.checkNetworkLayers(r.shared, nil)
	for _, tenant := range r.fleet.Tenants {
		r.checkNetworkLayers(tenant.Layers.from(TenantLevel), tenant.Namespaces)
		for i, namespace := range tenant.Namespaces {
			r.checkNetworkLayers(namespace.Layers.from(NamespaceLevel), tenant.Namespaces[i:i+1])
			r.checkInjection(namespace)
			namespace.Network = planner.Open(namespace.forPlanner())
		}
	}
	r.fleet.LocalCalls = planner.LocalCalls()
	r.warnOfRetiredCallers()
}

func (n *ResolvedNamespace) forPlanner() *netplan.Namespace {
	planned := &netplan.Namespace{Name: n.Name, Tenant: n.Tenant.Name, State: n.State, Owner: n.Owner, Fenced: n.Fenced()}
	for _, operator := range n.Operators {
		release := operator.Release
		planned.Releases = append(planned.Releases, netplan.Release{Operator: &release.Operator, At: release.At})
	}
	shares, at := nearestList(n.Layers, func(s *settings) []v1alpha1.Share { return s.Shares })
	planned.Shares, planned.SharesAt = shares, at.Child("shares")
	planned.Monitoring, _ = nearestList(n.Layers, func(s *settings) []v1alpha1.Workload { return s.Monitoring })
	planned.ModelStores, _ = nearestList(n.Layers, func(s *settings) []v1alpha1.ModelStore { return s.ModelStores })
	return planned
}

// checkNetworkLayers checks layers as written, for the namespaces that they cover. Those are nil for the defaults.
func (r *resolver) checkNetworkLayers(layers Layers, namespaces []*ResolvedNamespace) {
	for _, layer := range layers {
		r.checkNetworkSettings(layer.Settings, layer.At, namespaces)
	}
}

func (r *resolver) checkNetworkSettings(written *settings, path *diag.Path, namespaces []*ResolvedNamespace) {
	shares := r.newNames("share")
	for i, share := range written.Shares {
		at := path.Child("shares").Index(i)
		shares.claim(at.Child("name"), share.Name)
		r.checkShare(share, at, namespaces)
	}
	r.checkCount(path.Child("monitoring"), len(written.Monitoring), 0)
	for i, server := range written.Monitoring {
		at := path.Child("monitoring").Index(i)
		r.checkWorkload(server, at)
		if owner := r.owners[server.Namespace]; owner != nil && (len(namespaces) == 0 || namespaces[0].Tenant != owner) {
			r.checkPlatformNamespace(at.Child("namespace"), server.Namespace)
		}
	}
	stores := r.newNames("model store")
	for i, store := range written.ModelStores {
		at := path.Child("modelStores").Index(i)
		stores.claim(at.Child("name"), store.Name)
		r.checkSelector(at.Child("podLabels"), store.PodLabels)
		r.checkCount(at.Child("ports"), len(store.Ports), 1)
	}
}

// checkInjection reports what would leave a fenced namespace's pods and its mesh policies at odds.
func (r *resolver) checkInjection(namespace *ResolvedNamespace) {
	labels := namespace.Layers.own().find(func(s *settings) bool { return s.NamespaceLabels != nil })
	switch mesh := r.fleet.Mesh(); {
	case !namespace.Fenced():
	case !mesh.L7 && namespace.Owner == v1alpha1.OwnedByKubeflow:
		r.WarnOnce(diag.Spec("mesh", "mode"), "set it to Sidecar",
			"is None, so only NetworkPolicy closes the paths that Kubeflow's Profiles open to everyone")
	case !mesh.Sidecars || namespace.Owner != v1alpha1.OwnedByTenantSet:
	case namespace.Labels["istio.io/dataplane-mode"] == "ambient":
		r.Fail(labels.At.Child("namespaceLabels"), "remove istio.io/dataplane-mode",
			"put %s in ambient mode, which is not supported", namespace.Name)
	case cmp.Or(namespace.Labels["istio-injection"], "enabled") != "enabled":
		r.Fail(labels.At.Child("namespaceLabels"), "remove istio-injection, or set isolation: Open",
			"turn off the sidecars that enforce the mesh policies of %s", namespace.Name)
	}
}
