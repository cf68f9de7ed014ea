package render_test

import (
	"fmt"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
)

const setHead = "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec:\n"

// An operator whose webhook is for every namespace but the one with a certain tenant label.
const pickyInstall = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: widgets, namespace: system}
spec:
  selector: {matchLabels: {app: widgets}}
  template: {metadata: {labels: {app: widgets}}, spec: {containers: [{name: manager, image: widgets:1}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: widgets}
webhooks:
- name: widgets.example.com
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {url: "https://widgets.example.com"}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
  namespaceSelector: {matchExpressions: [{key: tenantset.dev/tenant, operator: NotIn, values: [monitoring]}]}
`

type oneInstall string

func (text oneInstall) Load(string) ([]manifest.Document, error) {
	return manifest.Parse("", []byte(text))
}

func prepareSpec(t *testing.T, spec string) (*render.Plan, error) {
	documents, err := manifest.Parse("set.yaml", []byte(setHead+spec))
	testenv.Must(t, err)
	return render.Prepare(render.Input{Documents: documents, Sources: oneInstall(pickyInstall)})
}

func TestATenantsErrorIsFoundWhateverTenantsComeBefore(t *testing.T) {
	for _, tenants := range []string{"{name: monitoring}", "{name: fraud}, {name: monitoring}, {name: search}"} {
		_, err := prepareSpec(t, "  operators: [{name: widgets, source: widgets.yaml, watch: {env: W}, reviewed: true}]\n"+
			"  tenants: ["+tenants+"]")
		if want := "widgets would check nothing in monitoring"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: got %v, want %q", tenants, err, want)
		}
	}
}

// manyTenants fill several blocks of the store and several batches of the audit.
func manyTenants() string {
	var tenants strings.Builder
	for number := range 150 {
		fmt.Fprintf(&tenants, "{name: t%03d}, ", number)
	}
	return "  operators: [{name: seldon-core}]\n  tenants: [" + tenants.String() + "]\n"
}

func TestAPatchForAllIsAuditedInEveryTenant(t *testing.T) {
	// The patch changes the same object in all tenants, and a later one undoes the harm in all but the last.
	_, err := prepareSpec(t, manyTenants()+`  defaults:
    patches:
    - target: {kind: NetworkPolicy, name: tenantset}
      patch: '[{op: add, path: /spec/ingress/-, value: {from: [{namespaceSelector: {}}]}}]'
    - target: {kind: NetworkPolicy, name: tenantset, namespace: "t(0..|1[0-3].|14[0-8])"}
      optional: true
      patch: '[{op: remove, path: /spec/ingress/1}]'`)
	if err == nil || !strings.Contains(err.Error(), "breaks isolation") || !strings.Contains(err.Error(), "t149") {
		t.Errorf("got %v", err)
	}
}

func TestStoredUnitsAreThoseThatAreMadeOnDemand(t *testing.T) {
	plan, err := prepareSpec(t, manyTenants())
	testenv.Must(t, err)
	var got strings.Builder
	testenv.Must(t, plan.Write(&got))

	documents, err := manifest.Parse("set.yaml", []byte(setHead+manyTenants()))
	testenv.Must(t, err)
	onDemand, err := render.Prepare(render.Input{Documents: documents, Only: []string{manifest.SharedUnit}})
	testenv.Must(t, err)
	asText, err := render.Prepare(render.Input{Documents: documents, Form: render.Text})
	testenv.Must(t, err)
	var text strings.Builder
	testenv.Must(t, asText.Write(&text))
	if text.String() != got.String() {
		t.Error("units that were kept as text differ from those that were kept as objects")
	}
	var want []byte
	for _, name := range plan.Selected {
		unit, err := onDemand.Unit(name)
		testenv.Must(t, err)
		want, err = manifest.AppendDocuments(want, unit.Objects())
		testenv.Must(t, err)
	}
	if got.String() != string(want) || !strings.Contains(got.String(), "t149") {
		t.Error("the stream differs from the units")
	}
}
