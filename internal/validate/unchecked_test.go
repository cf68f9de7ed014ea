package validate_test

import "testing"

func TestAFieldOfANewerKubernetesStaysUsable(t *testing.T) {
	const vouched = `annotations: {tenantset.dev/unchecked-fields: "operator, futureField"}`
	inPod := func(field string) string { return "spec: {template: {spec: {" + field + "}}}" }
	patched := func(field string) string {
		return patchOf("Deployment", "{metadata: {"+vouched+"}, "+inPod(field)+"}")
	}
	checkExamples(t, map[string]example{
		"without the annotation": {
			tenant: patchOf("Deployment", inPod("futureField: true")), refusal: "futureField...tenantset.dev/unchecked-fields",
		},
		"in a tenant's patch":  {tenant: patched("futureField: true")},
		"in a release's patch": {release: patched("futureField: true")},
		"in a listed object": {
			tenant: "objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, " + vouched + "}, futureField: true}]",
		},
		"a value behind a feature gate": {tenant: patched(`tolerations: [{key: a, operator: Gt, value: "5"}]`)},
		"another unknown field":         {tenant: patched("futureField: true, nodeSelecter: {}"), refusal: "nodeSelecter"},
		"a wrong value beside it": {
			tenant: patched("futureField: true, dnsPolicy: Cluster"), refusal: "dnsPolicy",
		},
	})
}
