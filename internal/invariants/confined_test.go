package invariants_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func checkConfined(t *rapid.T, base *rendering) {
	namespaces := map[string][]string{}
	for _, tenant := range base.set.Spec.Tenants {
		namespaces[tenant.Name] = randomset.Namespaces(tenant)
	}
	for _, o := range base.objects(t) {
		// The label says whose an object is, since during a move it lies in the former tenant's unit.
		tenant := o.GetLabels()[tenantLabel]
		if o.unit == "shared" || o.unit == "delivery" {
			checkPlatformObject(t, o)
			continue
		}
		if strings.Contains(o.text, randomset.PatchMark) {
			checkPatched(t, o, tenant, namespaces[tenant])
			base.seen[aPatchedObject]++
		}
		base.seen[checkTenantObject(t, o, namespaces[tenant], randomset.AdminNamespace(base.set))]++
	}
}

func checkPlatformObject(t *rapid.T, o object) {
	if strings.HasSuffix(o.GetKind(), "RoleBinding") || strings.Contains(o.text, randomset.PatchMark) {
		t.Fatalf("the %s unit has %s, which grants a right or was patched", o.unit, o)
	}
}

func checkPatched(t *rapid.T, o object, tenant string, own []string) {
	if !slices.Contains(own, o.GetNamespace()) {
		t.Fatalf("a tenant's patch reached %s", o)
	}
	if by := o.GetAnnotations()[randomset.PatchMark]; by != "" && by != tenant {
		t.Fatalf("tenant %s's patch reached %s", by, o)
	}
}

// checkTenantObject returns what sort of object it was given.
func checkTenantObject(t *rapid.T, o object, own []string, adminNamespace string) string {
	inside := slices.Contains(own, o.GetNamespace())
	switch kind := o.GetKind(); {
	case kind == "RoleBinding" && inside:
		for _, subject := range decode[rbacv1.RoleBinding](t, o).Subjects {
			allowed := slices.Contains(own, subject.Namespace) || subject.Namespace == randomset.PlatformAccounts
			if subject.Kind == rbacv1.ServiceAccountKind && !allowed {
				t.Fatalf("%s grants a right to %v", o, subject)
			}
		}
		return aBinding
	case strings.HasSuffix(kind, "WebhookConfiguration"):
		for _, webhook := range decode[admissionv1.ValidatingWebhookConfiguration](t, o).Webhooks {
			checkWebhook(t, webhook, own)
		}
		return aWebhook
	case kind == "ClusterRole" || kind == "ClusterRoleBinding":
		checkClusterReads(t, o, own)
		return aClusterRead
	case kind == "ClusterQueue":
		checkClusterQueue(t, o, own)
		return aClusterQueue
	case strings.HasPrefix(o.GetName(), randomset.ClusterObjectPrefix):
		return aClusterObject
	case o.GetNamespace() == adminNamespace && o.GroupVersionKind().Group != rbacv1.GroupName:
		return anAdminObject
	case !inside && (kind != "Namespace" || !slices.Contains(own, o.GetName())):
		t.Fatalf("%s is outside %v", o, own)
	}
	return ""
}

// checkClusterQueue wants no selector, which selects nothing, or one that names only the tenant's namespaces.
func checkClusterQueue(t *rapid.T, o object, own []string) {
	selector := decode[struct {
		Spec struct {
			NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
		} `json:"spec"`
	}](t, o).Spec.NamespaceSelector
	if selector != nil && !selectsOnly(selector, own) {
		t.Fatalf("%s of %v selects %v", o, own, selector)
	}
}

func selectsOnly(selector *metav1.LabelSelector, own []string) bool {
	return slices.ContainsFunc(selector.MatchExpressions, func(requirement metav1.LabelSelectorRequirement) bool {
		return requirement.Key == corev1.LabelMetadataName && requirement.Operator == metav1.LabelSelectorOpIn &&
			!slices.ContainsFunc(requirement.Values, func(name string) bool { return !slices.Contains(own, name) })
	})
}

func checkClusterReads(t *rapid.T, o object, own []string) {
	for _, rule := range decode[rbacv1.ClusterRole](t, o).Rules {
		onlyReads := slices.Equal(rule.Verbs, []string{"get", "list", "watch"})
		if !onlyReads || !slices.Equal(rule.Resources, []string{randomset.ClusterRead}) {
			t.Fatalf("%s grants %v", o, rule)
		}
	}
	binding := decode[rbacv1.ClusterRoleBinding](t, o)
	for _, subject := range binding.Subjects {
		if !slices.Contains(own, subject.Namespace) || binding.RoleRef.Name != o.GetName() {
			t.Fatalf("%s grants %s to %v", o, binding.RoleRef.Name, subject)
		}
	}
}

func checkWebhook(t *rapid.T, webhook admissionv1.ValidatingWebhook, own []string) {
	if webhook.NamespaceSelector == nil || !selectsOnly(webhook.NamespaceSelector, own) {
		t.Fatalf("webhook %s of %v selects %v", webhook.Name, own, webhook.NamespaceSelector)
	}
	if !slices.Contains(own, webhook.ClientConfig.Service.Namespace) {
		t.Fatalf("webhook %s of %v is served from %s", webhook.Name, own, webhook.ClientConfig.Service.Namespace)
	}
	for _, rule := range webhook.Rules {
		if rule.Scope == nil || *rule.Scope != admissionv1.NamespacedScope {
			t.Fatalf("webhook %s can match cluster-scoped %v", webhook.Name, rule.Resources)
		}
	}
}

// checkDelegation gives a tenant that may set only its viewers a file that sets something else.
func checkDelegation(t *rapid.T, base *rendering) {
	setting := rapid.SampledFrom([]string{
		"admins: [{kind: Group, name: all}]", "quota: {pods: 9}", "operators: []", "patches: []", "shares: []",
		"namespaceLabels: {a: b}", "namespaceAnnotations: {a: b}", "monitoring: []", "modelStores: []",
		"namespaces: [{name: more}]", "state: Retired", "etcd: {adopt: true}", "isolation: Open",
		"egress: {default: Allow}", "namespaceOwner: External", "delegate: [admins]", "objects: []", "clusterObjects: []",
		"apps: []", "gpus: []",
	}).Draw(t, "setting")
	tenant := v1alpha1.Tenant{Name: "zz", Delegate: []v1alpha1.DelegatedField{"viewers"}}
	dir := write(t, withTenants(base.set, append(slices.Clone(base.set.Spec.Tenants), tenant)...))
	document := fmt.Sprintf("{apiVersion: %s, kind: Tenant, metadata: {name: zz}, spec: {%s}}",
		v1alpha1.APIVersion, setting)
	must(t, os.WriteFile(filepath.Join(dir, "tenants", "zz.yaml"), []byte(document), 0o644))

	field, _, _ := strings.Cut(setting, ":")
	got := run(t, nil, "validate", dir)
	if got.code == 0 || !strings.Contains(got.stderr, "spec."+field+": ") || !strings.Contains(got.stderr, " delegated") {
		t.Fatalf("a Tenant document with %s exits %d:\n%s", setting, got.code, got.stderr)
	}
}
