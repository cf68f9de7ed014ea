package audit_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
)

const egressFence = "NetworkPolicy a/tenantset.egress"

// withSpec replaces the fleet by what it renders to with more fields in its spec and its defaults.
func withSpec(spec, defaults string) mutation {
	return func(t *testing.T, _ []manifest.Document) []manifest.Document {
		text := strings.Replace(string(must(os.ReadFile("testdata/fleet.yaml"))(t)), "  defaults:\n",
			"  "+spec+"\n  defaults:\n    "+defaults+"\n", 1)
		return parse(t, rendered(t, parse(t, text)))
	}
}

func denyingEgress() mutation {
	return withSpec("network: {apiServer: [10.0.0.0/28]}", "egress: {default: Deny, to: [{internet: true}]}")
}

func custom(apiVersion, kind, name, spec string) string {
	return strings.Replace(object(kind, name, "spec: "+spec), "apiVersion: v1", "apiVersion: "+apiVersion, 1)
}

func ingress(name, host, path string) string {
	return custom("networking.k8s.io/v1", "Ingress", name,
		"{rules: [{host: '"+host+"', http: {paths: [{path: '"+path+"'}]}}]}")
}

func httpRoute(name, hostnames, matches string) string {
	return custom("gateway.networking.k8s.io/v1", "HTTPRoute", name,
		"{parentRefs: [{namespace: gateways, name: shared}], hostnames: "+hostnames+", rules: [{matches: "+matches+"}]}")
}

func virtualService(name, spec string) string {
	return custom("networking.istio.io/v1", "VirtualService", name, spec)
}

func languageModel(hostUsers string) string {
	return custom("serving.kserve.io/v1alpha2", "LLMInferenceService", "a/llm",
		"{prefill: {worker: {hostUsers: "+hostUsers+", containers: [{name: main, "+
			"securityContext: {capabilities: {add: [IPC_LOCK, SYS_RAWIO, NET_RAW]}}}]}}}")
}

func egressMutations() []mutationCase {
	// The fence's rules are: the tenant, DNS, NodeLocal DNS, the API server, istiod and etcd.
	closing := func(rule string) mutation {
		return all(denyingEgress(), set(egressFence, "spec egress "+rule+" ports", "[{port: 1}]"))
	}
	return []mutationCase{
		{"no way to the runtimes", "error network-cut-off: ModelMesh's runtimes", closing("0")},
		{"no DNS", "error network-cut-off: DNS", closing("1")},
		{"no API server", "error network-cut-off: the API server", closing("3")},
		{"no istiod", "error network-cut-off: istiod", closing("4")},
		{"no etcd", "error network-cut-off: its etcd", closing("5")},
		{"Cilium denies etcd", "error network-cut-off: egressDeny", all(denyingEgress(), add(object("CiliumNetworkPolicy",
			"a/no-etcd", "spec: {endpointSelector: {}, egressDeny: [{toPorts: [{ports: [{port: '2379'}]}]}]}")))},
		{"a hand-written deny", "warning network-cut-off: its etcd", add(networkPolicy("a/deny", "{policyTypes: [Egress]}"))},
		{"webhook closed", "warning network-cut-off: the webhook",
			remove("NetworkPolicy a/tenantset.webhook.seldon-controller-manager")},
		{"a tenant's own egress rule", "error network-egress-lifted: a/own", all(denyingEgress(),
			add(networkPolicy("a/own", "{egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}")))},
		{"fence opened", "error network-egress-lifted: any address",
			all(denyingEgress(), set(egressFence, "spec egress +", "{}"))},
		{"fence for some pods", "error network-egress-lifted: every pod",
			all(denyingEgress(), set(egressFence, "spec podSelector", "{matchLabels: {app: x}}"))},
	}
}

func podMutations() []mutationCase {
	pod := func(spec string) mutation { return add(deployment("a/web", "", spec)) }
	return []mutationCase{
		{"hostPID", "error pod-node-access: hostPID", pod("hostPID: true")},
		{"hostPath", "error pod-node-access: hostPath", pod("volumes: [{name: root, hostPath: {path: /}}]")},
		{"hostPort", "error pod-node-access: hostPort 80", pod("containers: [{name: c, ports: [{hostPort: 80}]}]")},
		{"privileged init container", "error pod-node-access: istio-init",
			pod("initContainers: [{name: istio-init, securityContext: {privileged: true}}]")},
		{"capability", "error pod-node-access: SYS_ADMIN",
			pod("ephemeralContainers: [{name: c, securityContext: {capabilities: {add: [SYS_ADMIN]}}}]")},
		{"a model's volume", "error pod-node-access: InferenceService",
			add(object("InferenceService", "a/m", "spec: {predictor: {volumes: [{hostPath: {path: /}}]}}"))},
		{"a language model's workers", "error pod-node-access: SYS_RAWIO", add(languageModel("true"))},
		{"capabilities on purpose", "warning pod-capabilities: may add IPC_LOCK, NET_RAW",
			guarded("allow: {capabilities: [NET_RAW, IPC_LOCK]}")},
		{"in a released tree", "warning pod-node-access", set(seldonPods, "spec template spec hostIPC", "true")},
		{"sidecars leave Pod Security off", "warning pod-security-off: a or 2 other namespaces", all()},
		{"privileged namespace", "error pod-security-off", add(object("Namespace",
			"d, labels: {capsule.clastix.io/tenant: d, pod-security.kubernetes.io/enforce: privileged}", ""))},
	}
}

func routeMutations() []mutationCase {
	const gateway = "gateways: [istio-system/shared]"
	return []mutationCase{
		{"one host", "error route-other-tenant: /v1 on m.example.com",
			add(ingress("a/m", "m.example.com", "/") + ingress("b/m", "M.example.com", "/v1"))},
		{"below a wildcard", "error route-other-tenant: *.example.com",
			add(httpRoute("a/m", "['*.example.com']", "[]") + httpRoute("b/m", "[m.b.example.com]", "[]"))},
		{"a neighbour's path", "error route-other-tenant: /seldon/a/m", add(
			virtualService("a/m", "{hosts: ['*'], "+gateway+", http: [{match: [{uri: {prefix: /seldon/a/m/}}]}]}") +
				virtualService("b/m", "{hosts: ['*'], "+gateway+", http: [{match: [{uri: {regex: '/seldon/.*'}}]}]}"))},
		{"OpenShift's wildcard", "error route-other-tenant", add(
			custom("route.openshift.io/v1", "Route", "a/m", "{host: a.example.com}") +
				custom("route.openshift.io/v1", "Route", "b/m", "{host: b.example.com, wildcardPolicy: Subdomain}"))},
		{"Ingress with no host", "error route-catch-all", add(ingress("a/m", "", "/"))},
		{"HTTPRoute with no host", "error route-catch-all", add(httpRoute("a/m", "[]", "[]"))},
		{"a neighbour's Service", "error route-mesh-host", add(virtualService("a/m", "{hosts: [m.b.svc.cluster.local]}"))},
		{"the whole mesh", "error route-mesh-host", add(virtualService("a/m", "{hosts: ['*'], gateways: [mesh]}"))},
		{"externalIPs", "error route-external-ip", add(object("Service", "a/s", "spec: {externalIPs: [10.0.0.1]}"))},
	}
}

func TestOrdinaryWorkHasNoNewFinding(t *testing.T) {
	var objects strings.Builder
	for _, name := range []string{"a", "b"} {
		objects.WriteString(strings.ReplaceAll(ingress("NS/own", "NS.example.com", "/")+
			ingress("NS/by-path", "ml.example.com", "/NS(/|$)(.*)")+
			httpRoute("NS/kserve", "[]", "[{path: {value: /NS/m}}, {headers: [{name: X-Gateway-Model-Name, value: NS}]}]")+
			virtualService("NS/knative", "{hosts: [m.NS, m.NS.svc, m.NS.svc.cluster.local, m]}")+
			virtualService("NS/kserve", "{hosts: [m-NS.example.org, example.org], gateways: [istio-system/g], http: [{match: "+
				"[{authority: {regex: '^m-NS[.]example[.]org$'}}, {authority: {exact: example.org}, uri: {prefix: /NS/}}]}]}")+
			virtualService("NS/local", "{hosts: [m.c.svc.cluster.local], exportTo: [.]}")+
			virtualService("NS/seldon",
				"{hosts: ['*'], gateways: [istio-system/g], http: [{match: [{uri: {prefix: /seldon/NS/m/}}]}]}")+
			networkPolicy("NS/own", "{policyTypes: [Egress], egress: [{to: [{podSelector: {}}]}]}")+
			deployment("NS/web", "",
				"initContainers: [{name: istio-init, securityContext: {capabilities: {add: [NET_ADMIN]}}}]"),
			"NS", name))
	}
	report := run(t, all(denyingEgress(), add(objects.String()+languageModel("false")))(t, nil))
	for _, finding := range report.Findings {
		isNew := slices.Contains([]string{"pod-node-access", "network-cut-off", "network-egress-lifted"}, finding.Rule)
		if isNew || strings.HasPrefix(finding.Rule, "route-") {
			t.Errorf("%s: %s", finding.Rule, finding.Message)
		}
	}
}
