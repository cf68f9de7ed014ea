package invariants_test

import (
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

const deliveryCases = 25

// With one wave and no hook, Argo CD never waits for health.
func TestAUnitUnderArgoCDHasOneWave(t *testing.T) {
	randomset.Check(t, deliveryCases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		deliverByArgoCD(set, v1alpha1.ArgoCD{RepoURL: "git.example.com/fleet", Path: "out"})
		for _, o := range render(t, set).objects(t) {
			wave, hook := o.GetAnnotations()["argocd.argoproj.io/sync-wave"], o.GetAnnotations()["argocd.argoproj.io/hook"]
			if o.unit != "delivery" && (wave != "6" || hook != "") {
				t.Fatalf("%s has the wave %q and the hook %q", o, wave, hook)
			}
		}
	})
}

// The plugin does not prune, so retiring must overwrite every binding. Removing the entry
// afterwards may prune, and must then take nothing but what grants or revokes access.
func TestRetiringOverwritesEveryBindingAndKeepsTheRest(t *testing.T) {
	randomset.Check(t, deliveryCases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		deliverByArgoCD(set, v1alpha1.ArgoCD{RepoURL: "git.example.com/fleet", Path: "ml", Plugin: true})
		active := lastTenantAs(t, set, v1alpha1.Active)
		emptied := map[string]bool{}
		for _, o := range lastTenantAs(t, set, v1alpha1.Retired) {
			emptied[o.String()] = isBinding(o) && o.Object["subjects"] != nil &&
				len(decode[rbacv1.RoleBinding](t, o).Subjects) == 0
			mayGo := emptied[o.String()] || slices.Contains([]string{"Role", "Job"}, o.GetKind())
			if !mayGo && !isKept(o) {
				t.Fatalf("removing the entry would prune %s", o)
			}
		}
		for _, o := range active {
			if isBinding(o) && !emptied[o.String()] {
				t.Fatalf("%s keeps its subjects", o)
			}
		}
	})
}

// deliverByArgoCD also takes out of a set what only Flux takes.
func deliverByArgoCD(set *v1alpha1.TenantSet, argo v1alpha1.ArgoCD) {
	set.Spec.Delivery = &v1alpha1.Delivery{ArgoCD: &argo}
	for _, tenant := range set.Spec.Tenants {
		for i := range tenant.Apps {
			tenant.Apps[i].SecretRef = nil
		}
	}
}

func isBinding(o object) bool { return strings.HasSuffix(o.GetKind(), "RoleBinding") }

// lastTenantAs puts all of a set's last tenant in one state, and returns its unit.
func lastTenantAs(t *rapid.T, set *v1alpha1.TenantSet, state v1alpha1.State) []object {
	tenant := &set.Spec.Tenants[len(set.Spec.Tenants)-1]
	tenant.State = state
	for i := range tenant.Namespaces {
		tenant.Namespaces[i].State = ""
	}
	return slices.DeleteFunc(render(t, set).objects(t), func(o object) bool { return o.unit != tenant.Name })
}
