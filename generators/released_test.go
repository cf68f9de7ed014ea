package generators_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/generators"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

func TestAGoProgramMayEditTheUnitsThatItGets(t *testing.T) {
	plan, err := render.Prepare(render.Input{Documents: parseYAML(t, `{apiVersion: tenantset.dev/v1alpha1,
  kind: TenantSet, metadata: {name: ml}, spec: {operators: [{name: seldon, profile: seldon-core}],
  delivery: {argocd: {repoURL: "https://git.example.com/platform.git", path: rendered}},
  tenants: [{name: a, operators: [{name: seldon}]}]}}`)})
	testenv.Must(t, err)
	generator, problems := generators.New(plan.Fleet, []*operator.Template{plan.Template(plan.Fleet.Releases[0])})
	testenv.Must(t, problems.Err())
	for name, unitOf := range map[string]func() *manifest.Unit{
		"Shared": generator.Shared, "Delivery": generator.Delivery,
		"Unit": func() *manifest.Unit {
			unit, problems := generator.Unit("a")
			testenv.Must(t, problems.Err())
			return unit
		},
	} {
		edited, mappings := unitOf(), 0
		for object := range edited.All() {
			manifest.Walk(object.YNode(), func(node *yaml.Node) {
				if node.Kind == yaml.MappingNode {
					testenv.Must(t, yaml.NewRNode(node).PipeE(yaml.SetField("edited", yaml.NewStringRNode("here"))))
					for i := 0; i < len(node.Content); i += 2 {
						node.Content[i].Value += "Renamed"
					}
					mappings++
				}
			})
		}
		// Packing reads every node, where writing may take the YAML that a shared part had before.
		next := manifest.Unpack(manifest.AppendPacked(nil, unitOf()))
		for unit, want := range map[*manifest.Unit]int{edited: mappings, next: 0} {
			text, err := manifest.AppendDocuments(nil, unit.Objects())
			testenv.Must(t, err)
			if got := strings.Count(string(text), "editedRenamed: here"); got != want || mappings == 0 ||
				unit == next && strings.Contains(string(text), "Renamed") {
				t.Errorf("%s: %d of %d edits show, want %d, in:\n%s", name, got, mappings, want, text)
			}
		}
	}
}
