package main

import (
	"os"
	"testing"
)

func TestThePageIsCurrent(t *testing.T) {
	if written, err := os.ReadFile("../../../docs/reference/audit-rules.md"); err != nil || string(written) != page() {
		t.Errorf("docs/reference/audit-rules.md is stale; run make generate (%v)", err)
	}
}
