package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

// MermaidErrors gives named diagrams to Mermaid's own parser, and returns its error for each that it refuses.
func MermaidErrors(t testing.TB, diagrams map[string]string) map[string]string {
	t.Helper()
	installed := filepath.Join(programsFolder(t), "mermaid")
	if _, err := os.Stat(installed); err != nil {
		t.Fatalf("%v; `make e2e` installs the programs that these tests need", err)
	}
	input, err := json.Marshal(diagrams)
	Must(t, err)
	// A script that is given as text imports from the working folder, and a file from its own.
	script := ReadFile(t, filepath.Join(testenv.Root(t), "e2e", "mermaid", "parse.mjs"))
	output := Command{Dir: installed, Stdin: string(input)}.Output(t, "node", "--input-type=module", "--eval", script)
	var refused map[string]string
	Must(t, json.Unmarshal([]byte(output), &refused))
	return refused
}
