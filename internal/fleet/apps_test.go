package fleet_test

import (
	"strings"
	"testing"
)

// wantProblem checks that a spec, written as the fields of a flow mapping, has just one problem, or for "" none.
func wantProblem(t *testing.T, spec, want string) {
	t.Helper()
	_, got := loadClusters(t, "  {"+spec+"}")
	if !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "\n") {
		t.Errorf("%s\ngives:\n%s\nwant just %q", spec, got, want)
	}
}

func TestAppsWarnUntilDeliveryIsPrepared(t *testing.T) {
	const set = "operators: [{name: kserve}], tenants: [{name: t}], "
	const apps = "defaults: {apps: [{name: a, repoURL: 'https://git.example.com/t.git'}]}, "
	const argo, flux = "delivery: {argocd: {repoURL: r, path: p", "delivery: {flux: {sourceRef: {name: f}, path: p"
	for spec, want := range map[string]string{
		argo + "}}":        "",
		apps + argo + "}}": "unless its impersonation is on",
		apps + argo + ", serviceAccount: 'a:b'}}": "",
		flux + "}}":        "",
		apps + flux + "}}": "unless it runs with --default-service-account",
		apps + flux + ", serviceAccountName: a}}": "",
	} {
		wantProblem(t, set+spec, want)
	}
}
