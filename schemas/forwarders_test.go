package schemas_test

import (
	"fmt"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas"
)

//nolint:staticcheck // The deprecated fields are what is tested.
func TestLoadFillsTheReleasedPaths(t *testing.T) {
	documents, err := manifest.Parse("", []byte(`{apiVersion: tenantset.dev/v1alpha1, kind: TenantSet,
  metadata: {name: ml}, spec: {operators: [{name: own}], tenants: [{name: a, namespaces: [{name: b}], patches: []}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	builtins := map[string]schemas.BuiltinProfile{"own": {Profile: schemas.Profile{ExternalOnly: true}}}
	resolved, err := schemas.Load(documents, builtins)
	if err != nil {
		t.Fatal(err)
	}
	tenant := resolved.Tenant("a")
	namespace := tenant.Namespaces[0]
	got := fmt.Sprint(
		resolved.Releases[0].Path, tenant.Path, tenant.PatchesPath, namespace.Path, namespace.Operators[0].Path)
	want := "spec.operators[0] spec.tenants[0] spec.tenants[0].patches spec.tenants[0].namespaces[0] spec.operators[0]"
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
