package describe

import "tenantset.dev/tenantset/internal/render"

// Prerequisites returns only what a description lists as such. The list is never nil.
func Prerequisites(plan *render.Plan) ([]string, error) {
	found, err := takeInventory(plan)
	if err != nil {
		return nil, err
	}
	return orEmpty(prerequisites(plan, found)), nil
}
