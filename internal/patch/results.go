package patch

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

// result is an object as one patch left it.
type result struct {
	patch  *diag.Path
	object *yaml.RNode
}

// checkTypes reports the types and names that a patch made wrong, and not those that the object had wrong before.
// It names no namespace, so that a patch for all tenants is reported once.
func checkTypes(at *diag.Path, before, after *yaml.RNode) diag.Problems {
	if len(apirules.FieldErrorsIn(after, manifest.Changed(before.YNode(), after.YNode()))) == 0 {
		return nil
	}
	old := apirules.FieldErrors(before)
	var found diag.Collector
	for _, wrong := range apirules.FieldErrors(after) {
		if slices.ContainsFunc(old, func(other apirules.FieldError) bool { return other.Path == wrong.Path }) {
			continue
		}
		field := fmt.Sprintf("%s of %s %s", wrong.Path, kinds.Of(after), manifest.IDOf(after).Name)
		if expected, remedy := wrong.Explain(); wrong.Want == nil {
			found.Fail(at, remedy, "sets %s, which is not %s", field, expected)
		} else {
			found.Fail(at, remedy, "sets %s to what is not %s", field, expected)
		}
	}
	return found.Problems
}

// checkValues comes after all of a tenant's patches, since one may complete what another began.
func (t *tenantPatcher) checkValues() {
	if len(t.changes) == 0 {
		return
	}
	asItIs := func(object *yaml.RNode) *yaml.RNode { return object }
	for object := range t.unit.All() {
		change, patched := t.changes[object]
		if !patched || change.malformed {
			continue
		}
		// The object had the right types, and the patches have kept them.
		check := apirules.Values
		if sameExcept(change.Before.YNode(), object.YNode(), "metadata") {
			check = apirules.Metadata
		}
		if len(check(nil, object)) > 0 {
			t.Add(change.Refusals(asItIs)...)
		}
	}
}

// Refusals returns what the API server would refuse in the patched object, each at the patch that caused it.
// fill returns an object as it would be applied.
func (c Change) Refusals(fill func(*yaml.RNode) *yaml.RNode) diag.Problems {
	if c.Deleted || c.malformed {
		return nil
	}
	type fault struct{ field, message string }
	// causes holds nil for a fault that the object had before.
	var causes map[fault]*diag.Path
	var found diag.Problems
	for _, step := range slices.Concat([]result{{nil, c.Before}}, c.results) {
		earlier := causes
		causes, found = map[fault]*diag.Path{}, apirules.Check(nil, fill(step.object))
		for _, problem := range found {
			key := fault{problem.Field, problem.Message}
			if cause, known := earlier[key]; known {
				causes[key] = cause
			} else {
				causes[key] = step.patch
			}
		}
	}
	var problems diag.Problems
	for _, problem := range found {
		if cause := causes[fault{problem.Field, problem.Message}]; cause != nil {
			problems = append(problems, apirules.About(c.Object, cause, problem)...)
		}
	}
	return problems
}

// sameExcept reports whether two mappings are equal but for some keys.
func sameExcept(a, b *yaml.Node, ignored ...string) bool {
	for _, pair := range [...][2]*yaml.Node{{a, b}, {b, a}} {
		for key, value := range manifest.Fields(pair[0]) {
			if !slices.Contains(ignored, key) && !manifest.IsNull(value) &&
				manifest.Changed(manifest.Get(pair[1], key), value) != nil {
				return false
			}
		}
	}
	return true
}
