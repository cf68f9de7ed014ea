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
	e := emitter{out: out}
	e.collection(node, 0)
	return e.out, !e.declined
}

type emitter struct {
	out      []byte
	declined bool
}

func (e *emitter) write(text string) { e.out = append(e.out, text...) }

func (e *emitter) indent(width int) {
	const spaces = "                                "
	for ; width > len(spaces); width -= len(spaces) {
		e.write(spaces)
	}
	e.write(spaces[:width])
}

// collection writes a mapping or sequence whose first line is already indented.
func (e *emitter) collection(node *yaml.Node, indent int) {
	if node.Kind == yaml.MappingNode {
		for i := 0; i+1 < len(node.Content); i += 2 {
			if i > 0 {
				e.indent(indent)
			}
			e.entry(node.Content[i].Value, node.Content[i+1], indent)
		}
		return
	}
	for i, item := range node.Content {
		if i > 0 {
			e.indent(indent)
		}
		e.write("- ")
		if len(item.Content) > 0 {
			e.collection(item, indent+2)
		} else {
			e.leaf(item, indent+2)
		}
	}
}

func (e *emitter) entry(key string, value *yaml.Node, indent int) {
	style := stringStyle(key)
	if len(key) > maxSimpleKey || style == yaml.LiteralStyle {
		e.declined = true
	}
	e.inline(key, style)
	if len(value.Content) == 0 {
		e.write(": ")
		e.leaf(value, indent+2)
		return
	}
	if value.Kind == yaml.MappingNode {
		indent += 2
	}
	e.write(":\n")
	e.indent(indent)
	e.collection(value, indent)
}

func (e *emitter) leaf(node *yaml.Node, indent int) {
	switch {
	case IsString(node):
		style := stringStyle(node.Value)
		if style == yaml.LiteralStyle {
			e.block(node.Value, indent)
			return
		}
		e.inline(node.Value, style)
	case node.Kind == yaml.MappingNode:
		e.write("{}")
	case node.Kind == yaml.SequenceNode:
		e.write("[]")
	case IsNull(node):
		e.write("null")
	case isCanonicalLiteral(node.Value):
		e.write(node.Value)
	default:
		e.declined = true
	}
	e.write("\n")
}

func (e *emitter) inline(text string, style yaml.Style) {
	switch {
	case style == 0:
		e.write(text)
	case style == yaml.SingleQuotedStyle:
		e.write("'")
		e.write(strings.ReplaceAll(text, "'", "''"))
		e.write("'")
	case isPrintableASCII(text):
		e.write(`"`)
		e.write(text)
		e.write(`"`)
	default:
		e.declined = true
	}
}

func (e *emitter) block(text string, indent int) {
	text, endsInNewline := strings.CutSuffix(text, "\n")
	if endsInNewline {
		e.write("|\n")
	} else {
		e.write("|-\n")
	}
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			e.indent(indent)
			e.write(line)
		}
		e.write("\n")
	}
}
