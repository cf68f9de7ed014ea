package fleet

import (
	"reflect"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkDroppedPatches warns where a list in a team's file takes the place of one with the platform's patches.
// The TenantSet's owners do not review that file, so they would not see their patch go.
func (r *resolver) checkDroppedPatches(layers Layers) {
	patches := layers.find(func(s *settings) bool { return s.Patches != nil })
	if patches.Level == TenantDocumentLevel {
		outer, at := nearestList(layers.below(TenantDocumentLevel),
			func(s *settings) []v1alpha1.Patch { return s.Patches })
		r.warnOfDropped(outer, patches.Settings.Patches, at, patches.At.Child("patches"))
	}
	operators := layers.find(func(s *settings) bool { return s.Operators != nil })
	if operators.Level != TenantDocumentLevel {
		return
	}
	outer, at := nearestList(layers.below(TenantDocumentLevel),
		func(s *settings) []v1alpha1.OperatorChoice { return s.Operators })
	for i, choice := range operators.Settings.Operators {
		j := slices.IndexFunc(outer, func(other v1alpha1.OperatorChoice) bool { return other.Name == choice.Name })
		if j >= 0 {
			r.warnOfDropped(outer[j].Patches, choice.Patches,
				at.Child("operators").Index(j), operators.At.Child("operators").Index(i))
		}
	}
}

// warnOfDropped reports at the team's field. platformAt is the layer or the choice that lists the platform's patches.
func (r *resolver) warnOfDropped(platform, team []v1alpha1.Patch, platformAt, at *diag.Path) {
	for i, patch := range platform {
		if !slices.ContainsFunc(team, func(own v1alpha1.Patch) bool { return reflect.DeepEqual(own, patch) }) {
			r.Warn(at, "repeat that patch here, or ask the TenantSet's owners to move it to the release's patches "+
				"or to list your patches in the tenant's entry",
				"replaces the TenantSet's list, so %s is no longer applied to this tenant",
				platformAt.Child("patches").Index(i))
		}
	}
}
