package randomset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawRollouts(t *rapid.T, set *v1alpha1.TenantSet) {
	if slices.ContainsFunc(set.Spec.Operators, func(o v1alpha1.Operator) bool { return o.Name == "seldon-next" }) {
		set.Spec.Rollouts = drawWaves(t, "seldon", "seldon-next", nil)
	}
}

// drawWaves draws some rollouts between two releases, which may name clusters.
func drawWaves(t *rapid.T, from, to string, clusters []string) (waves []v1alpha1.Rollout) {
	for range oneOf(t, 1, 2) {
		wave := v1alpha1.Rollout{From: from, To: to, Percent: maybe(t, new(oneOf[int32](t, 0, 25, 50, 75, 100)))}
		if clusters != nil {
			wave.Clusters = maybe(t, []string{oneOf(t, clusters...)})
		}
		wave.Selector = maybe(t, oneOf(t,
			&metav1.LabelSelector{MatchLabels: map[string]string{"ring": "canary"}},
			&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: "ring", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"no"}},
			}},
		))
		waves = append(waves, wave)
	}
	return waves
}
