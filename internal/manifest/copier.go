package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Copier makes many copies of one tree, without walking it for each. It is safe for concurrent use.
//
// A copy has mappings and sequences of its own, apart from the read-only ones. Its scalars
// are shared, and must not be changed: use Set, which replaces one.
type Copier struct {
	// slots has the root, and then the content of each mapping and sequence.
	slots       []*yaml.Node
	collections []copiedCollection
	// variables is the slots of the scalars to fill, in document order.
	variables []int
}

// copiedCollection has the slot of a mapping or sequence, and those of its content.
type copiedCollection struct {
	slot, start, end int
}

// NewCopier prepares the copies of a tree, which must not change afterwards.
// isVariable chooses the scalars, keys included, whose text differs between copies.
func NewCopier(root *yaml.Node, isVariable func(text string) bool) *Copier {
	c := &Copier{slots: []*yaml.Node{root}}
	c.prepare(0, isVariable)
	return c
}

func (c *Copier) prepare(slot int, isVariable func(text string) bool) {
	node := c.slots[slot]
	if node.Kind == yaml.ScalarNode {
		if isVariable(node.Value) {
			c.variables = append(c.variables, slot)
		}
		return
	}
	if isReadOnly(node) {
		return
	}
	start := len(c.slots)
	c.slots = append(c.slots, node.Content...)
	c.collections = append(c.collections, copiedCollection{slot, start, len(c.slots)})
	for i := range node.Content {
		c.prepare(start+i, isVariable)
	}
}

// Copy returns a copy in which each variable is the string that fill makes of it.
func (c *Copier) Copy(fill func(text string) string) *yaml.Node {
	nodes, slots := make([]yaml.Node, len(c.collections)), slices.Clone(c.slots)
	for i, at := range c.collections {
		node, original := &nodes[i], c.slots[at.slot]
		node.Kind, node.Tag, node.Style, node.Line = original.Kind, original.Tag, original.Style, original.Line
		// The capacity is capped, so that an append cannot run into a neighbour.
		node.Content, slots[at.slot] = slots[at.start:at.end:at.end], node
	}
	for _, slot := range c.variables {
		slots[slot] = String(fill(c.slots[slot].Value))
	}
	return slots[0]
}
