package validate_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

// example is a TenantSet, and the one problem that it has.
type example struct {
	// release, tenant and spec are more fields of a Seldon release, of the tenant red, and of spec.
	release, tenant, spec string
	// operators stands in for that release, and team is the spec of red's Tenant document.
	operators, team string
	// refusal or warning is parts of the problem's text, separated by "...". With neither, there is no problem.
	refusal, warning string
}

const sharedEtcd = `clusterID: c, images: {tenantset: "r.example.com/t:v1"}, defaults: {etcd: {cluster: main}},
  etcd: [{name: main, endpoints: ["ENDPOINT"], adminSecretRef: {name: admin}, restart: Reloader,
    credentials: {certManager: {issuerRef: {name: clients}}}}]`

func onEtcd(endpoint string) string { return strings.Replace(sharedEtcd, "ENDPOINT", endpoint, 1) }

const modelMesh = "{name: modelmesh}"

func (e example) text() string {
	if e.operators == "" {
		e.operators = "{name: seldon-core, " + e.release + "}"
	}
	text := "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\n" +
		"spec: {operators: [" + e.operators + "], tenants: [{name: red, " + e.tenant + "}, {name: blue}], " + e.spec + "}\n"
	if e.team != "" {
		text += "---\napiVersion: tenantset.dev/v1alpha1\nkind: Tenant\nmetadata: {name: red}\nspec: {" + e.team + "}\n"
	}
	return text
}

func problemsOf(t *testing.T, text string) diag.Problems {
	t.Helper()
	documents, err := manifest.Parse("set.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plans, err := render.PrepareAll(render.Input{Documents: documents})
	if err != nil {
		return diag.ProblemsOf(err)
	}
	return plans.Warnings()
}

func checkExamples(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			problems, want := problemsOf(t, e.text()), e.refusal+e.warning
			matches := len(problems) == min(len(want), 1) && (problems.Err() != nil) == (e.refusal != "")
			for part := range strings.SplitSeq(want, "...") {
				matches = matches && strings.Contains(problems.Error(), part)
			}
			if !matches {
				t.Errorf("got %q, with an error: %t\nwant once %q", problems.Error(), problems.Err() != nil, want)
			}
		})
	}
}

func patchOf(kind, patch string) string {
	return "patches: [{target: {kind: " + kind + "}, patch: '" + patch + "'}]"
}

func inManager(fields string) string {
	return "spec: {template: {spec: {containers: [{name: manager, " + fields + "}]}}}"
}
