package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
)

// Document is one YAML document, or one item of a List, and where it came from.
type Document struct {
	// Object has no aliases or merge keys left. It is a mapping unless the file
	// held something that is no Kubernetes object.
	Object *yaml.RNode
	// File is empty where the host does not say.
	File string
}

// Line is where the document begins in its file, or 0.
func (d Document) Line() int { return d.Object.YNode().Line }

// Parse reads a YAML or JSON stream. It skips empty documents, unwraps Lists
// and expands aliases. Duplicate keys stay, for the caller to judge. An error
// is a Problem.
func Parse(file string, data []byte) ([]Document, error) {
	return parse(file, data, func(object *yaml.RNode) *yaml.RNode { return object })
}

// parse returns what keep gives for each object, which it calls before it reads the next.
func parse(file string, data []byte, keep func(*yaml.RNode) *yaml.RNode) (documents []Document, err error) {
	err = scan(file, data, func(node *yaml.Node) {
		documents = append(documents, Document{Object: keep(yaml.NewRNode(node)), File: file})
	})
	if err != nil {
		return nil, err
	}
	return documents, nil
}

func scan(file string, data []byte, visit func(object *yaml.Node)) error {
	text, err := Normalize(data)
	if err != nil {
		return diag.InFile(file, 0, "save it as UTF-8", "%v", err)
	}
	expander := newExpander(file)
	accept := func(node *yaml.Node) error {
		if err := expander.expand(node); err != nil {
			return err
		}
		return unwrap(file, node, visit)
	}
	if values, isJSON := splitJSON(text); isJSON {
		for _, node := range values {
			if err := accept(node); err != nil {
				return err
			}
		}
		return nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return syntaxProblem(file, text, err)
		}
		if err := accept(document.Content[0]); err != nil {
			return err
		}
	}
}

// ParseValue reads text that holds one YAML or JSON value of any shape, such as
// a patch or a ConfigMap entry. It returns nil for text with no value.
func ParseValue(text string) (*yaml.Node, error) {
	var node *yaml.Node
	if json.Valid([]byte(text)) {
		node = parseJSON([]byte(text), 1)
	} else {
		decoder := yaml.NewDecoder(strings.NewReader(text))
		var document, next yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if err := decoder.Decode(&next); !errors.Is(err, io.EOF) {
			return nil, errors.New("holds more than one document")
		}
		node = document.Content[0]
	}
	return node, newExpander("").expand(node)
}

// Expand returns a copy of a node that someone else parsed, with its aliases and
// merge keys expanded under the limits that Parse applies.
func Expand(file string, node *yaml.Node) (*yaml.Node, error) {
	if _, err := newExpander(file).measure(node, 0); err != nil {
		return nil, err
	}
	return resolved(node), nil
}

// splitJSON parses text that is nothing but JSON values, as jq and kubectl print.
func splitJSON(text []byte) (values []*yaml.Node, isJSON bool) {
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return nil, false
	}
	line, offset := 1, int64(0)
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var skipped json.RawMessage
		if err := decoder.Decode(&skipped); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		value := text[offset:decoder.InputOffset()]
		values = append(values, parseJSON(value, line))
		line, offset = line+bytes.Count(value, []byte("\n")), decoder.InputOffset()
	}
}

func unwrap(file string, node *yaml.Node, visit func(object *yaml.Node)) error {
	items := node.Content
	switch {
	case IsNull(node):
		return nil
	case node.Kind == yaml.SequenceNode:
	case isList(node):
		items = Items(node, "items")
		if list := Get(node, "items"); list != nil && list.Kind != yaml.SequenceNode {
			return diag.Problem{
				File: file, Line: list.Line, Field: "items", Message: "is not a list",
				Remedy: `begin each item with "- "`,
			}
		}
		inheritKind(node, items)
	default:
		visit(node)
		return nil
	}
	for _, item := range items {
		if err := unwrap(file, item, visit); err != nil {
			return err
		}
	}
	return nil
}

func isList(node *yaml.Node) bool {
	return strings.HasSuffix(Text(node, "kind"), "List") && valueIndex(node, "items") >= 0 &&
		Text(node, "metadata", "name") == ""
}

// inheritKind fills in what the API server leaves off the items of a typed list.
func inheritKind(list *yaml.Node, items []*yaml.Node) {
	kind := strings.TrimSuffix(Text(list, "kind"), "List")
	for _, item := range items {
		if kind != "" && item.Kind == yaml.MappingNode && Get(item, "kind") == nil {
			SetText(item, Text(list, "apiVersion"), "apiVersion")
			SetText(item, kind, "kind")
		}
	}
}
