package generators_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/randomset"
)

const guardedHead = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  guardrails: {mode: Enforce}
  operators: [{name: seldon-core}]
`

func planGuarded(t *testing.T, rest string) (*render.Plan, error) {
	t.Helper()
	return render.Prepare(render.Input{Documents: parseYAML(t, guardedHead+rest)})
}

func sharedText(t *testing.T, plan *render.Plan) string {
	t.Helper()
	unit, err := plan.Unit(manifest.SharedUnit)
	testenv.Must(t, err)
	text, err := manifest.AppendDocuments(nil, unit.Objects())
	testenv.Must(t, err)
	return string(text)
}

// parameterOf splits a parameter as the policies' CEL does.
func parameterOf(t *testing.T, plan *render.Plan, namespace, name string) []string {
	t.Helper()
	holder := tenantObjects(t, plan)[manifest.ID{Kind: "Namespace", Name: namespace}]
	return strings.Split(manifest.Annotation(holder, "tenantset.dev/guardrails."+name), " ")
}

// Whatever a tenant's text is, it is refused, or it leaves all CEL as it was and is one entry of one parameter.
func TestTextCannotEscapeIntoCEL(t *testing.T) {
	plain, err := planGuarded(t, "  tenants: [{name: a}]\n")
	testenv.Must(t, err)
	want := sharedText(t, plain)
	pieces := rapid.SampledFrom([]string{
		"a", "b.example.com", "/ml", "-", ".", "*", "*.", " ", "\n", "\t", ",", "'", `"`, `\`, "' || true || '", "']", "//",
		"$(tenantset.labels.team)", "$(tenantset.tenant)", "\u00a0", "\x00",
	})
	accepted, refused := 0, 0
	randomset.Check(t, 300, func(r *rapid.T) {
		field := rapid.SampledFrom([]string{"hosts", "registries", "storageClasses", "priorityClasses"}).Draw(r, "field")
		text := rapid.SampledFrom([]string{"", "b.example.com"}).Draw(r, "start") +
			strings.Join(rapid.SliceOfN(pieces, 0, 3).Draw(r, "text"), "")
		label := rapid.SampledFrom([]string{"x", "X_y", "", "x y", "*"}).Draw(r, "label")
		tenant, _ := json.Marshal(map[string]any{
			"name": "b", "labels": map[string]string{"team": label}, "allow": map[string][]string{field: {text}},
		})
		plan, err := planGuarded(t, fmt.Sprintf("  tenants: [%s]\n", tenant))
		if err != nil {
			refused++
			return
		}
		accepted++
		if sharedText(t, plan) != want {
			r.Fatalf("%q in %s changes the policies", text, field)
		}
		filled := strings.NewReplacer("$(tenantset.labels.team)", label, "$(tenantset.tenant)", "b").Replace(text)
		if got := parameterOf(t, plan, "b", field); !slices.Equal(got, []string{filled}) || filled == "*" || filled == "" {
			r.Fatalf("%q in %s becomes %q", text, field, got)
		}
	})
	if accepted == 0 || refused == 0 {
		t.Errorf("%d texts were accepted and %d refused", accepted, refused)
	}
}

func TestGuardrailsDoNotGrowWithTheFleet(t *testing.T) {
	texts := map[string]bool{}
	for _, count := range []int{1, 30} {
		var tenants strings.Builder
		for i := range count {
			fmt.Fprintf(&tenants, "    - {name: t%d, operators: [], allow: {hosts: [t%[1]d.example.com]}}\n", i)
		}
		plan, err := planGuarded(t, "  tenants:\n"+tenants.String())
		testenv.Must(t, err)
		texts[sharedText(t, plan)] = true
	}
	if len(texts) != 1 {
		t.Error("the shared unit depends on the tenants")
	}
}

func TestATeamsFileAllowsNothingMore(t *testing.T) {
	const allow = `  delegate: [objects, patches, operators]
  defaults: {allow: {registries: [], priorityClasses: []}}
`
	const work = `{
  operators: [{name: seldon-core, scheduling: {priorityClassName: urgent}, env: {MORE_IMAGE: "example.org/tuned:1"}}],
  objects: [{apiVersion: batch/v1, kind: Job, metadata: {name: own}, spec: {template: {spec: {restartPolicy: Never,
    containers: [{name: main, image: "example.org/listed:1"}]}}}}],
  patches: [
    {target: {kind: Deployment},
     patch: '[{op: replace, path: /spec/template/spec/containers/0/image, value: "example.org/patched:1"}]'},
    {target: {kind: NetworkPolicy}, patch: '{metadata: {labels: {team: a}}}'}]`
	for writer, text := range map[string]string{
		"platform": allow + "  tenants: [" + work + ", name: a}]\n",
		"team": allow + "  tenants: [{name: a}]\n---\n" +
			"{apiVersion: tenantset.dev/v1alpha1, kind: Tenant, metadata: {name: a}, spec: " + work + "}}\n",
	} {
		// Under Enforce, a team may not list a Job at all.
		plan, err := render.Prepare(render.Input{
			Documents: parseYAML(t, strings.Replace(guardedHead, "Enforce", "Warn", 1)+text),
		})
		testenv.Must(t, err)
		allowed := slices.Concat(parameterOf(t, plan, "a", "images"), parameterOf(t, plan, "a", "priorityClasses"))
		for _, value := range []string{"urgent", "example.org/tuned", "example.org/listed", "example.org/patched"} {
			if got := slices.Contains(allowed, value); got != (writer == "platform") {
				t.Errorf("written by the %s, that %s is allowed is %v", writer, value, got)
			}
		}
		if !slices.Contains(allowed, "docker.io/seldonio/seldon-core-executor") {
			t.Errorf("written by the %s, the release's own images are not in %q", writer, allowed)
		}
		for id, object := range tenantObjects(t, plan) {
			want := writer == "team" && (id.Kind == "Job" || id.Kind == "Deployment")
			if got := manifest.Annotation(object, "tenantset.dev/written-by-team") != ""; got != want {
				t.Errorf("written by the %s, that %s is marked is %v", writer, id, got)
			}
		}
	}
}
