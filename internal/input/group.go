package input

import "tenantset.dev/tenantset/internal/diag"

// group makes one problem of a mistake that many tenants share.
func (s *Set) group(located diag.Problems) diag.Problems {
	tenants := diag.Tenants{Owners: map[string]string{}}
	// A problem without a message only asks for a field's line, which is done once for each tenant.
	if len(located) > 0 && located[0].Message != "" {
		for _, tenant := range s.Spec.Tenants {
			tenants.InOrder, tenants.Owners[tenant.Name] = append(tenants.InOrder, tenant.Name), tenant.Name
			for _, namespace := range tenant.Namespaces {
				tenants.Owners[namespace.Name] = tenant.Name
			}
		}
		delete(tenants.Owners, "")
	}
	return located.Group(tenants)
}
