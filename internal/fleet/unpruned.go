package fleet

import (
	"slices"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// SyncsWithoutPruning reports whether Argo CD leaves in the cluster what a unit no longer holds.
func (f *Fleet) SyncsWithoutPruning() bool {
	delivery := f.Spec.Delivery
	return delivery != nil && delivery.ArgoCD != nil && !*delivery.ArgoCD.Prune
}

// ReleasesToRevoke returns the releases whose bindings for a namespace may be left in the cluster, and must grant
// nothing unless the namespace still uses them. The input does not say what it used before, so any release counts.
func (f *Fleet) ReleasesToRevoke(namespace *ResolvedNamespace) []*Release {
	retired := namespace.State == v1alpha1.Retired
	inMove := namespace.State == v1alpha1.Active && (namespace.Entry.MovingFrom != "" || namespace.Tenant.handsOver)
	if !f.SyncsWithoutPruning() || !retired && !inMove {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.Releases), func(release *Release) bool {
		// After a move, only a controller that served several namespaces has rights in another tenant.
		servesOne := release.Watch != nil && !release.Watch.List
		return release.Install == v1alpha1.External || inMove && servesOne
	})
}
