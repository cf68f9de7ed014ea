package status

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/describe"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

// The end-to-end tests show that a real server's defaults are no change. These are the cases on the border.
func TestChanges(t *testing.T) {
	const (
		deployment = "apps/v1 Deployment"
		policy     = "networking.k8s.io/v1 NetworkPolicy"
		webhooks   = admissionGroup + "/v1 ValidatingWebhookConfiguration"
		custom     = "example.com/v1 Gadget"
	)
	pod := func(spec string) string { return "spec: {template: {spec: {" + spec + "}}}" }
	applied := func(operation, apiVersion, fields string) string {
		return ", metadata: {managedFields: [{operation: " + operation + ", apiVersion: " + apiVersion +
			`, fieldsV1: {"f:metadata": {"f:labels": {"f:tenantset.dev/set": {}}}, ` + fields + "}}]}"
	}
	for _, test := range []struct{ kind, expected, found, want string }{
		{deployment, "spec: {replicas: 1}", "spec: {replicas: 0, paused: false}", "spec.replicas is 0, and should be 1"},
		{deployment, pod("hostNetwork: false, tolerations: [], nodeSelector: {}, dnsPolicy: ''"), pod("dnsPolicy: X"), ""},
		{deployment, pod("hostNetwork: false"), pod("hostNetwork: true"), "hostNetwork is true, and should be false"},
		{deployment, pod("automountServiceAccountToken: false"), pod(""), "automountServiceAccountToken lacks false"},
		{deployment, pod("containers: [{name: a, resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]"),
			pod("containers: [{name: proxy}, {name: a, resources: {limits: {cpu: 500m, memory: 1Gi}}}]"), ""},
		{deployment, pod("containers: [{name: a, env: [{name: X, value: 1000m}]}]"),
			pod("containers: [{name: a, env: [{name: X, value: '1'}]}]"), `containers[a].env[X].value is "1"`},
		{deployment, pod("containers: [{name: a, args: [x]}]"), pod("containers: [{name: a, args: [x, z]}]"),
			`containers[a].args has "z", which the set does not`},
		{"v1 Service", "spec: {ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}",
			"spec: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP}]}", ""},
		{"v1 ServiceAccount", "imagePullSecrets: [{name: a}]", "imagePullSecrets: [{name: b}, {name: a}]", ""},

		// What was taken out of Git and is not synced yet, against what someone else has added.
		{"v1 ResourceQuota", "spec: {hard: {cpu: 1}}", "spec: {hard: {cpu: '1', pods: '5'}}" +
			applied("Apply", "v1", `"f:spec": {"f:hard": {"f:cpu": {}, "f:pods": {}}}`), `spec.hard.pods has "5"`},
		{"v1 ResourceQuota", "spec: {hard: {cpu: 1}}", "spec: {hard: {cpu: '1', pods: '5'}}" +
			applied("Apply", "v1", `"f:spec": {"f:hard": {"f:cpu": {}}}`), ""},
		{"v1 ResourceQuota", "spec: {hard: {cpu: 1}}", "spec: {hard: {cpu: '1', pods: '5'}}" +
			applied("Update", "v1", `"f:spec": {"f:hard": {"f:cpu": {}, "f:pods": {}}}`), ""},
		{"v1 Service", "spec: {ports: [{port: 1}]}", "spec: {ports: [{port: 1, targetPort: 1}, {port: 2}, {port: 3}]}" +
			applied("Apply", "v1", `"f:spec": {"f:ports": {'k:{"port":1}': {"f:targetPort": {}}, 'k:{"port":2}': {}}}`),
			`spec.ports has {"port":2}`},
		{deployment, pod("nodeSelector: {a: b}"), pod("nodeSelector: {a: b, c: d}") + applied("Apply", "apps/v1",
			`"f:spec": {"f:template": {"f:spec": {"f:nodeSelector": {}}}}`), `nodeSelector.c has "d"`},

		// An addition that opens a fence or turns a check off is a change, whoever made it.
		{policy, "spec: {ingress: [{ports: [{port: 1}]}]}",
			"spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{ports: [{port: 1, protocol: TCP}]}]}", ""},
		{policy, "spec: {podSelector: {}}", "spec: {podSelector: {}, ingress: [{}]}", "spec.ingress has {}"},
		{policy, "spec: {podSelector: {}}", "spec: {podSelector: {matchLabels: {a: b}}}", `matchLabels.a has "b"`},
		{policy, "spec: {ingress: [{from: [{podSelector: {}}]}]}",
			"spec: {ingress: [{from: [{podSelector: {}, namespaceSelector: {}}]}]}", "from[0].namespaceSelector has {}"},
		{rbacGroup + "/v1 RoleBinding", "subjects: []", "subjects: [{name: eve}]", `subjects has {"name":"eve"}`},
		{rbacGroup + "/v1 ClusterRole", "aggregationRule: {}, rules: []", "aggregationRule: {}, rules: [{verbs: [a]}]", ""},
		{webhooks, "webhooks: [{name: a}]", "webhooks: [{name: a, objectSelector: {matchLabels: {a: b}}}]",
			"webhooks[a].objectSelector.matchLabels.a has"},
		{webhooks, "webhooks: [{name: a}]", "webhooks: [{name: a, objectSelector: {}, namespaceSelector: " +
			"{matchExpressions: [{key: control-plane, operator: NotIn, values: ['true']}]}}]", ""},

		{custom, "spec: {suspend: false, every: 1h, size: 2048Mi, n: 1.0, gpus: 8}",
			"spec: {every: 1h0m0s, size: 2Gi, n: 1, gpus: '8', more: x}", ""},
		{custom, "spec: {version: '1.10'}", "spec: {version: '1.1'}", `spec.version is "1.1", and should be "1.10"`},
		{custom, "spec: {a: {b: c}}", "spec: {a: [b]}", `spec.a is ["b"], and should be {"b":"c"}`},
		{"v1 Namespace", "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: ''}}",
			"metadata: {labels: {a: b}, annotations: {kubectl.kubernetes.io/last-applied-configuration: x}}", ""},
		{"v1 ConfigMap", "data: {f: " + strings.Repeat("x", 300) + "old}", "data: {f: " + strings.Repeat("x", 300) + "new}",
			`xxnew", and should be …xx`},
	} {
		parse := func(fields string) *yaml.Node {
			apiVersion, kind, _ := strings.Cut(test.kind, " ")
			node, err := manifest.ParseValue("{apiVersion: " + apiVersion + ", kind: " + kind + ", " + fields + "}")
			testenv.Must(t, err)
			return node
		}
		expected := yaml.NewRNode(parse(test.expected))
		changes := new(checker).findChanges(object{ID: manifest.IDOf(expected), RNode: expected}, parse(test.found))
		var text printer
		for _, change := range changes {
			text.finding(change)
		}
		if len(changes) != min(len(test.want), 1) || !strings.Contains(text.String(), test.want) {
			t.Errorf("%s against %s: want %q, got\n%s", test.expected, test.found, test.want, &text)
		}
	}
}

// If describe rewords a line, status would say that it cannot check what it has checked.
func TestEveryCoveredLineIsOneOfDescribes(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected.yaml"))
	// The fixtures bring their own PriorityClasses.
	unmatched := slices.DeleteFunc(coveredLines(), func(start string) bool { return start == "the PriorityClass " })
	for _, path := range paths {
		plans, err := render.PrepareAt(filepath.Join(filepath.Dir(path), "tenantset.yaml"), nil, render.Input{})
		testenv.Must(t, err)
		lines, err := describe.Prerequisites(plans[0])
		testenv.Must(t, err)
		for _, line := range lines {
			unmatched = slices.DeleteFunc(unmatched, func(start string) bool { return strings.HasPrefix(line, start) })
		}
	}
	if len(unmatched) > 0 {
		t.Errorf("no fixture has a prerequisite that begins with %q", unmatched)
	}
}
