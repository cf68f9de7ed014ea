package cluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Object is one Kubernetes object of the input.
type Object struct {
	manifest.ID
	Node *yaml.Node
	File string
	// Source is the document as it was given.
	Source *yaml.RNode
	// Live marks an object that was read back from a cluster.
	Live bool
	// Merged marks a file's object that also has the labels and keys of its live copy.
	Merged bool
	// Unplaced marks a namespaced object that names no namespace.
	Unplaced bool
	// Converted marks an object of OpenShift's own API for RBAC.
	Converted bool
	// Maker is set on an object that is in no file. It is the one from which a controller makes this one.
	Maker *Object

	// The checks ask for labels and annotations more often than for anything else.
	labels, annotations *yaml.Node
}

func (o *Object) setNode(node *yaml.Node) {
	metadata := manifest.Get(node, "metadata")
	o.Node, o.labels, o.annotations = node, manifest.Get(metadata, "labels"), manifest.Get(metadata, "annotations")
}

// String names the object, or its Maker, which is the one that the user can find.
func (o *Object) String() string { return cmp.Or(o.Maker, o).ID.String() }

// GroupKind returns the object's API group and kind.
func (o *Object) GroupKind() Kind { return Kind{o.Group, o.Kind} }

// Get returns the part of the object at path, or nil.
func (o *Object) Get(path ...string) *yaml.Node { return manifest.Get(o.Node, path...) }

// Text returns the scalar at path, or "".
func (o *Object) Text(path ...string) string { return manifest.Text(o.Node, path...) }

// Items returns the elements of the list at path, or nil.
func (o *Object) Items(path ...string) []*yaml.Node { return manifest.Items(o.Node, path...) }

// Label returns one of the object's own labels.
func (o *Object) Label(key string) string { return manifest.Text(o.labels, key) }

// Annotation returns one of the object's own annotations.
func (o *Object) Annotation(key string) string { return manifest.Text(o.annotations, key) }

// Set names the TenantSet that emitted the object, or is empty.
func (o *Object) Set() string { return o.Label(manifest.SetLabel) }

// Place is a part of an object, such as one rule of a policy.
type Place struct {
	Object *Object
	Line   int
}

// At returns the place of node, a part of the object. A nil node stands for the whole.
func (o *Object) At(node *yaml.Node) Place {
	return Place{Object: o, Line: manifest.LineOf(o.Node, node)}
}

// Problem is an error in the object that keeps it from being judged.
func (o *Object) Problem(node *yaml.Node, message, remedy string) diag.Problem {
	return diag.Problem{File: o.File, Line: o.At(node).Line, Field: o.String(), Message: message, Remedy: remedy}
}

// Decode reads a part of the object as the API server would: keys are case
// sensitive and unknown ones are dropped. A nil node leaves into as it is.
// Omitted names the fields that the API has and into lacks, which saves a second decoding.
func (o *Object) Decode(node *yaml.Node, into any, omitted ...string) error {
	if node == nil {
		return nil
	}
	data, err := manifest.AppendJSON(make([]byte, 0, 512), node)
	if err != nil {
		return o.Problem(node, "holds a value that JSON cannot express", "quote it")
	}
	strictErrors, err := strictjson.UnmarshalStrict(data, into)
	isUnexpected := func(strictError error) bool {
		field, isUnknown := strings.CutPrefix(strictError.Error(), "unknown field ")
		return !isUnknown || !slices.Contains(omitted, strings.Trim(field, `"`))
	}
	if err == nil && !slices.ContainsFunc(strictErrors, isUnexpected) {
		return nil
	}
	return o.decodingProblem(node, data, into, strictErrors, err)
}

// decodingProblem says why strict decoding complained. It returns nil if the only cause is unknown fields.
func (o *Object) decodingProblem(node *yaml.Node, data []byte, into any, strictErrors []error, err error) error {
	// Only encoding/json exports its type errors, and it ignores case, so a miscased key shows as a difference.
	lenient := reflect.New(reflect.TypeOf(into).Elem()).Interface()
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, lenient)); ok {
		given, _, _ := strings.Cut(wrongType.Value, " ")
		message := fmt.Sprintf("has a value of the wrong type (%s) in %q", given, wrongType.Field)
		return o.Problem(node, message, "give the field the type that its API asks for; quotes make a string")
	}
	if err != nil {
		return o.Problem(node, "does not have the shape that its API asks for",
			"check it with kubectl apply --dry-run=server")
	}
	for _, strictError := range strictErrors {
		if strings.HasPrefix(strictError.Error(), "duplicate") {
			return o.Problem(node, "has a "+strictError.Error(), "keep one of them")
		}
	}
	if !reflect.DeepEqual(into, lenient) {
		keys := strings.ReplaceAll(errors.Join(strictErrors...).Error(), "\n", ", ")
		return o.Problem(node, "has a key in the wrong case, among these: "+keys, "spell it as the API does")
	}
	return nil
}

// newObject returns nil for a document that is no Kubernetes object, such as a
// chart's values, and an error for one that fails to be one.
func newObject(document manifest.Document) (*Object, error) {
	node := document.Object.YNode()
	if err := checkKeys(document); err != nil {
		return nil, err
	}
	object := &Object{ID: manifest.IDOf(document.Object), File: document.File, Source: document.Object}
	object.setNode(node)
	object.convertOpenShift()
	metadata := manifest.Get(node, "metadata")
	object.Name = cmp.Or(object.Name, manifest.Text(metadata, "generateName"))
	switch {
	case object.Kind == "" && metadata == nil, isToolConfig(object.GroupKind()):
		return nil, nil
	case object.Kind == "" || manifest.Text(node, "apiVersion") == "":
		return nil, problemAt(document, nil, "lacks apiVersion or kind", "give both")
	case isMisspelt(object.GroupKind()):
		message := fmt.Sprintf("has the kind %q, which audit would not see under this apiVersion and spelling", object.Kind)
		return nil, problemAt(document, nil, message, "correct apiVersion and kind")
	case object.Name == "":
		return nil, problemAt(document, nil, object.Kind+" lacks metadata.name", "give it a name")
	}
	object.Live = IsLive(node)
	return object, nil
}

// checkKeys refuses a document whose top level would hide an object, or a part of one.
func checkKeys(document manifest.Document) error {
	node := document.Object.YNode()
	if node.Kind != yaml.MappingNode {
		return problemAt(document, nil, "is not a Kubernetes object", "give manifests, or leave the file out")
	}
	if key, want := manifest.Miscased(node); key != "" {
		return problemAt(document, nil, fmt.Sprintf("has the key %q in the wrong case", key), "write "+want)
	}
	if key := repeatedKey(node); key != nil {
		return problemAt(document, key, fmt.Sprintf("has the key %q twice, and only the last would count", key.Value),
			`put "---" between objects, or keep one of the two`)
	}
	return nil
}

func problemAt(document manifest.Document, node *yaml.Node, message, remedy string) error {
	line := manifest.LineOf(document.Object.YNode(), node)
	return diag.Problem{File: document.File, Line: line, Message: message, Remedy: remedy}
}

// repeatedKey finds what a missing "---" leaves: one object that hides another.
func repeatedKey(node *yaml.Node) *yaml.Node {
	for i := 2; i < min(len(node.Content), 200); i += 2 {
		for j := 0; j < i; j += 2 {
			if node.Content[i].Value == node.Content[j].Value {
				return node.Content[i]
			}
		}
	}
	return nil
}

// Contains reports whether whole says all that part says. Lists must be equally
// long, and mappings may hold more, as they do once a server has filled in defaults.
func Contains(whole, part *yaml.Node) bool {
	switch {
	case manifest.IsNull(part):
		return true
	case whole == nil:
		return len(part.Content) == 0 && part.Value == ""
	case part.Kind == yaml.MappingNode:
		for key, value := range manifest.Fields(part) {
			if !Contains(manifest.Get(whole, key), value) {
				return false
			}
		}
		return true
	}
	return whole.Value == part.Value && slices.EqualFunc(whole.Content, part.Content, Contains)
}
