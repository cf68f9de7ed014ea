package importer

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// sharedQuota is one set of limits, and the namespaces that have it.
type sharedQuota struct {
	limits     corev1.ResourceList
	namespaces []string
}

// importQuotas makes a class of each quota that several tenants have. A quota that one has alone stays with it.
func (m *importer) importQuotas() {
	var shared []sharedQuota
	for _, quota := range m.groupByQuota() {
		if tenant := m.tenants[quota.namespaces[0]]; len(quota.namespaces) > 1 {
			shared = append(shared, quota)
		} else if tenant.NamespaceOwner != v1alpha1.OwnedByKubeflow {
			tenant.Quota = quota.limits
		}
	}
	slices.SortStableFunc(shared, func(a, b sharedQuota) int {
		return cmp.Or(compareLimit(a, b, corev1.ResourceRequestsCPU, corev1.ResourceCPU, corev1.ResourceLimitsCPU),
			compareLimit(a, b, corev1.ResourceRequestsMemory, corev1.ResourceMemory, corev1.ResourceLimitsMemory))
	})
	for i, quota := range shared {
		class := v1alpha1.Class{Name: className(i, len(shared))}
		class.Quota = quota.limits
		m.spec.Classes = append(m.spec.Classes, class)
		for _, name := range quota.namespaces {
			m.tenants[name].Class = class.Name
			if m.tenants[name].NamespaceOwner == v1alpha1.OwnedByKubeflow {
				m.notes.addFor(name, afterwards,
					"the class repeats the Profile's quota, and has no effect while namespaceOwner is Kubeflow.")
			}
		}
	}
	if len(shared) > 0 {
		m.notes.add(afterwards,
			"spec.classes has each quota that several tenants share, smallest first. Rename them at will.")
	}
}

func (m *importer) groupByQuota() (groups []sharedQuota) {
	hard := m.findQuotas()
	indexOf := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(hard)) {
		limits := m.lowestLimits(name, hard[name])
		if len(limits) == 0 {
			continue
		}
		key, _ := json.Marshal(limits) // Quantities always encode, and in their canonical form.
		if _, seen := indexOf[string(key)]; !seen {
			indexOf[string(key)], groups = len(groups), append(groups, sharedQuota{limits: limits})
		}
		group := &groups[indexOf[string(key)]]
		group.namespaces = append(group.namespaces, name)
	}
	return groups
}

// findQuotas returns the `hard` of each quota that covers all of a tenant's namespace.
func (m *importer) findQuotas() map[string][]*yaml.Node {
	hard := map[string][]*yaml.Node{}
	isScoped := func(spec *yaml.Node) bool {
		return len(manifest.Items(spec, "scopes")) > 0 || manifest.Get(spec, "scopeSelector") != nil
	}
	for _, profile := range m.all("kubeflow.org", "Profile") {
		spec := manifest.Get(profile.node, "spec", "resourceQuotaSpec")
		if m.tenants[profile.Name] != nil && !isScoped(spec) {
			hard[profile.Name] = []*yaml.Node{manifest.Get(spec, "hard")}
		}
	}
	for _, quota := range m.all("", "ResourceQuota") {
		switch tenant, spec := m.tenants[quota.Namespace], manifest.Get(quota.node, "spec"); {
		case tenant == nil || tenant.NamespaceOwner == v1alpha1.OwnedByKubeflow:
		case isScoped(spec):
			m.notes.addFor(quota.Namespace, notCarried, "the ResourceQuota %s, which has scopes. It stays in force.", quota.Name)
		default:
			hard[quota.Namespace] = append(hard[quota.Namespace], manifest.Get(spec, "hard"))
			m.notes.addFor(quota.Namespace, afterwards,
				"the ResourceQuota %s stays in force beside the TenantSet's. Delete it before you raise a limit.", quota.Name)
		}
	}
	return hard
}

// longExponent would take the quantity parser minutes.
var longExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

// lowestLimits joins a namespace's quotas as the API server does, which enforces them all.
func (m *importer) lowestLimits(namespace string, quotas []*yaml.Node) corev1.ResourceList {
	limits := corev1.ResourceList{}
	for _, hard := range quotas {
		for key, value := range manifest.Fields(hard) {
			limit, err := resource.ParseQuantity(longExponent.ReplaceAllString(manifest.Text(value), "?"))
			if err != nil {
				m.notes.addFor(namespace, notCarried, "the quota on %s, which is no quantity.", key)
			} else if other, isSet := limits[corev1.ResourceName(key)]; !isSet || limit.Cmp(other) < 0 {
				limits[corev1.ResourceName(key)] = limit
			}
		}
	}
	return limits
}

// compareLimit compares the first of some resources that each quota limits.
func compareLimit(a, b sharedQuota, names ...corev1.ResourceName) int {
	first := func(quota sharedQuota) *resource.Quantity {
		for _, name := range names {
			if limit, isSet := quota.limits[name]; isSet {
				return &limit
			}
		}
		return &resource.Quantity{}
	}
	return first(a).Cmp(*first(b))
}

func className(index, count int) string {
	if names := [][]string{{"standard"}, {"small", "large"}, {"small", "medium", "large"}}; count <= len(names) {
		return names[count-1][index]
	}
	return "size-" + strconv.Itoa(index+1)
}
