package schemas

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

func (r *resolver) resolveTenants() {
	spec := &r.fleet.Spec
	if len(spec.Tenants) == 0 {
		r.fail(specPath("tenants"), "list at least one; to remove a tenant, set its state to Retired first",
			"has no tenants, and a GitOps tool would take empty output as an order to delete them all")
	}
	r.checkSettings(&spec.Defaults.NamespaceSettings, specPath("defaults"))
	tenantNames, namespaceNames := r.newNames("tenant"), r.newNames("namespace")
	for i := range spec.Tenants {
		entry, path := &spec.Tenants[i], specPath("tenants").Index(i)
		named := tenantNames.claim(path.Child("name"), entry.Name)
		if entry.Name == manifest.SharedUnit || entry.Name == manifest.DeliveryUnit {
			r.fail(path.Child("name"), "choose another name; its namespace may still be called that", "the tenant name %q is reserved", entry.Name)
		}
		tenant := r.resolveTenant(entry, path)
		for _, namespace := range tenant.Namespaces {
			if named || entry.Namespaces != nil {
				r.claimNamespace(namespaceNames, namespace)
			}
		}
		r.fleet.Tenants = append(r.fleet.Tenants, tenant)
	}
	slices.SortStableFunc(r.fleet.Tenants, func(a, b *ResolvedTenant) int { return compareTenantToName(a, b.Name) })
	r.owners = tenantsByNamespace{}
	for namespace := range r.fleet.Namespaces() {
		r.owners[namespace.Name] = namespace.Tenant
	}
}

func compareTenantToName(tenant *ResolvedTenant, name string) int {
	return cmp.Compare(tenant.Name, name)
}

func (r *resolver) claimNamespace(taken names, namespace *ResolvedNamespace) {
	path := namespace.Path.Child("name")
	taken.claim(path, namespace.Name)
	if isPlatformNamespace(namespace.Name) || namespace.Name == r.fleet.Spec.AdminNamespace {
		r.fail(path, "give the tenant a namespace of its own", "the namespace %s is reserved for the platform", namespace.Name)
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

func (r *resolver) resolveTenant(entry *Tenant, path *field.Path) *ResolvedTenant {
	defaults := &r.fleet.Spec.Defaults
	tenant := &ResolvedTenant{
		Name:        entry.Name,
		Entry:       entry,
		Admins:      joinSubjects(defaults.Admins, entry.Admins),
		Viewers:     joinSubjects(defaults.Viewers, entry.Viewers),
		Isolation:   cmp.Or(entry.Isolation, defaults.Isolation, Enforced),
		Patches:     replace(defaults.Patches, entry.Patches),
		Path:        path,
		PatchesPath: path.Child("patches"),
	}
	if entry.Patches == nil {
		tenant.PatchesPath = specPath("defaults", "patches")
	}
	if entry.RenamedFrom != "" {
		r.checkLabel(path.Child("renamedFrom"), entry.RenamedFrom)
	}
	r.checkSettings(&entry.NamespaceSettings, path)
	outer := []layer{{&entry.NamespaceSettings, path}, {&defaults.NamespaceSettings, specPath("defaults")}}
	if entry.Namespaces == nil {
		r.addNamespace(tenant, &Namespace{Name: entry.Name}, outer)
	}
	for i := range entry.Namespaces {
		own := layer{&entry.Namespaces[i].NamespaceSettings, path.Child("namespaces").Index(i)}
		r.checkSettings(own.settings, own.path)
		r.addNamespace(tenant, &entry.Namespaces[i], append([]layer{own}, outer...))
	}
	assignControllers(tenant)
	return tenant
}

func (r *resolver) addNamespace(tenant *ResolvedTenant, entry *Namespace, layers []layer) {
	owner, _ := nearest(layers, "namespaceOwner", func(s *NamespaceSettings) NamespaceOwner { return s.NamespaceOwner })
	namespace := &ResolvedNamespace{
		Name:        entry.Name,
		Tenant:      tenant,
		Entry:       entry,
		State:       cmp.Or(entry.State, tenant.Entry.State, Active),
		Owner:       cmp.Or(owner, OwnedByTenantSet),
		Labels:      mergedMap(layers, func(s *NamespaceSettings) map[string]string { return s.NamespaceLabels }),
		Annotations: mergedMap(layers, func(s *NamespaceSettings) map[string]string { return s.NamespaceAnnotations }),
		Quota:       mergedMap(layers, func(s *NamespaceSettings) corev1.ResourceList { return s.Quota }),
		Path:        layers[0].path,
	}
	namespace.Operators = r.chooseOperators(layers)
	namespace.Etcd = r.placeOnEtcd(namespace, layers)
	namespace.FormerEtcd = formerEtcd(layers)
	r.checkOwnership(namespace, layers)
	tenant.Namespaces = append(tenant.Namespaces, namespace)
}

// checkOwnership reports what we would have to put on a Namespace that is not ours.
func (r *resolver) checkOwnership(namespace *ResolvedNamespace, layers []layer) {
	if namespace.Owner == OwnedByTenantSet {
		return
	}
	own := layers[0]
	if namespace.Owner == OwnedByKubeflow && len(own.settings.Quota) > 0 {
		r.warn(own.path.Child("quota"), "set it in the Profile's resourceQuotaSpec", "has no effect, since Kubeflow owns the quota of %s", namespace.Name)
	}
	if len(own.settings.NamespaceLabels)+len(own.settings.NamespaceAnnotations) > 0 {
		r.warn(own.path.Child("namespaceOwner"), "have the Namespace's owner set them",
			"namespaceLabels and namespaceAnnotations have no effect, since the TenantSet does not own %s", namespace.Name)
	}
	confirmed, path := nearest(layers, "fenceLabelSet", func(s *NamespaceSettings) *bool { return s.FenceLabelSet })
	if namespace.State != Active || confirmed != nil && *confirmed {
		return
	}
	for _, label := range namespace.FenceLabels() {
		r.fail(path, "run `kubectl label namespace "+namespace.Name+" "+label+"="+namespace.Name+"`, then set fenceLabelSet: true",
			"namespace %s needs a label that keeps a cluster-wide operator out, and the TenantSet does not own it", namespace.Name)
	}
}

// checkSettings checks one layer as written, so that a mistake in the defaults is reported once.
func (r *resolver) checkSettings(settings *NamespaceSettings, path *field.Path) {
	r.checkResourceNames(path.Child("quota"), settings.Quota)
	r.checkLabels(path.Child("namespaceLabels"), settings.NamespaceLabels)
	if _, set := settings.NamespaceLabels[corev1.LabelMetadataName]; set {
		r.fail(childPath(path.Child("namespaceLabels"), corev1.LabelMetadataName), "remove it", "is set by the API server")
	}
	for key := range sortedEntries(settings.NamespaceAnnotations) {
		r.checkKey(childPath(path.Child("namespaceAnnotations"), key), key)
	}
	r.checkChoices(settings.Operators, path.Child("operators"))
	r.checkEtcdChoice(settings.Etcd, path.Child("etcd"))
}

// checkResourceNames follows the API server: a resource is a standard one or has a domain.
func (r *resolver) checkResourceNames(path *field.Path, resources corev1.ResourceList) {
	standard := []string{
		"cpu", "memory", "ephemeral-storage", "requests.cpu", "requests.memory", "requests.storage", "requests.ephemeral-storage",
		"limits.cpu", "limits.memory", "limits.ephemeral-storage", "pods", "services", "services.nodeports", "services.loadbalancers",
		"replicationcontrollers", "resourcequotas", "secrets", "configmaps", "persistentvolumeclaims",
	}
	for resource := range sortedEntries(resources) {
		name := string(resource)
		known := slices.Contains(standard, name) || strings.Contains(name, "/") || strings.Contains(name, "hugepages-")
		if !known || len(validation.IsQualifiedName(name)) > 0 {
			r.fail(childPath(path, name), diag.Suggest(name, standard, "a name with a domain such as requests.nvidia.com/gpu"), "is not a resource name")
		}
	}
}
