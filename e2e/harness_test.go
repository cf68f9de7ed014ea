package e2e

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
)

// Every "the server accepts it" in this package is worth only as much as this test.
func TestClusterRefusesUnknownFields(t *testing.T) {
	cluster := suite.Cluster(t)
	for _, object := range harness.Parse(t, `
{apiVersion: v1, kind: ConfigMap, metadata: {name: strict, namespace: default}, misspelt: {}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: strict, namespace: default}, spec: {misspelt: {}}}
`) {
		if err := cluster.TryApply(t, object); err == nil || !strings.Contains(err.Error(), "misspelt") {
			t.Errorf("%s: want an error about the unknown field, got %v", harness.Describe(object), err)
		}
	}
}
