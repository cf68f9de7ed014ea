package fleet_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator/profiles"
)

const head = "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec:\n"

func loadText(t *testing.T, text string) (*fleet.Fleet, error) {
	t.Helper()
	documents, err := manifest.Parse("set.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	builtins, err := profiles.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return fleet.Load(documents, builtins)
}

func TestTheNearerValueWins(t *testing.T) {
	resolved, err := loadText(t, head+`
  operators:
    - {name: modelmesh, replicas: 2, env: {A: release, B: release}}
    - {name: seldon-core}
  defaults:
    operators: [{name: modelmesh}, {name: seldon-core}]
    admins: [{kind: Group, name: platform}]
    quota: {pods: "1", secrets: "1", services: "1"}
  tenants:
    - name: t
      admins: [{kind: Group, name: team}, {kind: Group, name: platform}]
      quota: {pods: "2", secrets: "2"}
      namespaces:
        - {name: inherits}
        - {name: overrides, quota: {pods: "3"}, operators: [{name: modelmesh, env: {B: own}}]}
        - {name: none, operators: [], state: Retired}
`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for namespace := range resolved.Namespaces() {
		line := []string{
			fmt.Sprint(namespace.Name, " ", namespace.State,
				" ", namespace.Quota.Pods(), namespace.Quota.Name("secrets", ""), namespace.Quota.Name("services", "")),
		}
		for _, operator := range namespace.Operators {
			line = append(line, fmt.Sprint(operator.Release.Name, operator.Tuning.Env))
		}
		got = append(got, strings.Join(line, " "))
	}
	got = append(got, fmt.Sprint(resolved.Tenants[0].Admins))
	want := `inherits Active 2 2 1 modelmeshmap[A:release B:release] seldon-coremap[]
overrides Active 3 2 1 modelmeshmap[A:release B:own]
none Retired 2 2 1
[{Group platform } {Group team }]`
	if strings.Join(got, "\n") != want {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), want)
	}
}

// TestATenantsTextCannotEscape covers the values that become part of a path, an expression, a JSON string or an
// argument.
func TestATenantsTextCannotEscape(t *testing.T) {
	const set = head + `
  clusterID: c
  images: {tenantset: registry.example.com/tenantset:v1}
  operators: [{name: modelmesh}]
  etcd:
    - {name: main, endpoints: ["https://e:2379"], adminSecretRef: {name: a},
       credentials: {certManager: {issuerRef: {name: i}}}, restart: None}
  defaults: {etcd: {cluster: main}}
  tenants: [{name: other}, {TENANT}]
`
	for _, tenant := range []string{
		"name: TEXT", "name: t, renamedFrom: TEXT", "name: t, namespaces: [{name: TEXT}]", "name: t, etcd: {prefix: TEXT}",
		"name: t, operators: [{name: modelmesh, version: TEXT}]", "name: t, operators: [{name: modelmesh, env: {TEXT: a}}]",
		"name: t, admins: [{kind: ServiceAccount, name: TEXT}]", "name: t, namespaceLabels: {a: TEXT}",
	} {
		with := func(text string) error {
			_, err := loadText(t, strings.Replace(set, "TENANT", strings.Replace(tenant, "TEXT", fmt.Sprintf("%q", text), 1), 1))
			return err
		}
		if err := with("plain"); err != nil {
			t.Errorf("%s refuses plain text: %v", tenant, err)
		}
		for _, text := range []string{
			"../up", `a", "b": "`, "a' || true || '", "--flag", "a\nb", "$(HOME)", "${x}", "{{ .x }}",
		} {
			if with(text) == nil {
				t.Errorf("%s accepts %q", tenant, text)
			}
		}
	}
}

func TestTenantsPastTheLimitAreRefused(t *testing.T) {
	list := func(count int) string {
		return head + "  tenants:\n" + strings.Repeat("  # one more\n  - name: a\n    admins:\n    - {}\n", count) +
			"  operators:\n  - name: modelmesh\n"
	}
	inJSON := func(count int) string {
		return `{"kind": "TenantSet", "spec": {"tenants": [` +
			strings.Repeat(`{"name": "a\"}{", "admins": [{}]},`, count-1) + `{}], "operators": [{}]}}`
	}
	count := func(text string) error { return input.CheckLimits("set.yaml", []byte(text)) }
	if err := errors.Join(count(list(input.MaxTenants)), count(inJSON(input.MaxTenants))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	_, inFlowStyle := loadText(t, head+"  tenants: ["+strings.Repeat("{},", input.MaxTenants+1)+"]")
	for _, err := range []error{count(list(input.MaxTenants + 1)), count(inJSON(input.MaxTenants + 1)), inFlowStyle} {
		if err == nil || !strings.Contains(err.Error(), "spec.tenants: has 50001 tenants, and the limit is 50000") {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestNamespacesPastTheLimitAreRefused(t *testing.T) {
	_, err := loadText(t, head+"  tenants: [{name: a, namespaces: ["+strings.Repeat("{},", 1001)+"]}]")
	if err == nil ||
		!strings.Contains(err.Error(), "spec.tenants[0].namespaces: has 1001 namespaces, and the limit is 1000") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestATagDoesNotMakeABoolean(t *testing.T) {
	const set = "operators: [{name: kserve}], tenants: [{name: t, fenceLabelSet: %s}]"
	wantProblem(t, fmt.Sprintf(set, "!!bool 1"), "spec.tenants[0].fenceLabelSet: must be true or false")
	wantProblem(t, fmt.Sprintf(set, "False"), "")
}
