package main

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/input"
)

func TestFieldsHaveTheirOwnTypes(t *testing.T) {
	page := fieldReference(input.LoadSchema())
	for _, row := range []string{
		"| `ingressGateway` | [Workload](#workload) |", "| `viewers` | list of [Subject](#subject) |",
		"| `pullSecrets` | list of [NameReference](#namereference) |", "| `mode` | `None`, `Sidecar` |",
		"| `tolerations` | list of Kubernetes' Toleration |", "\n## Workload\n",
	} {
		if !strings.Contains(page, row) {
			t.Errorf("the page lacks %q", row)
		}
	}
}
