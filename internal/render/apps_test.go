package render_test

import (
	"strings"
	"testing"
)

const (
	byArgoCD = "{argocd: {repoURL: 'https://git.example.com/fleet', path: out}}"
	byFlux   = "{flux: {sourceRef: {name: fleet}, path: out}}"
	teamsURL = "repoURL: 'https://git.example.com/red'"
)

func withApps(delivery, tenant, apps string) string {
	return "  operators: [{name: kserve}]\n  delivery: " + delivery +
		"\n  tenants: [{name: blue}, {name: red, apps: [" + apps + "], " + tenant + "}]\n"
}

func TestBadAppsAreRefused(t *testing.T) {
	const app = "{name: a, " + teamsURL + "}"
	for _, test := range []struct{ delivery, tenant, apps, want string }{
		{"null", "", app, "apps: needs a GitOps tool"},
		{byFlux, "", app + ", " + app, "app a is already declared"},
		{byFlux, "namespaces: [{name: x}, {name: z}]", app, "namespace: is required, since tenant red has several"},
		{byFlux, "", "{name: a, namespace: blue, " + teamsURL + "}", `"blue" is not a namespace of tenant red`},
		{byFlux, "", "{name: a, path: ../up, " + teamsURL + "}", "is not a folder inside the repository"},
		{byFlux, "", "{name: a, path: $(tenantset.labels.x), " + teamsURL + "}", "path: uses the label x"},
		{byFlux, "", "{name: a, revision: HEAD, " + teamsURL + "}", "Flux cannot follow HEAD"},
		{byFlux, "", "{name: a, repoURL: 'git@example.com:red'}", "or ssh://git@"},
		{byArgoCD, "", "{name: a, repoURL: 'https://example.com/*'}", "is not a repository's URL"},
		{byArgoCD, "", "{name: a, repoURL: 'https://token@example.com/red'}", "repoURL: holds credentials"},
		{byArgoCD, "", "{name: a, secretRef: {name: git}, " + teamsURL + "}", "is only for Flux"},
		{strings.Replace(byArgoCD, "out", "out, serviceAccount: applier", 1), "", app, "a namespace, a colon and a name"},
		{strings.Replace(byArgoCD, "out", "out, serviceAccount: 'red:a'", 1), "", app, "red belongs to tenant red"},
		{byFlux, "patches: [{target: {kind: Kustomization}, patch: 'spec: {serviceAccountName: null}'}]", app,
			"matches no object"},
	} {
		checkRefused(t, withApps(test.delivery, test.tenant, test.apps), test.want)
	}
}
