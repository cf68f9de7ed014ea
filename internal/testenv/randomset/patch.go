package randomset

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// PatchMark is the annotation that a drawn patch of a tenant's, or of the defaults, puts on all that it reaches.
// Its value is the tenant's name, and empty for the defaults.
const PatchMark = "example.com/patched-by"

func drawPatches(t *rapid.T, l *layer) {
	if l.tenantSettings != nil && rarely(t, true) {
		patch := drawMarkingPatch(t, l.tenant, "example.com/for")
		// The patch may move to a Tenant document. A team may not patch every kind that an outer layer lists, nor
		// replace the mark that such a layer puts on an operator's Role.
		isPatched := func(choice v1alpha1.OperatorChoice) bool { return len(choice.Patches) > 0 }
		limits := func(outer v1alpha1.Class) bool {
			return len(outer.Objects) > 0 || slices.ContainsFunc(outer.Operators, isPatched)
		}
		isLimited := limits(v1alpha1.Class{TenantSettings: l.set.Spec.Defaults}) ||
			slices.ContainsFunc(l.set.Spec.Classes, limits)
		if l.tenant != "" && isLimited && patch.Target != nil {
			patch.Target.Kind = "Deployment"
		}
		l.tenantSettings.Patches = []v1alpha1.Patch{patch}
	}
}

// drawMarkingPatch is optional, since a tenant that is not active has few objects. It fills the annotation note
// with a placeholder; patches that can meet on one object use different ones.
func drawMarkingPatch(t *rapid.T, mark, note string) v1alpha1.Patch {
	annotations := fmt.Sprintf("{%s: %q, %s: %s}", PatchMark, mark, note, drawPlaceholder(t))
	merge := "metadata: {annotations: " + annotations + "}"
	patch := oneOf(t,
		v1alpha1.Patch{Target: &v1alpha1.PatchTarget{}, Patch: merge},
		v1alpha1.Patch{Target: &v1alpha1.PatchTarget{Group: "apps", Version: "v1", Kind: "Deployment"}, Patch: merge},
		v1alpha1.Patch{Target: &v1alpha1.PatchTarget{Name: ".*e.*", Namespace: "[a-s].*"}, Patch: merge},
		v1alpha1.Patch{
			Target: &v1alpha1.PatchTarget{LabelSelector: "control-plane", AnnotationSelector: "!example.com/skip"},
			Patch:  merge,
		},
		v1alpha1.Patch{
			Target: &v1alpha1.PatchTarget{Kind: "Deployment"},
			Patch:  "[{op: add, path: /spec/template/metadata/annotations, value: " + annotations + "}]",
		},
		v1alpha1.Patch{Patch: "{kind: Deployment, metadata: {name: seldon-controller-manager, annotations: " +
			annotations + "}, spec: {template: {spec: {containers: [{name: manager, workingDir: /tmp}]}}}}"},
	)
	patch.Optional = true
	return patch
}
