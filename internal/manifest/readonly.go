package manifest

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A read-only mapping or sequence is one that many objects hold, such as the rules of an operator's Role. It is
// measured and written once for all of them. Set and Delete can still change it in one object, by a path that begins
// above it: they replace it with a copy.
//
// A node has no field to say so, so this uses Alias, which otherwise only an alias has. The outermost collection's
// Alias points to a summary, whose Alias points back. An inner collection's Alias points to itself. A copy of either
// keeps the pointer, but nothing leads back to the copy, so it is an ordinary node, whoever makes it.
//
// A summary's Line is the collection's Size. Its Value is the collection's YAML at the indentation in its Column,
// or empty if only the library can write that.

// ReadOnly makes a collection read-only, and returns it. It is written fastest where it has the given indentation.
func ReadOnly(node *yaml.Node, indent int) *yaml.Node {
	summary := &yaml.Node{Alias: node, Line: int(Size(node)), Column: indent}
	var e emitter
	if text := e.collection(make([]byte, 0, 2*summary.Line), node, indent); !e.declined {
		summary.Value = string(text)
	}
	Walk(node, func(inner *yaml.Node) {
		if inner.Kind != yaml.ScalarNode {
			// A Copier drops these from the collections that it copies, and kustomize would read a schema from them.
			inner.Alias, inner.HeadComment, inner.LineComment, inner.FootComment = inner, "", "", ""
		}
	})
	node.Alias = summary
	return node
}

// ShareConstantParts makes the collections of a tree read-only, so that its copies share them. These stay editable,
// though their other children do not: the root, those in edited, those that hold a variable text, and their parents.
func ShareConstantParts(root *yaml.Node, isVariable func(text string) bool, edited ...*yaml.Node) {
	var isConstant func(node *yaml.Node, indent int) bool
	isConstant = func(node *yaml.Node, indent int) bool {
		if node.Kind == yaml.ScalarNode {
			return !isVariable(node.Value)
		}
		all, constant := node != root && !slices.Contains(edited, node), make([]*yaml.Node, 0, 8)
		for _, child := range node.Content {
			if !isConstant(child, indentOf(child, node, indent)) {
				all = false
			} else if child.Kind != yaml.ScalarNode {
				constant = append(constant, child)
			}
		}
		if !all {
			for _, child := range constant {
				ReadOnly(child, indentOf(child, node, indent))
			}
		}
		return all
	}
	isConstant(root, 0)
}

// indentOf returns the indentation that Append gives a collection's lines.
func indentOf(node, parent *yaml.Node, parentIndent int) int {
	if node.Kind == yaml.SequenceNode && parent.Kind == yaml.MappingNode {
		return parentIndent
	}
	return parentIndent + 2
}

func isReadOnly(node *yaml.Node) bool { return node.Alias != nil && node.Alias.Alias == node }

// summaryOf returns nil unless ReadOnly was called on this very node.
func summaryOf(node *yaml.Node) *yaml.Node {
	if isReadOnly(node) && node.Alias != node {
		return node.Alias
	}
	return nil
}

// editable returns a collection, or a copy of its first level if it is read-only.
func editable(node *yaml.Node) *yaml.Node {
	if !isReadOnly(node) {
		return node
	}
	return &yaml.Node{Kind: node.Kind, Tag: node.Tag, Content: slices.Clone(node.Content)}
}

// mustBeEditable stops an edit that would show in the objects of other tenants. No input can cause that.
func mustBeEditable(node *yaml.Node) {
	if isReadOnly(node) {
		panic("manifest: an edit begins in a read-only part of an object; give the path from an editable part")
	}
}

// AnyTextWith reports whether any key or value under node has the ASCII character c and passes the test.
func AnyTextWith(node *yaml.Node, c byte, test func(text string) bool) bool {
	if summary := summaryOf(node); summary != nil && summary.Value != "" && strings.IndexByte(summary.Value, c) < 0 {
		return false
	}
	for _, child := range node.Content {
		if child.Kind != yaml.ScalarNode {
			if AnyTextWith(child, c, test) {
				return true
			}
		} else if strings.IndexByte(child.Value, c) >= 0 && test(child.Value) {
			return true
		}
	}
	return false
}
