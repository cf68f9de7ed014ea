package apirules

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
	"tenantset.dev/tenantset/internal/manifest"
)

// FieldError is a field that an object's Go type would not take.
type FieldError struct {
	// Path names an item of a list by its name, if it has one.
	Path  string
	at    *diag.Path
	Value *yaml.Node
	// Want is nil if the field is unknown. Its name and the known ones beside it are then set.
	Want  reflect.Type
	name  string
	known []string
}

// FieldErrors holds an object against its type: all of a built-in kind, and the metadata of any other.
func FieldErrors(object *yaml.RNode) []FieldError { return FieldErrorsIn(object, object.YNode()) }

// FieldErrorsIn is FieldErrors for a tree that has some of the object's fields.
func FieldErrorsIn(object *yaml.RNode, fields *yaml.Node) []FieldError {
	return fieldErrors(nil, object, fields)
}

// fieldErrors leaves out the unknown fields that the object's annotation vouches for.
func fieldErrors(at *diag.Path, object *yaml.RNode, fields *yaml.Node) []FieldError {
	return slices.DeleteFunc(allFieldErrors(at, object, fields), func(wrong FieldError) bool {
		return wrong.Want == nil && isUnchecked(object, wrong.name)
	})
}

// isUnchecked reports whether the object's annotation names the field at the end of a path.
func isUnchecked(object *yaml.RNode, path string) bool {
	names := strings.ReplaceAll(manifest.Annotation(object, manifest.UncheckedFieldsAnnotation), ",", " ")
	name, _, _ := strings.Cut(path[strings.LastIndexByte(path, '.')+1:], "[")
	return slices.Contains(strings.Fields(names), name)
}

func allFieldErrors(at *diag.Path, object *yaml.RNode, fields *yaml.Node) []FieldError {
	if goType := typeOf(object); goType != nil {
		return FieldError{at: at, Value: fields, Want: goType}.appendTo(nil)
	}
	return FieldError{
		Path: "metadata", at: at.Child("metadata"), Value: manifest.Get(fields, "metadata"),
		Want: reflect.TypeFor[metav1.ObjectMeta](),
	}.appendTo(nil)
}

// appendTo lets the API server's strict decoder judge a field, and goes down into what that refuses.
// The decoder alone would stop at the first wrong type, and not say in which item of a list it is.
func (e FieldError) appendTo(found []FieldError) []FieldError {
	if e.Want.Kind() == reflect.Pointer {
		e.Want = e.Want.Elem()
	}
	switch node, want := e.Value, e.Want; {
	case manifest.IsNull(node) || decodesStrictly(node, want):
	case isLeaf(want):
		found = append(found, e)
	case want.Kind() == reflect.Slice && node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			path := e.Path + "[" + cmp.Or(manifest.Text(item, "name"), fmt.Sprint(i)) + "]"
			found = FieldError{Path: path, at: e.at.Index(i), Value: item, Want: want.Elem()}.appendTo(found)
		}
	case want.Kind() == reflect.Map && node.Kind == yaml.MappingNode:
		for key, value := range manifest.Fields(node) {
			found = FieldError{Path: e.Path + "[" + key + "]", at: e.at.Child(key), Value: value, Want: want.Elem()}.
				appendTo(found)
		}
	case want.Kind() == reflect.Struct && node.Kind == yaml.MappingNode:
		names, types := jsonFields(want)
		for key, value := range manifest.Fields(node) {
			inner := FieldError{Path: strings.TrimPrefix(e.Path+"."+key, "."), at: e.at.Child(key), Value: value}
			if i := slices.Index(names, key); i >= 0 {
				inner.Want = types[i]
				found = inner.appendTo(found)
			} else {
				inner.name, inner.known = key, names
				found = append(found, inner)
			}
		}
	default:
		found = append(found, e)
	}
	return found
}

// longExponent takes the quantity parser minutes.
var longExponent = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

// Quantity returns the amount that a text stands for, or zero if it is none.
func Quantity(text string) resource.Quantity {
	if strings.ContainsAny(text, "eE") && longExponent.MatchString(text) {
		return resource.Quantity{}
	}
	amount, _ := resource.ParseQuantity(text)
	return amount
}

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
		return want.Elem().Kind() == reflect.Uint8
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

// Explain says what the field's value is not, and how to correct it. It names no value, which may be a Secret's.
func (e FieldError) Explain() (expected, remedy string) {
	if e.Want == nil {
		return "a known field", diag.Suggest(e.name, e.known, "check its name and indentation, "+
			"or if your cluster has it, name it in the object's annotation "+manifest.UncheckedFieldsAnnotation)
	}
	return expectation(e.Want, e.Value)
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
