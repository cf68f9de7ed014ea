package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Marks is labels or annotations that many objects get. Objects without any others share one read-only mapping.
type Marks struct {
	// field is the key in an object's metadata.
	field, entries *yaml.Node
}

// Labels takes keys and values in turn.
func Labels(pairs ...string) Marks { return newMarks("labels", pairs) }

// Annotations takes keys and values in turn.
func Annotations(pairs ...string) Marks { return newMarks("annotations", pairs) }

func newMarks(field string, pairs []string) Marks {
	const indentInMetadata = 4
	entries := Map()
	entries.Content = Strings(pairs...).Content
	return Marks{String(field), ReadOnly(entries, indentInMetadata)}
}

// PutOn sets the marks on an object, after those with other keys that it has.
func (m Marks) PutOn(object *yaml.RNode) {
	metadata := Get(object.YNode(), "metadata")
	own := Get(metadata, m.field.Value)
	switch {
	case own != nil && own.Kind == yaml.MappingNode:
		merged := editable(own)
		if merged != own {
			Set(object.YNode(), merged, "metadata", m.field.Value)
		}
		m.mergeInto(merged)
	case metadata == nil || metadata.Kind != yaml.MappingNode || isReadOnly(metadata) ||
		valueIndex(metadata, m.field.Value) >= 0:
		Set(object.YNode(), m.entries, "metadata", m.field.Value)
	default:
		// Set would make a node for the key.
		metadata.Content = append(metadata.Content, m.field, m.entries)
	}
}

func (m Marks) mergeInto(own *yaml.Node) {
	own.Content = slices.Grow(own.Content, len(m.entries.Content))
	for entry := range slices.Chunk(m.entries.Content, 2) {
		if i := valueIndex(own, entry[0].Value); i >= 0 {
			own.Content[i] = entry[1]
		} else {
			own.Content = append(own.Content, entry...)
		}
	}
}
