// Package generators turns a resolved TenantSet into objects, with a file for each concern.
//
// It is pure: a unit depends on the Fleet and the compiled releases alone, and a tenant's unit on no other tenant.
// It checks nothing. A tenant's objects are made by Draft, patched by the caller, and completed by Finish.
// Go programs should call package fn.
package generators

import (
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
)

// cacheSize bounds each cache, so that memory stays flat when every tenant has settings of its own.
const cacheSize = 64

// Generator makes the units of one fleet. It is safe for concurrent use.
type Generator struct {
	fleet    *fleet.Fleet
	releases *operator.Releases
	// receivers gives, for each tenant that hands over a namespace, the tenants that take one.
	receivers map[string][]*fleet.ResolvedTenant
	tuned     *lru.Cache // by variationKey
	rules     *lru.Cache // by the names of a namespace's releases
}

// ForFleet returns the generator of a fleet and its compiled releases.
func ForFleet(resolved *fleet.Fleet, releases *operator.Releases) *Generator {
	return &Generator{
		fleet: resolved, releases: releases, receivers: receiversOf(resolved),
		tuned: lru.New(cacheSize), rules: lru.New(cacheSize),
	}
}

// Template returns a release as it was compiled.
func (g *Generator) Template(release *fleet.Release) *operator.Template {
	return g.releases.Templates[release]
}

// SharedUnit returns what the cluster has once for the whole set.
func (g *Generator) SharedUnit() *manifest.Unit {
	unit := &manifest.Unit{Name: manifest.SharedUnit}
	// The admin namespace is there even before a Job needs it, so that the unit is never
	// empty and etcd's admin Secret has somewhere to go first.
	unit.Add("namespaces", newNamespace(metav1.ObjectMeta{
		Name: g.fleet.Spec.AdminNamespace, Labels: podSecurityLabels(g.fleet, enforcePodSecurity),
	}))
	for _, shared := range g.releases.Shared {
		object, component := manifest.CloneObject(shared.Object), "operator-"
		if manifest.IDOf(object).Kind == "CustomResourceDefinition" {
			// Deleting a CRD deletes every tenant's objects of its kind.
			preventPruning(object)
			component = "crds-"
		}
		unit.Add(component+shared.Owner.Release.ProfileName, object)
	}
	unit.Add("etcd", sharedEtcdObjects(g.fleet)...)
	for _, etcd := range g.fleet.ManagedEtcds {
		unit.Add(etcd.Name, managedEtcdObjects(g.fleet, etcd)...)
	}
	unit.Add(manifest.GPUComponent, sharedGPUObjects(g.fleet)...)
	unit.Add("policies", sharedPolicies(g.fleet)...)
	addGuardrails(unit, g.fleet)
	return g.markSetUnit(unit)
}

// DeliveryUnit returns the objects that have a GitOps tool apply the other units.
func (g *Generator) DeliveryUnit() *manifest.Unit {
	unit := &manifest.Unit{Name: manifest.DeliveryUnit}
	if delivery := g.fleet.Spec.Delivery; delivery.Flux != nil {
		addFlux(unit, g.fleet, delivery.Flux)
	} else {
		addArgoCD(unit, g.fleet, delivery.ArgoCD)
	}
	return g.markSetUnit(unit)
}

func unitPath(tree, unit string) string { return path.Join(tree, manifest.Folder(unit)) }

// markSetUnit completes a unit that belongs to no tenant.
func (g *Generator) markSetUnit(unit *manifest.Unit) *manifest.Unit {
	for object := range unit.All() {
		manifest.PutLabel(object, manifest.SetLabel, g.fleet.Name)
		markForGitOps(g.fleet, object)
	}
	return unit
}
