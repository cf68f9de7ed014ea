package cli_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv"
)

// TestDocs runs the examples of README.md and docs/.
//
// A yaml block is checked by checkExample. A page's sh blocks run in order, in a
// copy of the repository's examples. Each command must succeed, or end with the
// comment "# exit N". A text or mermaid block right below is lines that the
// output holds, with "..." for what is left out. A block that needs a cluster or
// another program has "<!-- run by TestName -->" above it. Here only the block's
// tenantset commands and flags are checked, and that the test exists: not that it
// reads the page, so one that has its own copy of the commands can drift from it.
// A block that no test can run has the line "*Not tested: WHY*" above it.
func TestDocs(t *testing.T) {
	root := testenv.Root(t)
	tests := testNames(t, root)
	for _, page := range allPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := copyOfExamples(t, root)
			for _, block := range blocksOf(string(text)) {
				if err := checkBlock(t, block, root, dir, tests); err != nil {
					t.Errorf("%s:%d: %v", page, block.line, err)
				}
			}
		})
	}
}

// allPages returns the paths of the README, the manual's index and its pages.
func allPages(t *testing.T) []string {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*", "*.md"))
	if len(pages) == 0 {
		t.Fatal("docs/ has no pages")
	}
	return append(pages, filepath.Join(root, "README.md"), filepath.Join(root, "docs", "README.md"))
}

func checkBlock(t *testing.T, block block, root, dir string, tests map[string]bool) error {
	switch {
	case block.coveredBy != "" && !tests[block.coveredBy]:
		return fmt.Errorf("there is no test %s", block.coveredBy)
	case block.coveredBy != "", block.untested:
		return checkCommandLines(block.text)
	case block.language == "yaml":
		return checkExample(block.text, dir)
	case block.language == "sh":
		return runBlock(t, block, root, dir)
	case block.language == "text", block.language == "mermaid", block.language == "json", block.language == "go":
		return nil
	}
	return fmt.Errorf("no test runs a block of language %q; use sh, yaml or text", block.language)
}

// prelude has go work in the real repository, whose build is cached. It keeps
// make to a dry run, since its targets include this test.
const prelude = `set -euo pipefail
go() { GOBIN="$PWD/bin" command go -C "$ROOT" "$@"; }
make() { command make -n -C "$ROOT" "$@" MAKE=true >/dev/null; }
`

var inputWarning = regexp.MustCompile(`^warning: \S+:\d+: `)

var expectedExit = regexp.MustCompile(`(?m)\s+# exit (\d)\b.*$`)

func runBlock(t *testing.T, block block, root, dir string) error {
	script := expectedExit.ReplaceAllString(block.text,
		` && code=0 || code=$$?; [ $$code = $1 ] || { echo "exit $$code, want $1"; exit 1; }`)
	command := exec.CommandContext(t.Context(), "bash", "-c", prelude+script)
	command.Dir = dir
	// No example may reach the developer's own cluster or Git settings.
	command.Env = append(os.Environ(), "ROOT="+root,
		"KUBECONFIG="+os.DevNull, "GIT_CONFIG_GLOBAL="+os.DevNull, "TMPDIR="+t.TempDir())
	if program := otherProgram.FindStringSubmatch(block.text); program != nil {
		return fmt.Errorf("needs %s; name the test that runs it in a line <!-- run by TestName --> above the block",
			program[1])
	}
	output, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w\n%s\n%.2000s", err, block.text, output)
	}
	// A fixture answers for its own warnings.
	for line := range strings.Lines(string(output)) {
		if inputWarning.MatchString(line) && !strings.Contains(line, "fixtures/") &&
			!strings.Contains(block.output, "warning") {
			return fmt.Errorf("gets a warning that the page does not show: %s", line)
		}
	}
	rest := strings.Join(strings.Fields(string(output)), " ")
	for line := range strings.Lines(block.output) {
		for part := range strings.SplitSeq(line, "...") {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.Join(strings.Fields(part), " ")); !found {
				return fmt.Errorf("the output lacks %q, or has it earlier:\n%.6000s", part, output)
			}
		}
	}
	return nil
}

var (
	otherProgram = regexp.MustCompile(
		`(?m)(?:^|[|(;&])\s*(kubectl|kustomize|kpt|helm|flux|argocd|docker|podman|etcdctl|curl|gh|git clone|tenantset etcd|` +
			`tenantset status|tenantset .*--live) `)
	commandLine = regexp.MustCompile(`(?m)(?:^|[|(;&])\s*tenantset ([^|;&<>#)\n]*)`)
)

func checkCommandLines(script string) error {
	var errs []error
	for _, match := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		command, args, err := cli.NewRootCommand().Find(strings.Fields(match[1]))
		if err == nil {
			err = command.ParseFlags(args)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func copyOfExamples(t *testing.T, root string) string {
	dir := t.TempDir()
	for _, folder := range []string{"fixtures", "kustomize-plugin"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var testFunction = regexp.MustCompile(`(?m)^func ((?:Test|Benchmark|Fuzz|Example)\w*)\(`)

func testNames(t *testing.T, root string) map[string]bool {
	names := map[string]bool{}
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := os.ReadFile(file)
		for _, match := range testFunction.FindAllSubmatch(source, -1) {
			names[string(match[1])] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}
