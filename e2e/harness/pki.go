package harness

import (
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

type (
	// CA is a certificate authority that lives in memory.
	CA = testenv.CA
	// KeyPair is a Secret's tls.crt and tls.key.
	KeyPair = testenv.KeyPair
)

// NewCA makes a self-signed authority.
func NewCA(t testing.TB, name string) *CA {
	t.Helper()
	return testenv.NewCA(t, name)
}
