package diff

import (
	"slices"

	"tenantset.dev/tenantset/internal/manifest"
)

// compareRecords reports what happens to tenants and namespaces as wholes.
func (c *comparison) compareRecords() {
	for _, unit := range c.units {
		if len(c.units) == 1 && isTenant(unit) && !c.after.has(unit) {
			c.add(change{place: place{unit: unit}, section: deletions, dangerous: true, text: "the tenant is removed"})
		}
		for _, now := range c.after.units[unit].Namespaces {
			former := c.before.units[c.before.unitOf[now.Name]]
			isSame := func(was manifest.NamespaceRecord) bool { return was.Name == now.Name }
			if i := slices.IndexFunc(former.Namespaces, isSame); i >= 0 {
				c.compareNamespace(place{unit: unit, namespace: now.Name}, former.Unit, former.Namespaces[i], now)
			}
		}
	}
}

func (c *comparison) compareNamespace(at place, formerUnit string, was, now manifest.NamespaceRecord) {
	report := func(in section, text phrase) { c.add(change{place: at, section: in, dangerous: true, text: text}) }
	if formerUnit != at.unit {
		report(others, phrasef("takes over the namespace %s from tenant %s", now.Name, formerUnit))
	}
	if was.State != now.State {
		in := others
		if now.State != "Active" {
			in = deletions
		}
		report(in, phrasef("state %s -> %s", was.State, now.State))
	}
	from, to := was.Etcd, now.Etcd
	if from.Cluster != "" && to.Cluster != "" && (from.Cluster != to.Cluster || from.Prefix != to.Prefix) {
		report(restarts, phrasef("etcd %s at %s -> %s at %s", from.Cluster, from.Prefix, to.Cluster, to.Prefix))
	}
}
