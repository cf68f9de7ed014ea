package render_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	yaml11 "sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// The sixth invariant, all or nothing, is the command's, and tested in internal/cli.

const cases = 25

func unitsOf(t *rapid.T, set *v1alpha1.TenantSet) map[string][]*yaml.RNode {
	input, err := render.Read("-", bytes.NewReader(randomset.YAML(t, set)))
	if err != nil {
		t.Fatal(err)
	}
	input.Sources = randomset.Sources()
	plan, err := render.Prepare(input)
	if err != nil {
		t.Fatalf("%v\n%s", err, randomset.YAML(t, set))
	}
	plan.Selected = plan.UnitNames()
	units := map[string][]*yaml.RNode{}
	for unit, err := range plan.Units() {
		if err != nil {
			t.Fatal(err)
		}
		units[unit.Name] = unit.Objects()
	}
	return units
}

func textOf(t *rapid.T, objects ...*yaml.RNode) string {
	text, err := manifest.AppendDocuments(nil, objects)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func textsOf(t *rapid.T, set *v1alpha1.TenantSet) map[string]string {
	texts := map[string]string{}
	for name, objects := range unitsOf(t, set) {
		texts[name] = textOf(t, objects...)
		for _, object := range objects {
			if tenant := manifest.Label(object, manifest.TenantLabel); name == manifest.DeliveryUnit && tenant != "" {
				texts[deliveryOf(tenant)] += textOf(t, object)
			}
		}
	}
	return texts
}

// deliveryOf is the key in textsOf for a tenant's objects in the delivery unit.
func deliveryOf(tenant string) string { return "the delivery of " + tenant }

func decode[T any](t *rapid.T, object *yaml.RNode) (typed T) {
	if err := manifest.Decode(object.YNode(), &typed); err != nil {
		t.Fatalf("%s: %v", manifest.IDOf(object), err)
	}
	return typed
}

func TestOutputIsPure(t *testing.T) {
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		first := textsOf(t, set)
		set.Spec.Tenants = rapid.Permutation(set.Spec.Tenants).Draw(t, "tenants")
		set.Spec.Operators = rapid.Permutation(set.Spec.Operators).Draw(t, "operators")
		if diff := cmp.Diff(first, textsOf(t, set)); diff != "" {
			t.Fatalf("a second render, in another order, differs:\n%s", diff)
		}
	})
}

func TestChangesAreLocal(t *testing.T) {
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		before := textsOf(t, set)
		tenants := set.Spec.Tenants
		check := func(change string, others []v1alpha1.Tenant, touched ...v1alpha1.Tenant) {
			set.Spec.Tenants = slices.Concat(others, touched)
			after := textsOf(t, set)
			for _, other := range others {
				for _, name := range []string{other.Name, deliveryOf(other.Name)} {
					if diff := cmp.Diff(before[name], after[name]); diff != "" {
						t.Fatalf("%s changes %s:\n%s", change, name, diff)
					}
				}
			}
		}
		// No share names the last tenant, and any may name the first.
		rest := tenants[:len(tenants)-1]
		check("removing the last tenant", rest)
		check("replacing the last tenant", rest, randomset.Tenant(t, set))
		set.Spec.Tenants = tenants[1:]
		check("changing the first tenant", tenants[1:], randomset.Changed(t, set, tenants[0]))
	})
}

func TestTenantsAreConfined(t *testing.T) {
	seen := map[string]int{}
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		units := unitsOf(t, set)
		for _, object := range units[manifest.SharedUnit] {
			if kind := object.GetKind(); strings.HasSuffix(kind, "RoleBinding") || manifest.Annotation(object, randomset.PatchMark) != "" {
				t.Fatalf("the shared unit has %s, which grants a right or was patched", manifest.IDOf(object))
			}
		}
		for _, tenant := range set.Spec.Tenants {
			for _, object := range units[tenant.Name] {
				seen[checkConfined(t, object, randomset.Namespaces(tenant), "tenantset-"+set.Name)]++
			}
		}
	})
	for _, checked := range []string{"binding", "webhook", "patched", "admin", "reads"} {
		if seen[checked] == 0 {
			t.Errorf("no case had an object of the sort %q", checked)
		}
	}
}

// checkConfined returns what sort of object it was given.
func checkConfined(t *rapid.T, object *yaml.RNode, own []string, adminNamespace string) string {
	id := manifest.IDOf(object)
	inside, patched := slices.Contains(own, id.Namespace), manifest.Annotation(object, randomset.PatchMark) != ""
	switch {
	case patched && !inside:
		t.Fatalf("a tenant's patch reached %s", id)
	case id.Kind == "RoleBinding" && inside:
		for _, subject := range decode[rbacv1.RoleBinding](t, object).Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind && !slices.Contains(own, subject.Namespace) {
				t.Fatalf("%s grants a right to %v", id, subject)
			}
		}
		return "binding"
	case strings.HasSuffix(id.Kind, "WebhookConfiguration"):
		for _, webhook := range decode[admissionv1.ValidatingWebhookConfiguration](t, object).Webhooks {
			checkWebhook(t, webhook, own)
		}
		return "webhook"
	case id.Kind == "ClusterRole" || id.Kind == "ClusterRoleBinding":
		checkClusterReads(t, object, own)
		return "reads"
	case id.Namespace == adminNamespace && id.Group != rbacv1.GroupName:
		return "admin"
	case !inside && (id.Kind != "Namespace" || !slices.Contains(own, id.Name)):
		t.Fatalf("%s is outside %v", id, own)
	case patched:
		return "patched"
	}
	return ""
}

func checkClusterReads(t *rapid.T, object *yaml.RNode, own []string) {
	id := manifest.IDOf(object)
	for _, rule := range decode[rbacv1.ClusterRole](t, object).Rules {
		if !slices.Equal(rule.Resources, []string{randomset.ClusterRead}) || !slices.Equal(rule.Verbs, []string{"get", "list", "watch"}) {
			t.Fatalf("%s grants %v", id, rule)
		}
	}
	binding := decode[rbacv1.ClusterRoleBinding](t, object)
	for _, subject := range binding.Subjects {
		if !slices.Contains(own, subject.Namespace) || binding.RoleRef.Name != id.Name {
			t.Fatalf("%s grants %s to %v", id, binding.RoleRef.Name, subject)
		}
	}
}

func checkWebhook(t *rapid.T, webhook admissionv1.ValidatingWebhook, own []string) {
	onlyOwn := func(requirement metav1.LabelSelectorRequirement) bool {
		return requirement.Key == corev1.LabelMetadataName && requirement.Operator == metav1.LabelSelectorOpIn &&
			!slices.ContainsFunc(requirement.Values, func(name string) bool { return !slices.Contains(own, name) })
	}
	if webhook.NamespaceSelector == nil || !slices.ContainsFunc(webhook.NamespaceSelector.MatchExpressions, onlyOwn) {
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

func TestOutputHasNoSecret(t *testing.T) {
	adminUses := 0
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		for _, object := range slices.Concat(slices.Collect(maps.Values(unitsOf(t, set)))...) {
			id, text := manifest.IDOf(object), textOf(t, object)
			if strings.Contains(text, randomset.AdminSecret) {
				adminUses++
				if id.Namespace != "tenantset-"+set.Name {
					t.Fatalf("%s uses etcd's admin credentials", id)
				}
			}
			if id.Kind != "Secret" {
				continue
			}
			secret := decode[corev1.Secret](t, object)
			values := map[string]string{}
			maps.Copy(values, secret.StringData)
			for key, value := range secret.Data {
				values[key] = string(value)
			}
			for key, value := range values {
				if !slices.Contains([]string{"etcd_connection", "endpoints", "root_prefix"}, key) || strings.Contains(value, "password") {
					t.Fatalf("%s holds %s: %s", id, key, value)
				}
			}
		}
	})
	if adminUses == 0 {
		t.Error("no case used the admin credentials")
	}
}

func TestEachObjectHasOneOwner(t *testing.T) {
	randomset.Check(t, cases, func(t *rapid.T) {
		owners := map[manifest.ID]string{}
		for unit, objects := range unitsOf(t, randomset.Set().Draw(t, "set")) {
			for _, object := range objects {
				id := manifest.IDOf(object)
				if owner, taken := owners[id]; taken {
					t.Fatalf("%s and %s both emit %s", owner, unit, id)
				}
				owners[id] = unit
				// The tenant writes the first, and ModelMesh's controller the others.
				if slices.Contains([]string{"model-serving-config", "modelmesh-serving", "tc-config"}, id.Name) && (id.Kind == "ConfigMap" || id.Kind == "Service") {
					t.Fatalf("%s has another writer", id)
				}
				if text := textOf(t, object); id.Name == "storage-config" && (strings.Contains(text, "\ndata:") || strings.Contains(text, "\nstringData:") || !strings.Contains(text, "IfNotPresent")) {
					t.Fatalf("storage-config would be overwritten:\n%s", text)
				}
			}
		}
	})
}

func TestStringsStayStrings(t *testing.T) {
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		units := unitsOf(t, set)
		for unit, objects := range units {
			for _, object := range objects {
				text := textOf(t, object)
				var as11, as12 map[string]any
				if err := yaml11.Unmarshal([]byte(text), &as11); err != nil {
					t.Fatal(err)
				}
				parsed, err := yaml.Parse(text)
				if err != nil {
					t.Fatal(err)
				}
				asJSON, err := parsed.MarshalJSON()
				if err != nil || yaml11.Unmarshal(asJSON, &as12) != nil {
					t.Fatalf("%v:\n%s", err, text)
				}
				if diff := cmp.Diff(as11, as12); diff != "" {
					t.Fatalf("YAML 1.1 and 1.2 read %s differently:\n%s", manifest.IDOf(object), diff)
				}
				labels := as11["metadata"].(map[string]any)["labels"].(map[string]any)
				if labels[manifest.SetLabel] != set.Name || unit != manifest.SharedUnit && unit != manifest.DeliveryUnit && labels[manifest.TenantLabel] != unit {
					t.Fatalf("unit %q of set %q has the labels %#v", unit, set.Name, labels)
				}
			}
		}
	})
}
