package generators_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/tree"
)

const widgetsRelease = `
    - {name: widgets, source: widgets.yaml, watch: {flag: --watch-namespaces, list: true},
       clusterReads: [widgetclasses.example.com], controllerPer: Tenant}
`

// planWithWidgets has three sources: widgets.yaml with an empty ConfigMap, other.yaml with another name for its role,
// and longer.yaml with a longer name for its role and its binding.
func planWithWidgets(t *testing.T, releases, rest string) (*render.Plan, error) {
	t.Helper()
	install, err := os.ReadFile(filepath.Join(testenv.Root(t), "fixtures/any-operator/vendor/widgets.yaml"))
	testenv.Must(t, err)
	const state = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: state, namespace: widgets-system}}\n"
	otherRole := strings.NewReplacer("{name: widgets-manager}\nrules", "{name: other}\nrules",
		"ClusterRole, name: widgets-manager", "ClusterRole, name: other")
	dir := t.TempDir()
	for name, text := range map[string]string{
		"widgets.yaml": string(install) + state, "other.yaml": otherRole.Replace(string(install)),
		"longer.yaml": strings.ReplaceAll(string(install), "widgets-manager", "widgets-manager-reads"),
	} {
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	documents := parseYAML(t, "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec:\n"+
		"  operators:"+releases+rest+"\n")
	return render.Prepare(render.Input{Documents: documents, Sources: source.Folder(dir)})
}

func widgetsFleet(t *testing.T, delivery, tenants string) *render.Plan {
	t.Helper()
	plan, err := planWithWidgets(t, widgetsRelease, delivery+"  tenants: "+tenants)
	testenv.Must(t, err)
	return plan
}

func tenantObjects(t *testing.T, plan *render.Plan) map[manifest.ID]*yaml.RNode {
	t.Helper()
	objects := map[manifest.ID]*yaml.RNode{}
	for _, tenant := range plan.Fleet.Tenants {
		unit, err := plan.Unit(tenant.Name)
		testenv.Must(t, err)
		for object := range unit.All() {
			objects[manifest.IDOf(object)] = object
		}
	}
	return objects
}

func TestWithoutPruningNoBindingLeavesWithItsSubjects(t *testing.T) {
	const moved = "{name: b, operators: [], namespaces: [{name: r, movingFrom: a}]}"
	for name, test := range map[string]struct {
		before, after string
		// granting is how many bindings still have subjects.
		granting int
	}{
		"a watched namespace moves":        {"{name: a}, {name: r}", "{name: a}, " + moved, 2},
		"the controller's namespace moves": {"{name: r}, {name: a}", "{name: a}, " + moved, 2},
		"both tenants lose the operator":   {"{name: r}, {name: a}", "{name: a, operators: []}, " + moved, 0},
		"the former tenant is gone":        {"{name: r}", moved, 0},
		"it is retired without operators": {
			"{name: a}, {name: r}", "{name: a, state: Retired, operators: [], namespaces: [{name: a}, {name: r}]}", 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := tenantObjects(t, widgetsFleet(t, byArgoPlugin, "[{name: a, namespaces: ["+test.before+"]}]"))
			after := tenantObjects(t, widgetsFleet(t, byArgoPlugin, "["+test.after+"]"))
			for id, object := range before {
				if kinds.IsBinding(object) && after[id] == nil {
					t.Errorf("%s stays in the cluster as it was", id)
				}
			}
			granting := 0
			for id, object := range after {
				for _, subject := range manifest.Items(object.YNode(), "subjects") {
					if granting++; id.Namespace == "r" || manifest.Text(subject, "namespace") == "r" {
						t.Errorf("%s grants a right in r, or to it", id)
					}
				}
			}
			if granting != test.granting {
				t.Errorf("%d bindings have subjects, want %d", granting, test.granting)
			}
		})
	}
}

func TestAMoveWithEmptiedBindingsCanBeFinished(t *testing.T) {
	side := func(movingFrom string) tree.Side {
		plan := widgetsFleet(t, byArgoPlugin, "[{name: a}, {name: b, operators: [], namespaces: [{name: r"+movingFrom+"}]}]")
		return tree.Side{Records: plan.Fleet.Records(), Unit: plan.Unit}
	}
	testenv.Must(t, tree.GuardHandovers(side(", movingFrom: a"), side("")).Err())
}

func TestABindingWhoseRoleIsInDoubtGetsAWarning(t *testing.T) {
	const other = "    - {name: next, profile: widgets, source: other.yaml, watch: {flag: --watch-namespaces}}\n"
	plan, err := planWithWidgets(t, widgetsRelease+other,
		byArgoPlugin+"  tenants: [{name: a, state: Retired, operators: []}]")
	testenv.Must(t, err)
	id := manifest.ID{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding", Namespace: "a", Name: "widgets-manager"}
	if got := plan.Warnings.Error(); !strings.Contains(got, id.String()+" may keep its subjects") {
		t.Errorf("got the warnings %q", got)
	}
	if tenantObjects(t, plan)[id] != nil {
		t.Errorf("%s is emitted", id)
	}
}

func TestAnEmptiedBindingMayNotOverwriteAnotherTenants(t *testing.T) {
	longer := strings.NewReplacer("name: widgets,", "name: next, profile: widgets,", "widgets.yaml", "longer.yaml")
	_, err := planWithWidgets(t, widgetsRelease+longer.Replace(widgetsRelease), byArgoPlugin+
		"  tenants: [{name: b, operators: [{name: next}]}, {name: reads-b, state: Retired, operators: []}]")
	if err == nil || !strings.Contains(err.Error(), "next in b and widgets in reads-b both make") {
		t.Errorf("got %v", err)
	}
}

func TestRetiringKeepsWhatOthersWriteTo(t *testing.T) {
	isKept := func(object *yaml.RNode) bool {
		return object != nil && manifest.Annotation(object, manifest.FluxPruneAnnotation) == "disabled"
	}
	active := tenantObjects(t, widgetsFleet(t, byFlux, "[{name: a}]"))
	const patch = `{target: {kind: ServiceAccount}, patch: "[{op: add, path: /metadata/annotations, value: {a: b}}]"}`
	retired := tenantObjects(t, widgetsFleet(t, byFlux, "[{name: a, state: Retired, patches: ["+patch+"]}]"))
	state := manifest.ID{Kind: "ConfigMap", Namespace: "a", Name: "state"}
	for _, id := range []manifest.ID{state, {Kind: "ServiceAccount", Namespace: "a", Name: "widgets"}} {
		if !isKept(retired[id]) {
			t.Errorf("retiring or removing the entry would prune %s", id)
		}
		if got := isKept(active[id]); got != (id == state) {
			t.Errorf("%s outlives its operator: %v", id, got)
		}
	}
}

func TestFencesAdmitNoRetiredSibling(t *testing.T) {
	unit := unitOfSpec(t, "a", oneOperator+"  mesh: {mode: Sidecar}\n"+
		"  tenants: [{name: a, namespaces: [{name: a}, {name: trial, state: Staged}, {name: gone, state: Retired}]}]\n")
	fences := slices.Concat(objectsOfKind(unit, "NetworkPolicy"), objectsOfKind(unit, "AuthorizationPolicy"))
	fences = slices.DeleteFunc(fences, func(o *yaml.RNode) bool {
		return o.GetNamespace() != "a" || o.GetName() != "tenantset"
	})
	if len(fences) != 2 {
		t.Fatalf("got %d fences", len(fences))
	}
	for _, fence := range fences {
		if text := fence.MustString(); strings.Contains(text, "gone") || !strings.Contains(text, "trial") {
			t.Errorf("want trial admitted, and not gone:\n%s", text)
		}
	}
}

func TestAnEntryThatAdmitsARetiredNamespaceWarns(t *testing.T) {
	shareWith := func(caller string) string {
		return "shares: [{name: s, operator: modelmesh, with: [{gateway: true}, " + caller + "]}]}, {name: b, state: THEIRS}"
	}
	const monitoring = "monitoring: [{namespace: b}], namespaces: [{name: a}, {name: b, state: THEIRS}]}"
	for entry, at := range map[string]string{
		shareWith("{tenant: b}"):    "spec.tenants[0].shares[0].with[1]",
		shareWith("{namespace: b}"): "spec.tenants[0].shares[0].with[1]",
		monitoring:                  "spec.tenants[0].monitoring[0]",
	} {
		for states, want := range map[[2]string]bool{
			{"Active", "Retired"}: true, {"Active", "Active"}: false, {"Retired", "Retired"}: false,
		} {
			got := warningsOfSpec(t, oneOperator+
				"  tenants: [{name: a, state: "+states[0]+", "+strings.ReplaceAll(entry, "THEIRS", states[1])+"]\n")
			if strings.Contains(got, at+": still admits the pods of namespace b") != want {
				t.Errorf("%s with the states %s: got the warnings %q", entry, states, got)
			}
		}
	}
}
