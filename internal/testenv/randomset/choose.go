package randomset

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
)

// oneOf gives every choice about the same chance, and shrinks to the first. rapid.SampledFrom favours
// early choices so much that a field a few choices deep would hardly ever be drawn.
func oneOf[T any](t *rapid.T, choices ...T) T {
	number := 0
	for numbers := 1; numbers < 4*len(choices); numbers *= 2 {
		if rapid.Bool().Draw(t, "bit") {
			number += numbers
		}
	}
	return choices[number%len(choices)]
}

// maybe returns the value half of the time, and otherwise leaves the field out.
func maybe[T any](t *rapid.T, value T) T {
	var unset T
	return oneOf(t, unset, value)
}

// rarely returns the value one time in four, and otherwise leaves the field out.
func rarely[T any](t *rapid.T, value T) T {
	var unset T
	return oneOf(t, unset, unset, unset, value)
}

// awkwardText is text that YAML reads as something else unless it is quoted.
func awkwardText(t *rapid.T) string {
	return oneOf(t, "no", "1.10", "~", "a: b", "0o7", "1_000", "12:30", "# note", "two\nlines", "")
}

// awkwardLabel is such text that a label may hold.
func awkwardLabel(t *rapid.T) string { return oneOf(t, "no", "1.10", "null", "010", "1e3", "Off") }

func object(json string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(json)} }

func amount(name corev1.ResourceName, quantity string) corev1.ResourceList {
	return corev1.ResourceList{name: resource.MustParse(quantity)}
}

// drawPlaceholder gives one that every namespace has a value for. Those values are awkward names.
func drawPlaceholder(t *rapid.T) string {
	return "$(tenantset." + oneOf(t, "namespace", "tenant", "cluster", "set") + ")"
}
