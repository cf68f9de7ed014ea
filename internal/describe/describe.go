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

	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/schemas"
)

// Description is a whole TenantSet.
type Description struct {
	name                         string
	tenants, namespaces, objects int
	// inactive is the namespaces in each state other than Active.
	inactive      map[schemas.State][]string
	releases      []*release
	etcds         []*etcd
	costs         costs
	images        []string
	prerequisites []string
	groups        []*failureGroup
}

type release struct {
	*schemas.Release
	users    members
	accounts []operator.Account
}

type etcd struct {
	*schemas.EtcdCluster
	users members
}

// members is tenants, each with its namespaces unless it has just one, named as itself.
type members []string

func (m *members) add(tenant *schemas.ResolvedTenant, uses func(*schemas.ResolvedNamespace) bool) {
	var names []string
	for _, namespace := range tenant.Namespaces {
		if namespace.State != schemas.Retired && uses(namespace) {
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
	fleet := plan.Fleet
	d := &Description{name: fleet.Name, tenants: len(fleet.Tenants), inactive: map[schemas.State][]string{}, groups: failureGroups(fleet)}
	for namespace := range fleet.Namespaces() {
		d.namespaces++
		if namespace.State != schemas.Active {
			d.inactive[namespace.State] = append(d.inactive[namespace.State], namespace.Name)
		}
	}
	d.placeTenants(plan)
	found := newSurvey(plan)
	for unit, err := range plan.Units() {
		if err != nil {
			return nil, err
		}
		d.objects += found.add(unit)
	}
	d.costs, d.images, d.prerequisites = found.costs, slices.Sorted(maps.Keys(found.images)), prerequisites(plan, d.releases, found)
	return d, nil
}

func (d *Description) placeTenants(plan *render.Plan) {
	fleet := plan.Fleet
	for _, chosen := range fleet.Releases {
		entry := &release{Release: chosen, accounts: plan.Template(chosen).Accounts}
		for _, tenant := range fleet.Tenants {
			entry.users.add(tenant, func(namespace *schemas.ResolvedNamespace) bool { return chooses(namespace, chosen) })
		}
		d.releases = append(d.releases, entry)
	}
	byName := map[string]*etcd{}
	for i, cluster := range fleet.Spec.Etcd {
		byName[cluster.Name] = &etcd{EtcdCluster: &fleet.Spec.Etcd[i]}
	}
	for _, tenant := range fleet.Tenants {
		used := map[string]*schemas.EtcdCluster{}
		for _, namespace := range tenant.Namespaces {
			if namespace.Etcd != nil {
				used[namespace.Etcd.Cluster.Name] = namespace.Etcd.Cluster
			}
		}
		for name, cluster := range used {
			byName[name] = cmp.Or(byName[name], &etcd{EtcdCluster: cluster})
			byName[name].users.add(tenant, func(n *schemas.ResolvedNamespace) bool { return n.Etcd != nil && n.Etcd.Cluster.Name == name })
		}
	}
	d.etcds = slices.SortedFunc(maps.Values(byName), func(a, b *etcd) int { return cmp.Compare(a.Name, b.Name) })
}

func chooses(namespace *schemas.ResolvedNamespace, release *schemas.Release) bool {
	return slices.ContainsFunc(namespace.Operators, func(operator *schemas.ResolvedOperator) bool { return operator.Release == release })
}
