// Package describe says what a TenantSet amounts to: who uses what, what it
// costs, what the cluster must provide, and what became of each install.
//
// Costs, images and add-ons are read from the rendered objects, so that they
// cannot drift from what is applied.
package describe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Description is a whole TenantSet.
type Description struct {
	name                         string
	tenants, namespaces, objects int
	// inactive is the namespaces in each state other than Active.
	inactive      map[v1alpha1.State][]string
	releases      []*release
	etcds         []*etcd
	costs         costs
	images        []string
	prerequisites []string
	groups        []*failureGroup
}

type release struct {
	*fleet.Release
	users    members
	accounts []operator.ObjectReport
}

type etcd struct {
	*v1alpha1.EtcdCluster
	users members
}

// members is tenants, each with its namespaces unless it has just one, named as itself.
type members []string

func (m *members) add(tenant *fleet.ResolvedTenant, uses func(*fleet.ResolvedNamespace) bool) {
	var names []string
	for _, namespace := range tenant.Namespaces {
		if namespace.State != v1alpha1.Retired && uses(namespace) {
			names = append(names, namespace.Name)
		}
	}
	switch {
	case len(names) == 0:
	case len(tenant.Namespaces) == 1 && names[0] == tenant.Name:
		*m = append(*m, tenant.Name)
	default:
		*m = append(*m, fmt.Sprintf("%s (%s)", tenant.Name, strings.Join(names, ", ")))
	}
}

// Plan describes a render of the whole fleet.
func Plan(plan *render.Plan) (*Description, error) {
	resolved := plan.Fleet
	d := &Description{
		name: resolved.Name, tenants: len(resolved.Tenants),
		inactive: map[v1alpha1.State][]string{}, groups: failureGroups(resolved),
	}
	for namespace := range resolved.Namespaces() {
		d.namespaces++
		if namespace.State != v1alpha1.Active {
			d.inactive[namespace.State] = append(d.inactive[namespace.State], namespace.Name)
		}
	}
	d.placeTenants(plan)
	found := newInventory(plan)
	for unit, err := range plan.Units() {
		if err != nil {
			return nil, err
		}
		d.objects += found.add(unit)
	}
	d.costs, d.images = found.costs, slices.Sorted(maps.Keys(found.images))
	d.prerequisites = prerequisites(plan, d.releases, found)
	return d, nil
}

func (d *Description) placeTenants(plan *render.Plan) {
	resolved := plan.Fleet
	for _, chosen := range resolved.Releases {
		entry := &release{Release: chosen, accounts: plan.Template(chosen).Reports}
		for _, tenant := range resolved.Tenants {
			entry.users.add(tenant, func(namespace *fleet.ResolvedNamespace) bool { return chooses(namespace, chosen) })
		}
		d.releases = append(d.releases, entry)
	}
	byName := map[string]*etcd{}
	for i, cluster := range resolved.Spec.Etcd {
		byName[cluster.Name] = &etcd{EtcdCluster: &resolved.Spec.Etcd[i]}
	}
	for _, tenant := range resolved.Tenants {
		used := map[string]*v1alpha1.EtcdCluster{}
		for _, namespace := range tenant.Namespaces {
			if namespace.Etcd != nil {
				used[namespace.Etcd.Cluster.Name] = namespace.Etcd.Cluster
			}
		}
		for name, cluster := range used {
			byName[name] = cmp.Or(byName[name], &etcd{EtcdCluster: cluster})
			byName[name].users.add(tenant, func(n *fleet.ResolvedNamespace) bool {
				return n.Etcd != nil && n.Etcd.Cluster.Name == name
			})
		}
	}
	d.etcds = slices.SortedFunc(maps.Values(byName), func(a, b *etcd) int { return cmp.Compare(a.Name, b.Name) })
}

func chooses(namespace *fleet.ResolvedNamespace, release *fleet.Release) bool {
	return slices.ContainsFunc(namespace.Operators, func(operator *fleet.ResolvedOperator) bool {
		return operator.Release == release
	})
}
