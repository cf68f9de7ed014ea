package manifest

import (
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// String returns a scalar that stays a string whatever it looks like.
func String(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value}
}

// Strings returns a sequence of strings.
func Strings(values ...string) *yaml.Node {
	list := List()
	for _, value := range values {
		list.Content = append(list.Content, String(value))
	}
	return list
}

// List returns a sequence of the given nodes.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: items}
}

// Map returns an empty mapping.
func Map() *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
}

// IsNull reports whether node is absent or an explicit null.
func IsNull(node *yaml.Node) bool {
	return node == nil ||
		node.Kind == yaml.ScalarNode && node.Tag != yaml.NodeTagString && node.ShortTag() == yaml.NodeTagNull
}

// valueIndex finds a key's value. The last of duplicate keys wins, as in kubectl.
func valueIndex(node *yaml.Node, key string) int {
	if node == nil || node.Kind != yaml.MappingNode {
		return -1
	}
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		if node.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

// Get follows a path of mapping keys. It returns nil where the path ends early
// or at a null. kyaml's Lookup allocates at each step, and takes the first of duplicate keys.
func Get(node *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		i := valueIndex(node, key)
		if i < 0 {
			return nil
		}
		node = node.Content[i]
	}
	if IsNull(node) {
		return nil
	}
	return node
}

// Text returns the scalar at path, or "".
func Text(node *yaml.Node, path ...string) string {
	if node = Get(node, path...); node != nil && node.Kind == yaml.ScalarNode {
		return node.Value
	}
	return ""
}

// IsTrue reports whether the scalar at path is true, in any case.
func IsTrue(node *yaml.Node, path ...string) bool {
	return strings.EqualFold(Text(node, path...), "true")
}

// Items returns the elements of the sequence at path, or nil.
func Items(node *yaml.Node, path ...string) []*yaml.Node {
	if node = Get(node, path...); node != nil && node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return nil
}

// Texts returns the scalars of the sequence at path.
func Texts(node *yaml.Node, path ...string) []string {
	var texts []string
	for _, item := range Items(node, path...) {
		texts = append(texts, Text(item))
	}
	return texts
}

// TextMap returns the scalars of the mapping at path, such as labels.
func TextMap(node *yaml.Node, path ...string) map[string]string {
	texts := map[string]string{}
	for key, value := range Fields(node, path...) {
		texts[key] = Text(value)
	}
	return texts
}

// Fields yields the entries of the mapping at path in document order.
func Fields(node *yaml.Node, path ...string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		mapping := Get(node, path...)
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i].Value, mapping.Content[i+1]) {
				return
			}
		}
	}
}

// Set puts value at path. Whatever on the way is not a mapping becomes one.
func Set(node, value *yaml.Node, path ...string) {
	mustBeEditable(node)
	if node.Kind != yaml.MappingNode {
		*node = *Map()
	}
	key := path[0]
	i := valueIndex(node, key)
	if len(path) > 1 {
		inner := Get(node, key)
		if inner == nil || inner.Kind != yaml.MappingNode {
			inner = Map()
		}
		inner = editable(inner)
		Set(inner, value, path[1:]...)
		value = inner
	}
	if i < 0 {
		node.Content = append(node.Content, String(key), value)
	} else {
		node.Content[i] = value
	}
}

// SetText puts a string at path.
func SetText(node *yaml.Node, value string, path ...string) {
	Set(node, String(value), path...)
}

// Add appends items to the sequence at path, which it creates if need be.
func Add(node *yaml.Node, items []*yaml.Node, path ...string) {
	Set(node, List(slices.Concat(Items(node, path...), items)...), path...)
}

// Delete removes the entry at path, if there is one.
func Delete(node *yaml.Node, path ...string) {
	key := path[0]
	if len(path) == 1 {
		for i := valueIndex(node, key); i >= 0; i = valueIndex(node, key) {
			mustBeEditable(node)
			node.Content = slices.Delete(node.Content, i-1, i+1)
		}
	} else if inner := Get(node, key); inner != nil {
		inner = editable(inner)
		Delete(inner, path[1:]...)
		Set(node, inner, key)
	}
}

// Merge lays overlay over base as a JSON merge patch does: mappings merge by key, a null deletes, and anything
// else replaces. Neither input is changed. The libraries for that work on JSON text, and lose the order of keys.
func Merge(base, overlay *yaml.Node) *yaml.Node {
	if overlay.Kind != yaml.MappingNode {
		return Clone(overlay)
	}
	merged := Map()
	if base != nil && base.Kind == yaml.MappingNode {
		merged = Clone(base)
	}
	for key, value := range Fields(overlay) {
		if IsNull(value) {
			Delete(merged, key)
		} else {
			Set(merged, Merge(Get(merged, key), value), key)
		}
	}
	return merged
}

// Overlay lays one mapping over another in place, by key and at every depth.
// Unlike Merge it keeps nulls, so it joins two merge patches into one.
func Overlay(base, over *yaml.Node) {
	for key, value := range Fields(over) {
		if inner := Get(base, key); inner != nil && inner.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode {
			Overlay(inner, value)
		} else {
			Set(base, value, key)
		}
	}
}

// Walk calls visit on node and on every value beneath it, parents first.
// Mapping keys are not visited.
func Walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			Walk(child, visit)
		}
	}
}

// Changed returns the parts of after that before lacks or has otherwise, or nil if there are none.
// Lists of equal length are compared item by item. The result shares nodes with after.
func Changed(before, after *yaml.Node) *yaml.Node {
	switch {
	case before == nil || before.Kind != after.Kind:
		return after
	case after.Kind == yaml.ScalarNode && (before.Value != after.Value || before.ShortTag() != after.ShortTag()):
		return after
	case after.Kind == yaml.SequenceNode && len(before.Content) != len(after.Content):
		return after
	}
	var content []*yaml.Node
	for i, item := range Items(after) {
		if changed := Changed(before.Content[i], item); changed != nil {
			content = append(content, changed)
		}
	}
	for key, value := range Fields(after) {
		if changed := Changed(Get(before, key), value); changed != nil {
			content = append(content, String(key), changed)
		}
	}
	if content == nil {
		return nil
	}
	return &yaml.Node{Kind: after.Kind, Tag: after.Tag, Content: content}
}
