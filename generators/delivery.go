package generators

import (
	"path"

	"tenantset.dev/tenantset/internal/manifest"
)

// Delivery returns the objects that have a GitOps tool apply the other units.
func (g *Generator) Delivery() *manifest.Unit {
	unit := &manifest.Unit{Name: manifest.DeliveryUnit}
	if delivery := g.fleet.Spec.Delivery; delivery.Flux != nil {
		addFlux(unit, g.fleet, delivery.Flux)
	} else {
		addArgoCD(unit, g.fleet, delivery.ArgoCD)
	}
	return g.markSetUnit(unit)
}

func unitPath(tree, unit string) string { return path.Join(tree, manifest.Folder(unit)) }
