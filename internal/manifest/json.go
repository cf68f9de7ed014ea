package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// parseJSON turns one valid JSON value into nodes. The YAML parser would do for
// most JSON, but it is ten times slower and rejects "\/" and surrogate pairs.
func parseJSON(valid []byte, firstLine int) *yaml.Node { return parseJSONWith(valid, firstLine, nil) }

// parseJSONWith takes from sharedKeys the node of each key that is there.
func parseJSONWith(valid []byte, firstLine int, sharedKeys map[string]*yaml.Node) *yaml.Node {
	reader := jsonReader{text: string(valid), line: firstLine, sharedKeys: sharedKeys, open: make([]*yaml.Node, 0, 32)}
	return reader.value()
}

type jsonReader struct {
	text string
	at   int
	line int

	sharedKeys map[string]*yaml.Node
	// free is what was allocated together, and open is a stack with the items of the open collections.
	free slab
	open []*yaml.Node
}

// peek skips to the next token. The text is valid, so separators carry no meaning.
func (r *jsonReader) peek() byte {
	for ; ; r.at++ {
		switch c := r.text[r.at]; c {
		case '\n':
			r.line++
		case ' ', '\t', '\r', ',', ':':
		default:
			return c
		}
	}
}

func (r *jsonReader) value() *yaml.Node {
	first := r.peek()
	if first == '"' {
		return r.string()
	}
	node := r.newNode()
	switch first {
	case '{':
		node.Kind, node.Tag, node.Content = yaml.MappingNode, yaml.NodeTagMap, r.items('}')
	case '[':
		node.Kind, node.Tag, node.Content = yaml.SequenceNode, yaml.NodeTagSeq, r.items(']')
	default:
		node.Tag, node.Value = r.literal()
	}
	return node
}

func (r *jsonReader) string() *yaml.Node {
	text := r.quoted()
	if isKey := r.at < len(r.text) && r.text[r.at] == ':'; isKey {
		if shared := r.sharedKeys[text]; shared != nil {
			return shared
		}
	}
	node := r.newNode()
	node.Tag, node.Value, node.Style = yaml.NodeTagString, text, yaml.DoubleQuotedStyle
	return node
}

// nodesAhead is how many nodes to allocate together.
func (r *jsonReader) nodesAhead() int {
	const usualNodeBytes, maxTogether = 24, 64
	return min(1+(len(r.text)-r.at)/usualNodeBytes, maxTogether)
}

func (r *jsonReader) newNode() *yaml.Node {
	if len(r.free.nodes) == 0 {
		r.free.nodes = make([]yaml.Node, r.nodesAhead())
	}
	node := r.free.node()
	node.Kind, node.Line = yaml.ScalarNode, r.line
	return node
}

func (r *jsonReader) items(end byte) []*yaml.Node {
	height := len(r.open)
	for r.at++; r.peek() != end; {
		item := r.value()
		r.open = append(r.open, item)
	}
	r.at++
	if len(r.free.children) < len(r.open)-height {
		r.free.children = make([]*yaml.Node, len(r.open)+r.nodesAhead())
	}
	items := r.free.content(len(r.open) - height)
	copy(items, r.open[height:])
	r.open = r.open[:height]
	return items
}

func (r *jsonReader) quoted() string {
	start, escaped := r.at, false
	for r.at++; r.text[r.at] != '"'; r.at++ {
		if r.text[r.at] == '\\' {
			escaped = true
			r.at++
		}
	}
	r.at++
	text := r.text[start+1 : r.at-1]
	if escaped {
		var unescaped string
		_ = json.Unmarshal([]byte(r.text[start:r.at]), &unescaped) // valid, so it cannot fail
		return unescaped
	}
	return text
}

func (r *jsonReader) literal() (tag, text string) {
	text = r.text[r.at:]
	if end := strings.IndexAny(text, ",]} \t\r\n"); end >= 0 {
		text = text[:end]
	}
	r.at += len(text)
	tag = yaml.NodeTagInt
	switch {
	case text == "null":
		tag = yaml.NodeTagNull
	case text == "true" || text == "false":
		tag = yaml.NodeTagBool
	case strings.ContainsAny(text, ".eE"):
		tag = yaml.NodeTagFloat
	}
	return tag, text
}

// AppendJSON appends node as compact JSON, with keys in document order.
func AppendJSON(out []byte, node *yaml.Node) ([]byte, error) {
	if node == nil || node.Kind == yaml.ScalarNode {
		return appendJSONScalar(out, node)
	}
	isMap, brackets := node.Kind == yaml.MappingNode, "[]"
	if isMap {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range node.Content {
		isKey := isMap && i%2 == 0
		if i > 0 && (isKey || !isMap) {
			out = append(out, ',')
		}
		if isKey {
			out = append(appendJSONString(out, child.Value), ':')
			continue
		}
		var err error
		if out, err = AppendJSON(out, child); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

func appendJSONScalar(out []byte, node *yaml.Node) ([]byte, error) {
	switch {
	case IsNull(node):
		return append(out, "null"...), nil
	case IsString(node):
		return appendJSONString(out, node.Value), nil
	case isCanonicalLiteral(node.Value):
		return append(out, node.Value...), nil
	}
	// YAML has spellings that JSON lacks, such as 0644 and True.
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, fmt.Errorf("line %d: %w", node.Line, err)
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: %s is not a number that Kubernetes accepts", node.Line, node.Value)
	}
	return append(out, data...), nil
}

func appendJSONString(out []byte, text string) []byte {
	if !needsJSONEscape(text) {
		return append(append(append(out, '"'), text...), '"')
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return append(out, bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))...)
}

func needsJSONEscape(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return true
		}
	}
	return false
}
