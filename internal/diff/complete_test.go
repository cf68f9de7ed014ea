package diff_test

import (
	"fmt"
	"strings"
	"testing"
)

const kserve = "  operators: [{name: kserve}]\n"

func TestANewTenantsQuotaIsShown(t *testing.T) {
	report := compare(t, side(t, kserve+"  tenants: [{name: a}]"),
		side(t, kserve+`  tenants: [{name: a}, {name: b, quota: {requests.cpu: "9000"}, namespaceLabels: {tier: gold}}]`))
	for _, complete := range []bool{false, true} {
		text := report.Text(complete, plain)
		if !strings.Contains(text, "requests.cpu=9k") || strings.Contains(text, "tier=gold") != complete {
			t.Errorf("complete is %v:\n%s", complete, text)
		}
	}
}

func TestACompleteReportCutsNothing(t *testing.T) {
	entries := []string{"long: " + strings.Repeat("x", 300) + "end"}
	for i := range 30 {
		entries = append(entries, fmt.Sprintf("key%02d: value%02[1]d", i))
	}
	annotations := strings.Join(entries, ", ")
	report := compare(t, side(t, kserve+"  tenants: [{name: a}]"),
		side(t, kserve+"  tenants: [{name: a, namespaceAnnotations: {"+annotations+"}}]"))
	for _, complete := range []bool{false, true} {
		text := report.Text(complete, plain)
		if strings.Contains(text, "value29") != complete || strings.Contains(text, "xend") != complete ||
			strings.Contains(text, "more fields") == complete {
			t.Errorf("complete is %v:\n%s", complete, text)
		}
	}
}

func TestARenamedTenantCountsOnce(t *testing.T) {
	const flux = kserve + "  delivery: {flux: {sourceRef: {name: f}, path: t}}\n"
	text := compare(t, side(t, flux+"  tenants: [{name: a}, {name: old}]"),
		side(t, flux+"  tenants: [{name: a}, {name: new, renamedFrom: old, namespaces: [{name: old}]}]")).Text(false, plain)
	if !strings.HasPrefix(text, "The change reaches 1 of 2 tenants.") || strings.Contains(text, "(old)") {
		t.Error(text)
	}
}
