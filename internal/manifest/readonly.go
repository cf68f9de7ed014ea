package manifest

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A read-only mapping or sequence is one that many objects hold, such as the rules of an operator's Role. It is
// measured and written once for all of them.
//
// A node has no field for that, so its Alias, which only an alias uses, points to a summary. The summary points back,
// so that a copy of the node, whoever makes it, is an ordinary node again.
//
// A summary's Line is the collection's Size. Its Value is the collection's YAML at the indentation in its Column,
// or empty where that is not known.

// ReadOnly returns a read-only copy of a collection. It is written fastest where its lines have the given indentation.
func ReadOnly(node *yaml.Node, indent int) *yaml.Node {
	node = Clone(node)
	var e emitter
	text := e.collection(nil, node, indent)
	summarize(node)
	if !e.declined {
		node.Alias.Value, node.Alias.Column = string(text), indent
	}
	return node
}

func summarize(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		return
	}
	for _, child := range node.Content {
		summarize(child)
	}
	node.Alias = &yaml.Node{Alias: node, Line: int(Size(node))}
}

func isReadOnly(node *yaml.Node) bool { return node.Alias != nil && node.Alias.Alias == node }

// writtenAt returns the YAML of a read-only collection at an indentation, or "" if it has to be written.
func writtenAt(node *yaml.Node, indent int) string {
	if isReadOnly(node) && node.Alias.Column == indent {
		return node.Alias.Value
	}
	return ""
}

// editable returns a collection, or a copy of its first level if it is read-only.
func editable(node *yaml.Node) *yaml.Node {
	if !isReadOnly(node) {
		return node
	}
	return &yaml.Node{Kind: node.Kind, Tag: node.Tag, Content: append([]*yaml.Node(nil), node.Content...)}
}

// mustBeEditable stops an edit that would show in the objects of other tenants. No input can cause that.
func mustBeEditable(node *yaml.Node) {
	if isReadOnly(node) {
		panic("manifest: an edit begins in a read-only part of an object; give the path from an editable part")
	}
}

// AnyTextWith reports whether any key or value under node has the ASCII character c and passes the test.
func AnyTextWith(node *yaml.Node, c byte, test func(text string) bool) bool {
	if isReadOnly(node) && node.Alias.Value != "" && strings.IndexByte(node.Alias.Value, c) < 0 {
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
