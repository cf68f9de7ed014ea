package tree

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const retired = "Retired"

// RetireRemedy is what to do about a tenant or namespace that is gone and was not retired.
const RetireRemedy = "put it back with `state: Retired`, and remove it once that has synced"

// Guard reports what going from one set of records to another would lose,
// unless the later ones say that it is meant. Records come from a tree, from a
// kpt package or from a TenantSet. Each earlier record is judged by itself, so
// before may be a tree that a killed run left half way.
func Guard(before, after []manifest.Record) diag.Problems {
	g := newGuard(before, after)
	if g.checkSet(before) {
		g.checkDeliveryName()
		g.checkManagedEtcds()
		for _, record := range before {
			g.checkUnit(record)
		}
	}
	return g.Problems
}

func newGuard(before, after []manifest.Record) *guard {
	g := &guard{
		before: ByUnit(before), after: ByUnit(after), successors: map[string]string{}, placements: map[string]placement{},
	}
	for _, record := range after {
		if record.RenamedFrom != "" && record.Unit != manifest.SharedUnit {
			g.successors[record.RenamedFrom] = record.Unit
		}
		for _, namespace := range record.Namespaces {
			g.placements[namespace.Name] = placement{record.Unit, namespace}
		}
	}
	return g
}

type guard struct {
	before, after map[string]manifest.Record
	// successors maps a tenant's former name to its new one.
	successors map[string]string
	placements map[string]placement
	diag.Collector
}

// placement is where a namespace is after the change.
type placement struct {
	unit string
	manifest.NamespaceRecord
}

// ByUnit returns records by the names of their units.
func ByUnit(records []manifest.Record) map[string]manifest.Record {
	byUnit := make(map[string]manifest.Record, len(records))
	for _, record := range records {
		byUnit[record.Unit] = record
	}
	return byUnit
}

// below returns a field's child, or nil for records that came from no TenantSet.
func below(at *diag.Path, child string) *diag.Path {
	if at == nil {
		return nil
	}
	return at.Child(child)
}

// checkSet reports whether both sides are one set. If not, there is no point in comparing their tenants.
func (g *guard) checkSet(before []manifest.Record) bool {
	was, now := g.before[manifest.SharedUnit], g.after[manifest.SharedUnit]
	for _, record := range before {
		if now.Set != "" && record.Set != now.Set && record.Set != now.RenamedFrom {
			g.Fail(diag.NewPath("metadata", "name"),
				"if it was renamed, set spec.renamedFrom: "+record.Set+
					"; if it is another TenantSet, give it a folder of its own",
				"the set is named %s, and the earlier output is that of %s", now.Set, record.Set)
			return false
		}
	}
	if was.Set != now.Set && was.AdminNamespace != "" && now.AdminNamespace != "" &&
		was.AdminNamespace != now.AdminNamespace {
		g.Fail(diag.Spec("adminNamespace"), "set adminNamespace: "+was.AdminNamespace,
			"the rename would move the etcd Jobs to %s, away from their admin credentials", now.AdminNamespace)
	}
	return true
}

func (g *guard) checkDeliveryName() {
	was, now := g.before[manifest.DeliveryUnit].DeliveryName, g.after[manifest.DeliveryUnit].DeliveryName
	if was != "" && now != "" && was != now {
		g.Fail(diag.Spec("delivery", "name"), "set name: "+was+" here",
			"the delivery objects would be renamed from %s.* to %s.*, and the old ones could go on applying the same units",
			was, now)
	}
}

func (g *guard) checkUnit(was manifest.Record) {
	unit := cmp.Or(g.successors[was.Unit], was.Unit)
	if _, stays := g.after[unit]; !stays && g.reportRemovedTenant(was) {
		return
	}
	for _, namespace := range was.Namespaces {
		now, stays := g.placements[namespace.Name]
		switch {
		case !stays && namespace.State != retired:
			g.reportRemovedNamespace(was.Unit, unit, namespace)
		case stays:
			g.checkTransfer(was.Unit, unit, namespace, now)
			g.checkEtcd(namespace, now.NamespaceRecord)
		}
	}
}

// reportRemovedTenant reports a unit that is gone as a whole, or that has become a new one as a whole.
func (g *guard) reportRemovedTenant(was manifest.Record) bool {
	var live, newUnits []string
	for _, namespace := range was.Namespaces {
		if namespace.State != retired && namespace.MovingTo == "" && g.placements[namespace.Name].MovedFrom != was.Unit {
			live = append(live, namespace.Name)
			newUnits = append(newUnits, g.placements[namespace.Name].unit)
		}
	}
	if newUnits = slices.Compact(newUnits); len(newUnits) != 1 {
		return false
	}
	switch _, isOld := g.before[newUnits[0]]; {
	case newUnits[0] == "" && g.after[manifest.SharedUnit].OffCluster[was.Unit] != nil:
		g.Fail(g.after[manifest.SharedUnit].OffCluster[was.Unit],
			"put the cluster back in the tenant's `clusters` with `state: Retired`, and remove it once that has synced",
			"tenant %s (namespace %s) is gone from the cluster and was not retired there", was.Unit, strings.Join(live, ", "))
	case newUnits[0] == "":
		g.Fail(diag.Spec("tenants"),
			RetireRemedy+"; if it was renamed, give the new entry `renamedFrom: "+was.Unit+
				"` and `namespaces: [{name: "+strings.Join(live, "}, {name: ")+"}]`",
			"tenant %s (namespace %s) is gone and was not retired", was.Unit, strings.Join(live, ", "))
	case isOld:
		return false
	default:
		g.Fail(g.after[newUnits[0]].At, "if it was renamed, set renamedFrom: "+was.Unit,
			"tenant %s is gone, and %s has its namespaces", was.Unit, newUnits[0])
	}
	return true
}

func (g *guard) reportRemovedNamespace(formerUnit, unit string, namespace manifest.NamespaceRecord) {
	remedy := RetireRemedy
	if unit != formerUnit {
		remedy = "list it in the tenant's namespaces, since a namespace cannot be renamed"
	}
	g.Fail(cmp.Or(below(g.after[unit].At, "namespaces"), diag.Spec("tenants")), remedy,
		"namespace %s of tenant %s is gone and was not retired", namespace.Name, formerUnit)
}

// checkTransfer checks a namespace that goes to another unit. The unit that it
// leaves must not prune its objects, and the one that it joins does not know them yet.
func (g *guard) checkTransfer(formerUnit, unit string, was manifest.NamespaceRecord, now placement) {
	_, unitStays := g.after[formerUnit]
	switch inOrder := now.unit == unit || now.unit == was.MovingTo || !unitStays && now.MovedFrom == formerUnit; {
	case was.State == retired:
	case !inOrder && now.MovingTo == unit:
		g.Fail(below(now.At, "movingFrom"), "remove movingFrom, which is left from an earlier move",
			"namespace %s is with tenant %s already, and would go to the unit of %s", was.Name, unit, now.unit)
	case !inOrder && !unitStays:
		// A unit whose folder is gone prunes nothing, so one commit will do.
		g.Fail(now.At, "if that is intended, set movingFrom: "+formerUnit+" on the namespace",
			"namespace %s would move from tenant %s to %s", was.Name, formerUnit, cmp.Or(now.MovingTo, now.unit))
	case !inOrder:
		g.Fail(now.At,
			"if that is intended, set movingFrom: "+unit+" on the namespace, and remove that once "+unit+" has synced",
			"namespace %s would move from tenant %s to %s at once, and %s could prune it first",
			was.Name, formerUnit, now.unit, formerUnit)
	case was.State != now.State && (now.unit != formerUnit || was.MovingTo != "" || now.MovingTo != ""):
		g.Fail(below(now.At, "state"), "finish the rename or the move, and change the state in a later commit",
			"namespace %s would become %s during a rename or a move, when none of its objects is pruned", was.Name, now.State)
	}
}

func (g *guard) checkEtcd(was, now manifest.NamespaceRecord) {
	from, to, meant := was.Etcd, now.Etcd, now.EtcdMovedFrom
	// A staged namespace is no exception: it may have adopted keys, or been active before.
	if from.Cluster == "" {
		return
	}
	var needed string
	switch {
	case to.Cluster == "" || !sameCluster(from, to):
		if meant.Cluster != from.Cluster {
			needed = "cluster: " + from.Cluster
		}
	case from.Prefix != to.Prefix && meant.Prefix != from.Prefix && meant.Prefix != path.Dir(from.Prefix):
		needed = "prefix: " + from.Prefix
	}
	if needed != "" {
		g.Fail(below(now.At, "etcd"), "undo the change, or confirm it with `etcd: {movedFrom: {"+needed+"}}`",
			"namespace %s would leave its data behind at %s and use %s", was.Name, describePlace(from), describePlace(to))
	}
}

// sameCluster goes by the endpoints, so that an entry can be renamed and its members replaced.
func sameCluster(a, b manifest.EtcdRecord) bool {
	bothDedicated := len(a.Endpoints)+len(b.Endpoints) == 0
	return bothDedicated ||
		slices.ContainsFunc(a.Endpoints, func(endpoint string) bool { return slices.Contains(b.Endpoints, endpoint) })
}

func describePlace(etcd manifest.EtcdRecord) string {
	switch {
	case etcd.Cluster == "":
		return "no etcd"
	case len(etcd.Endpoints) == 0:
		return etcd.Prefix + " on its dedicated etcd"
	}
	return fmt.Sprintf("%s on etcd cluster %s (%s)", etcd.Prefix, etcd.Cluster, etcd.Endpoints[0])
}
