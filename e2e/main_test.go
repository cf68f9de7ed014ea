// Package e2e tests tenantset against real servers and hosts. It is one
// package so that everything is linked, built and started once.
package e2e

import (
	"fmt"
	"os"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
)

var suite = harness.NewSuite()

func TestMain(m *testing.M) {
	code := m.Run()
	if err := suite.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}
