package invariants_test

import (
	"slices"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkPure renders the set again, from another folder and in another order.
func checkPure(t *rapid.T, base *rendering) {
	set := withTenantsReordered(t, base.set)
	set.Spec.Operators = rapid.Permutation(set.Spec.Operators).Draw(t, "releases")
	set.Spec.Etcd = rapid.Permutation(set.Spec.Etcd).Draw(t, "etcds")
	if diff := cmp.Diff(base.files, render(t, set).files); diff != "" {
		t.Fatalf("a second render, in another order, differs:\n%s", diff)
	}
}

// withTenantsReordered returns a copy of a set whose last tenant is last no longer.
func withTenantsReordered(t *rapid.T, set *v1alpha1.TenantSet) *v1alpha1.TenantSet {
	last := len(set.Spec.Tenants) - 1
	others := rapid.Permutation(set.Spec.Tenants[:last]).Draw(t, "other tenants")
	place := rapid.IntRange(0, last-1).Draw(t, "the last tenant's place")
	return withTenants(set, slices.Insert(others, place, set.Spec.Tenants[last])...)
}
