package manifest

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// maxSimpleKey is the longest key that the library writes without a "?" indicator.
const maxSimpleKey = 128

// appendDirectly writes the bytes that appendWithLibrary would, about ten times
// faster. It declines anything that needs an escape or an unusual form.
func appendDirectly(out []byte, node *yaml.Node) ([]byte, bool) {
	if len(node.Content) == 0 {
		return out, false
	}
	var e emitter
	out = e.collection(out, node, 0)
	return out, !e.declined
}

// emitter's methods each append to out. As a field it would be loaded and stored for every word.
type emitter struct {
	declined bool
}

// appendIndent takes an even width.
func appendIndent(out []byte, width int) []byte {
	for range width / 2 {
		out = append(out, "  "...)
	}
	return out
}

// collection writes a mapping or sequence whose first line is already indented.
func (e *emitter) collection(out []byte, node *yaml.Node, indent int) []byte {
	if summary := summaryOf(node); summary != nil && summary.Column == indent && summary.Value != "" {
		return append(out, summary.Value...)
	}
	if node.Kind == yaml.MappingNode {
		for i := 0; i+1 < len(node.Content); i += 2 {
			if i > 0 {
				out = appendIndent(out, indent)
			}
			out = e.entry(out, node.Content[i].Value, node.Content[i+1], indent)
		}
		return out
	}
	for i, item := range node.Content {
		if i > 0 {
			out = appendIndent(out, indent)
		}
		out = append(out, "- "...)
		if len(item.Content) > 0 {
			out = e.collection(out, item, indent+2)
		} else {
			out = e.leaf(out, item, indent+2)
		}
	}
	return out
}

func (e *emitter) entry(out []byte, key string, value *yaml.Node, indent int) []byte {
	style := stringStyle(key)
	if len(key) > maxSimpleKey || style == yaml.LiteralStyle {
		e.declined = true
	}
	if style == 0 {
		out = append(out, key...)
	} else {
		out = e.quoted(out, key, style)
	}
	if len(value.Content) == 0 {
		return e.leaf(append(out, ": "...), value, indent+2)
	}
	if value.Kind == yaml.MappingNode {
		indent += 2
	}
	return e.collection(appendIndent(append(out, ":\n"...), indent), value, indent)
}

func (e *emitter) leaf(out []byte, node *yaml.Node, indent int) []byte {
	switch {
	case IsString(node):
		switch style := stringStyle(node.Value); style {
		case 0:
			out = append(out, node.Value...)
		case yaml.LiteralStyle:
			return appendBlock(out, node.Value, indent)
		default:
			out = e.quoted(out, node.Value, style)
		}
	case node.Kind == yaml.MappingNode:
		out = append(out, "{}"...)
	case node.Kind == yaml.SequenceNode:
		out = append(out, "[]"...)
	case IsNull(node):
		out = append(out, "null"...)
	case isCanonicalLiteral(node.Value):
		out = append(out, node.Value...)
	default:
		e.declined = true
	}
	return append(out, '\n')
}

func (e *emitter) quoted(out []byte, text string, style yaml.Style) []byte {
	if style == yaml.SingleQuotedStyle {
		return append(append(append(out, '\''), strings.ReplaceAll(text, "'", "''")...), '\'')
	}
	e.declined = e.declined || !isPrintableASCII(text)
	return append(append(append(out, '"'), text...), '"')
}

func appendBlock(out []byte, text string, indent int) []byte {
	text, endsInNewline := strings.CutSuffix(text, "\n")
	if endsInNewline {
		out = append(out, "|\n"...)
	} else {
		out = append(out, "|-\n"...)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			out = append(appendIndent(out, indent), line...)
		}
		out = append(out, '\n')
	}
	return out
}
