package audit_test

import (
	"math/rand/v2"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/manifest"
)

// Random bytes seldom stay YAML, so this puts values of the wrong shape into a real fleet.
func TestNoShapeOfInputCrashesOrIsChanged(t *testing.T) {
	fleet, random := parse(t, isolatedFleet(t)), rand.New(rand.NewPCG(1, 1))
	var nodes []*yaml.Node
	for _, document := range fleet {
		if kind := manifest.IDOf(document.Object).Kind; kind != "ServingRuntime" && kind != "Job" {
			manifest.Walk(document.Object.YNode(), func(node *yaml.Node) { nodes = append(nodes, node) })
		}
	}
	values := []string{
		"null", "[]", "{}", "''", "'*'", "0", "[null]", "[{}]", "[[]]", "['']", "{a: null}", "a/b/c", "true",
	}
	judged := 0
	for range 150 {
		originals := map[*yaml.Node]yaml.Node{}
		for range 4 {
			node := nodes[random.IntN(len(nodes))]
			if _, changed := originals[node]; !changed {
				originals[node], *node = *node, *must(manifest.ParseValue(values[random.IntN(len(values))]))(t)
			}
		}
		if _, err := audit.Run(fleet, audit.Options{}); err == nil {
			judged++
		}
		for node, original := range originals {
			*node = original
		}
	}
	if after, before := textOf(run(t, fleet)), textOf(run(t, parse(t, isolatedFleet(t)))); judged == 0 || after != before {
		t.Errorf("%d inputs were judged, and afterwards the fleet gives:\n%s", judged, after)
	}
}
