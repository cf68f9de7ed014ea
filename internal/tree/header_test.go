package tree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/tree"
)

// No record lists a component in a folder, so only its banner says that it is ours.
func groupedSet(text string) tree.Render { return sampleSet(text, []string{"groups/1/a"}, "a") }

func editGroupFile(t *testing.T, edit func(string) string) (dir, file string) {
	t.Helper()
	dir = t.TempDir()
	write(t, dir, groupedSet("old"))
	file = filepath.Join(dir, "tenants", "a", "groups", "1", "a.yaml")
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(file, []byte(edit(string(text))), 0o600))
	return dir, file
}

func TestAFileThatWasSavedAgainIsCurrentAndStillOurs(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"licence":         func(text string) string { return "# Copyright\n#\n# Licensed.\n\n" + text },
		"marker":          func(text string) string { return "---\n" + text },
		"byte order mark": func(text string) string { return "\uFEFF" + text },
		"CRLF":            func(text string) string { return strings.ReplaceAll("# Copyright\n"+text, "\n", "\r\n") },
		"blank last line": func(text string) string { return text + "\n" },
		"trailing spaces": func(text string) string { return strings.ReplaceAll(text, "\n", "  \n") },
		"inline comment":  func(text string) string { return strings.Replace(text, "ConfigMap", "ConfigMap # ours", 1) },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	} {
		t.Run(name, func(t *testing.T) {
			dir, file := editGroupFile(t, edit)
			if changes, err := tree.Check(t.Context(), dir, groupedSet("old")); err != nil || len(changes) > 0 {
				t.Errorf("the check finds %v, %v", changes, err)
			}
			write(t, dir, groupedSet("new"))
			text, err := os.ReadFile(file)
			testenv.Must(t, err)
			if !strings.Contains(string(text), "new") ||
				strings.Contains(string(text), "Copyright") != strings.Contains(edit(""), "Copyright") {
				t.Errorf("the file has become:\n%s", text)
			}
		})
	}
}

func TestACommentHidesNoContent(t *testing.T) {
	dir, _ := editGroupFile(t, func(text string) string {
		return strings.Replace(text, "\n", "\n# note\u2028data: {}\n", 1)
	})
	if changes, err := tree.Check(t.Context(), dir, groupedSet("old")); err != nil || len(changes) != 1 {
		t.Errorf("the check finds %v, %v", changes, err)
	}
}

func TestAStringThatLostItsQuotesIsAChange(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, groupedSet("no"))
	file := filepath.Join(dir, "tenants", "a", "groups", "1", "a.yaml")
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	testenv.Must(t, os.WriteFile(file, []byte(strings.ReplaceAll(string(text), `"no"`, "no")), 0o600))
	if changes, err := tree.Check(t.Context(), dir, groupedSet("no")); err != nil || len(changes) != 1 {
		t.Errorf("the check finds %v, %v", changes, err)
	}
}
