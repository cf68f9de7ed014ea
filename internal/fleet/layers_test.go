package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
)

func TestEachLayerKnowsWhereItIsWritten(t *testing.T) {
	resolved, err := loadText(t, head+`  operators: [{name: kserve}]
  delegate: [quota]
  defaults: {class: small, quota: {pods: "1"}}
  classes: [{name: small, quota: {pods: "4"}}]
  tenants:
    - name: t
      namespaces:
        - name: own
          quota: {pods: "3"}
---
apiVersion: tenantset.dev/v1alpha1
kind: Tenant
metadata: {name: t}
spec:
  quota: {pods: "2", secrets: "2"}
`)
	if err != nil {
		t.Fatal(err)
	}
	namespace := resolved.Tenants[0].Namespaces[0]
	lines := map[fleet.Level]int{
		fleet.SpecLevel: 4, fleet.DefaultsLevel: 7, fleet.ClassLevel: 8, fleet.TenantLevel: 10,
		fleet.TenantDocumentLevel: 19, fleet.NamespaceLevel: 13,
	}
	var levels []fleet.Level
	for _, layer := range namespace.Layers {
		levels = append(levels, layer.Level)
		if _, line := resolved.Position(layer.At.Child("quota")); line != lines[layer.Level] {
			t.Errorf("the quota of level %d is on line %d, want %d", layer.Level, line, lines[layer.Level])
		}
	}
	if len(levels) != len(lines) || !slices.IsSorted(levels) {
		t.Errorf("the chain has the levels %v", levels)
	}
	if got := fmt.Sprint(namespace.Quota.Pods(), namespace.Quota.Name("secrets", "")); got != "3 2" {
		t.Errorf("pods and secrets are %s, want 3 from the namespace and 2 from the document", got)
	}
}

func BenchmarkLoad10000Tenants(b *testing.B) {
	var text strings.Builder
	text.WriteString(head + "  operators: [{name: modelmesh}]\n  mesh: {mode: Sidecar}\n  tenants:\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "    - {name: t%d, admins: [{kind: Group, name: g}], quota: {requests.cpu: '20'}}\n", i)
	}
	builtins, err := profiles.Builtin()
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		documents, err := manifest.Parse("set.yaml", []byte(text.String()))
		if err == nil {
			_, err = fleet.Load(documents, builtins)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
