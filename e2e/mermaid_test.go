package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

var mermaidBlock = regexp.MustCompile("(?s)```mermaid\n(.*?)```")

// mermaidKeywords names everything that `describe` draws after a word of Mermaid's own.
const mermaidKeywords = `
operators: [{name: style, profile: modelmesh}, {name: click, profile: kserve}]
etcd: [{name: class, managed: {}, restart: Reloader}]
clusters: [{name: end}, {name: subgraph}, {name: direction}]
defaults: {operators: [{name: style}, {name: click}]}
tenants: [{name: end}, {name: graph}, {name: a--x}, {name: b--o}, {name: "1"}, {name: flowchart}, {name: href}]
`

// TestMermaidParsesEveryDiagram takes the diagrams of the manual, and those that `describe` draws.
func TestMermaidParsesEveryDiagram(t *testing.T) {
	t.Parallel()
	root := testenv.Root(t)
	const broken = "a broken diagram"
	diagrams := map[string]string{broken: "flowchart LR\n  a[\"no end\" --> b\n"}
	addBlocks := func(name, markdown string) {
		for i, match := range mermaidBlock.FindAllStringSubmatch(markdown, -1) {
			diagrams[fmt.Sprintf("%s, diagram %d", name, i+1)] = match[1]
		}
	}
	addBlocks("README.md", harness.ReadFile(t, filepath.Join(root, "README.md")))
	for name, page := range testenv.Files(t, filepath.Join(root, "docs")) {
		addBlocks("docs/"+name, page)
	}
	describe := func(stdin string, args ...string) string {
		return harness.Command{Stdin: stdin}.Output(t, suite.Binary(t), append([]string{"describe"}, args...)...)
	}
	fixtures, err := filepath.Glob(filepath.Join(root, "fixtures", "*", "tenantset.yaml"))
	harness.Must(t, err)
	for _, file := range fixtures {
		if name := filepath.Base(filepath.Dir(file)); !strings.HasPrefix(name, "invalid-") {
			diagrams["fixtures/"+name] = describe("", file, "--format", "mermaid")
		}
	}
	keywords := tenantSetOf("keywords", mermaidKeywords)
	diagrams["keywords"] = describe(keywords, "-", "--format", "mermaid")
	addBlocks("keywords as text", describe(keywords, "-"))
	for _, name := range []string{
		"docs/concepts/overview.md, diagram 1", "fixtures/company", "keywords as text, diagram 1",
	} {
		if diagrams[name] == "" {
			t.Errorf("found nothing for %s", name)
		}
	}

	refused := harness.MermaidErrors(t, diagrams)
	if refused[broken] == "" {
		t.Error("the parser accepts " + broken)
	}
	delete(refused, broken)
	for name, message := range refused {
		t.Errorf("%s: %s\n%s", name, message, diagrams[name])
	}
}
