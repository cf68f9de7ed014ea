package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// ManualPage returns the text of the page with this file name, whichever folder of docs/ holds it.
func ManualPage(t testing.TB, name string) string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(Root(t), "docs", "*", name))
	Must(t, err)
	if len(found) != 1 {
		t.Fatalf("docs/ has %d pages named %s, want 1", len(found), name)
	}
	text, err := os.ReadFile(found[0])
	Must(t, err)
	return string(text)
}
