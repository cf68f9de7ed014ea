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
func parseJSON(valid []byte, firstLine int) *yaml.Node {
	reader := jsonReader{text: string(valid), line: firstLine}
	return reader.value()
}

type jsonReader struct {
	text string
	at   int
	line int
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
	line := r.line
	var node *yaml.Node
	switch first {
	case '{':
		node = r.collection(Map(), '}')
	case '[':
		node = r.collection(List(), ']')
	case '"':
		node = String(r.quoted())
		node.Style = yaml.DoubleQuotedStyle
	default:
		node = r.literal()
	}
	node.Line = line
	return node
}

func (r *jsonReader) collection(node *yaml.Node, end byte) *yaml.Node {
	for r.at++; r.peek() != end; {
		node.Content = append(node.Content, r.value())
	}
	r.at++
	return node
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

func (r *jsonReader) literal() *yaml.Node {
	text := r.text[r.at:]
	if end := strings.IndexAny(text, ",]} \t\r\n"); end >= 0 {
		text = text[:end]
	}
	r.at += len(text)
	tag := yaml.NodeTagInt
	switch {
	case text == "null":
		tag = yaml.NodeTagNull
	case text == "true" || text == "false":
		tag = yaml.NodeTagBool
	case strings.ContainsAny(text, ".eE"):
		tag = yaml.NodeTagFloat
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text}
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
	if isPrintableASCII(text) && !strings.ContainsAny(text, `"\`) {
		return append(append(append(out, '"'), text...), '"')
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return append(out, bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))...)
}
