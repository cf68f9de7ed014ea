package audit_test

import "testing"

func TestTheNextTenantFitsTheGlob(t *testing.T) {
	allBut := func(names string) string {
		return meshed("team-a") + meshed("team-b") +
			object("PeerAuthentication", "istio-system/default", "spec: {mtls: {mode: STRICT}}") +
			allow("team-a/platform", "{rules: [{from: [{source: {notNamespaces: ["+names+"]}}]}]}")
	}
	if report := apartFromGuardrails(run(t, parse(t, allBut("team-*")), "team-*")); len(report.Findings) > 0 {
		t.Error(textOf(report))
	}
	expect(t, run(t, parse(t, allBut("team-b")), "team-*"), "error mesh-other-tenant: such as team-new")
	// With a tenant outside the glob, it does not say how the next is named.
	expect(t, run(t, parse(t, allBut("team-*, c")+meshed("c")), "team-*", "c"),
		"error mesh-other-tenant: such as another-tenant")
}
