package fleet_test

import "testing"

func TestAPlaceholderThatIsNotFilledGetsAWarning(t *testing.T) {
	const set = "operators: [{name: kserve}], tenants: [{name: t}], clusters: [{name: a}, {name: b}], "
	const admins = "{admins: [{kind: Group, name: $(tenantset.tenant)-admins}]}"
	wantProblem(t, set+"defaults: "+admins, "spec.defaults.admins[0].name: takes no placeholders")
	wantProblem(t, set+"defaults: {namespaceLabels: {a: $(tenantset.tenant)}}", "")
	wantProblem(t, set+"delivery: {flux: {sourceRef: {name: f}, path: $(tenantset.cluster)}}", "")
	wantProblem(t, set+"delegate: [admins]}\n---\n"+
		"{apiVersion: tenantset.dev/v1alpha1, kind: Tenant, metadata: {name: t}, spec: "+admins,
		"spec.admins[0].name: takes no placeholders")
}
