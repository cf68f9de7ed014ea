package cli_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the fixtures' expected files")

// TestFixtures renders each folder of fixtures/. One whose name begins with
// "invalid-" must fail with errors.txt. Any other must give expected.yaml, and
// warnings.txt if it warns, and delivery.yaml if it has that unit. One with
// several clusters has expected-CLUSTER.yaml for some of them, and all are validated.
func TestFixtures(t *testing.T) {
	root := filepath.Join(testenv.Root(t), "fixtures")
	entries, err := os.ReadDir(root)
	if err != nil || len(entries) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			t.Chdir(filepath.Join(root, entry.Name()))
			var stdout, stderr bytes.Buffer
			path := "tenantset.yaml"
			if _, err := os.Stat("tenants"); err == nil {
				path = "."
			}
			command := "render"
			if text, _ := os.ReadFile("tenantset.yaml"); bytes.Contains(text, []byte("\n  clusters:")) {
				command = "validate"
				compareClusters(t, path)
			}
			code := cli.Run(t.Context(), []string{command, path}, nil, &stdout, &stderr)
			wantCode, diagnostics := 0, "warnings.txt"
			if strings.HasPrefix(entry.Name(), "invalid-") {
				wantCode, diagnostics = 2, "errors.txt"
			}
			if code != wantCode {
				t.Fatalf("exit code %d, want %d\n%s", code, wantCode, &stderr)
			}
			if code == 0 {
				checkStrict(t, path)
			}
			if compareWithFile(t, diagnostics, stderr.String()); command == "validate" {
				return
			}
			compareWithFile(t, "expected.yaml", stdout.String())
			stdout.Reset()
			cli.Run(t.Context(), []string{"render", "tenantset.yaml", "--only", "delivery"}, nil, &stdout, &stderr)
			compareWithFile(t, "delivery.yaml", stdout.String())
		})
	}
}

func compareClusters(t *testing.T, path string) {
	t.Helper()
	files, _ := filepath.Glob("expected-*.yaml")
	for _, file := range files {
		var stdout bytes.Buffer
		cluster := strings.TrimSuffix(strings.TrimPrefix(file, "expected-"), ".yaml")
		cli.Run(t.Context(), []string{"render", path, "--cluster", cluster}, nil, &stdout, io.Discard)
		compareWithFile(t, file, stdout.String())
	}
}

// checkStrict expects a warning only of a fixture that says in a comment that it is there to show one.
func checkStrict(t *testing.T, path string) {
	t.Helper()
	text, err := os.ReadFile("tenantset.yaml")
	testenv.Must(t, err)
	want := 0
	if showsWarning.Match(text) {
		want = 1
	}
	var output bytes.Buffer
	if code := cli.Run(t.Context(), []string{"validate", "--strict", path}, nil, &output, &output); code != want {
		t.Errorf("validate --strict exits %d, want %d\n%s", code, want, &output)
	}
}

// compareWithFile takes a missing file for empty text.
func compareWithFile(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		err := os.RemoveAll(name)
		if got != "" {
			err = os.WriteFile(name, []byte(got), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(name)
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	if string(want) != got {
		t.Errorf("%s differs (-want +got); if that is meant, run the test with -update:\n%s",
			name, cmp.Diff(string(want), got))
	}
}
