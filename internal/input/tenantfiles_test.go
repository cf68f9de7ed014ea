package input

import (
	"slices"
	"testing"
)

func TestAFileStandsForOneTenant(t *testing.T) {
	listed := func(name string) bool { return slices.Contains([]string{"a", "b", "tenant-b"}, name) }
	for file, want := range map[string]string{
		"a.yaml": "a", "tenants/a.yml": "a", "teams/a/tenant.yaml": "a",
		"a/tenant.json": "a", "a.tenant.yaml": "a", "tenants/tenant-a.yaml": "a",
		"tenant-b.yaml": "tenant-b", "tenants/b/a.yaml": "", "b/a.yaml": "",
		"teams/risk/a.yaml": "", "b/tenants/a.yaml": "", "c.yaml": "",
	} {
		if got := tenantNamedBy(file, listed); got != want {
			t.Errorf("%s stands for %q, want %q", file, got, want)
		}
	}
}
