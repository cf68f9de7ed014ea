package randomset

import (
	"slices"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Faulty returns a copy of a set with one more tenant, which has a fault. That tenant sorts after all
// others, and some faults show only when its objects are made, so a render would be nearly done by then.
func Faulty(t *rapid.T, set *v1alpha1.TenantSet) *v1alpha1.TenantSet {
	faulty := *set
	release := v1alpha1.Operator{Name: "for-zz", ProfileName: "seldon-core"}
	faulty.Spec.Operators = append(slices.Clone(set.Spec.Operators), release)
	tenant := v1alpha1.Tenant{Name: "zz"}
	tenant.Operators = []v1alpha1.OperatorChoice{{Name: release.Name}}
	oneOf(t, faults()...)(&tenant)
	faulty.Spec.Tenants = append(slices.Clone(set.Spec.Tenants), tenant)
	return &faulty
}

func faults() []func(*v1alpha1.Tenant) {
	patch := func(kind, text string) func(*v1alpha1.Tenant) {
		return func(tenant *v1alpha1.Tenant) {
			tenant.Patches = []v1alpha1.Patch{{Target: &v1alpha1.PatchTarget{Kind: kind}, Patch: text}}
		}
	}
	listing := func(json string) func(*v1alpha1.Tenant) {
		return func(tenant *v1alpha1.Tenant) { tenant.Objects = append(tenant.Objects, *object(json)) }
	}
	return []func(*v1alpha1.Tenant){
		listing(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "b"}}`),
		listing(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "$(tenantset.labels.absent)"}}`),
		func(tenant *v1alpha1.Tenant) { tenant.Name = "zz_" },
		func(tenant *v1alpha1.Tenant) { tenant.State = "Paused" },
		func(tenant *v1alpha1.Tenant) { tenant.Operators[0].Name = "unknown" },
		func(tenant *v1alpha1.Tenant) { tenant.Operators[0].Env = map[string]string{"WATCH_NAMESPACE": ""} },
		func(tenant *v1alpha1.Tenant) { tenant.Namespaces = []v1alpha1.Namespace{{Name: "kube-system"}} },
		func(tenant *v1alpha1.Tenant) { tenant.Etcd.Cluster = "unknown" },
		func(tenant *v1alpha1.Tenant) {
			tenant.Admins = []v1alpha1.Subject{{Kind: "Group", Name: "system:authenticated"}}
		},
		func(tenant *v1alpha1.Tenant) {
			tenant.Shares = []v1alpha1.Share{{Name: "s", Operator: "for-zz", With: []v1alpha1.Recipient{{Tenant: "unknown"}}}}
		},
		patch("Unknown", "spec: {}"),
		patch("Deployment", "[{op: remove, path: /absent}]"),
		patch("Deployment", `spec: {replicas: "2"}`),
		patch("Deployment", "spec: {template: {spec: {hostPID: true}}}"),
		patch("Deployment", "[{op: replace, path: /metadata/namespace, value: kube-system}]"),
	}
}
