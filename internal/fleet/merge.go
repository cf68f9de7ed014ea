package fleet

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// joinProfiles lays a release's own profile fields over a built-in profile: lists add up, and any other value that is
// set wins. It goes by reflection, so that a new field cannot be forgotten.
func joinProfiles(builtin, own v1alpha1.Profile) v1alpha1.Profile {
	joined := builtin
	for i := range reflect.TypeOf(own).NumField() {
		switch field, over := reflect.ValueOf(&joined).Elem().Field(i), reflect.ValueOf(own).Field(i); {
		case over.IsZero():
		case over.Kind() == reflect.Slice:
			field.Set(reflect.AppendSlice(field.Slice3(0, field.Len(), field.Len()), over))
		default:
			field.Set(over)
		}
	}
	joined.Pods = joinPods(builtin.Pods, own.Pods)
	return joined
}

// joinPods lays a release's own pod groups over a built-in profile's, by name.
func joinPods(builtin, own []v1alpha1.PodGroup) []v1alpha1.PodGroup {
	kept := slices.DeleteFunc(slices.Clone(builtin), func(group v1alpha1.PodGroup) bool {
		return slices.ContainsFunc(own, func(over v1alpha1.PodGroup) bool { return over.Name == group.Name })
	})
	return append(kept, own...)
}

// joinTunings lays a tenant's tuning over a release's.
func joinTunings(base, over v1alpha1.Tuning) v1alpha1.Tuning {
	return v1alpha1.Tuning{
		Version:       cmp.Or(over.Version, base.Version),
		ControllerPer: cmp.Or(over.ControllerPer, base.ControllerPer),
		Replicas:      cmp.Or(over.Replicas, base.Replicas),
		Resources: v1alpha1.Resources{
			Requests: overlay(base.Resources.Requests, over.Resources.Requests),
			Limits:   overlay(base.Resources.Limits, over.Resources.Limits),
		},
		Scheduling: v1alpha1.Scheduling{
			NodeSelector:      overlay(base.Scheduling.NodeSelector, over.Scheduling.NodeSelector),
			Tolerations:       replace(base.Scheduling.Tolerations, over.Scheduling.Tolerations),
			Affinity:          cmp.Or(over.Scheduling.Affinity, base.Scheduling.Affinity),
			PriorityClassName: cmp.Or(over.Scheduling.PriorityClassName, base.Scheduling.PriorityClassName),
		},
		Runtimes: replace(base.Runtimes, over.Runtimes),
		Env:      overlay(base.Env, over.Env),
		Settings: overlaySettings(base.Settings, over.Settings),
	}
}

// overlaySettings keeps nulls, since they have yet to remove keys from the operator's own settings.
func overlaySettings(base, over *runtime.RawExtension) *runtime.RawExtension {
	if base == nil || over == nil {
		return cmp.Or(over, base)
	}
	merged := manifest.Value(base)
	manifest.Overlay(merged, manifest.Value(over))
	data, _ := manifest.AppendJSON(nil, merged) // it came from JSON, so it cannot fail
	return &runtime.RawExtension{Raw: data}
}

// overlay merges two maps by key. The result may be one of them, so it is read-only.
func overlay[M ~map[K]V, K comparable, V any](base, over M) M {
	if len(base) == 0 {
		return over
	}
	if len(over) == 0 {
		return base
	}
	merged := maps.Clone(base)
	maps.Copy(merged, over)
	return merged
}

// replace returns over if it was given at all, even as [].
func replace[S ~[]E, E any](base, over S) S {
	if over != nil {
		return over
	}
	return base
}
