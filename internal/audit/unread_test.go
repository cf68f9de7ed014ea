package audit_test

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/manifest"
)

func TestOnlyUnreadFieldsAreJudgedAlike(t *testing.T) {
	inPod := func(fields string) string { return "{spec: {template: {spec: {" + fields + "}}}}" }
	before := must(manifest.ParseValue(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {a: b}},
		spec: {template: {spec: {serviceAccountName: a, containers: [{name: a, env: [{name: A}]}]}}}}`))(t)
	for overlay, want := range map[string]bool{
		"{metadata: {labels: {a: null, cost: x}, annotations: {a: b}}, spec: {replicas: 2}}": true,
		inPod("containers: [{name: a, env: [{name: A}], resources: {limits: {cpu: 1}}}]"):    true,
		inPod("nodeSelector: {a: b}, tolerations: [{key: a}]"):                               true,

		"{spec: {replicas: 0}}":                                       false,
		"{metadata: {labels: {tenantset.dev/set: x}}}":                false,
		"{metadata: {annotations: {" + audit.WaiverPrefix + "a: b}}}": false,
		"{spec: {template: {metadata: {labels: {a: b}}}}}":            false,
		inPod("serviceAccountName: null"):                             false,
		inPod("containers: [{name: a, env: [{name: B}]}]"):            false,
		inPod("containers: [{name: a, env: []}]"):                     false,
		inPod("containers: [{name: a, env: [{name: A}]}, {name: b}]"): false,
	} {
		after := manifest.Merge(before, must(manifest.ParseValue(overlay))(t))
		if got := audit.JudgesAlike(yaml.NewRNode(before), yaml.NewRNode(after)); got != want {
			t.Errorf("%s: got %v", overlay, got)
		}
	}
}
