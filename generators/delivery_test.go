package generators_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
)

func planOfSpec(t *testing.T, spec string, only ...string) (*render.Plan, error) {
	t.Helper()
	documents := parseYAML(t, "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec:\n"+spec)
	return render.Prepare(render.Input{Documents: documents, Only: only})
}

func unitOfSpec(t *testing.T, name, spec string) *manifest.Unit {
	t.Helper()
	plan, err := planOfSpec(t, spec, name)
	if err != nil {
		t.Fatal(err)
	}
	unit, err := plan.Unit(name)
	if err != nil {
		t.Fatal(err)
	}
	return unit
}

const (
	oneOperator  = "  operators: [{name: modelmesh}]\n"
	byFlux       = "  delivery: {flux: {sourceRef: {name: git}, path: out}}\n"
	byArgoCD     = "  delivery: {argocd: {repoURL: git.example.com/fleet, path: out}}\n"
	byArgoPlugin = "  delivery: {argocd: {repoURL: git.example.com/fleet, path: ml, plugin: true}}\n"
)

func TestDeliveryStaysSmallAtTenThousandTenants(t *testing.T) {
	var tenants strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&tenants, "  - {name: team-%d}\n", i)
	}
	for _, delivery := range []string{byFlux, byArgoCD, byArgoPlugin} {
		// What one Application or Kustomization applies is one folder.
		applied := map[string]int{}
		for _, component := range unitOfSpec(t, "delivery", oneOperator+delivery+"  tenants:\n"+tenants.String()).Components {
			applied[path.Dir(component.Name)] += len(component.Objects)
		}
		for what, count := range applied {
			if count > 1000 {
				t.Errorf("%s%s holds %d", delivery, what, count)
			}
		}
	}
}

func TestANewTenantChangesNoDeliveryFile(t *testing.T) {
	for _, delivery := range []string{byFlux, byArgoCD, byArgoPlugin} {
		files := func(tenants string) map[string]string {
			texts := map[string]string{}
			for _, component := range unitOfSpec(t, "delivery", oneOperator+delivery+"  tenants: "+tenants+"\n").Components {
				text, err := manifest.AppendDocuments(nil, component.Objects)
				if err != nil {
					t.Fatal(err)
				}
				texts[component.Name] = string(text)
			}
			return texts
		}
		after := files("[{name: a}, {name: b}]")
		for name, text := range files("[{name: a}]") {
			if after[name] != text {
				t.Errorf("%stwo pull requests could conflict in %s", delivery, name)
			}
		}
	}
}

func TestFluxNamesFitALabelAndDiffer(t *testing.T) {
	long := strings.Repeat("a", 62)
	names := map[string]bool{}
	for _, object := range unitOfSpec(t, "delivery",
		oneOperator+byFlux+"  tenants: [{name: "+long+"b}, {name: "+long+"c}]\n").Objects() {
		name := manifest.IDOf(object).Name
		if len(validation.IsValidLabelValue(name))+len(validation.IsDNS1123Subdomain(name)) > 0 || names[name] {
			t.Errorf("%q is invalid or repeated", name)
		}
		names[name] = true
	}
}

func TestClustersCanShareOneArgoCD(t *testing.T) {
	seen := map[manifest.ID]bool{}
	for _, cluster := range []string{
		byArgoCD, "  clusterID: eu\n" + byArgoCD,
		strings.Replace(byArgoCD, "path:", "destination: {name: us}, path:", 1),
		strings.Replace(byArgoCD, "path:", `destination: {server: "https://asia.example.com"}, path:`, 1),
	} {
		for _, object := range unitOfSpec(t, "delivery", oneOperator+cluster+"  tenants: [{name: a}]\n").Objects() {
			id := manifest.IDOf(object)
			if seen[id] {
				t.Errorf("two clusters have %s", id)
			}
			seen[id] = true
		}
	}
}

func TestMovingNamespaceStaysInItsFormerUnitUnpruned(t *testing.T) {
	const spec = oneOperator +
		"  tenants: [{name: old}, {name: new, namespaces: [{name: new}, {name: moved, movingFrom: old}], patches: [%s]}]\n"
	for _, object := range unitOfSpec(t, "new", fmt.Sprintf(spec, "")).Objects() {
		if id := manifest.IDOf(object); strings.Contains(id.String(), "moved") {
			t.Errorf("both units hold %s", id)
		}
	}
	held := 0
	for _, object := range unitOfSpec(t, "old", fmt.Sprintf(spec, "")).Objects() {
		if id := manifest.IDOf(object); strings.Contains(id.String(), "moved") {
			held++
			if !strings.Contains(manifest.Annotation(object, "argocd.argoproj.io/sync-options"), "Prune=false") ||
				manifest.Label(object, manifest.TenantLabel) != "new" {
				t.Errorf("%s could be pruned, or is not the new tenant's", id)
			}
		}
	}
	if held == 0 {
		t.Error("no unit holds the namespace")
	}
	// The former unit is made from the new tenant's entry, so it must be checked with it.
	if _, err := planOfSpec(t, fmt.Sprintf(spec, `{target: {kind: Absent}, patch: "[{op: remove, path: /spec}]"}`),
		"old"); err == nil {
		t.Error("a bad patch of the new tenant's was not found before the output")
	}
}
