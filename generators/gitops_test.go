package generators_test

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

func objectsOfKind(unit *manifest.Unit, kind string) []*yaml.RNode {
	return slices.DeleteFunc(unit.Objects(), func(object *yaml.RNode) bool { return manifest.IDOf(object).Kind != kind })
}

func warningsOfSpec(t *testing.T, spec string) string {
	t.Helper()
	plan, err := planOfSpec(t, spec)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Warnings.Error()
}

// The user's own Application may hold objects in the default wave that need a Namespace, but nothing may wait
// for health.
func TestWavesWithoutOurApplications(t *testing.T) {
	want := map[string]string{
		"Namespace": "-2", "NetworkPolicy": "-1", "AuthorizationPolicy": "-1", "PeerAuthentication": "-1",
		"Role": "", "RoleBinding": "", "ServiceAccount": "", "ConfigMap": "", "Secret": "",
	}
	for _, object := range unitOfSpec(t, "a", oneOperator+"  mesh: {mode: Sidecar}\n  tenants: [{name: a}]\n").Objects() {
		id := manifest.IDOf(object)
		wave, early := want[id.Kind]
		if !early {
			wave = "6"
		}
		if got := manifest.Annotation(object, manifest.ArgoSyncWaveAnnotation); got != wave {
			t.Errorf("%s is in wave %q, want %q", id, got, wave)
		}
	}
}

func TestAPatchedWaveOrHookIsKeptWithAWarning(t *testing.T) {
	for _, key := range []string{manifest.ArgoSyncWaveAnnotation, manifest.ArgoHookAnnotation} {
		spec := oneOperator + byArgoCD + "  tenants: [{name: a, patches: [{target: {kind: Deployment}, " +
			`patch: 'metadata: {annotations: {` + key + `: "9"}}'}]}]` + "\n"
		if got := warningsOfSpec(t, spec); !strings.Contains(got, "spec.tenants[0].patches[0]") ||
			!strings.Contains(got, "sync wave") {
			t.Errorf("%s: got the warnings %q", key, got)
		}
		if got := manifest.Annotation(objectsOfKind(unitOfSpec(t, "a", spec), "Deployment")[0], key); got != "9" {
			t.Errorf("%s is %q", key, got)
		}
	}
}

func TestOnlyFluxCreatesStorageConfig(t *testing.T) {
	for delivery, want := range map[string]bool{byFlux: true, byArgoCD: false, byArgoPlugin: false, "": false} {
		secrets := objectsOfKind(unitOfSpec(t, "a", oneOperator+delivery+"  tenants: [{name: a}]\n"), "Secret")
		if got := slices.ContainsFunc(secrets,
			func(o *yaml.RNode) bool { return o.GetName() == "storage-config" }); got != want {
			t.Errorf("%q: storage-config is emitted: %v", delivery, got)
		}
	}
}

func TestAPatchForTheTenantsOwnSecretWarns(t *testing.T) {
	spec := func(target string) string {
		return oneOperator + "  tenants: [{name: a, patches: [{target: " + target +
			", patch: 'metadata: {labels: {a: b}}'}]}]\n"
	}
	if got := warningsOfSpec(t, spec("{name: storage-config}")); !strings.Contains(got, "has no effect") {
		t.Errorf("got the warnings %q", got)
	}
	if got := warningsOfSpec(t, spec("{kind: Secret}")); got != "" {
		t.Errorf("a patch that also changes another Secret got the warnings %q", got)
	}
}

func TestAPatchGivesARetiredTenantNoAccess(t *testing.T) {
	const patch = `[{target: {kind: RoleBinding, name: tenantset-admin}, ` +
		`patch: '[{op: add, path: /subjects/-, value: {kind: User, name: bob}}]'}]`
	for state, want := range map[string]int{"Active": 2, "Retired": 0} {
		unit := unitOfSpec(t, "a", oneOperator+
			"  tenants: [{name: a, state: "+state+", admins: [{kind: User, name: alice}], patches: "+patch+"}]\n")
		bindings := objectsOfKind(unit, "RoleBinding")
		admin := bindings[slices.IndexFunc(bindings, func(o *yaml.RNode) bool { return o.GetName() == "tenantset-admin" })]
		if got := len(manifest.Items(admin.YNode(), "subjects")); got != want {
			t.Errorf("%s: got %d subjects, want %d", state, got, want)
		}
	}
}

func TestOnlyARetiredQuotaIsKept(t *testing.T) {
	for state, want := range map[string]string{"Active": "", "Retired": "disabled"} {
		unit := unitOfSpec(t, "a", oneOperator+"  tenants: [{name: a, quota: {pods: 9}, state: "+state+"}]\n")
		if got := manifest.Annotation(objectsOfKind(unit, "ResourceQuota")[0], manifest.FluxPruneAnnotation); got != want {
			t.Errorf("%s: pruning is %q, want %q", state, got, want)
		}
	}
}
