package harness

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"tenantset.dev/tenantset/internal/testenv"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Objects is a list of objects in the order in which they were read.
type Objects []*Object

// Parse reads a YAML stream the way kubectl and Argo CD do, as YAML 1.1, and not with the product's parser.
func Parse(t testing.TB, text string) Objects {
	t.Helper()
	var objects Objects
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects
		}
		Must(t, err)
		if len(raw) > 0 && string(raw) != "null" {
			object := &Object{}
			Must(t, object.UnmarshalJSON(raw))
			objects = append(objects, object)
		}
	}
}

// ParseOne reads a single object.
func ParseOne(t testing.TB, text string) *Object {
	t.Helper()
	return Parse(t, text).One(t)
}

// Upstream reads files of upstream's manifests, such as "seldon/crd.yaml".
func Upstream(t testing.TB, names ...string) Objects {
	t.Helper()
	var objects Objects
	for _, name := range names {
		objects = append(objects, Parse(t, ReadFile(t, testenv.Upstream(t, name)))...)
	}
	return objects
}

// Where returns the objects that keep accepts.
func (objects Objects) Where(keep func(*Object) bool) Objects {
	return slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return !keep(o) })
}

// Kind returns the objects of the given kinds.
func (objects Objects) Kind(kinds ...string) Objects {
	return objects.Where(func(o *Object) bool { return slices.Contains(kinds, o.GetKind()) })
}

// Except returns the objects of all other kinds.
func (objects Objects) Except(kinds ...string) Objects {
	return objects.Where(func(o *Object) bool { return !slices.Contains(kinds, o.GetKind()) })
}

// In returns the objects in one namespace, or with "" those in none.
func (objects Objects) In(namespace string) Objects {
	return objects.Where(func(o *Object) bool { return o.GetNamespace() == namespace })
}

// Named returns the objects of one name.
func (objects Objects) Named(name string) Objects {
	return objects.Where(func(o *Object) bool { return o.GetName() == name })
}

// One returns the only object.
func (objects Objects) One(t testing.TB) *Object {
	t.Helper()
	if len(objects) != 1 {
		names := make([]string, len(objects))
		for i, object := range objects {
			names[i] = Describe(object)
		}
		t.Fatalf("want one object, got %q", names)
	}
	return objects[0]
}

// Describe names an object in a message.
func Describe(object *Object) string {
	return object.GetKind() + " " + strings.TrimPrefix(object.GetNamespace()+"/"+object.GetName(), "/")
}

// As converts an object to a Go type, such as appsv1.Deployment.
func As[T any](t testing.TB, object *Object) *T {
	t.Helper()
	typed := new(T)
	Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed))
	return typed
}

// Namespaces returns the namespaces that the objects are in, sorted.
func (objects Objects) Namespaces() []string {
	var names []string
	for _, object := range objects {
		if object.GetNamespace() != "" {
			names = append(names, object.GetNamespace())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
