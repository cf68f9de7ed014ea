package fleet

import (
	"slices"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// TeamSetsQuota reports whether the namespace's quota is left to the tenant's team.
func (n *ResolvedNamespace) TeamSetsQuota() bool {
	return n.teamSets("quota", func(s *settings) bool { return s.Quota != nil })
}

// TeamSetsOperators reports whether the choice of the namespace's operators is left to the tenant's team.
func (n *ResolvedNamespace) TeamSetsOperators() bool {
	return n.teamSets("operators", func(s *settings) bool { return s.Operators != nil })
}

// TeamListsObjects reports whether the tenant's team may list objects, and so replace those of outer layers.
func (t *ResolvedTenant) TeamListsObjects() bool { return slices.Contains(t.delegated, "objects") }

// teamSets reports whether a field is delegated, and is not set for this tenant in the TenantSet.
func (n *ResolvedNamespace) teamSets(field v1alpha1.DelegatedField, isSet func(*settings) bool) bool {
	isFixed := func(layer Layer) bool { return layer.Level != TenantDocumentLevel && isSet(layer.Settings) }
	return slices.Contains(n.Tenant.delegated, field) && !slices.ContainsFunc(n.Layers.from(TenantLevel), isFixed)
}
