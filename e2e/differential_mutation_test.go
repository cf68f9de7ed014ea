package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// mutator makes the mistakes that people make in a manifest, and the values that are only just right.
type mutator struct {
	*rand.Rand
	// done describes the changes, for a failure's message.
	done []string
}

func pick[T any](m *mutator, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *mutator) text(was string) string {
	if m.IntN(3) == 0 {
		return pick(m, strings.ToLower(was), strings.ToUpper(was), was+"s", was+".", "-"+was, was+" ", "/"+was, "../"+was)
	}
	return pick(m, "", "a", "a.b", "a_b", "A", "a b", "a/b", "a/b/c", "a=b", "0", "1", "2", "80", "0.5", "1500m", "-1",
		"1Gi", "2Ti", "1GB", "0%", "100%", "101%", strings.Repeat("a", 15), strings.Repeat("a", 16), strings.Repeat("a", 53),
		strings.Repeat("a", 63), strings.Repeat("a", 64), "10.0.0.1", "10.0.0.0/8", "Always", "Never", "None", "Exists",
		"Equal", "In", "Gt", "NoExecute", "Recreate", "ClusterIP", "UDP", "Pod", "User", "RuntimeDefault", "cache", "http")
}

func (m *mutator) number() int64 {
	return pick[int64](m, -1, 0, 1, 2, 53, 100, 101, 511, 512, 599, 600, 1801, 3601, 65535, 65536, 1<<31-1, 1<<31)
}

// place is a value in a mapping or list, and the ways to change what holds it.
type place struct {
	path  string
	value any
	set   func(any)
	// reshape removes the entry, renames it in a mapping, or repeats it in a list.
	reshape func(remove bool)
}

func (m *mutator) placesIn(path string, value any, set func(any)) (places []place) {
	switch holder := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(holder)) {
			inner := place{path + "." + key, holder[key], func(v any) { holder[key] = v }, func(remove bool) {
				moved := holder[key]
				if delete(holder, key); !remove {
					holder[pick(m, key+"s", strings.ToUpper(key[:1])+key[1:], "a b", "example.com/"+key)] = moved
				}
			}}
			places = append(append(places, inner), m.placesIn(inner.path, inner.value, inner.set)...)
		}
	case []any:
		for i := range holder {
			inner := place{fmt.Sprint(path, "[", i, "]"), holder[i], func(v any) { holder[i] = v }, func(remove bool) {
				if remove {
					set(slices.Delete(slices.Clone(holder), i, i+1))
				} else {
					set(append(slices.Clone(holder), runtime.DeepCopyJSONValue(holder[i])))
				}
			}}
			places = append(append(places, inner), m.placesIn(inner.path, inner.value, inner.set)...)
		}
	}
	return places
}

// mutated returns a copy with one change, outside the paths that end with one of fixed.
func (m *mutator) mutated(original map[string]any, fixed ...string) map[string]any {
	changed := runtime.DeepCopyJSON(original)
	places := slices.DeleteFunc(m.placesIn("", changed, nil), func(p place) bool { return slices.Contains(fixed, p.path) })
	at := pick(m, places...)
	text, isText := at.value.(string)
	_, isNumber := at.value.(int64)
	var value any
	switch chance := m.IntN(20); {
	case chance == 0:
		value = pick[any](m, "text", int64(1), true, []any{"a"})
	case chance < 4 || !isText && !isNumber:
		remove := m.IntN(3) > 0
		at.reshape(remove)
		m.done = append(m.done, fmt.Sprintf("reshape %s (removed: %t)", at.path, remove))
		return changed
	case isText:
		value = m.text(text)
	default:
		value = m.number()
	}
	at.set(value)
	m.done = append(m.done, fmt.Sprintf("%s = %#v", at.path, value))
	return changed
}
