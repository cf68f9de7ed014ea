package objects

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// claimsOf returns an object's identity, and that of the Secret which cert-manager writes for it.
func claimsOf(object *yaml.RNode) []manifest.ID {
	id := manifest.IDOf(object)
	if id.Kind != "Certificate" || kinds.Of(object) != id.Kind {
		return []manifest.ID{id}
	}
	secret := manifest.Text(object.YNode(), "spec", "secretName")
	return []manifest.ID{id, {Kind: "Secret", Namespace: id.Namespace, Name: secret}}
}

// Collisions finds the listed objects that a tenant's finished unit has from a generator too.
func Collisions(all []Listed, unit *manifest.Unit) diag.Problems {
	if len(all) == 0 {
		return nil
	}
	claimed, isListed := map[manifest.ID]Listed{}, map[*yaml.RNode]bool{}
	for _, listed := range all {
		isListed[listed.Object] = true
		for _, id := range claimsOf(listed.Object) {
			claimed[id] = listed
		}
	}
	var found diag.Collector
	for object := range unit.All() {
		for _, id := range claimsOf(object) {
			if listed, taken := claimed[id]; taken && !isListed[object] {
				found.Fail(listed.At, "give it another name; to change tenantset's own object, use a patch",
					"%s collides with the %s %s that tenantset makes", nameOf(listed.Object), id.Kind, id.Name)
			}
		}
	}
	return found.Problems
}

// ClusterCollisions finds the clusterObjects that another tenant or another unit has too. It looks at all tenants,
// whichever are selected. setUnits makes the units that belong to no tenant.
func (c *Catalog) ClusterCollisions(setUnits func() []*manifest.Unit) diag.Problems {
	var found, perTenant diag.Collector
	var owners map[manifest.ID]string
	for _, tenant := range c.fleet.Tenants {
		if len(tenant.ClusterObjects()) == 0 {
			continue
		}
		if owners == nil {
			owners = c.generatedOwners(setUnits())
		}
		// What is wrong with one tenant's objects is reported with its unit.
		for _, listed := range c.fill(tenant, nil, &perTenant) {
			id := manifest.IDOf(listed.Object)
			if owner := owners[id]; owner != "" {
				found.FailOnce(listed.At, "give it a name of its own, such as one with $(tenantset.tenant) in it",
					"%s of tenant %s collides with that of %s", id, tenant.Name, owner)
			} else if c.isReservedName(id) {
				found.FailOnce(listed.At, "give it another name", "%s has a name like those of tenantset's own objects", id)
			}
			owners[id] = "tenant " + tenant.Name
		}
	}
	return found.Problems
}

func (c *Catalog) generatedOwners(setUnits []*manifest.Unit) map[manifest.ID]string {
	owners := map[manifest.ID]string{}
	for _, unit := range setUnits {
		for object := range unit.All() {
			owners[manifest.IDOf(object)] = "the " + unit.Name + " unit"
		}
	}
	for namespace := range c.fleet.Namespaces() {
		for _, release := range c.fleet.Releases {
			for _, id := range c.releases.Templates[release].ClusterNames(namespace.Name) {
				owners[id] = "the release " + release.Name + " in " + namespace.Name
			}
		}
	}
	return owners
}

// isReservedName knows the policies that tenants have on shared workloads, their ClusterQueues, and the Applications
// that Argo CD makes.
func (c *Catalog) isReservedName(id manifest.ID) bool {
	if slices.Contains([]string{"NetworkPolicy", "AuthorizationPolicy"}, id.Kind) {
		return strings.HasPrefix(id.Name, "tenantset.")
	}
	if id.Group == manifest.KueueGroup && id.Kind == "ClusterQueue" {
		return len(c.fleet.GPUPools) > 0 && strings.HasPrefix(id.Name, "tenantset-"+c.fleet.Name+".")
	}
	delivery := c.fleet.Spec.Delivery
	return delivery != nil && id.Kind == "Application" && strings.HasPrefix(id.Name, delivery.Name+".")
}
