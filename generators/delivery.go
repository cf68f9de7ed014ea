package generators

import (
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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

// deliveryMeta names a delivery object within a limit.
func deliveryMeta(fleet *schemas.Fleet, suffix, namespace string, limit int) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: manifest.Fit(fleet.Spec.Delivery.Name+"."+suffix, limit), Namespace: namespace}
}

func unitPath(tree, unit string) string { return path.Join(tree, manifest.Folder(unit)) }
