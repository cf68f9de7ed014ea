package audit_test

import (
	"testing"

	"tenantset.dev/tenantset/internal/audit"
)

func TestTenantsFlagWinsOverFluxLabel(t *testing.T) {
	const label = ", labels: {toolkit.fluxcd.io/tenant: t}"
	documents := parse(t, object("Namespace", "a"+label, "")+object("Namespace", "b"+label, "")+
		binding("b", "admin", "{kind: ServiceAccount, namespace: a, name: ci}"))
	for _, options := range []audit.Options{{}, {Tenants: []string{"*"}, Groups: []string{"t=a,b"}}} {
		if report := must(audit.Run(documents, options))(t); report.Tenants != 1 || len(report.Errors()) > 0 {
			t.Errorf("want one tenant and no error with %v:\n%s", options, textOf(report))
		}
	}
	expect(t, run(t, documents, "a", "b"), "error rbac-other-tenant")
}
