package diag_test

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
)

func source(file, text string) diag.Source {
	return diag.Source{File: file, Root: yaml.MustParse(text).YNode()}
}

func TestAPathLeadsToItsLine(t *testing.T) {
	set := source("set.yaml", `spec:
  tenants:
    - name: a
    - name: b
      quota:
        requests.cpu: 1
        "odd].key": 2
        "0": 3
`)
	own := source("b.yaml", "kind: Tenant\nspec:\n  admins:\n    - {}\n    - {}\n")
	tenant := diag.Spec("tenants").Index(1)
	delegated := tenant.WrittenAt(own, diag.Spec())
	for want, at := range map[string]*diag.Path{
		"set.yaml:4: spec.tenants[1]":                     tenant,
		"set.yaml:6: spec.tenants[1].quota[requests.cpu]": tenant.Child("quota", "requests.cpu"),
		"set.yaml:7: spec.tenants[1].quota[odd].key]":     tenant.Child("quota", "odd].key"),
		"set.yaml:8: spec.tenants[1].quota.0":             tenant.Child("quota", "0"),
		"set.yaml:4: spec.tenants[1].etcd.quota":          tenant.Child("etcd", "quota"),
		"set.yaml:2: spec.tenants[2].name":                diag.Spec("tenants").Index(2).Child("name"),
		"b.yaml:5: spec.admins[1].name":                   delegated.Child("admins").Index(1).Child("name"),
	} {
		if got := (diag.Problems{diag.Errorf(at, "", "is wrong")}).Locate(set).Error(); got != want+": is wrong" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := delegated.Child("admins").String(); got != "spec.tenants[1].admins" {
		t.Errorf("a delegated field reads as %s, which does not tell tenants apart", got)
	}
}

func TestProblemsAreGivenOnceAndInTheOrderOfTheFile(t *testing.T) {
	var found diag.Collector
	for _, namespace := range []string{"a", "b"} {
		found.WarnOnce(diag.NewPath("second"), "", "harms %s", namespace)
		found.Fail(diag.NewPath("first"), "fix it", "is wrong")
	}
	got := found.Problems.Locate(source("f", "first: 1\nsecond: 2\n"))
	if want := "f:1: first: is wrong; fix it\nf:2: second: harms a"; got.Error() != want || !got[1].Warning {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
