package fleet

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (r *resolver) resolveTenants() {
	spec := &r.fleet.Spec
	if len(spec.Tenants) == 0 {
		r.Fail(diag.Spec("tenants"), "list at least one; to remove a tenant, set its state to Retired first",
			"has no tenants, and a GitOps tool would take empty output as an order to delete them all")
	}
	r.checkLayers(r.shared)
	tenantNames, namespaceNames := r.newNames("tenant"), r.newNames("namespace")
	for i, result := range r.resolveEntries() {
		name, path := spec.Tenants[i].Name, result.at
		named := tenantNames.claim(path.Child("name"), name)
		if name == manifest.SharedUnit || name == manifest.DeliveryUnit {
			r.Fail(path.Child("name"), "choose another name; its namespace may still be called that",
				"the tenant name %q is reserved", name)
		}
		if r.Add(result.problems...); result.tenant == nil {
			r.fleet.OffCluster[name] = result.offClusterAt
			continue
		}
		for _, namespace := range result.tenant.Namespaces {
			if named || namespace.At != path {
				r.claimNamespace(namespaceNames, namespace)
			}
		}
		r.fleet.Tenants = append(r.fleet.Tenants, result.tenant)
	}
	slices.SortStableFunc(r.fleet.Tenants, func(a, b *ResolvedTenant) int { return compareTenantToName(a, b.Name) })
	for namespace := range r.fleet.Namespaces() {
		r.owners[namespace.Name] = namespace.Tenant
	}
}

func compareTenantToName(tenant *ResolvedTenant, name string) int {
	return cmp.Compare(tenant.Name, name)
}

func (r *resolver) claimNamespace(taken names, namespace *ResolvedNamespace) {
	path := namespace.At.Child("name")
	taken.claim(path, namespace.Name)
	if isPlatformNamespace(namespace.Name) || namespace.Name == r.fleet.Spec.AdminNamespace {
		r.Fail(path, "give the tenant a namespace of its own",
			"the namespace %s is reserved for the platform", namespace.Name)
	}
}

// isPlatformNamespace reports whether a namespace's admin would control the cluster.
func isPlatformNamespace(name string) bool {
	switch name {
	case "default", "istio-system", "knative-serving", "cert-manager", "kubeflow", "argocd", "flux-system", "openshift":
		return true
	}
	return strings.HasPrefix(name, "kube-") || strings.HasPrefix(name, "openshift-")
}

func (r *resolver) resolveTenant(entry *v1alpha1.Tenant, layers Layers, at *diag.Path) *ResolvedTenant {
	isolation, _ := nearest(layers, func(s *settings) v1alpha1.Isolation { return s.Isolation })
	patches, patchesAt := nearestList(layers, func(s *settings) []v1alpha1.Patch { return s.Patches })
	tenant := &ResolvedTenant{
		Name:      entry.Name,
		Entry:     entry,
		Labels:    mergedMap(layers, func(s *settings) map[string]string { return s.Labels }),
		Admins:    sortedSubjects(joinedList(layers, func(s *settings) []v1alpha1.Subject { return s.Admins })),
		Viewers:   sortedSubjects(joinedList(layers, func(s *settings) []v1alpha1.Subject { return s.Viewers })),
		Isolation: cmp.Or(isolation, v1alpha1.Enforced),
		Patches:   patches,
		Layers:    layers,
		At:        at,
		PatchesAt: patchesAt.Child("patches"),
		delegated: replace(r.fleet.Spec.Delegate, entry.Delegate),
		set:       r.fleet.Name,
		cluster:   r.fleet.Cluster(),
	}
	renamedFrom, renamedAt := nearest(layers, func(s *settings) string { return s.RenamedFrom })
	tenant.RenamedFrom = renamedFrom
	r.checkIfGiven(dnsLabel, renamedAt.Child("renamedFrom"), renamedFrom)
	r.checkLayers(layers.from(TenantLevel))
	r.checkDroppedPatches(layers)
	namespaces, namespacesAt := nearestList(layers, func(s *settings) []v1alpha1.Namespace { return s.Namespaces })
	if namespaces == nil {
		r.addNamespace(tenant, &v1alpha1.Namespace{Name: entry.Name}, layers)
	}
	for i := range namespaces {
		chain := namespaceLayers(layers, &namespaces[i], namespacesAt.Child("namespaces").Index(i))
		r.checkLayers(chain.from(NamespaceLevel))
		r.addNamespace(tenant, &namespaces[i], chain)
	}
	assignControllers(tenant)
	return tenant
}

func (r *resolver) addNamespace(tenant *ResolvedTenant, entry *v1alpha1.Namespace, layers Layers) {
	state, _ := nearest(layers, func(s *settings) v1alpha1.State { return s.State })
	owner, _ := nearest(layers, func(s *settings) v1alpha1.NamespaceOwner { return s.NamespaceOwner })
	namespace := &ResolvedNamespace{
		Name:        entry.Name,
		Tenant:      tenant,
		Entry:       entry,
		State:       cmp.Or(state, v1alpha1.Active),
		Owner:       cmp.Or(owner, v1alpha1.OwnedByTenantSet),
		Labels:      mergedMap(layers, func(s *settings) map[string]string { return s.NamespaceLabels }),
		Annotations: mergedMap(layers, func(s *settings) map[string]string { return s.NamespaceAnnotations }),
		Quota:       mergedMap(layers, func(s *settings) corev1.ResourceList { return s.Quota }),
		Layers:      layers,
		At:          layers.own()[0].At,
	}
	r.fillMetadata(namespace)
	namespace.Operators = r.chooseOperators(tenant, layers)
	namespace.Etcd = r.placeOnEtcd(namespace, layers)
	namespace.FormerEtcd, _ = nearest(layers, func(s *settings) v1alpha1.FormerEtcd { return s.Etcd.MovedFrom })
	if namespace.Owner != v1alpha1.OwnedByTenantSet {
		r.warnOfIgnoredSettings(namespace)
		r.checkFenceLabels(namespace)
	}
	tenant.Namespaces = append(tenant.Namespaces, namespace)
}

// warnOfIgnoredSettings reports what we would have to put on a Namespace that is not ours.
func (r *resolver) warnOfIgnoredSettings(namespace *ResolvedNamespace) {
	own := namespace.Layers.own()
	quota := own.find(func(s *settings) bool { return len(s.Quota) > 0 })
	if namespace.Owner == v1alpha1.OwnedByKubeflow && len(quota.Settings.Quota) > 0 {
		r.Warn(quota.At.Child("quota"), "set it in the Profile's resourceQuotaSpec",
			"has no effect, since Kubeflow owns the quota of %s", namespace.Name)
	}
	setsMetadata := func(layer Layer) bool {
		return len(layer.Settings.NamespaceLabels)+len(layer.Settings.NamespaceAnnotations) > 0
	}
	if slices.ContainsFunc(own, setsMetadata) {
		r.Warn(namespace.At.Child("namespaceOwner"), "have the Namespace's owner set them",
			"namespaceLabels and namespaceAnnotations have no effect, since the TenantSet does not own %s", namespace.Name)
	}
}

// checkFenceLabels asks the owner of a Namespace that is not ours to label it.
func (r *resolver) checkFenceLabels(namespace *ResolvedNamespace) {
	confirmed, path := nearest(namespace.Layers, func(s *settings) *bool { return s.FenceLabelSet })
	if namespace.State != v1alpha1.Active || confirmed != nil && *confirmed {
		return
	}
	for _, label := range namespace.FenceLabels() {
		r.Fail(path.Child("fenceLabelSet"),
			"run `kubectl label namespace "+namespace.Name+" "+label+"="+namespace.Name+"`, then set fenceLabelSet: true",
			"namespace %s needs a label that keeps a cluster-wide operator out, and the TenantSet does not own it",
			namespace.Name)
	}
}

// checkLayers checks layers as written, so that a mistake in the defaults is reported once.
// Most layers set few fields, and a path is made only for those.
func (r *resolver) checkLayers(layers Layers) {
	for _, layer := range layers {
		written, at := layer.Settings, layer.At
		r.checkClassChoice(layer)
		if !reflect.ValueOf(&written.Allow).Elem().IsZero() {
			r.checkAllow(layer)
		}
		if written.Labels != nil {
			r.checkLabels(at.Child("labels"), written.Labels)
		}
		if written.Quota != nil {
			r.checkQuota(at.Child("quota"), written.Quota)
		}
		if written.NamespaceLabels != nil || written.NamespaceAnnotations != nil {
			r.checkNamespaceMetadata(written, at)
		}
		if written.Operators != nil {
			r.checkChoices(written.Operators, at.Child("operators"))
		}
		if written.Etcd.Prefix != "" || written.Etcd.User != "" {
			r.checkIfGiven(rootPrefix, at.Child("etcd", "prefix"), written.Etcd.Prefix)
			r.checkIfGiven(etcdUserName, at.Child("etcd", "user"), written.Etcd.User)
		}
	}
}

func (r *resolver) checkNamespaceMetadata(written *settings, at *diag.Path) {
	labelsAt := at.Child("namespaceLabels")
	r.checkNamespaceLabels(labelsAt, r.withoutPlaceholders(labelsAt, written.NamespaceLabels))
	if _, set := written.NamespaceLabels[corev1.LabelMetadataName]; set {
		r.Fail(labelsAt.Child(corev1.LabelMetadataName), "remove it", "is set by the API server")
	}
	annotations := r.withoutPlaceholders(at.Child("namespaceAnnotations"), written.NamespaceAnnotations)
	for key := range sortedEntries(annotations) {
		r.checkAnnotationKey(at.Child("namespaceAnnotations", key), key)
	}
}
