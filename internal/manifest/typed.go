package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Value turns a Go value into nodes by its JSON tags. It panics on a value that
// encoding/json refuses, such as a channel: no input can cause that.
func Value(value any) *yaml.Node {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("manifest: %T is not a builder: %v", value, err))
	}
	return parseJSON(data, 0)
}

// From turns a typed Kubernetes object into nodes, without the nulls and the
// empty status that Go's zero values leave behind.
func From(object any) *yaml.RNode {
	node := Value(object)
	Walk(node, dropNulls)
	return Tidy(node)
}

func dropNulls(node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		return
	}
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		if IsNull(node.Content[i+1]) {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
	}
}

// Tidy removes an object's status and puts apiVersion, kind and metadata first.
func Tidy(node *yaml.Node) *yaml.RNode {
	Delete(node, "status")
	front := 0
	for _, key := range [...]string{"apiVersion", "kind", "metadata"} {
		if i := valueIndex(node, key); i > front {
			name, value := node.Content[i-1], node.Content[i]
			copy(node.Content[front+2:], node.Content[front:i-1])
			node.Content[front], node.Content[front+1] = name, value
			front += 2
		}
	}
	return yaml.NewRNode(node)
}

// Decode reads nodes into a Go value by its JSON tags. Unknown fields are
// ignored, and no scalar is coerced: a number where a string belongs is an error.
func Decode(node *yaml.Node, into any) error {
	data, err := AppendJSON(nil, node)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
