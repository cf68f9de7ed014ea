package diff

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"cmp"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// edit is what happens to one field.
type edit struct {
	path fieldPath
	what phrase
}

// fieldPath is the way to a field of an object. Unlike a diag.Path it can name a list's item by the item's name.
type fieldPath []diag.Step

func (p fieldPath) child(step diag.Step) fieldPath { return append(slices.Clip(p), step) }

// isIn reports whether the path is that of the field with these keys, or lies below it.
func (p fieldPath) isIn(keys ...string) bool {
	return len(p) >= len(keys) &&
		slices.EqualFunc(p[:len(keys)], keys, func(step diag.Step, key string) bool { return step.Key == key })
}

// below returns the rest of a path that lies below the field with these keys, and any other path as it is.
func (p fieldPath) below(keys ...string) fieldPath {
	if len(p) > len(keys) && p.isIn(keys...) {
		return p[len(keys):]
	}
	return p
}

func (p fieldPath) String() string {
	var text strings.Builder
	for _, step := range p {
		if step.InList || strings.ContainsAny(step.Key, "./") {
			text.WriteString("[" + cmp.Or(step.Key, strconv.Itoa(step.Index)) + "]")
		} else {
			text.WriteString("." + step.Key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// equal ignores the order of a mapping's keys, and how a value was written.
func equal(a, b *yaml.Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil:
		return manifest.IsNull(a) && manifest.IsNull(b)
	case a.Kind != b.Kind || len(a.Content) != len(b.Content):
		return false
	case a.Kind == yaml.ScalarNode:
		return a.Value == b.Value && (a.Tag == b.Tag || manifest.IsString(a) == manifest.IsString(b)) ||
			manifest.IsNull(a) && manifest.IsNull(b)
	case a.Kind == yaml.SequenceNode:
		return slices.EqualFunc(a.Content, b.Content, equal)
	}
	for i := 0; i < len(a.Content); i += 2 {
		other := b.Content[i+1]
		if key := a.Content[i].Value; b.Content[i].Value != key {
			other = manifest.Get(b, key)
		}
		if !equal(a.Content[i+1], other) {
			return false
		}
	}
	return true
}

// edits returns at least one edit for any two values that are not equal.
func edits(was, now *yaml.Node) []edit { return appendEdits(nil, nil, was, now) }

func appendEdits(found []edit, path fieldPath, was, now *yaml.Node) []edit {
	if equal(was, now) {
		return found
	}
	count := len(found)
	switch {
	case both(yaml.MappingNode, was, now):
		found = appendMappingEdits(found, path, was, now)
	case both(yaml.SequenceNode, was, now):
		found = appendListEdits(found, path, manifest.Items(was), manifest.Items(now))
	case looksLikeFile(was) && looksLikeFile(now):
		found = appendTextEdits(found, path, was.Value, now.Value)
	}
	if len(found) > count {
		return found
	}
	if was != nil && now != nil && was.Kind == yaml.SequenceNode && now.Kind == yaml.SequenceNode {
		return append(found, edit{path, "changes its order"})
	}
	return append(found, edit{path, phrasef("%s -> %s", show(was, now), show(now, was))})
}

func looksLikeFile(node *yaml.Node) bool { return strings.ContainsAny(manifest.Text(node), "\n{") }

// both counts an absent value as an empty one of any kind.
func both(kind yaml.Kind, a, b *yaml.Node) bool {
	return (manifest.IsNull(a) || a.Kind == kind) && (manifest.IsNull(b) || b.Kind == kind)
}

// show writes a value. Where only its type differs from the other's, quotes show that.
func show(node, other *yaml.Node) phrase {
	switch {
	case manifest.IsNull(node):
		return "(none)"
	case node.Kind == yaml.ScalarNode && node.Value != manifest.Text(other):
		return phrasef("%s", differingPart(node.Value, manifest.Text(other)))
	}
	return phrasef("%s", compact(node))
}

// differingPart drops the beginning that two long values have in common, which would fill the space for them.
func differingPart(value, other string) string {
	same := 0
	for same < min(len(value), len(other)) && value[same] == other[same] {
		same++
	}
	if same < maxValue-40 || len(value) <= maxValue && len(other) <= maxValue {
		return value
	}
	return "…" + strings.ToValidUTF8(value[same-40:], "")
}

func compact(node *yaml.Node) string {
	text, err := manifest.AppendJSON(nil, node)
	if err != nil {
		return node.Value
	}
	return string(text)
}

func appendMappingEdits(found []edit, path fieldPath, was, now *yaml.Node) []edit {
	var keys []string
	for _, mapping := range []*yaml.Node{was, now} {
		for key := range manifest.Fields(mapping) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		found = appendEdits(found, path.child(diag.Step{Key: key}), manifest.Get(was, key), manifest.Get(now, key))
	}
	return found
}

func appendListEdits(found []edit, path fieldPath, was, now []*yaml.Node) []edit {
	namedBefore, ok := byName(was)
	if namedAfter, alsoOK := byName(now); ok && alsoOK {
		for name, item := range manifest.Fields(namedBefore) {
			if other := manifest.Get(namedAfter, name); other != nil {
				found = appendEdits(found, path.child(diag.Step{InList: true, Key: name}), item, other)
			}
		}
		kept := func(in *yaml.Node) func(*yaml.Node) bool {
			return func(item *yaml.Node) bool { return manifest.Get(in, manifest.Text(item, "name")) != nil }
		}
		was = slices.DeleteFunc(slices.Clone(was), kept(namedAfter))
		now = slices.DeleteFunc(slices.Clone(now), kept(namedBefore))
	} else if len(was) == len(now) && was[0].Kind == yaml.MappingNode {
		for i := range was {
			found = appendEdits(found, path.child(diag.Step{InList: true, Index: i}), was[i], now[i])
		}
		return found
	}
	if lost := itemsOnlyIn(was, now); len(lost) > 0 {
		found = append(found, edit{path, phrasef("loses %s", list(lost, maxNames))})
	}
	if gained := itemsOnlyIn(now, was); len(gained) > 0 {
		found = append(found, edit{path, phrasef("gains %s", list(gained, maxNames))})
	}
	return found
}

// byName turns a list into a mapping, if each item has a name of its own.
func byName(items []*yaml.Node) (*yaml.Node, bool) {
	named := manifest.Map()
	for _, item := range items {
		name := manifest.Text(item, "name")
		if name == "" || manifest.Get(named, name) != nil {
			return nil, false
		}
		manifest.Set(named, item, name)
	}
	return named, true
}

func itemsOnlyIn(items, others []*yaml.Node) []string {
	spare := map[string]int{}
	for _, item := range others {
		spare[compact(item)]++
	}
	var only []string
	for _, item := range items {
		text := compact(item)
		if spare[text]--; spare[text] >= 0 {
			continue
		}
		if item.Kind == yaml.ScalarNode {
			text = item.Value
		}
		only = append(only, text)
	}
	return only
}

// appendTextEdits looks inside a file that a ConfigMap holds: by field if it is YAML or JSON, or else by line.
func appendTextEdits(found []edit, path fieldPath, was, now string) []edit {
	parsedBefore, errBefore := manifest.ParseValue(was)
	parsedAfter, errAfter := manifest.ParseValue(now)
	if errBefore == nil && errAfter == nil && both(yaml.MappingNode, parsedBefore, parsedAfter) {
		if equal(parsedBefore, parsedAfter) {
			return append(found, edit{path, "changes its layout"})
		}
		return appendEdits(found, path, parsedBefore, parsedAfter)
	}
	lines := func(text string) []*yaml.Node { return manifest.Strings(strings.Split(text, "\n")...).Content }
	return appendListEdits(found, path, lines(was), lines(now))
}
