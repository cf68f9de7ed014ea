package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	yaml11 "sigs.k8s.io/yaml"
)

func awkwardTexts() []string {
	return []string{
		"", " ", "no", "On", "y", "~", "null", "123", "1e3", "0x1f",
		"0o7", "010", "1_000", "1:30", ".inf", "2026-01-01", "=", "<<",
		"-", "--", "---", "--a=b", "- a", "a: b", "a:", "a #b", "a#b",
		"*a", "&a", "!a", "%a", "@a", "`a", "[a]", "{a}", "a, b", "? a", "|", ">",
		"it's", `say "a"`, `a\b`, "a\n", "a\nb", "a\n\nb\n", "\na",
		" a\nb", "a \nb", "a\n\n", "a\n b\n", "a\n---\nb", "a\tb", "é", "\u2028", "\x7f", "\x00",
		strings.Repeat("long ", 40) + "line", strings.Repeat("k", 128), strings.Repeat("k", 129), strings.Repeat(`"`, 127),
	}
}

func drawText(t *rapid.T) string {
	pieces := rapid.OneOf(rapid.SampledFrom(awkwardTexts()), rapid.StringMatching(`[ -~\n]{0,6}`), rapid.StringN(0, 3, -1))
	return strings.Join(rapid.SliceOfN(pieces, 1, 2).Draw(t, "text"), "")
}

func drawNode(t *rapid.T, depth int) *yaml.Node {
	switch choice := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case choice == 0:
		literals := []string{"null", "true", "0", "-12", "1.5", "12345678901234567890"}
		return parseJSON([]byte(rapid.SampledFrom(literals).Draw(t, "literal")), 0)
	case choice < 4 || depth == 0:
		return String(drawText(t))
	case choice == 4:
		list := List()
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			list.Content = append(list.Content, drawNode(t, depth-1))
		}
		return list
	}
	return drawMapping(t, depth)
}

func drawMapping(t *rapid.T, depth int) *yaml.Node {
	mapping := Map()
	for range rapid.IntRange(0, 3).Draw(t, "entries") {
		Set(mapping, drawNode(t, depth-1), drawText(t))
	}
	return mapping
}

// checkEncoding reports whether the fast path took the node.
func checkEncoding(t rapid.TB, node *yaml.Node) bool {
	slow, err := appendWithLibrary(nil, node)
	if err != nil {
		t.Fatalf("the library cannot write it: %v", err)
	}
	fast, taken := appendDirectly(nil, node)
	if diff := cmp.Diff(string(slow), string(fast)); taken && diff != "" {
		t.Fatalf("the fast path differs from the library (-library +fast):\n%s", diff)
	}
	return taken
}

func TestFastPathEqualsTheLibrary(t *testing.T) {
	taken := 0
	nodes := rapid.Custom(func(t *rapid.T) *yaml.Node { return drawMapping(t, 4) })
	for seed := range 5000 {
		if checkEncoding(t, nodes.Example(seed)) {
			taken++
		}
	}
	if taken < 500 {
		t.Errorf("the fast path took only %d cases, which shows little", taken)
	}
}

func TestEveryYAMLVersionReadsBackTheSameText(t *testing.T) {
	for _, text := range awkwardTexts() {
		checkRoundTrip(t, text)
	}
}

func checkRoundTrip(t *testing.T, text string) {
	node := Map()
	Set(node, Strings(text), "list")
	SetText(node, text, "map", "key "+text)
	checkEncoding(t, node)
	written, err := Append(nil, node)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]any{"list": []any{text}, "map": map[string]any{"key " + text: text}}
	for version, unmarshal := range map[string]func([]byte, any) error{
		"1.1": func(data []byte, into any) error {
			asJSON, err := yaml11.YAMLToJSON(data)
			if err != nil {
				return err
			}
			return json.Unmarshal(asJSON, into)
		},
		"1.2": yaml.Unmarshal,
	} {
		var got map[string]any
		if err := unmarshal(written, &got); err != nil {
			t.Fatalf("YAML %s: %v in:\n%s", version, err, written)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("YAML %s reads %q as something else:\n%s", version, text, diff)
		}
	}
}

func FuzzWriteText(f *testing.F) {
	for _, text := range awkwardTexts() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkRoundTrip(t, text)
		}
	})
}

func FuzzParseAndWrite(f *testing.F) {
	for _, seed := range []string{
		"a: &x {b: [1, 0644, ~, no]}\nc: {<<: *x}\n", `{"a": [1.5e3, "\/", {}]}`,
		"kind: List\nitems: [{a: |\n  b\n}]", "- - a\n  - []\n", "a: !!binary YQ==\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, _ := Parse("fuzz", data)
		for _, document := range documents {
			checkEncoding(t, document.Object.YNode())
		}
	})
}

func TestAPackedUnitIsWrittenAsTheOriginal(t *testing.T) {
	// Each unit is smaller than the one before, whose nodes it gets.
	var memory UnitMemory
	for _, text := range []string{
		"{kind: A, list: [1, '1', 0644, 1.0, True, ~, '', 2026-01-01, no, [], {}], 1: {a: null}}",
		"{kind: B, long: " + strings.Repeat("x", 300) + ", lines: \"a\\nb\\n\", é: \"\\0\"}",
		"{kind: C, list: none}",
	} {
		node, err := ParseValue(text)
		if err != nil {
			t.Fatal(err)
		}
		unit := &Unit{Name: "a", Folders: []string{"groups/0"}}
		unit.Add("first", yaml.NewRNode(node), yaml.NewRNode(Map()))
		unit.Add("second", yaml.NewRNode(node))
		describe := func(unit *Unit) string {
			written, err := AppendDocuments(nil, unit.Objects())
			return fmt.Sprint(unit.Name, unit.Folders, unit.Components[1].Name, unit.Size(), string(written), err)
		}
		for _, unpack := range []func([]byte) *Unit{Unpack, memory.Unpack} {
			if got, want := describe(unpack(AppendPacked(nil, unit))), describe(unit); got != want {
				t.Errorf("got %s\nwant %s", got, want)
			}
		}
	}
}

func TestChanged(t *testing.T) {
	for _, test := range [][3]string{
		{"{a: 1, b: [x]}", "{b: [x], a: 1}", "null"},
		{"{a: 1, b: 2}", "{a: '1'}", `{"a":"1"}`},
		{"{a: [{b: 1, c: 1}, {b: 2}]}", "{a: [{b: 1, c: 2}, {b: 2}]}", `{"a":[{"c":2}]}`},
		{"{a: [x]}", "{a: [x, z], b: {}}", `{"a":["x","z"],"b":{}}`},
	} {
		before, _ := ParseValue(test[0])
		after, _ := ParseValue(test[1])
		if got, _ := AppendJSON(nil, Changed(before, after)); string(got) != test[2] {
			t.Errorf("from %s to %s: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}
