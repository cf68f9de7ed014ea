package generators

import (
	"path"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas"
)

// deliveryGroups spreads tenants so that no object lists too many of them. All
// groups always exist, so that a new tenant changes nothing outside its own.
const deliveryGroups = "0123456789abcdef"

func groupOf(tenant string) string { return manifest.Hash(tenant)[:1] }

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
