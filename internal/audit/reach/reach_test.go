package reach_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

const namespaces = `
{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {istio-injection: enabled}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: b, labels: {istio-injection: enabled, team: blue}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: plain}}
`

func object(apiVersion, kind, namespace, name, spec string) string {
	return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: " + name + ", namespace: " +
		namespace + "}, spec: " + spec + "}\n"
}

func network(namespace, spec string) string {
	return object("networking.k8s.io/v1", "NetworkPolicy", namespace, "net", spec)
}

func authz(name, spec string) string {
	return object("security.istio.io/v1", "AuthorizationPolicy", "a", name, spec)
}

func peers(namespace, name, spec string) string {
	return object("security.istio.io/v1", "PeerAuthentication", namespace, name, spec)
}

func load(t *testing.T, text string) (*reach.Evaluator, error) {
	t.Helper()
	documents, err := manifest.Parse("in.yaml", []byte(namespaces+text))
	if err != nil {
		t.Fatal(err)
	}
	return reach.Load(documents, reach.Mesh{})
}

func TestEvaluate(t *testing.T) {
	type edit = func(*reach.Call)
	from := func(namespace string) edit { return func(c *reach.Call) { c.From.Namespace = namespace } }
	port := func(number int) edit { return func(c *reach.Call) { c.Port = number } }
	path := func(text string) edit { return func(c *reach.Call) { c.Path = text } }
	speak := func(protocol reach.Protocol) edit { return func(c *reach.Call) { c.Protocol = protocol } }
	annotate := func(key, value string) edit {
		return func(c *reach.Call) { c.To.Annotations = map[string]string{key: value} }
	}
	own := authz("own", "{rules: [{from: [{source: {namespaces: [a]}}]}]}")
	metrics := authz("metrics",
		"{rules: [{from: [{source: {namespaces: [a]}}]}, {to: [{operation: {paths: [/metrics]}}]}]}")
	strict := peers("a", "strict", "{mtls: {mode: STRICT}}")
	blue := network("a",
		"{ingress: [{from: [{namespaceSelector: {matchLabels: {team: blue}}}], ports: [{port: 80, endPort: 90}]}]}")
	block := func(text string) string { return network("a", "{ingress: [{from: [{ipBlock: "+text+"}]}]}") }
	tests := []struct {
		name, objects string
		edit          edit
		want          string
	}{
		{"no policy", "", nil, "allowed (ingress): no NetworkPolicy"},
		{"default deny", network("a", "{}"), nil, "denied (ingress): NetworkPolicy a/net isolates"},
		{"egress only", network("a", "{policyTypes: [Egress]}"), nil, "allowed"},
		{"caller's egress", network("b", "{policyTypes: [Egress]}"), nil, "denied (egress)"},
		{"pod selector stays at home", network("a", "{ingress: [{from: [{podSelector: {}}]}]}"), nil, "denied (ingress)"},
		{"namespace label", blue, port(90), "allowed (ingress): rule 1 of NetworkPolicy a/net"},
		{"beyond the range", blue, port(91), "denied (ingress)"},
		{"other protocol", blue, speak(reach.UDP), "denied (ingress)"},
		{"other label", blue, from("plain"), "denied (ingress)"},
		{"labels not in the input", blue, from("absent"), "unknown (ingress)"},
		{"no pod", blue, from(""), "denied (ingress)"},
		{"host network", network("a", "{}"), func(c *reach.Call) { c.To.HostNetwork = true }, "allowed"},
		{"named port", network("a", "{ingress: [{ports: [{port: web}]}]}"), func(c *reach.Call) {
			c.To.Ports = []cluster.Port{{Name: "web", Number: 80}}
		}, "allowed"},
		{"named port of no known pod", network("a", "{ingress: [{ports: [{port: web}]}]}"), nil, "unknown"},
		{"every address", block("{cidr: 0.0.0.0/0}"), nil, "allowed"},
		{"private addresses", block("{cidr: 10.1.0.0/16}"), nil, "unknown"},
		{"public addresses", block("{cidr: 203.0.113.0/24}"), nil, "denied"},
		{"excepted address", block("{cidr: 10.0.0.0/8, except: [10.1.0.0/16]}"), func(c *reach.Call) {
			c.From.IP = "10.1.2.3"
		}, "denied"},
		{"own namespace", own, from("a"), "allowed (authorization): rule 1 of AuthorizationPolicy a/own"},
		{"neighbour", own, nil, "denied (authorization): no rule matches in AuthorizationPolicy a/own"},
		{"pod IP", own, func(c *reach.Call) { c.From.Namespace, c.Plaintext = "a", true }, "denied (authorization)"},
		{"opted out", own, annotate("sidecar.istio.io/inject", "false"), "allowed"},
		{"excluded port", own, annotate("traffic.sidecar.istio.io/excludeInboundPorts", "70, 80"), "allowed"},
		{"port not included", own, annotate("traffic.sidecar.istio.io/includeInboundPorts", "70"), "allowed"},
		{"ambient", own, func(c *reach.Call) {
			c.To.Sidecar, c.To.Labels = cluster.SidecarAbsent, map[string]string{"istio.io/dataplane-mode": "ambient"}
		}, "unknown (mtls)"},
		{"open path", metrics, path("/x/../metrics?y"), "allowed (authorization): rule 2"},
		{"double slash", metrics, path("//metrics"), "denied"},
		{"HTTP rule on TCP", metrics, func(c *reach.Call) { c.Path, c.Protocol = "/metrics", reach.TCP }, "denied"},
		{"port declared TCP", metrics + object("v1", "Service", "a", "s",
			"{selector: {app: m}, ports: [{name: tcp-x, port: 80}]}"), path("/metrics"), "denied"},
		{"HTTP DENY on TCP", authz("d", "{action: DENY, rules: [{when: [{key: 'request.headers[x]', values: [z]}]}]}"),
			speak(reach.TCP), "denied"},
		{"unknown key", authz("d", "{action: DENY, rules: [{when: [{key: nope, values: [z]}]}]}"), nil, "allowed"},
		{"custom", authz("c", "{action: CUSTOM, provider: {name: x}, rules: [{}]}"), nil, "unknown (authorization)"},
		{"custom cannot allow", own + authz("c", "{action: CUSTOM, provider: {name: x}, rules: [{}]}"), nil, "denied"},
		{"waypoint policy", authz("w", "{targetRefs: [{kind: Service, name: s}]}"), nil, "allowed"},
		{"root policy", object("security.istio.io/v1", "AuthorizationPolicy", "istio-system", "none", "{}"), nil, "denied"},
		{"strict with identity", strict, nil, "allowed"},
		{"strict without", strict, from("plain"), "denied (mtls): STRICT by PeerAuthentication a/strict"},
		{"port beats namespace", strict + peers("a", "p",
			"{selector: {matchLabels: {app: m}}, portLevelMtls: {80: {mode: PERMISSIVE}}}"), from("plain"), "allowed"},
		{"unset inherits", peers("istio-system", "s", "{mtls: {mode: STRICT}}") + peers("a", "u", "{mtls: {mode: UNSET}}"),
			from("plain"), "denied (mtls)"},
		{"disable hides identity", own + peers("a", "d", "{mtls: {mode: DISABLE}}"), from("a"), "denied (authorization)"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			evaluator, err := load(t, test.objects)
			if err != nil {
				t.Fatal(err)
			}
			call := reach.Call{
				From: cluster.Pod{Namespace: "b"}, To: cluster.Pod{Namespace: "a", Labels: map[string]string{"app": "m"}}, Port: 80,
			}
			if test.edit != nil {
				test.edit(&call)
			}
			if got := evaluator.Evaluate(call).String(); !strings.HasPrefix(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestUnreadablePoliciesAreRefused(t *testing.T) {
	for objects, want := range map[string]string{
		authz("p", "{rules: [{to: [{operation: {ports: [80]}}]}]}"):         "wrong type",
		authz("p", "{rules: [{to: [{operation: {ports: ['8*']}}]}]}"):       "invalid port",
		authz("p", "{rules: [{from: [{source: {namespace: [a]}}]}]}"):       `unknown field "namespace"`,
		authz("p", "{rules: [{From: [{source: {namespaces: [a]}}]}]}"):      "wrong case",
		authz("p", "{action: deny}"):                                        "unknown action",
		peers("a", "p", "{mtls: {mode: strict}}"):                           "unknown mode",
		network("a", "{ingress: [{from: [{ipBlock: {cidr: nope}}]}]}"):      "invalid CIDR",
		network("a", "{podSelector: {matchExpressions: [{operator: In}]}}"): "0 values",
	} {
		if _, err := load(t, objects); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", objects, err, want)
		}
	}
}
