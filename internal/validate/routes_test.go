package validate_test

import "testing"

func TestAListedRouteKeepsOffOtherTenants(t *testing.T) {
	const hosts = `, defaults: {allow: {hosts: ["*.$(tenantset.tenant).example.com"]}}`
	const enforce = "guardrails: {mode: Enforce}" + hosts
	route := func(apiVersion, kind, spec string) string {
		return "objects: [{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: x}, spec: {" + spec + "}}]"
	}
	http := func(spec string) string { return route("gateway.networking.k8s.io/v1", "HTTPRoute", spec) }
	path := func(value string) string { return "rules: [{matches: [{path: {value: " + value + "}}]}]" }
	model := func(namespace string) string {
		return http("rules: [{matches: [{headers: [{name: x-gateway-model-name, value: publishers/" + namespace + "/m}]}]}]")
	}
	ingress := func(host string) string {
		return route("networking.k8s.io/v1", "Ingress", "rules: [{"+host+
			"http: {paths: [{path: /blue/m, pathType: Prefix, backend: {service: {name: s, port: {number: 80}}}}]}}]")
	}
	refused := func(tenant, claim string) example {
		return example{spec: enforce, tenant: tenant, refusal: "objects[0]: ...claims the " + claim + "...tenant blue"}
	}
	checkExamples(t, map[string]example{
		"its own host":       {spec: enforce, tenant: http("hostnames: [a.red.example.com], " + path("/blue/m"))},
		"nobody's host":      {spec: enforce, tenant: http("hostnames: [www.example.com]")},
		"its own path":       {spec: enforce, tenant: http(path("/red/blue"))},
		"its own model":      {spec: enforce, tenant: model("red")},
		"its own Service":    {spec: enforce, tenant: http("parentRefs: [{kind: Service, name: s}], " + path("/blue"))},
		"without guardrails": {tenant: http(path("/blue/m"))},
		"where they warn":    {spec: "guardrails: {mode: Warn}", tenant: http(path("/blue/m")), warning: "tenant blue"},
		"a host":             refused(http("hostnames: [a.blue.example.com]"), "host a.blue.example.com"),
		"a wider host":       refused(http(`hostnames: ["*.example.com"]`), "host *.example.com"),
		"a path":             refused(http(path("/blue")), "path /blue"),
		"a publisher's path": refused(http(path("/publishers/blue/m")), "path /publishers/blue/m"),
		"a model":            refused(model("blue"), "model publishers/blue/m"),
		"an Ingress's host":  refused(ingress("host: a.blue.example.com, "), "host"),
		"an Ingress's path":  refused(ingress(""), "path"),
		"an OpenShift Route": refused(route("route.openshift.io/v1", "Route", "host: a.blue.example.com"), "host"),
		"a VirtualService": refused(route("networking.istio.io/v1", "VirtualService",
			`hosts: ["*"], gateways: [a/b], http: [{match: [{uri: {prefix: /seldon/blue/}}]}]`), "path"),
	})
}

func TestVLLMsPathsAreNoNamespaces(t *testing.T) {
	examples := map[string]example{}
	for name, refusal := range map[string]string{
		"chat": "", "v1": "/v1/", "rerank": "/rerank/", "inference": "/inference/", "invocations": "/invocations/",
	} {
		examples[name] = example{
			operators: "{name: kserve-llm}", spec: "guardrails: {mode: Enforce}",
			tenant: "namespaces: [{name: " + name + "}]", refusal: refusal,
		}
	}
	checkExamples(t, examples)
}
