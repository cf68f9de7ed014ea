package fleet

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// checkKey checks a label or annotation key, and keeps our own marks from being forged.
func (r *resolver) checkKey(path *diag.Path, key string) {
	if r.check(metadataKey, path, key) && strings.HasPrefix(key, manifest.MarkPrefix) {
		r.Fail(path, "use a key of your own", "keys that begin with %s are reserved", manifest.MarkPrefix)
	}
}

func (r *resolver) checkLabels(path *diag.Path, labels map[string]string) {
	for key, value := range sortedEntries(labels) {
		r.checkKey(path.Child(key), key)
		r.check(labelValue, path.Child(key), value)
	}
}

// names checks that a list's names are valid and distinct.
type names struct {
	resolver *resolver
	what     string
	first    map[string]*diag.Path
}

func (r *resolver) newNames(what string) names {
	return names{resolver: r, what: what, first: map[string]*diag.Path{}}
}

func (n names) claim(path *diag.Path, name string) bool {
	if !n.resolver.check(dnsLabel, path, name) {
		return false
	}
	if first, taken := n.first[name]; taken {
		n.resolver.Fail(path, "give each its own name", "%s %s is already declared at %s", n.what, name,
			n.resolver.fleet.Input.WrittenAt(first))
		return false
	}
	n.first[name] = path
	return true
}

// maxEntries bounds the lists that become the rules or sources of one policy. Istio takes 512 of each.
const maxEntries = 128

// checkSelector refuses no labels at all, which NetworkPolicy and Istio would read as every pod.
func (r *resolver) checkSelector(path *diag.Path, labels map[string]string) {
	if len(labels) == 0 {
		r.Fail(path, "give at least one label", "is empty, which would select every pod")
	}
	r.checkLabels(path, labels)
}

// checkCount refuses an empty list where NetworkPolicy and Istio would read it as no condition.
func (r *resolver) checkCount(path *diag.Path, count, least int) {
	if count < least {
		r.Fail(path, "list at least one", "is empty")
	} else if count > maxEntries {
		r.Fail(path, "list fewer, so that the policy stays within Istio's limits",
			"has %d entries, and the limit is %d", count, maxEntries)
	}
}

// forbid reports each of the fields that is set.
func (r *resolver) forbid(path *diag.Path, when string, fields map[string]bool) {
	for name, set := range sortedEntries(fields) {
		if set {
			r.Fail(path.Child(name), "remove it", "has no meaning %s", when)
		}
	}
}

func (r *resolver) checkDuration(path *diag.Path, text string, least time.Duration) {
	if duration, err := time.ParseDuration(text); err != nil || duration < least {
		r.Fail(path, "write it like 90m or 2h", "%.80q is not a duration of at least %v", text, least)
	}
}

func sortedEntries[K cmp.Ordered, V any](entries map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if len(entries) == 0 {
			return // Most are empty, and sorting would allocate all the same.
		}
		keys := slices.AppendSeq(make([]K, 0, len(entries)), maps.Keys(entries))
		slices.Sort(keys)
		for _, key := range keys {
			if !yield(key, entries[key]) {
				return
			}
		}
	}
}

// namesOf returns what name gives for each entry.
func namesOf[T any](entries []T, name func(T) string) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = name(entry)
	}
	return names
}

// countSet counts the fields that are set, where exactly one must be.
func countSet(fields ...bool) int {
	return len(slices.DeleteFunc(fields, func(set bool) bool { return !set }))
}
