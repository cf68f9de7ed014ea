package patch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// FieldError is a field that an object's Go type would not take.
type FieldError struct {
	// Path names an item of a list by its name, if it has one.
	Path  string
	Value *yaml.Node
	// Want is nil if the field is unknown. Its name and the known ones beside it are then set.
	Want  reflect.Type
	name  string
	known []string
}

// FieldErrors holds an object against its type: all of a built-in kind, and the metadata of any other.
func FieldErrors(object *yaml.RNode) []FieldError { return fieldErrors(object, object.YNode()) }

// fieldErrors is FieldErrors for a tree that has some of the object's fields.
func fieldErrors(object *yaml.RNode, fields *yaml.Node) []FieldError {
	if goType := kinds.GoType(object); goType != nil {
		return appendFieldErrors(nil, fields, goType, "")
	}
	return appendFieldErrors(nil, manifest.Get(fields, "metadata"), reflect.TypeFor[metav1.ObjectMeta](), "metadata")
}

// appendFieldErrors lets the API server's strict decoder judge, and goes down into what that refuses.
// The decoder alone would stop at the first wrong type, and not say in which item of a list it is.
func appendFieldErrors(found []FieldError, node *yaml.Node, want reflect.Type, path string) []FieldError {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch {
	case manifest.IsNull(node) || decodesStrictly(node, want):
	case isLeaf(want):
		found = append(found, FieldError{Path: path, Value: node, Want: want})
	case want.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			name := cmp.Or(manifest.Text(item, "name"), fmt.Sprint(i))
			found = appendFieldErrors(found, item, want.Elem(), path+"["+name+"]")
		}
	case want.Kind() == reflect.Map && node.Kind == yaml.MappingNode:
		for key, value := range manifest.Fields(node) {
			found = appendFieldErrors(found, value, want.Elem(), path+"["+key+"]")
		}
	case want.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		names, types := jsonFields(want)
		for key, value := range manifest.Fields(node) {
			inner := strings.TrimPrefix(path+"."+key, ".")
			if i := slices.Index(names, key); i >= 0 {
				found = appendFieldErrors(found, value, types[i], inner)
			} else {
				found = append(found, FieldError{Path: inner, Value: value, name: key, known: names})
			}
		}
	default:
		found = append(found, FieldError{Path: path, Value: node, Want: want})
	}
	return found
}

// longExponent takes the quantity parser minutes.
var longExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

func decodesStrictly(node *yaml.Node, want reflect.Type) bool {
	data, err := manifest.AppendJSON(nil, node)
	mayHoldQuantity := want == reflect.TypeFor[resource.Quantity]() || !isLeaf(want)
	if err != nil || mayHoldQuantity && longExponent.Match(data) {
		return false
	}
	unknown, err := strictjson.UnmarshalStrict(data, reflect.New(want).Interface(), strictjson.DisallowUnknownFields)
	return err == nil && len(unknown) == 0
}

// isLeaf reports whether a type is read from JSON as a whole.
func isLeaf(want reflect.Type) bool {
	switch want.Kind() {
	case reflect.Struct:
		return reflect.PointerTo(want).Implements(reflect.TypeFor[json.Unmarshaler]())
	case reflect.Slice:
		return want == reflect.TypeFor[[]byte]()
	}
	return want.Kind() != reflect.Map
}

// jsonFields returns the JSON names and the types of a struct's fields, with those that it inlines.
func jsonFields(parent reflect.Type) (names []string, types []reflect.Type) {
	for field := range parent.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names, types = append(names, name), append(types, field.Type)
		} else if field.Anonymous {
			innerNames, innerTypes := jsonFields(field.Type)
			names, types = append(names, innerNames...), append(types, innerTypes...)
		}
	}
	return names, types
}

// checkTypes reports what a patch made wrong. What the object had wrong before,
// or has from a later Kubernetes, is not the patch's fault.
func checkTypes(at *diag.Path, before, after *yaml.RNode) diag.Problems {
	if len(fieldErrors(after, manifest.Changed(before.YNode(), after.YNode()))) == 0 {
		return nil
	}
	old := FieldErrors(before)
	var problems diag.Problems
	for _, found := range FieldErrors(after) {
		if !slices.ContainsFunc(old, func(other FieldError) bool { return other.Path == found.Path }) {
			problems = append(problems, found.problem(at, after))
		}
	}
	return problems
}

// problem names no namespace, so that a patch for all tenants is reported once, and no value, which may be a Secret's.
func (e FieldError) problem(at *diag.Path, object *yaml.RNode) diag.Problem {
	field := fmt.Sprintf("%s of %s %s", e.Path, kinds.Of(object), manifest.IDOf(object).Name)
	if e.Want != nil {
		expected, remedy := expectation(e.Want, e.Value)
		return diag.Errorf(at, remedy, "sets %s to what is not %s", field, expected)
	}
	remedy := diag.Suggest(e.name, e.known, "check its name and indentation")
	if slices.ContainsFunc(e.known, func(name string) bool { return strings.EqualFold(name, e.name) }) {
		return diag.Errorf(at, remedy, "sets %s, which is not a known field", field)
	}
	// Even a near miss may be a later Kubernetes's: clusterIP was followed by clusterIPs.
	return diag.Warningf(at, remedy,
		"sets %s, which is not a known field unless the cluster is newer than tenantset", field)
}

func expectation(want reflect.Type, got *yaml.Node) (expected, remedy string) {
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[resource.Quantity]():
		return "a quantity", `write one such as "2", 500m or 4Gi`
	case want == reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string", "write digits, a name or a percentage"
	case want == reflect.TypeFor[[]byte]():
		return "base64", "encode it"
	case kind == reflect.String:
		return manifest.ExpectedType("string", got)
	case kind == reflect.Bool:
		return manifest.ExpectedType("boolean", got)
	case kind == reflect.Int32 || kind == reflect.Int64:
		return fmt.Sprintf("a whole number of %d bits", want.Bits()), "write digits without quotes"
	case kind == reflect.Slice:
		return manifest.ExpectedType("array", got)
	case isLeaf(want):
		return "a valid " + want.Name(), "see `kubectl explain`"
	}
	return manifest.ExpectedType("object", got)
}
