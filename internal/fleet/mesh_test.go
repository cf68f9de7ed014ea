package fleet_test

import (
	"fmt"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
)

// The errors that one small file can show are in fixtures/invalid-mesh, invalid-knative and invalid-shares.
func TestMeshProblems(t *testing.T) {
	builtins, err := profiles.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	knative := func(localCalls string) string {
		return "operators: [{name: kserve}], mesh: {mode: Sidecar, knative: {localCalls: " + localCalls + "}}, "
	}
	sharing := func(share string) string {
		return "tenants: [{name: a, shares: [{name: s, operator: kserve, " + share + "}]}, {name: b}]"
	}
	var many []string
	for i := range 1501 {
		many = append(many, fmt.Sprintf("{name: t%d}", i))
	}
	resolved := "tenants: [" + strings.Join(many, ", ") + "]"
	for _, test := range []struct{ name, spec, warning, failure string }{
		{
			name: "share behind a closed activator",
			spec: knative("None") + sharing("with: [{tenant: b}]"), warning: "through the activator",
		},
		{
			name: "one model behind the activator", warning: "through the activator",
			spec: knative("OwnTenantBestEffort") + sharing("podLabels: {app: m}, with: [{tenant: b}]"),
		},
		{name: "share behind an open activator", spec: knative("AnyTenant") + sharing("with: [{tenant: b}]")},
		{name: "share with the gateway", spec: knative("None") + sharing("with: [{gateway: true}]")},
		{
			name: "two local gateways",
			spec: knative("None") + "tenants: [{name: a, namespaceOwner: Kubeflow}, {name: b}]", warning: "localGateway",
		},
		{
			name: "Kubeflow without a mesh",
			spec: "operators: [{name: kserve}], tenants: [{name: a, namespaceOwner: Kubeflow}]", warning: "only NetworkPolicy",
		},
		{
			name: "unknown controller",
			spec: "operators: [{name: kuberay, install: External}], tenants: [{name: a}]", warning: "externalController",
		},
		{
			name: "every host's suffix",
			spec: knative("OwnTenantBestEffort") + "tenants: [{name: local}]", failure: "end in .local",
		},
		{name: "that name where no host counts", spec: knative("None") + "tenants: [{name: local}]"},
		{
			name: "names that Istio confuses",
			spec: knative("None") + "tenants: [{name: sa}, {name: ns}]", failure: "would mistake for",
		},
		{name: "one of those names", spec: knative("None") + "tenants: [{name: sa}]"},
		{name: "too many for one unit", spec: knative("OwnTenantBestEffort") + resolved, failure: "more than 1500"},
		{name: "as many where nothing grows", spec: knative("None") + resolved},
		{
			name: "meshed without a mesh", failure: "mesh.mode is None",
			spec: "operators: [{name: kserve}], mesh: {knative: {meshed: true, localCalls: None}}, tenants: [{name: a}]",
		},
		{
			name: "account without a mesh", failure: "cannot match ServiceAccounts",
			spec: "operators: [{name: kserve}], " + sharing("with: [{namespace: b, serviceAccount: api}]"),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec: {" + test.spec + "}"
			documents, err := manifest.Parse("test.yaml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			var warning, failure string
			if resolved, err := fleet.Load(documents, builtins); err != nil {
				failure = err.Error()
			} else {
				warning = resolved.Warnings.Error()
			}
			for _, pair := range [][2]string{{warning, test.warning}, {failure, test.failure}} {
				if got, want := pair[0], pair[1]; !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
}
