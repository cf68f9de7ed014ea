package generators

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Shape is equal for two tenants only if Check finds the same in both, their
// names apart. A fleet has few shapes, so checking one tenant of each finds
// every error before any output, at a small part of the cost of making it all twice.
func (g *Generator) Shape(tenant *fleet.ResolvedTenant) string {
	var shape strings.Builder
	for _, namespace := range tenant.Namespaces {
		fmt.Fprintln(&shape, namespace.State, namespace.Owner, tenant.Isolation, len(tenant.Admins), len(tenant.Viewers), namespace.Labels)
		if namespace.Etcd != nil {
			fmt.Fprintln(&shape, namespace.Etcd.Cluster.Name)
		}
		for _, operator := range namespace.Operators {
			_, key := g.variation(namespace, operator)
			fmt.Fprintln(&shape, operator.Release.Name, len(operator.Watches), key.variation)
		}
	}
	return shape.String()
}

// Check makes a tenant's unit and finds everything that is wrong with it.
func (g *Generator) Check(tenant *fleet.ResolvedTenant) (TenantUnit, diag.Problems) {
	unit, problems := g.Tenant(tenant)
	problems = slices.Concat(problems, checkOneOwner(tenant, unit.Unit), g.checkWaves(unit))
	for _, namespace := range tenant.Namespaces {
		if namespace.State != v1alpha1.Active || namespace.Owner != v1alpha1.OwnedByTenantSet {
			continue
		}
		labels := namespaceLabels(site{fleet: g.fleet, namespace: namespace})
		labels[corev1.LabelMetadataName], labels[manifest.SetLabel], labels[manifest.TenantLabel] = namespace.Name, g.fleet.Name, tenant.Name
		for _, operator := range namespace.Operators {
			if err := g.templates[operator.Release].CheckSelectors(labels); err != nil {
				problems = append(problems, diag.Problem{
					At: operator.At, Field: operator.At.String(),
					Message: fmt.Sprintf("%s would check nothing in %s: %v", operator.Release.Name, namespace.Name, err),
					Remedy:  "set namespaceLabels to match, or remove that selector with a patch on the release",
				})
			}
		}
	}
	return unit, problems
}

// checkOneOwner finds two components that make one object, or have cert-manager make one Secret.
func checkOneOwner(tenant *fleet.ResolvedTenant, unit *manifest.Unit) diag.Problems {
	var problems diag.Problems
	owners := map[manifest.ID]string{}
	reported := map[[2]string]bool{}
	for _, component := range unit.Components {
		for _, object := range component.Objects {
			id := manifest.IDOf(object)
			ids := []manifest.ID{id}
			// Its own component may hold that Secret too: the two write different keys.
			secret := manifest.ID{Kind: "Secret", Namespace: id.Namespace, Name: manifest.Text(object.YNode(), "spec", "secretName")}
			if id.Kind == "Certificate" {
				ids = append(ids, secret)
			}
			for _, id := range ids {
				owner, taken := owners[id]
				owners[id] = component.Name
				if pair := [2]string{owner, component.Name}; taken && !reported[pair] && (owner != component.Name || id.Kind != "Secret") {
					reported[pair] = true
					problems = append(problems, diag.Problem{
						At: tenant.At, Field: tenant.At.String(),
						Message: fmt.Sprintf("%s and %s both make %s", owner, component.Name, id),
						Remedy:  "give one of the releases a namePrefix",
					})
				}
			}
		}
	}
	return problems
}

// checkClusterNames finds two copies whose cluster-scoped objects get one name,
// as those of two operators in a namespace can, or "a-b" in "c" and "a" in "b-c".
func (g *Generator) checkClusterNames() diag.Problems {
	var problems diag.Problems
	owners := make(map[manifest.ID]*fleet.ResolvedOperator, 2*len(g.fleet.Tenants))
	for namespace := range g.fleet.Namespaces() {
		for _, operator := range namespace.Operators {
			if len(operator.Watches) == 0 {
				continue
			}
			for _, id := range g.templates[operator.Release].ClusterNames(namespace.Name) {
				// Within a namespace, Check reports it.
				if owner := owners[id]; owner != nil && owner.Watches[0] != namespace.Name {
					problems = append(problems, diag.Problem{
						At: operator.Release.At.Child("namePrefix"), Field: operator.Release.At.Child("namePrefix").String(),
						Message: fmt.Sprintf("%s in %s and %s in %s both make %s", owner.Release.Name, owner.Watches[0], operator.Release.Name, namespace.Name, id),
						Remedy:  "give one of the releases a namePrefix",
					})
				}
				owners[id] = operator
			}
		}
	}
	return problems
}
