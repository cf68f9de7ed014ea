package manifest

import (
	"bytes"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Append appends node as block YAML, with no document marker. Comments and the
// styles that it was read in are dropped, so that equal content gives equal bytes.
func Append(out []byte, node *yaml.Node) ([]byte, error) {
	if written, ok := appendDirectly(out, node); ok {
		return written, nil
	}
	return appendWithLibrary(out, node)
}

// AppendDocuments appends objects as a YAML stream, each after a "---" line.
func AppendDocuments(out []byte, objects []*yaml.RNode) ([]byte, error) {
	for _, object := range objects {
		var err error
		if out, err = Append(append(out, "---\n"...), object.YNode()); err != nil {
			return nil, fmt.Errorf("writing %s: %w", IDOf(object), err)
		}
	}
	return out, nil
}

func appendWithLibrary(out []byte, node *yaml.Node) ([]byte, error) {
	buffer := bytes.NewBuffer(out)
	encoder := yaml.NewEncoder(buffer)
	if err := encoder.Encode(Styled(node)); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return buffer.Bytes(), nil
}

// Styled returns a copy of node that a YAML library writes as Append would.
// Hand this to code that does its own encoding.
func Styled(node *yaml.Node) *yaml.Node {
	switch {
	case IsNull(node):
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null"}
	case IsString(node):
		return styledString(node.Value)
	case node.Kind == yaml.ScalarNode:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	}
	styled := &yaml.Node{Kind: node.Kind, Content: make([]*yaml.Node, len(node.Content))}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			styled.Content[i] = styledString(child.Value)
		} else {
			styled.Content[i] = Styled(child)
		}
	}
	return styled
}

func styledString(text string) *yaml.Node {
	node := String(text)
	node.Style = stringStyle(text)
	return node
}
