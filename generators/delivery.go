package generators

import (
	"path"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas"
)

func deliveryUnit(fleet *schemas.Fleet) *manifest.Unit {
	unit := &manifest.Unit{Name: manifest.DeliveryUnit}
	if delivery := fleet.Spec.Delivery; delivery.Flux != nil {
		addFlux(unit, fleet, delivery.Flux)
	} else {
		addArgoCD(unit, fleet, delivery.ArgoCD)
	}
	return unit
}

func unitPath(tree, unit string) string { return path.Join(tree, manifest.Folder(unit)) }
