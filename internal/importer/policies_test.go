package importer_test

import "testing"

func TestAnImportOpensTheActivatorToNoTenantThatTheDumpKeepsOff(t *testing.T) {
	policy := func(namespace, spec string) string {
		return `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: p, namespace: ` + namespace +
			`}, spec: {` + spec + `}}`
	}
	from := func(name string) string {
		return `ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ` + name + `}}}]}]`
	}
	for _, closed := range []string{
		"podSelector: {}", "podSelector: {}, " + from("istio-system"),
		"podSelector: {matchLabels: {app: activator}}, ingress: [{ports: [{port: 9090}]}]",
	} {
		run(t, profile("red"), policy("knative-serving", closed)).says("localCalls: None", "In red: a NetworkPolicy keeps")
	}
	for _, open := range []string{
		"podSelector: {}, " + from("red"), "podSelector: {matchLabels: {app: webhook}}", "policyTypes: [Egress]",
	} {
		run(t, profile("red"), policy("knative-serving", open)).
			says("localCalls: OwnTenantBestEffort", "opens the activator to every tenant")
	}
	run(t, profile("red"), policy("red", "podSelector: {}")).says("In red: your NetworkPolicy objects stay, and the")
}
