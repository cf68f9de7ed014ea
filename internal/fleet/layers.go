package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Level is a kind of place that can set a tenant's or a namespace's values.
type Level int

// The levels, from the farthest to the nearest.
const (
	// SpecLevel has spec.delegate, the one default that is written outside spec.defaults.
	SpecLevel Level = iota
	DefaultsLevel
	ClusterDefaultsLevel
	ClassLevel
	TenantLevel
	TenantDocumentLevel
	TenantClusterLevel
	NamespaceLevel
)

// settings is what a layer can hold: at most what a tenant can. The schema decides which fields each level may set.
type settings = v1alpha1.Tenant

// Layer is one place that sets values.
type Layer struct {
	Level    Level
	Settings *v1alpha1.Tenant
	// At is where the settings are written. Fleet.Position gives the file and line of a field below it.
	At *diag.Path
}

// Layers is a chain of layers, in which the later wins. The functions of chain.go are the only ones that build a chain,
// and all values are read through one. A list that adds up has the tag layers:"add" on its field.
type Layers []Layer

// from returns the layers of a level and of those nearer. Each layer is checked once, by the one that it belongs to.
func (layers Layers) from(level Level) Layers {
	for len(layers) > 0 && layers[0].Level < level {
		layers = layers[1:]
	}
	return layers
}

// below returns the layers that are farther than a level.
func (layers Layers) below(level Level) Layers {
	return layers[:len(layers)-len(layers.from(level))]
}

// own returns the layers that are written for this very namespace: its entry, or for want of one its tenant's.
func (layers Layers) own() Layers {
	if entry := layers.from(NamespaceLevel); len(entry) > 0 {
		return entry
	}
	return layers.from(TenantLevel)
}

// find returns the nearest layer that sets a value or, if none does, the one where the user should set it.
func (layers Layers) find(isSet func(*settings) bool) Layer {
	for _, layer := range slices.Backward(layers) {
		if isSet(layer.Settings) {
			return layer
		}
	}
	return layers.own()[0]
}

// nearest returns the nearest value that is set, and the path of the layer that find gives.
func nearest[T comparable](layers Layers, get func(*settings) T) (T, *diag.Path) {
	var unset T
	layer := layers.find(func(s *settings) bool { return get(s) != unset })
	return get(layer.Settings), layer.At
}

// nearestList is nearest for a list, which is set even as [].
func nearestList[T any](layers Layers, get func(*settings) []T) ([]T, *diag.Path) {
	layer := layers.find(func(s *settings) bool { return get(s) != nil })
	return get(layer.Settings), layer.At
}

// joinedList returns the entries of all layers, for a list that adds up.
func joinedList[T any](layers Layers, get func(*settings) []T) []T {
	var joined []T
	for _, layer := range layers {
		joined = append(joined, get(layer.Settings)...)
	}
	return joined
}

// mergedMap merges a map by key, the nearest layer winning.
func mergedMap[M ~map[K]V, K comparable, V any](layers Layers, get func(*settings) M) M {
	var merged M
	for _, layer := range layers {
		merged = overlay(merged, get(layer.Settings))
	}
	return merged
}
