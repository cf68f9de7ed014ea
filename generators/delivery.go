package generators

import (
	"path"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
)

func deliveryUnit(resolved *fleet.Fleet) *manifest.Unit {
	unit := &manifest.Unit{Name: manifest.DeliveryUnit}
	if delivery := resolved.Spec.Delivery; delivery.Flux != nil {
		addFlux(unit, resolved, delivery.Flux)
	} else {
		addArgoCD(unit, resolved, delivery.ArgoCD)
	}
	return unit
}

func unitPath(tree, unit string) string { return path.Join(tree, manifest.Folder(unit)) }
