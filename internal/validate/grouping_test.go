package validate_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestOneMistakeIsOneMessage(t *testing.T) {
	const all = "(300 tenants: t000, t001, t002 and 297 more)"
	defaults := func(fields string) string { return "defaults: {" + fields + "}" }
	for name, c := range map[string]struct{ spec, each string }{
		"a quota":               {spec: defaults("quota: {pods: 0}")},
		"a patch of nothing":    {spec: defaults(patchOf("Pod", "spec: {}"))},
		"an invalid patch":      {spec: defaults(patchOf("Deployment", "spec: {replicas: -1}"))},
		"an opening":            {spec: defaults(patchOf("NetworkPolicy, name: tenantset", "spec: {ingress: [{}]}"))},
		"a label that all lack": {spec: defaults(`namespaceLabels: {a: "$(tenantset.labels.ring)"}`)},
		"a field that all lack": {spec: defaults("namespaceOwner: External")},
		"a slip in every entry": {each: "admin: []"},
		"a key in every entry":  {each: "quota: {nvidia.com/gpu: 1}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var tenants []string
			for i := 299; i >= 0; i-- {
				tenants = append(tenants, fmt.Sprintf("{name: t%03d, %s}", i, c.each))
			}
			problems := problemsOf(t, "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\n"+
				"spec: {operators: [{name: seldon-core}], tenants: [\n"+strings.Join(tenants, ",\n")+"], "+c.spec+"}")
			if len(problems) != 1 || !strings.HasSuffix(problems.Error(), all) {
				t.Errorf("got %d problems, want one that ends with %q:\n%.900s", len(problems), all, problems.Error())
			}
		})
	}
}

func TestDifferentMistakesStayApart(t *testing.T) {
	problems := problemsOf(t,
		example{spec: "defaults: {quota: {pods: 0, services: 0}}", tenant: "quota: {pods: 5}"}.text())
	if text := problems.Error(); len(problems) != 2 || strings.Count(text, "tenants: ") != 1 ||
		!strings.Contains(text, "(2 tenants: blue and red)") {
		t.Errorf("want pods for blue alone, and services for both:\n%s", text)
	}
}

func TestClustersShareAMessage(t *testing.T) {
	const clusters = "clusters: [{name: dev}, {name: prod}], "
	const mirror = "images: {mirrors: [{from: gcr.io, to: m.example.com/a}]}"
	checkExamples(t, map[string]example{
		"with other tenants on each": {
			spec: clusters + "defaults: {quota: {pods: 0}}", tenant: "clusters: [{name: prod}]",
			warning: "(2 tenants: blue and red) (clusters dev, prod)",
		},
		"a mirror that one of them uses": {
			operators: modelMesh + ", {name: seldon-core}", spec: clusters + mirror + ", defaults: {operators: []}",
			tenant: "operators: [{name: modelmesh}], clusters: [{name: prod}]",
		},
		"a mirror that none uses": {spec: clusters + mirror, warning: "no image begins with gcr.io"},
		"one cluster's mirror": {
			spec: "clusters: [{name: dev}, {name: prod, " + mirror + "}]", warning: "spec.clusters[1].images...(cluster prod)",
		},
	})
}
