package manifest

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func written(t rapid.TB, node *yaml.Node) string {
	text, err := Append(nil, node)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func mustParseValue(t *testing.T, text string) *yaml.Node {
	node, err := ParseValue(text)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func sharingCopier(root *yaml.Node, isVariable func(string) bool, edited ...*yaml.Node) *Copier {
	ShareConstantParts(root, isVariable, edited...)
	return NewCopier(root, isVariable)
}

// drawPath follows a tree's keys for a while, and may then go on to a new one.
func drawPath(t *rapid.T, node *yaml.Node) (path []string) {
	for node != nil && node.Kind == yaml.MappingNode && len(node.Content) > 0 && rapid.IntRange(0, 3).Draw(t, "on") > 0 {
		i := rapid.IntRange(0, len(node.Content)/2-1).Draw(t, "key")
		path, node = append(path, node.Content[2*i].Value), node.Content[2*i+1]
	}
	if len(path) == 0 || rapid.Bool().Draw(t, "new") {
		path = append(path, "new")
	}
	return path
}

func TestReadOnlyPartsBehaveAsOrdinaryOnes(t *testing.T) {
	hasA := func(text string) bool { return strings.HasPrefix(text, "a") }
	anyText := func(string) bool { return true }
	withText := 0
	check := func(t *rapid.T) {
		original := drawMapping(t, 4)
		copier := sharingCopier(Clone(original), hasA)
		got, want := copier.Copy(strings.ToUpper), NewCopier(original, hasA).Copy(strings.ToUpper)
		untouched := written(t, want)
		for range rapid.IntRange(0, 2).Draw(t, "edits") {
			path, edit := drawPath(t, want), rapid.IntRange(0, 2).Draw(t, "edit")
			for _, node := range []*yaml.Node{got, want} {
				switch edit {
				case 0:
					Delete(node, path...)
				case 1:
					SetText(node, "set", path...)
				default: // A part is then written at another indentation.
					node.Content = []*yaml.Node{String("moved"), List(List(node.Content...))}
				}
			}
		}
		if written(t, got) != written(t, want) || Size(got) != Size(want) {
			t.Fatalf("got, with size %d:\n%swant, with size %d:\n%s", Size(got), written(t, got), Size(want), written(t, want))
		}
		for _, c := range []byte("#'\"\\\n\t") {
			if AnyTextWith(got, c, anyText) != AnyTextWith(want, c, anyText) {
				t.Fatalf("%q is found in only one form of:\n%s", c, written(t, want))
			}
		}
		if next := written(t, Clone(copier.Copy(strings.ToUpper))); next != untouched {
			t.Fatalf("an edit reached the next copy:\n%swant:\n%s", next, untouched)
		}
		Walk(got, func(node *yaml.Node) {
			if summary := summaryOf(node); summary != nil && summary.Value != "" {
				withText++
			}
		})
	}
	for range 30 {
		rapid.Check(t, check)
	}
	if withText < 100 {
		t.Errorf("only %d read-only parts were written ahead, which shows little", withText)
	}
}

func TestAnEditCannotBeginInAReadOnlyPart(t *testing.T) {
	original := mustParseValue(t, "{spec: {own: {a: b}, list: [{c: d}]}}")
	copied := sharingCopier(original, func(string) bool { return false }, Get(original, "spec", "own")).Copy(nil)
	SetText(Get(copied, "spec", "own"), "e", "a")
	item := Items(copied, "spec", "list")[0]
	for name, edit := range map[string]func(){
		"Set":    func() { SetText(item, "e", "c") },
		"Delete": func() { Delete(item, "c") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it changed what all copies hold")
				}
			}()
			edit()
		})
	}
	// kustomize copies nodes by its own means.
	for _, clone := range []*yaml.Node{Clone(copied), yaml.CopyYNode(copied)} {
		SetText(Items(clone, "spec", "list")[0], "e", "c")
		if got, want := written(t, clone), "spec:\n  own:\n    a: e\n  list:\n  - c: e\n"; got != want {
			t.Errorf("a clone is written as:\n%swant:\n%s", got, want)
		}
	}
}

func TestMarksReachOnlyTheObjectsThatGetThem(t *testing.T) {
	first, second := Labels("a", "1", "b", "2"), Labels("b", "3", "c", "4")
	for object, want := range map[string]string{
		"{}":                                 `{"labels":{"a":"1","b":"3","c":"4"}}`,
		"{metadata: {name: x}}":              `{"name":"x","labels":{"a":"1","b":"3","c":"4"}}`,
		"{metadata: {labels: ~, name: x}}":   `{"labels":{"a":"1","b":"3","c":"4"},"name":"x"}`,
		"{metadata: {labels: {b: x, z: x}}}": `{"labels":{"b":"3","z":"x","a":"1","c":"4"}}`,
	} {
		copier := sharingCopier(mustParseValue(t, object), func(string) bool { return false })
		marked, other := yaml.NewRNode(copier.Copy(nil)), yaml.NewRNode(copier.Copy(nil))
		first.PutOn(other)
		before := written(t, Clone(other.YNode()))
		first.PutOn(marked)
		second.PutOn(marked)
		if got, _ := AppendJSON(nil, Get(marked.YNode(), "metadata")); string(got) != want {
			t.Errorf("%s: got %s, want %s", object, got, want)
		}
		if after := written(t, Clone(other.YNode())); after != before {
			t.Errorf("%s: another object became:\n%s", object, after)
		}
	}
}
