package generators

import (
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas"
)

func deliveryUnit(*schemas.Fleet) *manifest.Unit { return &manifest.Unit{Name: manifest.DeliveryUnit} }
