package render_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

func fixtureInputs(t testing.TB) [][]byte {
	files, err := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "tenantset.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	var inputs [][]byte
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		inputs = append(inputs, text)
	}
	return inputs
}

// checkRefusedOrWhole holds for any input: every error comes before any output, and has a remedy.
func checkRefusedOrWhole(t *testing.T, text []byte) {
	input, err := render.Read("-", bytes.NewReader(text))
	var plan *render.Plan
	if err == nil {
		input.Sources = nil
		plan, err = render.Prepare(input)
	}
	for _, problem := range diag.ProblemsOf(err) {
		if problem.Remedy == "" {
			t.Fatalf("no remedy for %q in:\n%s", problem, text)
		}
	}
	if err == nil {
		plan.Selected = plan.UnitNames()
		if err := plan.Write(io.Discard); err != nil {
			t.Fatalf("an error after output began: %v\n%s", err, text)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, input := range fixtureInputs(f) {
		f.Add(input)
	}
	f.Fuzz(checkRefusedOrWhole)
}

// FuzzReplaceValue puts any YAML in place of one value of a fixture, which gets further than changed bytes do.
func FuzzReplaceValue(f *testing.F) {
	inputs := fixtureInputs(f)
	for fixture := range inputs {
		for i, value := range []string{"null", "[]", "{}", "[null]", "[{}]", `""`, "-1", "a"} {
			f.Add(uint(fixture), uint(7*fixture+13*i), value)
		}
	}
	f.Fuzz(func(t *testing.T, fixture, place uint, value string) {
		documents, _ := manifest.Parse("", inputs[fixture%uint(len(inputs))])
		replacement, err := manifest.ParseValue(value)
		if err != nil || replacement == nil || len(documents) == 0 {
			return
		}
		var nodes []*yaml.Node
		manifest.Walk(documents[0].Object.YNode(), func(node *yaml.Node) { nodes = append(nodes, node) })
		*nodes[place%uint(len(nodes))] = *replacement
		if text, err := manifest.Append(nil, documents[0].Object.YNode()); err == nil {
			checkRefusedOrWhole(t, text)
		}
	})
}
