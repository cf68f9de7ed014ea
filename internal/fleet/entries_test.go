package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
)

// manyTenants is enough for several goroutines to decode and to resolve them, and is no multiple of their share.
const manyTenants = 1237

func setOfMany(entry func(number int) string) string {
	var text strings.Builder
	text.WriteString(head + "  operators: [{name: seldon-core}]\n  tenants:\n")
	for number := range manyTenants {
		fmt.Fprintf(&text, "    - {name: t%04d, %s}\n", number, entry(number))
	}
	return text.String()
}

func TestEachOfManyTenantsKeepsItsOwnValues(t *testing.T) {
	resolved, err := loadText(t, setOfMany(func(number int) string { return fmt.Sprintf("quota: {pods: %d}", number) }))
	if err != nil {
		t.Fatal(err)
	}
	if len(resolved.Tenants) != manyTenants {
		t.Fatalf("got %d tenants, want %d", len(resolved.Tenants), manyTenants)
	}
	for number, tenant := range resolved.Tenants {
		got := fmt.Sprint(tenant.Name, " ", tenant.At, " ", tenant.Namespaces[0].Quota.Pods().Value())
		if want := fmt.Sprintf("t%04[1]d spec.tenants[%[1]d] %[1]d", number); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachOfManyTenantsGetsItsOwnErrors(t *testing.T) {
	faulty := []int{0, 255, 256, 499, 500, manyTenants - 1}
	_, err := loadText(t, setOfMany(func(number int) string {
		if slices.Contains(faulty, number) {
			return fmt.Sprintf("class: unknown-%d", number)
		}
		return "state: Active"
	}))
	var got, want []string
	for _, problem := range diag.ProblemsOf(err) {
		got = append(got, problem.Field+": "+problem.Message)
	}
	for _, number := range faulty {
		want = append(want, fmt.Sprintf(`spec.tenants[%[1]d].class: no class is named "unknown-%[1]d"`, number))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestIsEtcdPrefix(t *testing.T) {
	for prefix, want := range map[string]bool{
		"a": true, "/Az09._-/b": true, "a..b": true, strings.Repeat("a", 200): true, strings.Repeat("/a", 32): true,
		"": false, "/": false, "a/": false, "-a": false, "a/../b": false, "..": false, "a@b": false, "a b": false,
		"a\n": false, "é": false, strings.Repeat("a", 201): false, strings.Repeat("/a", 33): false,
	} {
		if got := fleet.IsEtcdPrefix(prefix); got != want {
			t.Errorf("%q: got %v, want %v", prefix, got, want)
		}
	}
}
