package e2e

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

const kptLocal = `annotations: {config.kubernetes.io/local-config: "true"}`

// kpt gives a subpackage's items paths that are relative to the subpackage.
func TestKptSubpackages(t *testing.T) {
	w := copyExample(t, "kpt-exec", hostSourceSpec)
	install := harness.ReadFile(t, testenv.Upstream(t, "operators/kuberay/install.slim.yaml"))
	harness.WriteFile(t, w.Dir, "vendor/ray/install.yaml", install)
	harness.WriteFile(t, w.Dir, "vendor/ray/Kptfile", `apiVersion: kpt.dev/v1
kind: Kptfile
metadata: {name: ray, `+kptLocal+`}
`)
	want := w.rendered()

	harness.WriteFile(t, w.Dir, "lab/Kptfile", w.read("Kptfile"))
	harness.WriteFile(t, w.Dir, "lab/tenantset.yaml", `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: lab, `+kptLocal+`}
spec: {operators: [{name: modelmesh}], tenants: [{name: trial}]}
`)
	harness.WriteFile(t, w.Dir, "lab/tenants/trial.yaml", `apiVersion: tenantset.dev/v1alpha1
kind: Tenant
metadata: {name: trial, `+kptLocal+`}
spec: {admins: [{kind: Group, name: lab}]}
`)
	want = append(want, suite.RenderPath(t, filepath.Join(w.Dir, "lab"))...)

	w.Output(t, "kpt", "fn", "render", "--allow-exec")
	checkSameObjects(t, want, w.packageObjects())
	first := w.files()
	for _, again := range [][]string{
		{"fn", "render", "--allow-exec"},
		// This one does not say where the TenantSet lies.
		{"fn", "eval", "--exec=tenantset", "--fn-config=lab/tenantset.yaml"},
	} {
		w.Output(t, "kpt", again...)
		if diff := cmp.Diff(first, w.files()); diff != "" {
			t.Errorf("kpt %v changed the package:\n%.3000s", again, diff)
		}
	}
}
