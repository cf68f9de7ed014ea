package render_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// With one wave and no hook, Argo CD never waits for health.
func TestAUnitUnderArgoCDHasOneWave(t *testing.T) {
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		set.Spec.Delivery = &v1alpha1.Delivery{ArgoCD: &v1alpha1.ArgoCD{RepoURL: "git.example.com/fleet", Path: "out"}}
		units := unitsOf(t, set)
		delete(units, manifest.DeliveryUnit)
		for _, objects := range units {
			for _, object := range objects {
				wave, hook := manifest.Annotation(object, manifest.ArgoSyncWaveAnnotation), manifest.Annotation(object, manifest.ArgoHookAnnotation)
				if wave != "6" || hook != "" {
					t.Fatalf("%s has the wave %q and the hook %q", manifest.IDOf(object), wave, hook)
				}
			}
		}
	})
}

func isBinding(object *yaml.RNode) bool {
	return object.GetKind() == "RoleBinding" || object.GetKind() == "ClusterRoleBinding"
}

// The plugin does not prune, so retiring must overwrite every binding. Removing the entry
// afterwards may prune, and must then take nothing but what grants or revokes access.
func TestRetiringOverwritesEveryBindingAndKeepsTheRest(t *testing.T) {
	randomset.Check(t, cases, func(t *rapid.T) {
		set := randomset.Set().Draw(t, "set")
		set.Spec.Delivery = &v1alpha1.Delivery{ArgoCD: &v1alpha1.ArgoCD{RepoURL: "git.example.com/fleet", Path: "ml", Plugin: true}}
		tenant := &set.Spec.Tenants[len(set.Spec.Tenants)-1]
		tenant.State = v1alpha1.Active
		active := unitsOf(t, set)[tenant.Name]
		tenant.State = v1alpha1.Retired
		emptied := map[manifest.ID]bool{}
		for _, object := range unitsOf(t, set)[tenant.Name] {
			id := manifest.IDOf(object)
			subjects := manifest.Get(object.YNode(), "subjects")
			emptied[id] = subjects != nil && len(subjects.Content) == 0
			mayGo := emptied[id] || slices.Contains([]string{"Role", "Job"}, id.Kind)
			if !mayGo && manifest.Annotation(object, manifest.FluxPruneAnnotation) != "disabled" {
				t.Fatalf("removing the entry would prune %s", id)
			}
		}
		for _, object := range active {
			if id := manifest.IDOf(object); isBinding(object) && !emptied[id] {
				t.Fatalf("%s keeps its subjects", id)
			}
		}
	})
}
