package render_test

import (
	"bytes"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/testenv"
)

// outputOf returns what a spec renders to.
func outputOf(t *testing.T, spec string) string {
	t.Helper()
	plan, err := prepareSpec(t, spec)
	testenv.Must(t, err)
	var out bytes.Buffer
	testenv.Must(t, plan.Write(&out))
	return out.String()
}

func checkRefused(t *testing.T, spec, want string) {
	t.Helper()
	if _, err := prepareSpec(t, spec); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngives %v\nwant %s", spec, err, want)
	}
}

func TestPlaceholdersAreFilledForEachNamespace(t *testing.T) {
	output := outputOf(t, `
  clusterID: dev
  operators:
    - name: seldon-core
      patches:
        - target: {kind: Deployment}
          patch: 'metadata: {annotations: {release: $(tenantset.labels.n), kept: $$(tenantset.namespace)}}'
  defaults:
    namespaceLabels: {own: $(tenantset.namespace)}
    namespaceAnnotations: {note: $(tenantset.cluster)/$(tenantset.tenant)}
    patches:
      - target: {kind: Deployment}
        patch: 'metadata: {annotations: {home: $(tenantset.namespace), pod: $(POD) $$(POD)}}'
      - target: {kind: Deployment, namespace: $(tenantset.tenant)}
        patch: '[{op: add, path: /metadata/annotations/first, value: $(tenantset.labels.n)}]'
  tenants: [{name: "no", labels: {"n": "010"}, namespaces: [{name: "no"}, {name: "123"}]}]
`)
	for want, count := range map[string]int{
		`own: "no"`: 1, `own: "123"`: 1, "note: dev/no": 2, `home: "no"`: 1, `home: "123"`: 1, `first: "010"`: 1,
		`release: "010"`: 2, "$(POD) $$(POD)": 2, "$(tenantset.": 2, "$$(tenantset.": 0,
	} {
		if got := strings.Count(output, want); got != count {
			t.Errorf("%s is there %d times, want %d", want, got, count)
		}
	}
}

func TestBadPlaceholdersAreRefused(t *testing.T) {
	patch := func(text string) string {
		return "patches: [{optional: true, target: {kind: Deployment}, patch: 'metadata: {labels: {" + text + "}}'}]"
	}
	for _, test := range []struct{ release, defaults, want string }{
		{"", "namespaceLabels: {a: $(tenantset.tennant)}", `defaults.namespaceLabels.a: "$(tenantset.tennant)" is not`},
		{"", "namespaceLabels: {a: x/$(tenantset.tenant)}", `namespaceLabels.a: "x/red" is not a valid label value`},
		{"", "namespaceAnnotations: {a: $(tenantset.cluster)}", "namespaceAnnotations.a: uses $(tenantset.cluster)"},
		{"", patch("a: $(tenantset.labels.ring)"), "patches[0]: uses the label ring, which tenant red does not have"},
		{"", patch("$(tenantset.tenant): a"), "patches[0]: has a placeholder in the key"},
		{patch("a: $(tenantset.labels.ring)"), "", "operators[0]: uses the label ring, which tenant red does not have"},
		{patch("a: $(tenantset.wached)"), "", `did you mean "watched"?`},
	} {
		checkRefused(t, "\n  operators: [{name: seldon-core, "+test.release+"}]\n  defaults: {"+test.defaults+
			"}\n  tenants: [{name: red}]\n", test.want)
	}
}
