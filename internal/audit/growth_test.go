package audit_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit"
)

// broadFleets each write a cluster in which the policies on every tenant's pods test every other tenant.
func broadFleets() map[string]func(count int) string {
	each := func(write func(name string) string) func(int) string {
		return func(count int) string {
			var text strings.Builder
			for i := range count {
				text.WriteString(write(fmt.Sprintf("t%04d", i)))
			}
			return text.String()
		}
	}
	network := func(requirements string) func(int) string {
		return each(func(name string) string {
			return object("Namespace", name+", labels: {team: "+name+", tier: ml}", "") +
				networkPolicy(name+"/p", "{ingress: [{from: [{namespaceSelector: {matchExpressions: ["+
					strings.ReplaceAll(requirements, "MINE", name)+"]}}]}]}")
		})
	}
	mesh := func(source string) func(int) string {
		return each(func(name string) string {
			return meshed(name) +
				allow(name+"/p", "{rules: [{from: [{source: {"+strings.ReplaceAll(source, "MINE", name)+"}}]}]}")
		})
	}
	return map[string]func(int) string{
		"all names but mine": network("{key: kubernetes.io/metadata.name, operator: NotIn, values: [MINE]}"),
		"a tier but my team": network("{key: tier, operator: In, values: [ml]}, {key: team, operator: NotIn, " +
			"values: [MINE]}"),
		"all that I don't bar": network("{key: barred-by-MINE, operator: DoesNotExist}"),
		"the mesh but me":      mesh("namespaces: ['*'], notNamespaces: [MINE]"),
		"all but my pattern":   mesh("notNamespaces: ['MINE*']"),
		"a mesh-wide list": func(count int) string {
			names := each(func(name string) string { return name + ", " })(count)
			return each(meshed)(count) +
				allow("istio-system/known", "{action: DENY, rules: [{from: [{source: {notNamespaces: ["+names+"]}}]}]}")
		},
	}
}

// TestWorkGrowsLinearly counts allocated bytes, which unlike time do not depend on the machine's load.
func TestWorkGrowsLinearly(t *testing.T) {
	for name, write := range broadFleets() {
		perTenant := func(count int) float64 {
			documents := parse(t, write(count))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			run(t, documents, "t*")
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc-before.TotalAlloc) / float64(count)
		}
		if few, many := perTenant(50), perTenant(400); many > 1.5*few {
			t.Errorf("%s: a tenant costs %.0f bytes among 50, and %.0f among 400", name, few, many)
		}
	}
}

func BenchmarkBroadSelectors(b *testing.B) {
	for name, write := range broadFleets() {
		for _, count := range []int{1000, 4000} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				text := write(count)
				for b.Loop() {
					must(audit.Run(parse(b, text), audit.Options{Tenants: []string{"t*"}}))(b)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*count), "ms/tenant")
			})
		}
	}
}
