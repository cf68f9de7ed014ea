// Package describe says what a TenantSet amounts to: who uses what, what it
// costs, what the cluster must provide, and what became of each install.
//
// Costs, images and add-ons are read from the rendered objects, so that they
// cannot drift from what is applied.
package describe

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Plan describes a render of the whole fleet.
func Plan(plan *render.Plan) (*Report, error) {
	found, err := takeInventory(plan)
	if err != nil {
		return nil, err
	}
	resolved := plan.Fleet
	return &Report{
		Name: resolved.Name, Tenants: len(resolved.Tenants), Namespaces: len(found.namespaces), Objects: found.objects,
		Cluster:       resolved.ListedCluster(),
		Classes:       classesOf(resolved),
		Rollouts:      orEmpty(rolloutsOf(resolved)),
		Inactive:      inactiveOf(resolved),
		Releases:      releasesOf(plan),
		Etcd:          etcdsOf(resolved),
		GPUPools:      gpuPoolsOf(resolved),
		Requests:      found.requests(),
		Images:        sets.List(found.images),
		Prerequisites: orEmpty(prerequisites(plan, found)),
		FailureGroups: orEmpty(failureGroups(resolved)),
	}, nil
}

func inactiveOf(resolved *fleet.Fleet) map[v1alpha1.State][]string {
	inactive := map[v1alpha1.State][]string{}
	for namespace := range resolved.Namespaces() {
		if namespace.State != v1alpha1.Active {
			inactive[namespace.State] = append(inactive[namespace.State], namespace.Name)
		}
	}
	return inactive
}

// users lists the tenants that use something. A retired namespace uses nothing.
func users(resolved *fleet.Fleet, uses func(*fleet.ResolvedNamespace) bool) []Tenant {
	found := []Tenant{}
	for _, tenant := range resolved.Tenants {
		var names []string
		for _, namespace := range tenant.Namespaces {
			if namespace.State != v1alpha1.Retired && uses(namespace) {
				names = append(names, namespace.Name)
			}
		}
		if len(names) > 0 {
			found = append(found, Tenant{Name: tenant.Name, Namespaces: names, hasOthers: len(names) < len(tenant.Namespaces)})
		}
	}
	return found
}

func usersOfRelease(resolved *fleet.Fleet, release *fleet.Release) []Tenant {
	return users(resolved, func(namespace *fleet.ResolvedNamespace) bool {
		return slices.ContainsFunc(namespace.Operators, func(o *fleet.ResolvedOperator) bool { return o.Release == release })
	})
}

func releasesOf(plan *render.Plan) []Release {
	releases := []Release{}
	for _, release := range plan.Fleet.Releases {
		releases = append(releases, Release{
			Name: release.Name, Profile: release.ProfileName, Version: release.Version,
			Install: release.Install, Source: release.Source,
			Tenants: usersOfRelease(plan.Fleet, release), Objects: orEmpty(plan.Template(release).Reports),
		})
	}
	return releases
}

// etcdsOf returns the set's etcd entries and those that only a tenant names, sorted by name.
func etcdsOf(resolved *fleet.Fleet) []Etcd {
	byName := map[string]*v1alpha1.EtcdCluster{}
	for i, cluster := range resolved.Spec.Etcd {
		byName[cluster.Name] = &resolved.Spec.Etcd[i]
	}
	for namespace := range resolved.Namespaces() {
		if placement := namespace.Etcd; placement != nil && byName[placement.Cluster.Name] == nil {
			byName[placement.Cluster.Name] = placement.Cluster
		}
	}
	etcds := []Etcd{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		isOn := func(n *fleet.ResolvedNamespace) bool { return n.Etcd != nil && n.Etcd.Cluster.Name == name }
		cluster := byName[name]
		etcd := Etcd{Name: name, Placement: Existing, Endpoints: cluster.Endpoints, Tenants: users(resolved, isOn)}
		if cluster.Dedicated != nil {
			etcd.Placement, etcd.Members = Dedicated, cluster.Dedicated.Replicas
		} else if cluster.Managed != nil {
			etcd.Placement, etcd.Members = Managed, cluster.Managed.Replicas
		}
		etcds = append(etcds, etcd)
	}
	return etcds
}
