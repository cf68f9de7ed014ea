package randomset

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// awkwardNames is legal names that YAML reads as something else, that begin or
// end like each other, or that are as long as a name can be.
func awkwardNames() []string {
	long := strings.Repeat("long-name-", 6)
	return []string{
		"team-a", "team-ab", "team-a-b", "a", "b-team-a", "no", "on", "y", "null", "true", "123", "1e3", "0x1f", "010", "0o7", "2026-01-01",
		"root", "seldon", "modelmesh-controller", long + "one", long + "two", "fraud", "search", "ads",
	}
}

// Tenant draws a tenant that could be added to a set.
func Tenant(t *rapid.T, set *v1alpha1.TenantSet) v1alpha1.Tenant {
	free := awkwardNames()
	for _, other := range set.Spec.Tenants {
		free = slices.DeleteFunc(free, func(name string) bool { return name == other.Name || slices.Contains(Namespaces(other), name) })
	}
	names := rapid.SliceOfNDistinct(rapid.SampledFrom(free), 3, 3, rapid.ID).Draw(t, "names")
	named := v1alpha1.Tenant{Name: names[0]}
	if chance(t, "several namespaces") {
		named.Namespaces = []v1alpha1.Namespace{{Name: names[1]}, {Name: names[2]}}
	}
	return Changed(t, set, named)
}

// Changed draws all of a tenant anew but its name and those of its namespaces, which others' shares may hold.
func Changed(t *rapid.T, set *v1alpha1.TenantSet, named v1alpha1.Tenant) v1alpha1.Tenant {
	tenant := v1alpha1.Tenant{Name: named.Name, State: oneOf(t, "state", "", "", "", v1alpha1.Active, v1alpha1.Staged, v1alpha1.Retired)}
	tenant.NamespaceSettings = drawSettings(t, set)
	if named.Namespaces != nil {
		tenant.Namespaces = []v1alpha1.Namespace{{Name: named.Namespaces[0].Name}, {Name: named.Namespaces[1].Name, NamespaceSettings: drawSettings(t, set)}}
	}
	if !chance(t, "no people") {
		tenant.Admins = []v1alpha1.Subject{{Kind: "Group", Name: tenant.Name}, {Kind: "ServiceAccount", Name: "deployer"}}
		tenant.Viewers = []v1alpha1.Subject{{Kind: "User", Name: tenant.Name + "@example.com"}}
	}
	if chance(t, "patches") {
		tenant.Patches = []v1alpha1.Patch{{
			Target: &v1alpha1.PatchTarget{}, Optional: true, Patch: "metadata: {annotations: {" + PatchMark + ": " + `"` + tenant.Name + `"}}`,
		}}
	}
	return tenant
}

// PatchMark is the annotation that a drawn tenant's patch puts, with the tenant's name, on all that it reaches.
const PatchMark = "example.com/patched-by"

// Namespaces returns the names of a tenant's namespaces.
func Namespaces(tenant v1alpha1.Tenant) []string {
	if tenant.Namespaces == nil {
		return []string{tenant.Name}
	}
	var names []string
	for _, namespace := range tenant.Namespaces {
		names = append(names, namespace.Name)
	}
	return names
}

func drawSettings(t *rapid.T, set *v1alpha1.TenantSet) v1alpha1.NamespaceSettings {
	var settings v1alpha1.NamespaceSettings
	for _, name := range oneOf(t, "operators",
		[]string{"modelmesh", "seldon"}, []string{"modelmesh"}, []string{"seldon"}, []string{"seldon-next", "modelmesh"},
		[]string{"seldon", "seldon-canary"}, []string{"seldon-central"}, []string{"kserve"}, []string{"kserve", "seldon"},
		[]string{"gadgets"}, []string{"gadgets", "modelmesh"}, []string{"gadgets", "other-gadgets"}, []string{"other-gadgets", "kserve"},
	) {
		choice := v1alpha1.OperatorChoice{Name: name}
		if name != "kserve" && name != "seldon-central" && name != "gadgets" && chance(t, "tuning") {
			choice.Replicas, choice.Env = new(int32(2)), map[string]string{"EXTRA": oneOf(t, "value", "no", "1.10", "~", "a: b")}
		}
		if name == "modelmesh" && set.Spec.Etcd != nil {
			settings.Etcd.Cluster = oneOf(t, "etcd", "main", "main", "private")
		}
		settings.Operators = append(settings.Operators, choice)
	}
	if chance(t, "another's namespace") {
		settings.NamespaceOwner, settings.FenceLabelSet = oneOf(t, "owner", v1alpha1.OwnedExternally, v1alpha1.OwnedByKubeflow), new(true)
	}
	if chance(t, "shares") {
		settings.Shares = drawShares(t, set, settings.Operators)
	}
	if chance(t, "quota") {
		settings.Quota = corev1.ResourceList{corev1.ResourceRequestsCPU: resource.MustParse("20")}
	}
	return settings
}
