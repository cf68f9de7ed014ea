package etcd

import (
	"slices"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Target is one etcd and what to do there.
type Target struct {
	Name       string
	Config     Config
	EnableAuth bool
	Owner      Owner
	Tenants    []Tenant
	// Whole says that Placed lists all of the owner's namespaces on these servers.
	Whole  bool
	Placed []string
}

// Targets returns a target for each etcd whose users the TenantSet makes, without credentials or passwords.
// If only names tenants, the targets hold just their namespaces.
func Targets(resolved *fleet.Fleet, only []string) []Target {
	var targets []Target
	for _, cluster := range resolved.Spec.Etcd {
		if cluster.HasJobs() {
			targets = append(targets, targetOf(resolved, &cluster, only))
		}
	}
	return targets
}

func targetOf(resolved *fleet.Fleet, cluster *v1alpha1.EtcdCluster, only []string) Target {
	target := Target{
		Name: cluster.Name, EnableAuth: cluster.EnableAuth, Whole: len(only) == 0,
		Config: Config{Endpoints: cluster.Endpoints, ServerName: cluster.ServerName},
		Owner: Owner{
			ClusterID: resolved.EtcdOwnerID(cluster), Set: resolved.Name, RenamedFrom: resolved.Spec.RenamedFrom,
		},
	}
	login := ByCertificate
	if cluster.Credentials.ByPassword() {
		login = ByPassword
	}
	for namespace := range resolved.Namespaces() {
		if namespace.Etcd == nil || !namespace.Etcd.Cluster.SameServers(cluster) {
			continue
		}
		target.Placed = append(target.Placed, namespace.Name)
		if namespace.Etcd.Cluster.Name == cluster.Name && (target.Whole || slices.Contains(only, namespace.Tenant.Name)) {
			target.Tenants = append(target.Tenants, Tenant{
				Namespace: namespace.Name, Prefix: namespace.Etcd.Prefix, Login: login,
				Adopt: namespace.Etcd.Adopt, Retired: namespace.State == v1alpha1.Retired,
			})
		}
	}
	return target
}

// RetiredOnly narrows targets to their retired tenants, and drops those that have none.
func RetiredOnly(targets []Target) []Target {
	for i := range targets {
		targets[i].Tenants = slices.DeleteFunc(targets[i].Tenants, func(t Tenant) bool { return !t.Retired })
	}
	return slices.DeleteFunc(targets, func(target Target) bool { return len(target.Tenants) == 0 })
}
