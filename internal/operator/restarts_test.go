package operator_test

import "testing"

func TestRestarts(t *testing.T) {
	const (
		controller  = "Deployment a/widgets-controller"
		replacesOld = "strategy:{type:RollingUpdate,rollingUpdate:{maxUnavailable:1,maxSurge:1}}"
		pause       = "preStop:{sleep:{seconds:5}}"
		quota       = `quota: {limits.cpu: "4"}`
	)
	tenant := func(settings string) string {
		return "operators: [{name: widgets, source: install, watch: {env: W}}], tenants: [{name: a, " + settings + "}]"
	}
	patched := func(spec string) string {
		return tenant(quota + ", patches: [{patch: '{kind: Deployment, metadata: {name: widgets-controller}, spec: " + spec +
			"}'}]")
	}
	before := func(line, added string) []string { return []string{line, added + "\n" + line} }
	inSpec := func(field string) []string { return before("  template:", "  "+field) }
	inPod := func(field string) []string { return before("      serviceAccountName:", "      "+field) }
	inContainer := func(field string) []string { return before("          image:", "          "+field) }
	has := func(texts ...string) wants { return wants{controller: texts} }

	runAll(t, map[string]scenario{
		"no quota":        {want: has("!strategy", pause, "startupProbe:{tcpSocket:{port:9443}")},
		"a quota on CPU":  {spec: tenant(quota), want: has(replacesOld, pause)},
		"a quota on pods": {spec: tenant(`quota: {count/pods: "4"}`), want: has(replacesOld)},
		"a quota on other uses": {
			spec: tenant(`quota: {services: "4", requests.nvidia.com/gpu: "1"}`), want: has("!strategy"),
		},
		"a Namespace that another makes": {spec: tenant("namespaceOwner: External"), want: has(replacesOld)},
		"a quota in one namespace of two": {
			spec: tenant("namespaces: [{name: a, " + quota + "}, {name: b}]"),
			want: wants{controller: {replacesOld}, "Deployment b/widgets-controller": {"!strategy"}},
		},
		"a source that names only the default strategy": {
			spec: tenant(quota), edits: inSpec("strategy: {type: RollingUpdate}"), want: has(replacesOld),
		},
		"a source that recreates": {
			spec: tenant(quota), edits: inSpec("strategy: {type: Recreate}"), want: has("strategy:{type:Recreate}"),
		},
		"a patch that recreates": {spec: patched("{strategy: {type: Recreate}}"), want: has("strategy:{type:Recreate}")},
		"a patch that keeps the old pod": {
			spec: patched("{strategy: {rollingUpdate: {maxUnavailable: 0}}}"),
			want: has("strategy:{rollingUpdate:{maxUnavailable:0}}"),
		},
		"a short grace period": {edits: inPod("terminationGracePeriodSeconds: 4"), want: has("sleep:{seconds:2}")},
		"no grace period": {
			spec: patched("{template: {spec: {terminationGracePeriodSeconds: 0}}}"), want: has("!preStop"),
		},
		"a source's own hook": {
			edits: inContainer("lifecycle: {preStop: {exec: {command: [drain]}}}"), want: has("drain", "!sleep"),
		},
		"a source's own probe": {
			edits: inContainer("readinessProbe: {httpGet: {port: 8081}}"), want: has(pause, "!startupProbe"),
		},
		"a webhook in another container": {
			edits: []string{
				"          ports: [{name: webhook, containerPort: 9443}]\n", "",
				"      volumes:",
				"        - {name: hook, image: hook, ports: [{name: webhook, containerPort: 9443}]}\n      volumes:",
			},
			want: has("containerPort:9443}],startupProbe", "!mountPath:/certs}],startupProbe"),
		},
		"no webhook": {
			profile: "drop: [{kind: ValidatingWebhookConfiguration, name: widgets}]", want: has("!preStop", "!startupProbe"),
		},
		"the built-in installs": {
			spec: "operators: [{name: modelmesh}, {name: seldon-core}], " +
				"tenants: [{name: a, operators: [{name: modelmesh}, {name: seldon-core}], " + quota + "}]",
			want: wants{
				"Deployment a/modelmesh-controller":      {replacesOld, pause, "startupProbe:{tcpSocket:{port:webhook}"},
				"Deployment a/seldon-controller-manager": {replacesOld, pause, "startupProbe:{tcpSocket:{port:webhook-server}"},
			},
		},
	})
}
