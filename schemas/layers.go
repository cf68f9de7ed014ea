package schemas

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// layer is one of the places that can set a namespace's value. In a list of
// layers the nearest comes first: namespace, tenant, defaults.
type layer struct {
	settings *NamespaceSettings
	path     *field.Path
}

// nearest returns the nearest value that is set, and the path of the field
// where it stands or, if none is set, where it could.
func nearest[T comparable](layers []layer, name string, get func(*NamespaceSettings) T) (T, *field.Path) {
	var unset T
	for _, layer := range layers {
		if value := get(layer.settings); value != unset {
			return value, layer.path.Child(name)
		}
	}
	return unset, layers[0].path.Child(name)
}

// mergedMap merges a map by key, the nearest layer winning.
func mergedMap[M ~map[K]V, K comparable, V any](layers []layer, get func(*NamespaceSettings) M) M {
	var merged M
	for _, layer := range slices.Backward(layers) {
		merged = overlay(merged, get(layer.settings))
	}
	return merged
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

func sortedEntries[K cmp.Ordered, V any](entries map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !yield(key, entries[key]) {
				return
			}
		}
	}
}
