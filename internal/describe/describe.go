// Package describe says what a TenantSet amounts to: who uses what, what it
// costs, what the cluster must provide, and what became of each install.
//
// Costs, images and add-ons are read from the rendered objects, so that they
// cannot drift from what is applied.
package describe

import (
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
	*inventory
	// inactive is the namespaces in each state other than Active.
	inactive map[v1alpha1.State][]string
	releases []release
	etcds    []etcd
}

type release struct {
	*fleet.Release
	users   []string
	reports []operator.ObjectReport
}

type etcd struct {
	*v1alpha1.EtcdCluster
	users []string
}

// users lists the tenants that use something, each with its namespaces unless it has just one, named as itself.
func users(tenants []*fleet.ResolvedTenant, uses func(*fleet.ResolvedNamespace) bool) []string {
	var entries []string
	for _, tenant := range tenants {
		var names []string
		for _, namespace := range tenant.Namespaces {
			if namespace.State != v1alpha1.Retired && uses(namespace) {
				names = append(names, namespace.Name)
			}
		}
		switch {
		case len(names) == 0:
		case len(tenant.Namespaces) == 1 && names[0] == tenant.Name:
			entries = append(entries, tenant.Name)
		default:
			entries = append(entries, fmt.Sprintf("%s (%s)", tenant.Name, strings.Join(names, ", ")))
		}
	}
	return entries
}

// Plan describes a render of the whole fleet.
func Plan(plan *render.Plan) (*Description, error) {
	found, err := takeInventory(plan)
	if err != nil {
		return nil, err
	}
	d := &Description{inventory: found, inactive: map[v1alpha1.State][]string{}, etcds: etcdsOf(plan.Fleet)}
	for namespace := range plan.Fleet.Namespaces() {
		if namespace.State != v1alpha1.Active {
			d.inactive[namespace.State] = append(d.inactive[namespace.State], namespace.Name)
		}
	}
	for _, chosen := range plan.Fleet.Releases {
		chooses := func(namespace *fleet.ResolvedNamespace) bool {
			return slices.ContainsFunc(namespace.Operators, func(o *fleet.ResolvedOperator) bool { return o.Release == chosen })
		}
		d.releases = append(d.releases, release{chosen, users(plan.Fleet.Tenants, chooses), plan.Template(chosen).Reports})
	}
	return d, nil
}

// etcdsOf returns the set's etcd entries and those that only a tenant names, sorted by name.
func etcdsOf(resolved *fleet.Fleet) []etcd {
	byName := map[string]*v1alpha1.EtcdCluster{}
	for i, cluster := range resolved.Spec.Etcd {
		byName[cluster.Name] = &resolved.Spec.Etcd[i]
	}
	for namespace := range resolved.Namespaces() {
		if placement := namespace.Etcd; placement != nil && byName[placement.Cluster.Name] == nil {
			byName[placement.Cluster.Name] = placement.Cluster
		}
	}
	var etcds []etcd
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		isOn := func(n *fleet.ResolvedNamespace) bool { return n.Etcd != nil && n.Etcd.Cluster.Name == name }
		etcds = append(etcds, etcd{byName[name], users(resolved.Tenants, isOn)})
	}
	return etcds
}
