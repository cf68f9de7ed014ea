package generators

import (
	"k8s.io/utils/lru"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
)

// maxTuned bounds the cache of tuned templates, so that memory stays flat when every tenant has settings of its own.
const maxTuned = 64

// Generator makes the units of one fleet. It is safe for concurrent use.
type Generator struct {
	fleet    *fleet.Fleet
	releases *operator.Releases
	// receivers gives, for each tenant that hands over a namespace, the tenants that take one.
	receivers map[string][]*fleet.ResolvedTenant
	tuned     *lru.Cache // by variationKey
}

// ForFleet returns the generator of a fleet and its compiled releases.
func ForFleet(resolved *fleet.Fleet, releases *operator.Releases) *Generator {
	return &Generator{fleet: resolved, releases: releases, receivers: receiversOf(resolved), tuned: lru.New(maxTuned)}
}

// Template returns a release as it was compiled.
func (g *Generator) Template(release *fleet.Release) *operator.Template {
	return g.releases.Templates[release]
}

// markSetUnit completes a unit that belongs to no tenant.
func (g *Generator) markSetUnit(unit *manifest.Unit) *manifest.Unit {
	for object := range unit.All() {
		manifest.PutLabel(object, manifest.SetLabel, g.fleet.Name)
		markForGitOps(g.fleet, object)
	}
	return unit
}
