package audit_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/cli"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

func TestNoFixtureHasAnError(t *testing.T) {
	outputs := must(filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected.yaml")))(t)
	if len(outputs) == 0 {
		t.Fatal("no fixtures")
	}
	for _, expected := range outputs {
		var output bytes.Buffer
		if code := cli.Run(t.Context(), []string{"audit", expected}, nil, &output, &output); code != 0 {
			t.Errorf("%s: exit code %d\n%s", expected, code, &output)
		}
	}
}

func TestNoRandomSetHasAnError(t *testing.T) {
	randomset.Check(t, 60, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		text := randomset.YAML(t, set)
		report := must(audit.Run(parse(t, rendered(t, parse(t, string(text)))),
			audit.Options{Mesh: reach.Mesh{TrustDomain: set.Spec.Mesh.TrustDomain}}))(t)
		isCutOff := func(finding audit.Finding) bool { return finding.Rule == "network-cut-off" }
		if len(report.Errors()) > 0 || report.Tenants != len(set.Spec.Tenants) ||
			slices.ContainsFunc(report.Findings, isCutOff) {
			t.Fatalf("%s\n%s", text, textOf(report))
		}
	})
}

func TestWhatASetOpensOnPurposeIsAWarning(t *testing.T) {
	const knative = "mesh: {mode: Sidecar, knative: {localCalls: "
	for name, test := range map[string]struct{ spec, tenant, want string }{
		"open":             {"", "isolation: Open", "warning network-unfenced"},
		"open with a mesh": {"mesh: {mode: Sidecar},", "isolation: Open", "warning network-unfenced"},
		"share": {"", "shares: [{name: s, operator: seldon, with: [{tenant: b}]}]",
			"warning network-other-tenant: a pod in b"},
		"share in the mesh": {"mesh: {mode: Sidecar},",
			"shares: [{name: s, operator: seldon, with: [{namespace: b, serviceAccount: x}]}]",
			"warning mesh-other-tenant: a pod in b"},
		"share in plaintext": {"mesh: {mode: Sidecar},",
			"shares: [{name: s, operator: seldon, with: [{tenant: b, meshed: false}]}]", "warning mesh-anonymous: a pod in b"},
		"share by activator": {knative + "OwnTenantBestEffort}},",
			"shares: [{name: s, operator: kserve, with: [{tenant: b}]}]", "warning mesh-deputy: a pod in b"},
		"gateway": {"mesh: {mode: Sidecar},", "shares: [{name: s, operator: seldon, with: [{gateway: true}]}]",
			"warning network-intended"},
		"monitoring":        {"", "monitoring: [{namespace: prometheus}]", "warning network-intended"},
		"any tenant":        {knative + "AnyTenant}},", "", "warning mesh-deputy: the local gateway"},
		"best effort":       {knative + "OwnTenantBestEffort}},", "", "warning mesh-deputy-best-effort"},
		"Knative's setting": {knative + "None}},", "", "warning mesh-knative-setting"},
		"other names": {knative +
			"AnyTenant, namespace: kn, activator: {podLabels: {x: z}, serviceAccount: act}, localGateway: {namespace: gw, " +
			"podLabels: {g: w}, serviceAccount: g, ports: [9081]}}},",
			"", "warning mesh-deputy: in gw"},
		"other names, closed": {knative +
			"None, namespace: kn, activator: {podLabels: {x: z}}, localGateway: {ports: [9081]}}},", "",
			"warning mesh-knative-setting: kn/config-network"},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, parse(t, rendered(t,
				parse(t, `{apiVersion: tenantset.dev/v1alpha1, kind: TenantSet, metadata: {name: ml}, spec: {`+test.spec+`
				operators: [{name: seldon, profile: seldon-core}, {name: kserve}],
				defaults: {operators: [{name: seldon}, {name: kserve}]},
				tenants: [{name: a, `+test.tenant+`}, {name: b}, {name: c}]}}`))))
			expect(t, report, test.want)
			if len(report.Errors()) > 0 {
				t.Error(textOf(report))
			}
		})
	}
}

// BenchmarkAudit reports an audit's time, parsing included, as a multiple of the time of parsing alone.
func BenchmarkAudit(b *testing.B) {
	head, _, _ := strings.Cut(string(must(os.ReadFile("testdata/fleet.yaml"))(b)), "  tenants:\n")
	for _, count := range []int{250, 500, 1000, 1500} {
		b.Run(fmt.Sprint(count, " tenants"), func(b *testing.B) {
			tenants := make([]string, count)
			for i := range tenants {
				tenants[i] = fmt.Sprintf("{name: team-%d, admins: [{kind: Group, name: team-%d}]}", i, i)
			}
			text := []byte(rendered(b, parse(b, head+"  tenants: ["+strings.Join(tenants, ", ")+"]")))
			var parsing time.Duration
			for b.Loop() {
				start := time.Now()
				documents := must(manifest.Parse("fleet.yaml", text))(b)
				parsing += time.Since(start)
				if report := run(b, documents); len(report.Errors()) > 0 || report.Tenants != count {
					b.Fatal(textOf(report))
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(parsing), "x-parsing")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*count), "ms/tenant")
		})
	}
}

func TestAModelWithoutASidecarHidesNoneWithOne(t *testing.T) {
	unmeshed := object("InferenceService", "a/m, annotations: {sidecar.istio.io/inject: 'false'}", "spec: {predictor: {}}")
	expect(t, run(t, parse(t, isolatedFleet(t)+unmeshed)), "warning mesh-knative-setting: models in a admit")
}
