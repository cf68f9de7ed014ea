package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Copier makes many copies of one tree, without walking it for each. It is safe for concurrent use.
//
// A copy's scalars are shared, and must not be changed: use Set, which replaces one.
type Copier struct {
	// slots has the root, and then the content of each mapping and sequence.
	slots       []*yaml.Node
	collections []copiedCollection
	// variables is the slots of the scalars to fill, in document order.
	variables []int

	isVariable func(text string) bool
	isOwn      func(collection *yaml.Node) bool
}

// copiedCollection has the slot of a mapping or sequence, and those of its content.
type copiedCollection struct {
	slot, start, end int
}

// NewCopier prepares the copies of a tree, which must not change afterwards. Each has mappings and sequences of its
// own. isVariable chooses the scalars, keys included, whose text differs between copies.
func NewCopier(root *yaml.Node, isVariable func(text string) bool) *Copier {
	c := &Copier{slots: []*yaml.Node{root}, isVariable: isVariable, isOwn: func(*yaml.Node) bool { return true }}
	c.prepare(0, 0)
	return c
}

// NewSharingCopier is NewCopier for copies that have only some collections of their own: the root, those in edited,
// those with a variable, and all that lie above these. The others are read-only. Set can still change one of those,
// by a path that begins in a collection of the copy's own.
func NewSharingCopier(root *yaml.Node, isVariable func(text string) bool, edited ...*yaml.Node) *Copier {
	own := map[*yaml.Node]bool{}
	var find func(node *yaml.Node) bool
	find = func(node *yaml.Node) bool {
		if node.Kind == yaml.ScalarNode {
			return isVariable(node.Value)
		}
		isOwn := node == root || slices.Contains(edited, node)
		for _, child := range node.Content {
			isOwn = find(child) || isOwn
		}
		if isOwn {
			own[node] = true
		}
		return isOwn
	}
	find(root)
	c := &Copier{slots: []*yaml.Node{root}, isVariable: isVariable, isOwn: func(node *yaml.Node) bool { return own[node] }}
	c.prepare(0, 0)
	return c
}

// prepare takes the indentation at which Append writes the node's content.
func (c *Copier) prepare(slot, indent int) {
	node := c.slots[slot]
	if node.Kind == yaml.ScalarNode {
		if c.isVariable(node.Value) {
			c.variables = append(c.variables, slot)
		}
		return
	}
	if !c.isOwn(node) {
		c.slots[slot] = ReadOnly(node, indent)
		return
	}
	start := len(c.slots)
	c.slots = append(c.slots, node.Content...)
	c.collections = append(c.collections, copiedCollection{slot, start, len(c.slots)})
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && child.Kind == yaml.SequenceNode {
			c.prepare(start+i, indent)
		} else {
			c.prepare(start+i, indent+2)
		}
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
