package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// outline lists all that a pool keeps of each node.
func outline(documents []Document) (lines []string) {
	var visit func(root, node *yaml.Node)
	visit = func(root, node *yaml.Node) {
		lines = append(lines, fmt.Sprintf("line %d: kind %d, style %d, %s %q, %d children",
			LineOf(root, node), node.Kind, node.Style, node.Tag, node.Value, len(node.Content)))
		for _, child := range node.Content {
			visit(root, child)
		}
	}
	for _, document := range documents {
		visit(document.Object.YNode(), document.Object.YNode())
	}
	return lines
}

func checkPoolAgreesWithLibrary(t rapid.TB, pool *Pool, text string) {
	want, wantErr := Parse("in.yaml", []byte(text))
	got, err := pool.Parse("in.yaml", []byte(text))
	if fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("%q: got the error %v, want %v", text, err, wantErr)
	}
	if difference := cmp.Diff(outline(want), outline(got)); difference != "" {
		t.Fatalf("%q:\n%s", text, difference)
	}
}

const blockSample = `# comment
---
a: b
"on": "no"
c:
  d: 'say "it''s: so"'
  e:
  - 1
  - - true
    - null
  - f: {}
    g: []
  - "h: i"
  - |-
    j
k: |
  l

   m
p:
    - --q
---
r: s
`

func TestRenderedOutputIsReadDirectly(t *testing.T) {
	files, _ := filepath.Glob("../../fixtures/*/expected.yaml")
	if len(files) == 0 {
		t.Fatal("there are no fixtures")
	}
	texts := map[string]string{"the sample": blockSample}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[file] = string(data)
	}
	pool := NewPool()
	for name, text := range texts {
		checkPoolAgreesWithLibrary(t, pool, text)
		if _, ok := pool.readDirectly("", text); !ok {
			t.Errorf("%s is left to the library", name)
		}
	}
}

// TestPoolReadsDamagedTextAsTheLibraryDoes stays near the texts that are read directly, which random bytes do not.
func TestPoolReadsDamagedTextAsTheLibraryDoes(t *testing.T) {
	insertions := []string{
		"", " ", "  ", "\n", "\n\n", " \n", "\t", "\r", "- ", "-", ":", ": ", "#", " #", "\n#\n", "'", `"`, `\`, "|", "&a ",
		"*a", "---\n", "...\n", "é", "0", "x", "? ", "<<: ", "kind: List\nitems: []\n",
	}
	pool := NewPool()
	for at := range len(blockSample) {
		for _, insertion := range insertions {
			checkPoolAgreesWithLibrary(t, pool, blockSample[:at]+insertion+blockSample[at:])
			checkPoolAgreesWithLibrary(t, pool, blockSample[:at]+insertion+blockSample[at+1:])
		}
	}
}

func TestPoolSharesEqualPartsAndKeepsTheirLines(t *testing.T) {
	for name, spec := range map[string]string{"block": "spec:\n  a: b\n", "flow": "spec:\n  {a: b}\n"} {
		documents, err := NewPool().Parse("", []byte("name: one\n"+spec+"---\nname: two\n"+spec))
		if err != nil {
			t.Fatal(err)
		}
		first, second := documents[0].Object.YNode(), documents[1].Object.YNode()
		if Get(first, "spec") != Get(second, "spec") {
			t.Errorf("%s: the specs are stored twice", name)
		}
		if line := LineOf(second, Get(second, "spec")); line != 7 {
			t.Errorf("%s: the second spec is on line %d", name, line)
		}
		if line := Get(Unpooled(documents[1].Object).YNode(), "spec", "a").Line; line != 7 {
			t.Errorf("%s: its unpooled value is on line %d", name, line)
		}
	}
}

func FuzzPoolParse(f *testing.F) {
	f.Add(blockSample)
	f.Add("a:\n" + strings.Repeat("- ", 2*MaxDepth) + "b\n")
	f.Add("kind: List\nitems:\n- a: &b c\n- d: *b\n")
	f.Fuzz(func(t *testing.T, text string) { checkPoolAgreesWithLibrary(t, NewPool(), text) })
}
