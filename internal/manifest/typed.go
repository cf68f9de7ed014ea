package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Value turns a Go value into nodes by its JSON tags. It panics on a value that
// encoding/json refuses, such as a channel: no input can cause that.
func Value(value any) *yaml.Node { return parseJSON(mustMarshal(value), 0) }

func mustMarshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("manifest: %T is not a builder: %v", value, err))
	}
	return data
}

// From turns a typed Kubernetes object into nodes, without the nulls and the
// empty status that Go's zero values leave behind.
func From(object any) *yaml.RNode { return from(object, nil) }

// FromSharingKeys is From for an object whose keys will not be changed or given comments.
func FromSharingKeys(object any) *yaml.RNode { return from(object, usualKeys()) }

// usualKeys is the keys that every tenant's generated objects have. A node for each use was a tenth of all that a
// render allocates. A key that is missing here only costs that node.
var usualKeys = sync.OnceValue(func() map[string]*yaml.Node {
	keys := map[string]*yaml.Node{}
	for key := range strings.FieldsSeq(`
		apiVersion kind metadata name namespace labels annotations spec status
		apiGroup roleRef rules subjects
		from ingress matchLabels namespaceSelector podSelector policyTypes port ports protocol
		algorithm commonName duration encoding group issuerRef privateKey renewBefore rotationPolicy secretName size usages
		args containers cpu image limits memory mountPath readOnly requests resources secret template volumeMounts volumes
		allowPrivilegeEscalation capabilities drop readOnlyRootFilesystem runAsNonRoot seccompProfile securityContext type`) {
		keys[key] = Value(key)
	}
	return keys
})

func from(object any, sharedKeys map[string]*yaml.Node) *yaml.RNode {
	node := parseJSONWith(mustMarshal(object), 0, sharedKeys)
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
