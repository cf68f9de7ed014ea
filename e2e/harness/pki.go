package harness

import (
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

// CA is a certificate authority that lives in memory.
type CA = testenv.CA

// NewCA makes a self-signed authority.
func NewCA(t testing.TB, name string) *CA {
	t.Helper()
	return testenv.NewCA(t, name)
}
