package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/manifest"
)

// Each case is a pattern from a real repository. It is no error as written, and is one after the change.
func TestWhatRepositoriesDoOnPurposeIsNoError(t *testing.T) {
	external := func(name, spec string) string { return object("ExternalSecret", "x/"+name, "spec: {"+spec+"}") }
	merges := func(key string) string {
		return external(key, "target: {name: s, creationPolicy: Merge}, data: [{secretKey: "+key+"}]")
	}
	role := func(name, rule string) string { return object("ClusterRole", name, "rules: [{"+rule+"}]") }
	const account = "{kind: ServiceAccount, namespace: a, name: ci}"
	pod := deployment("a/web", "app: web", "")
	for name, c := range map[string]struct{ objects, from, to, rule string }{
		"two writers with their own keys": {merges("one") + merges("two"), "Key: two", "Key: one", "collision-secret"},
		"an empty Secret to be filled": {external("s", "") + object("Secret", "x/s", "type: Opaque"), "type: Opaque",
			"stringData: {k: v}", "collision-secret"},
		"a Secret that Flux only creates": {external("s", "") + object("Secret",
			"x/s, annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}", "stringData: {k: v}"),
			"IfNotPresent", "Merge", "collision-secret"},
		"a certificate that is restored once": {external("s", "refreshPolicy: CreatedOnce") +
			object("Certificate", "x/c", "spec: {secretName: s}"), "CreatedOnce", "Periodic", "collision-secret"},
		"a verb that does not exist": {role("r", "verbs: [describe], apiGroups: [''], resources: [pods]") +
			binding("b", "r", account), "describe", "get", "rbac-other-tenant"},
		"impersonating oneself": {binding("", "r", account) + role("r",
			"verbs: [impersonate], apiGroups: [''], resources: [users], resourceNames: ['system:serviceaccount:a:ci']"),
			":a:ci", ":b:ci", "rbac-cluster"},
		"Capsule's role for making namespaces": {binding("", "capsule-namespace-provisioner", account) +
			role("capsule-namespace-provisioner", "verbs: [create], apiGroups: [''], resources: [namespaces]"),
			"capsule-", "", "rbac-cluster"},
		"a fence that Kyverno generates": {pod +
			"---\n{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, " +
			"spec: {rules: [{generate: {kind: NetworkPolicy}}]}}\n", "NetworkPolicy", "LimitRange", "network-unfenced"},
		"a fence of Cilium's": {pod + object("CiliumNetworkPolicy", "a/p", "spec: {endpointSelector: {}, ingress: [{}]}"),
			"namespace: a, name: p", "namespace: x, name: p", "network-unfenced"},
		"a CA that OpenShift injects": {object("ValidatingWebhookConfiguration", "w, annotations: {"+
			"cert-manager.io/inject-ca-from: upstream/c, service.beta.openshift.io/inject-cabundle: 'true'}",
			"webhooks: [{name: w, clientConfig: {service: {namespace: x, name: s}}}]"),
			"'true'", "'false'", "secret-ca-injection"},
	} {
		t.Run(name, func(t *testing.T) {
			namespaces := object("Namespace", "a", "") + object("Namespace", "b", "")
			if report := run(t, parse(t, namespaces+c.objects), "a", "b"); len(report.Errors()) > 0 {
				t.Errorf("want no error:\n%s", textOf(report))
			}
			expect(t, run(t, parse(t, namespaces+strings.ReplaceAll(c.objects, c.from, c.to)), "a", "b"), "error "+c.rule)
		})
	}
}

func TestAGuessedNamespaceMakesNoError(t *testing.T) {
	in := func(file, text string) []manifest.Document { return must(manifest.Parse(file, []byte(text)))(t) }
	grant := object("RoleBinding", "r",
		"roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: ServiceAccount, namespace: a, name: ci}]")
	documents := append(parse(t, object("Namespace", "a", "")), append(in("x/r.yaml", grant), in("y/r.yaml", grant)...)...)
	options := audit.Options{Tenants: []string{"a"}}
	expect(t, must(audit.Run(documents, options))(t), "warning collision-object", "error rbac-outside-namespace")

	options.Origins = map[*yaml.RNode]audit.Origin{}
	for _, document := range documents {
		options.Origins[document.Object] = audit.Origin{GuessedEntry: "."}
	}
	expect(t, must(audit.Run(documents, options))(t), "warning rbac-outside-namespace")

	options.Namespace = "logs"
	expect(t, must(audit.Run(documents, options))(t), "error collision-object", "error rbac-outside-namespace")
}

func TestACauseIsOneFindingAndOthersStayApart(t *testing.T) {
	var objects []string
	for _, name := range []string{"ads", "maps", "mail"} {
		objects = append(objects, object("Namespace", name, "")+networkPolicy(name+"/"+name+"-open", "{ingress: [{}]}")+
			object("ClusterRoleBinding", name, "roleRef: {kind: ClusterRole, name: view}, "+
				"subjects: [{kind: ServiceAccount, name: ci, namespace: "+name+"}]"))
	}
	text := strings.Join(objects, "") + binding("", "edit", "{kind: ServiceAccount, name: ci, namespace: mail}")
	report := run(t, parse(t, text), "*").Grouped()
	var got []string
	for _, finding := range report.Errors() {
		got = append(got, fmt.Sprint(finding.Rule, " ", finding.Count, " ", len(finding.Others)))
	}
	if want := []string{"rbac-cluster 1 0", "network-other-tenant 3 2", "rbac-cluster 3 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q:\n%s", got, want, textOf(report))
	}
}
