package fleet

import (
	"cmp"
	"slices"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Unit names the unit that holds the namespace's objects: its tenant's, or
// during a move still its former tenant's.
func (n *ResolvedNamespace) Unit() string {
	return cmp.Or(n.formerUnit, n.Tenant.Name)
}

// Records says what each unit holds, for the next render to compare with.
func (f *Fleet) Records() []manifest.Record {
	shared := manifest.Record{
		Unit: manifest.SharedUnit, Set: f.Name, RenamedFrom: f.Spec.RenamedFrom, OffCluster: f.OffCluster,
		ManagedEtcds: f.managedEtcdRecords(),
	}
	held := map[string][]manifest.NamespaceRecord{}
	for namespace := range f.Namespaces() {
		held[namespace.Unit()] = append(held[namespace.Unit()], namespace.record())
		if namespace.Etcd != nil && namespace.Etcd.Cluster.HasJobs() {
			shared.AdminNamespace = f.Spec.AdminNamespace
		}
	}
	records := []manifest.Record{shared}
	for _, tenant := range f.Tenants {
		namespaces := held[tenant.Name]
		slices.SortFunc(namespaces, func(a, b manifest.NamespaceRecord) int { return cmp.Compare(a.Name, b.Name) })
		records = append(records, manifest.Record{
			Unit: tenant.Name, Set: f.Name, RenamedFrom: tenant.RenamedFrom, Namespaces: namespaces, At: tenant.At,
		})
	}
	if delivery := f.Spec.Delivery; delivery != nil {
		records = append(records, manifest.Record{Unit: manifest.DeliveryUnit, Set: f.Name, DeliveryName: delivery.Name})
	}
	return records
}

func (n *ResolvedNamespace) record() manifest.NamespaceRecord {
	record := manifest.NamespaceRecord{
		Name:          n.Name,
		State:         string(n.State),
		EtcdMovedFrom: manifest.EtcdRecord{Cluster: n.FormerEtcd.Cluster, Prefix: n.FormerEtcd.Prefix},
		At:            n.At,
	}
	if n.formerUnit != "" {
		record.MovingTo = n.Tenant.Name
	} else {
		record.MovedFrom = n.Entry.MovingFrom
	}
	if etcd := n.Etcd; etcd != nil {
		record.Etcd = manifest.EtcdRecord{Cluster: etcd.Cluster.Name, Prefix: etcd.Prefix, Endpoints: etcd.Cluster.Endpoints}
		credentials := etcd.Cluster.Credentials
		record.ExistingEtcdSecret = n.State != v1alpha1.Retired && credentials != nil && credentials.ExistingSecret != nil
	}
	return record
}

// checkMoves checks what the TenantSet says about renames and moves.
func (r *resolver) checkMoves() {
	successors := map[string]string{}
	for namespace := range r.fleet.Namespaces() {
		if from := namespace.Entry.MovingFrom; from != "" {
			r.checkMove(namespace, from)
		}
	}
	for _, tenant := range r.fleet.Tenants {
		if len(tenant.Namespaces) == 0 && !tenant.handsOver {
			r.Fail(tenant.At.Child("namespaces"),
				"list one, leave the field out to get one named as the tenant, or remove the tenant if its namespaces have moved",
				"is empty")
		}
		switch former, path := tenant.RenamedFrom, tenant.At.Child("renamedFrom"); {
		case former == "":
		case r.fleet.Tenant(former) != nil:
			r.Fail(path, "remove renamedFrom; to take over one of its namespaces, set movingFrom on that",
				"there is still a tenant named %s", former)
		case successors[former] != "":
			r.Fail(path, "keep one", "tenant %s also has renamedFrom: %s", successors[former], former)
		default:
			successors[former] = tenant.Name
		}
	}
}

func (r *resolver) checkMove(namespace *ResolvedNamespace, from string) {
	switch path := namespace.At.Child("movingFrom"); {
	case from == namespace.Tenant.Name:
		r.Fail(path, "list the namespace under its new tenant, and name the former one here",
			"names the namespace's own tenant")
	case r.fleet.Tenant(from) == nil:
		r.Warn(path, "check the name, and remove movingFrom once this has synced",
			"no tenant is named %.80q any more, so the move takes one commit", from)
	default:
		namespace.formerUnit, r.fleet.Tenant(from).handsOver = from, true
		r.Warn(path, "once tenant "+from+" has synced, remove movingFrom to finish the move",
			"namespace %s is still applied by the unit of %s", namespace.Name, from)
	}
}
