package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

// The differential test in e2e/ shows that the server agrees. These show the field and the remedy.
func TestWhatTheServerRefusesIsAnErrorAtTheField(t *testing.T) {
	const misspelt = `spec: {template: {spec: {containers: [{name: manger, resources: {limits: {cpu: "2"}}}]}}}`
	const ownEtcd = "defaults: {etcd: {cluster: own}}, etcd: [{name: own, dedicated: {resources: %s}}]"
	half := strings.Repeat("a", 128<<10)
	checkExamples(t, map[string]example{
		"an affinity's operator": {
			release: "scheduling: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
				"{nodeSelectorTerms: [{matchExpressions: [{key: p, operator: in, values: [x]}]}]}}}}",
			refusal: `nodeSelectorTerms[0].matchExpressions[0].operator: "in" is not allowed; did you mean "In"?`,
		},
		"a toleration's effect": {
			release: "scheduling: {tolerations: [{key: gpu, operator: Exists, effect: NoScheduling}]}",
			refusal: `spec.operators[0].scheduling.tolerations[0].effect: ...did you mean "NoSchedule"?`,
		},
		"a Pod Security level": {
			tenant:  "namespaceLabels: {pod-security.kubernetes.io/enforce: Baseline}",
			refusal: `namespaceLabels[pod-security.kubernetes.io/enforce]: ...did you mean "baseline"?`,
		},
		"a Pod Security level from a placeholder": {
			tenant:  `namespaceLabels: {pod-security.kubernetes.io/warn: "$(tenantset.tenant)"}`,
			refusal: `"red" is not a Pod Security level`,
		},
		"annotations that are too large together": {
			spec: "defaults: {namespaceAnnotations: {a: " + half + "}}", tenant: "namespaceAnnotations: {b: b" + half + "}",
			refusal: "spec.tenants[0].namespaceAnnotations.b: ...256 KiB",
		},
		"an annotation's domain in capitals": {tenant: "namespaceAnnotations: {Example.com/a: b}"},
		"a GPU without a limit": {
			release: `resources: {requests: {nvidia.com/gpu: "1"}}`, spec: "defaults: {operators: [{name: seldon-core}]}",
			refusal: "spec.operators[0].resources.requests[nvidia.com/gpu]: ...set limits[nvidia.com/gpu] to 1 too",
		},
		"a GPU whose limit is in another layer": {
			release: `resources: {limits: {nvidia.com/gpu: "1"}}`,
			tenant:  `operators: [{name: seldon-core, resources: {requests: {nvidia.com/gpu: "1"}}}]`,
		},
		"a quota's key in a container": {release: `resources: {limits: {pods: "1"}}`, refusal: "resources.limits.pods: "},
		"etcd's resources": {
			operators: modelMesh, spec: fmt.Sprintf(ownEtcd, "{limits: {nvidia.com/gpu: 500m}}"),
			refusal: "dedicated.resources.limits[nvidia.com/gpu]: ...use a whole number",
		},
		"half a pod": {tenant: `quota: {pods: "10.5"}`, refusal: "spec.tenants[0].quota.pods: ...use a whole number"},
		"a runtime's field": {
			operators: "{name: modelmesh, runtimes: [{name: mlserver-1.x, spec: {replica: 2}}]}",
			refusal:   `spec.operators[0].runtimes[0].spec.replica: is not a known field; did you mean "replicas"?`,
		},
		"a new runtime without containers": {
			operators: "{name: modelmesh, runtimes: [{name: own, spec: {replicas: 2}}]}",
			refusal:   "runtimes[0].spec.containers: is required",
		},
		"a runtime's pods": {
			operators: "{name: modelmesh, runtimes: [{name: mlserver-1.x, spec: {tolerations: [{key: a, effect: Never}]}}]}",
			warning:   "runtimes[0].spec.tolerations[0].effect: ...pods would be refused",
		},
		"settings beyond a ConfigMap": {
			release: "settings: {credentials: {a: " + strings.Repeat(half, 8) + "}}",
			refusal: "spec.operators[0].settings: ...1 MiB",
		},
		"a tenant's patch": {
			tenant:  patchOf("Deployment", misspelt),
			refusal: `spec.tenants[0].patches[0]: ...container "manger" has no image...exists: manager`,
		},
		"a release's patch": {release: patchOf("Deployment", misspelt), refusal: `spec.operators[0].patches[0]: ..."manger"`},
		"a release's patch, once it is filled": {
			release: patchOf("Deployment", `spec: {template: {spec: {hostname: "$(tenantset.labels.host)"}}}`),
			spec:    "defaults: {labels: {host: fine}}", tenant: "labels: {host: Not_fine}",
			refusal: `spec.operators[0].patches: ...hostname: "Not_fine" is not a valid name`,
		},
		"a webhook": {
			release: patchOf("ValidatingWebhookConfiguration", "[{op: add, path: /webhooks/0/timeoutSeconds, value: 60}]"),
			refusal: "spec.operators[0].patches[0]: ...timeoutSeconds: 60 is too large; use 30 or less",
		},
		"a release's object": {
			release: "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: more}, data: {a b: c}}]",
			refusal: `spec.operators[0].objects: ..."a b" is not a valid key`,
		},
		"a user's object": {
			tenant:  "objects: [{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 70000}]}}]",
			refusal: "spec.tenants[0].objects[0]: ...Service web: spec.ports[0].port: 70000 is too large",
		},
		"the patch at fault among several": {
			tenant: "patches: [{target: {kind: Deployment}, patch: 'spec: {replicas: -1}'}, " +
				"{target: {kind: Deployment}, patch: 'spec: {paused: false}'}]",
			refusal: "patches[0]: ...spec.replicas: -1 is too small",
		},
		"a patch that a later one completes": {
			tenant: "operators: [{name: seldon-core, " +
				patchOf("Deployment", inManager("volumeMounts: [{name: more, mountPath: /more}]")) + "}], " +
				patchOf("Deployment", "spec: {template: {spec: {volumes: [{name: more, emptyDir: {}}]}}}"),
		},
		"a custom kind's label": {
			tenant: patchOf("Issuer", "metadata: {labels: {a: b c}}"), refusal: `metadata.labels.a: "b c" is not a valid label`,
		},
		"a version that is not served": {
			tenant:  patchOf("Deployment", "[{op: replace, path: /apiVersion, value: apps/v1beta1}]"),
			refusal: "use apps/v1",
		},
	})
}

// A render does not check these, so that it starts sooner.
func TestBuiltinInstallsAreAccepted(t *testing.T) {
	builtins, err := profiles.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for name := range builtins {
		install, _ := profiles.Install(name)
		for _, document := range install {
			if problems := apirules.Check(nil, document.Object); len(problems) > 0 {
				t.Errorf("%s: %s: %v", name, manifest.IDOf(document.Object), problems)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Error("found no install")
	}
}
