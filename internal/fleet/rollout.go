package fleet

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Rollout is a valid entry of spec.rollouts.
type Rollout struct {
	v1alpha1.Rollout
	At *diag.Path

	selector labels.Selector
}

func (o *Rollout) isOn(cluster string) bool {
	return o.Clusters == nil || slices.Contains(o.Clusters, cluster)
}

func (o *Rollout) reaches(tenant *ResolvedTenant) bool {
	return o.selector.Matches(labels.Set(tenant.Labels)) && (o.Percent == nil || Percentile(tenant.Name) <= *o.Percent)
}

// Percentile returns the lowest percent of a rollout that reaches a tenant, from 1 to 100. It depends on the name
// alone, and must never change: a new release of tenantset would move tenants between operators.
func Percentile(tenant string) int32 {
	number, _ := strconv.ParseUint(manifest.Hash(tenant), 16, 64) // A hash is ten hexadecimal digits.
	return int32(number%100) + 1
}

// resolveRollouts keeps the rollouts that are valid and on this cluster. Another's may name releases that it alone has.
func (r *resolver) resolveRollouts() {
	for i, entry := range r.fleet.Spec.Rollouts {
		rollout := &Rollout{Rollout: entry, At: diag.Spec("rollouts").Index(i), selector: labels.Everything()}
		if entry.Clusters != nil && len(entry.Clusters) == 0 {
			r.Fail(rollout.At.Child("clusters"), "name a cluster, or leave the field out for all of them", "is empty")
		}
		if !r.resolveSelector(rollout) {
			continue
		}
		r.selecting = append(r.selecting, rollout)
		if rollout.isOn(r.fleet.Cluster()) && r.checkRolloutReleases(rollout) && r.checkAgainstEarlier(rollout) {
			r.fleet.Rollouts = append(r.fleet.Rollouts, rollout)
		}
	}
}

func (r *resolver) resolveSelector(rollout *Rollout) bool {
	if rollout.Selector == nil {
		return true
	}
	at := rollout.At.Child("selector")
	if len(rollout.Selector.MatchLabels)+len(rollout.Selector.MatchExpressions) == 0 {
		r.Fail(at, "give matchLabels, or leave the field out", "is empty, which would select every tenant")
		return false
	}
	before := len(r.Problems)
	// The library would report a random one of several bad labels.
	if r.checkLabels(at.Child("matchLabels"), rollout.Selector.MatchLabels); len(r.Problems) > before {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(rollout.Selector)
	if err != nil {
		r.Fail(at.Child("matchExpressions"), "use In or NotIn with values, or Exists or DoesNotExist without", "%v", err)
	}
	rollout.selector = selector
	return err == nil
}

func (r *resolver) checkRolloutReleases(rollout *Rollout) bool {
	from, to := r.findRelease(rollout.From, rollout.At.Child("from")), r.findRelease(rollout.To, rollout.At.Child("to"))
	if from == nil || to == nil {
		return false
	}
	if from.ProfileName != to.ProfileName {
		r.Fail(rollout.At.Child("to"), "choose a release with profile: "+from.ProfileName,
			"%s has the profile %s, so it cannot take over from %s", to.Name, to.ProfileName, from.Name)
	}
	return from.ProfileName == to.ProfileName
}

// checkAgainstEarlier refuses a rollout that closes a cycle, or that contradicts another whoever the tenants are.
func (r *resolver) checkAgainstEarlier(rollout *Rollout) bool {
	if way := r.wayBetween(rollout.To, rollout.From, map[string]bool{}); way != nil {
		r.Fail(rollout.At, "to undo a rollout, remove it or lower its percent",
			"the rollouts form a cycle: %s -> %s", rollout.From, strings.Join(way, " -> "))
		return false
	}
	reachesAnyone := func(o *Rollout) bool { return o.Selector == nil && (o.Percent == nil || *o.Percent > 0) }
	for _, earlier := range r.fleet.Rollouts {
		if earlier.From == rollout.From && earlier.To != rollout.To && reachesAnyone(earlier) && reachesAnyone(rollout) {
			r.failContradiction(earlier, rollout, "the same tenants")
			return false
		}
	}
	return true
}

// wayBetween returns the releases through which the rollouts so far lead from one to another, or nil.
func (r *resolver) wayBetween(from, to string, visited map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	visited[from] = true
	for _, rollout := range r.fleet.Rollouts {
		if rollout.From != from || visited[rollout.To] {
			continue
		}
		if rest := r.wayBetween(rollout.To, to, visited); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

func (r *resolver) failContradiction(earlier, later *Rollout, whom string) {
	r.Fail(later.At, "narrow one of the two by clusters or selector, so that no tenant is in both",
		"contradicts %s: they move %s from %s to both %s and %s",
		r.fleet.Input.WrittenAt(earlier.At), whom, later.From, earlier.To, later.To)
}

// rollOut returns the choices that a tenant has after the rollouts, and for each the rollouts that led to it.
func (r *resolver) rollOut(
	tenant *ResolvedTenant, choices []v1alpha1.OperatorChoice, at *diag.Path,
) ([]v1alpha1.OperatorChoice, [][]*Rollout) {
	by := make([][]*Rollout, len(choices))
	if len(r.fleet.Rollouts) == 0 {
		return choices, by
	}
	moved := slices.Clone(choices)
	for i := range moved {
		for next := r.nextRollout(tenant, moved[i].Name); next != nil; next = r.nextRollout(tenant, next.To) {
			moved[i].Name, by[i] = next.To, append(by[i], next)
		}
		if by[i] != nil && moved[i].Version != "" {
			r.Warn(at.Index(i).Child("version"), "remove it, so that the release decides",
				"stays %s, though a rollout changes the release to %s", moved[i].Version, moved[i].Name)
		}
	}
	if i := slices.IndexFunc(by, func(rollouts []*Rollout) bool { return rollouts != nil }); i >= 0 {
		r.checkMovedChoices(choices, moved, at, by[i][0])
	}
	return moved, by
}

// checkMovedChoices reports what is wrong with a list of choices only once a rollout has changed it.
func (r *resolver) checkMovedChoices(written, moved []v1alpha1.OperatorChoice, at *diag.Path, by *Rollout) {
	before, after := &resolver{fleet: r.fleet}, &resolver{fleet: r.fleet}
	before.checkChoices(written, at)
	if before.Problems.Err() != nil {
		return
	}
	after.checkChoices(moved, at)
	for _, problem := range after.Problems {
		problem.Message = "after " + r.fleet.Input.WrittenAt(by.At).String() + ", " + problem.Message
		r.Add(problem)
	}
}

// nextRollout returns the first rollout that takes a tenant off a release, or nil.
func (r *resolver) nextRollout(tenant *ResolvedTenant, release string) (first *Rollout) {
	for _, rollout := range r.fleet.Rollouts {
		switch {
		case rollout.From != release || !rollout.reaches(tenant):
		case first == nil:
			first = rollout
		case first.To != rollout.To:
			r.failContradiction(first, rollout, "tenant "+tenant.Name)
		}
	}
	return first
}

// checkSelectors warns of a selector that no tenant matches, which is most often a slip in a label.
func (r *resolver) checkSelectors() {
	for _, rollout := range r.selecting {
		matches := func(tenant *ResolvedTenant) bool { return rollout.selector.Matches(labels.Set(tenant.Labels)) }
		if rollout.Selector != nil && !slices.ContainsFunc(r.fleet.Tenants, matches) {
			r.ifEverywhere = append(r.ifEverywhere, diag.Warningf(rollout.At.Child("selector"),
				"check it against the tenants' `labels`, which are not their namespaceLabels", "matches no tenant"))
		}
	}
}
