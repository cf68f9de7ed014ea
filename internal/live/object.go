package live

import (
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Object is one object of a cluster. It is kept as JSON, which takes a tenth of the memory of its nodes.
type Object struct {
	manifest.ID
	APIVersion string
	UID        string
	Labels     map[string]string
	Owners     []metav1.OwnerReference

	text json.RawMessage
}

func newObject(query Query, text json.RawMessage) (*Object, error) {
	var head struct {
		Metadata struct {
			Name      string                  `json:"name"`
			Namespace string                  `json:"namespace"`
			UID       string                  `json:"uid"`
			Labels    map[string]string       `json:"labels"`
			Owners    []metav1.OwnerReference `json:"ownerReferences"`
		} `json:"metadata"`
	}
	if json.Unmarshal(text, &head) != nil || head.Metadata.Name == "" {
		return nil, errors.New("an item of the answer is no Kubernetes object")
	}
	if query.isRedacted() {
		text = redacted(text)
	}
	meta, kind := head.Metadata, query.WithVersion(query.Version)
	return &Object{
		ID:         manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: meta.Namespace, Name: meta.Name},
		APIVersion: kind.GroupVersion().String(), UID: meta.UID, Labels: meta.Labels, Owners: meta.Owners, text: text,
	}, nil
}

// Node parses the object anew. The nodes are the caller's to change.
func (o *Object) Node() *yaml.Node {
	node := manifest.Value(o.text)
	// The items of a list of a built-in kind have neither.
	manifest.SetText(node, o.APIVersion, "apiVersion")
	manifest.SetText(node, o.Kind, "kind")
	return node
}
