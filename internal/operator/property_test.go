package operator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

// drawnInstall is the widgets install in some namespace, with more roles, bindings and webhooks.
type drawnInstall struct {
	text string
	// namespacedRights is what those bindings give the operator on namespaced resources.
	namespacedRights []string
}

func namespacedResources() []string {
	return []string{
		"pods", "pods/exec", "secrets", "deployments.apps", "roles.rbac.authorization.k8s.io", "widgets.example.com",
	}
}

func clusterResources() []string {
	return []string{
		"nodes", "nodes/proxy", "persistentvolumes", "clusterroles.rbac.authorization.k8s.io", "widgetclasses.example.com",
		"storageclasses.storage.k8s.io",
	}
}

func drawInstall(t *rapid.T, base string) drawnInstall {
	var install drawnInstall
	documents := []string{base}
	names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"one", "two", "one-from-cluster", "one-widgets-system"}), 1,
		3, rapid.ID)
	for _, kinds := range [][2]string{{"ClusterRole", "ClusterRoleBinding"}, {"Role", "RoleBinding"}} {
		for _, name := range names.Draw(t, kinds[0]) {
			var rules []string
			for _, resource := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(namespacedResources(), clusterResources())),
				0, 4).Draw(t, "resources") {
				verb := rapid.SampledFrom([]string{"get", "list", "update", "*"}).Draw(t, "verb")
				plural, group, _ := strings.Cut(resource, ".")
				rules = append(rules, fmt.Sprintf("{apiGroups: [%q], resources: [%s], verbs: [%q]}", group, plural, verb))
				if slices.Contains(namespacedResources(), resource) {
					install.namespacedRights = append(install.namespacedRights, verb+" "+resource)
				}
			}
			metadata := "name: " + name + rapid.SampledFrom([]string{"", ", namespace: widgets-system"}).Draw(t, "namespace")
			foreign := rapid.SampledFrom([]string{
				"", `, {kind: Group, name: "system:serviceaccounts"}`, ", {kind: ServiceAccount, name: x, namespace: kube-system}",
			}).Draw(t, "foreign")
			documents = append(documents, rbac(kinds[0], metadata, "rules: ["+strings.Join(rules, ", ")+"]"),
				binding(kinds[1], metadata, kinds[0], name, operatorAccount+foreign))
		}
	}
	selector := rapid.SampledFrom(
		[]string{
			"{}", "{matchLabels: {kubernetes.io/metadata.name: default}}",
			"{matchExpressions: [{key: skip, operator: DoesNotExist}]}",
		}).Draw(t, "selector")
	resources := rapid.SampledFrom([]string{`"*"`, `"*/*"`, "pods, nodes", "namespaces"}).Draw(t, "webhook resources")
	documents = append(documents, object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "name: more",
		"webhooks: [{name: more.example.com, sideEffects: None, admissionReviewVersions: [v1], "+
			"clientConfig: {service: {name: widgets-webhook, namespace: widgets-system}}, namespaceSelector: "+selector+
			`, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], scope: "*", resources: [`+resources+"]}]}]"))
	old := rapid.SampledFrom([]string{"widgets-system", "default", "example", "b"}).Draw(t, "old namespace")
	install.text = strings.ReplaceAll(strings.Join(rapid.Permutation(documents).Draw(t, "order"), "\n---\n"),
		"widgets-system", old)
	return install
}

func TestGeneratedInstallsHaveRightsOnlyInWatchedNamespaces(t *testing.T) {
	base := widgets(t)
	randomset.Check(t, 200, func(t *rapid.T) {
		install := drawInstall(t, base)
		plan, err := prepare("operators: [{name: widgets, source: install, watch: {env: W}, clusterReads: [nodes]}], "+
			"tenants: [{name: a}, {name: b}]", installs{"install": install.text})
		if err != nil {
			t.Fatalf("%v\n%s", err, install.text)
		}
		objects, err := objectsOf(plan)
		if err != nil {
			t.Fatal(err)
		}
		rights := checkConfined(t, objects)
		for _, right := range install.namespacedRights {
			if !slices.Contains(rights, right) {
				t.Fatalf("the copy in a lost %q", right)
			}
		}
	})
}

// checkConfined checks copies for the tenants a and b, and returns the rights of a's at home.
func checkConfined(t rapid.TB, objects []*yaml.RNode) (rights []string) {
	byID := map[manifest.ID]*yaml.RNode{}
	for _, object := range objects {
		if id := manifest.IDOf(object); byID[id] != nil {
			t.Fatalf("%s is emitted twice", id)
		}
		byID[manifest.IDOf(object)] = object
	}
	for id, object := range byID {
		tenant, text := manifest.Label(object, manifest.TenantLabel), unquotedJSON(object.YNode())
		if id.Namespace != "" && id.Namespace != tenant {
			t.Fatalf("%s belongs to %q", id, tenant)
		}
		if id.Group == "admissionregistration.k8s.io" && strings.HasSuffix(id.Kind, "WebhookConfiguration") {
			for _, webhook := range manifest.Items(object.YNode(), "webhooks") {
				confined := strings.Contains(unquotedJSON(manifest.Get(webhook, "namespaceSelector")),
					"{key:kubernetes.io/metadata.name,operator:In,values:["+tenant+"]}")
				if !confined || slices.ContainsFunc(manifest.Items(webhook, "rules"),
					func(rule *yaml.Node) bool { return manifest.Text(rule, "scope") != "Namespaced" }) {
					t.Fatalf("%s reaches beyond %s: %s", id, tenant, text)
				}
			}
		}
		if id.Group == rbacv1.GroupName && strings.HasSuffix(id.Kind, "RoleBinding") {
			if granted := checkBinding(t, object, byID); id.Namespace == "a" {
				rights = append(rights, granted...)
			}
		}
	}
	return rights
}

func checkBinding(t rapid.TB, object *yaml.RNode, byID map[manifest.ID]*yaml.RNode) []string {
	var binding rbacv1.RoleBinding
	var role rbacv1.Role
	if err := manifest.Decode(object.YNode(), &binding); err != nil {
		t.Fatalf("%v", err)
	}
	tenant := binding.Labels[manifest.TenantLabel]
	for _, subject := range binding.Subjects {
		if subject.Namespace != tenant && subject.Name != "system:serviceaccounts:"+tenant {
			t.Fatalf("%s of %q has the subject %v", manifest.IDOf(object), tenant, subject)
		}
	}
	if found := byID[manifest.ID{
		Group: rbacv1.GroupName, Kind: binding.RoleRef.Kind, Namespace: binding.Namespace, Name: binding.RoleRef.Name,
	}]; found != nil {
		_ = manifest.Decode(found.YNode(), &role)
	}
	rights := rightsOf(role.Rules)
	beyondReads := func(right string) bool {
		return !slices.Contains([]string{"get nodes", "list nodes", "watch nodes"},
			strings.Join(strings.Fields(right + " - -")[:2], " "))
	}
	if binding.Namespace == "" && (len(rights) == 0 || slices.ContainsFunc(rights, beyondReads)) {
		t.Fatalf("%s grants %v over the cluster", manifest.IDOf(object), rights)
	}
	return rights
}

// FuzzScope gives the engine any text as an install. It must refuse it or confine it.
func FuzzScope(f *testing.F) {
	base := widgets(f)
	f.Add(base)
	for seed := range 3 {
		f.Add(rapid.Custom(func(t *rapid.T) drawnInstall { return drawInstall(t, base) }).Example(seed).text)
	}
	for _, install := range malformedInstalls(f, base) {
		f.Add(install)
	}
	f.Fuzz(func(t *testing.T, install string) {
		plan, err := prepare("operators: [{name: widgets, source: install, watch: {flag: --w}, clusterReads: [nodes]}], "+
			"tenants: [{name: a}, {name: b}]", installs{"install": install})
		if err != nil {
			return
		}
		objects, err := objectsOf(plan)
		if err != nil {
			t.Fatalf("an error after output could have begun: %v", err)
		}
		checkConfined(t, objects)
	})
}

// malformedInstalls replaces each value of an install in turn by one of another shape, which a byte fuzzer seldom does.
func malformedInstalls(t testing.TB, base string) []string {
	documents, err := manifest.Parse("", []byte(base))
	if err != nil {
		t.Fatal(err)
	}
	var objects []*yaml.RNode
	for _, document := range documents {
		objects = append(objects, document.Object)
	}
	shapes := []*yaml.Node{manifest.Value(nil), manifest.Value(7), manifest.Value([]any{nil}), manifest.Map()}
	var installs []string
	for _, object := range objects {
		manifest.Walk(object.YNode(), func(node *yaml.Node) {
			original := *node
			for _, shape := range shapes {
				*node = *shape
				text, _ := manifest.AppendDocuments(nil, objects)
				installs = append(installs, string(text))
			}
			*node = original
		})
	}
	return installs
}
