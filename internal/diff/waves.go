package diff

import (
	"cmp"
	"slices"

	model "tenantset.dev/tenantset/internal/fleet"
)

// wave is a namespace that a rollout moves from one release to another. Only two TenantSets show one, since a tree
// does not name its releases.
type wave struct {
	place
	// component is the part of the unit that holds the release's objects.
	component string
	text      phrase
}

func (c *comparison) findWaves() (waves []wave) {
	if c.before.plan == nil || c.after.plan == nil || len(c.units) != 1 {
		return nil
	}
	was, now := c.before.plan.Fleet.Tenant(c.units[0]), c.after.plan.Fleet.Tenant(c.units[0])
	if was == nil || now == nil {
		return nil
	}
	for _, namespace := range now.Namespaces {
		for _, former := range was.Namespaces {
			if former.Name == namespace.Name {
				waves = append(waves, c.wavesIn(place{now.Name, namespace.Name}, former.Operators, namespace.Operators)...)
			}
		}
	}
	return waves
}

func (c *comparison) wavesIn(at place, was, now []*model.ResolvedOperator) (waves []wave) {
	for _, to := range now {
		component := c.after.plan.Template(to.Release).Component()
		for _, from := range was {
			if c.before.plan.Template(from.Release).Component() == component && from.Release.Name != to.Release.Name &&
				len(from.Rollouts)+len(to.Rollouts) > 0 {
				waves = append(waves, wave{at, component, phrasef("rollout from %s to %s", nameRelease(from), nameRelease(to))})
			}
		}
	}
	return waves
}

func nameRelease(operator *model.ResolvedOperator) string {
	if operator.Tuning.Version == "" {
		return operator.Release.Name
	}
	return operator.Release.Name + " " + operator.Tuning.Version
}

// reportAllChanged gives a wave one line, and leaves the fields that it changes to a complete report. What a wave
// deletes, adds, grants or opens is reported as ever.
func (c *comparison) reportAllChanged() {
	waves := c.findWaves()
	sections := map[wave]section{}
	for _, now := range c.changed.sorted() {
		first := len(c.changes)
		c.reportChanged(c.old[now.id], now)
		i := slices.IndexFunc(waves, func(w wave) bool {
			return w.component == now.component && w.namespace == cmp.Or(now.id.Namespace, w.namespace)
		})
		if i < 0 {
			continue
		}
		details := slices.DeleteFunc(c.changes[first:], func(detail change) bool { return detail.shownIn == shortReport })
		c.changes = c.changes[:first+len(details)]
		for j := range details {
			details[j].shownIn = completeReport
			if sections[waves[i]] != restarts {
				sections[waves[i]] = details[j].section
			}
		}
	}
	for _, w := range waves {
		if in, changesAnything := sections[w]; changesAnything {
			c.add(change{place: w.place, section: in, dangerous: true, text: w.text})
		}
	}
}
