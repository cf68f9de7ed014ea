package status

import (
	"reflect"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// shape is what is known about one part of an object, apart from its value.
type shape struct {
	// goType is nil in a custom resource, and never a pointer.
	goType reflect.Type
	// keepsZero says that the server stores false, 0, "" or {} here, and does not leave it out.
	keepsZero bool
	// mergeKey names the items of a list to which others may add.
	mergeKey string
	// closed marks a part in which any addition changes what the rest means, such as a selector.
	closed bool
	// applied is this part of the managedFields of whoever applied the object, or nil.
	applied *yaml.Node
}

func (s shape) is(kind reflect.Kind) bool { return s.goType != nil && s.goType.Kind() == kind }

// fieldTable finds the fields of k8s.io/api's structs by their JSON names.
type fieldTable struct{ byType sync.Map }

// child returns the shape of one entry of a mapping.
func (t *fieldTable) child(parent shape, key string) (child shape) {
	switch {
	case parent.is(reflect.Struct):
		child = t.fieldsOf(parent.goType)[key]
	case parent.is(reflect.Map):
		child = shape{goType: parent.goType.Elem(), keepsZero: true}
	default:
		child.keepsZero = parent.closed
	}
	child.closed = parent.closed
	if parent.applied != nil {
		child.applied = manifest.Get(parent.applied, "f:"+key)
	}
	return child
}

func (t *fieldTable) fieldsOf(goType reflect.Type) map[string]shape {
	if known, isKnown := t.byType.Load(goType); isKnown {
		return known.(map[string]shape)
	}
	fields := map[string]shape{}
	addFields(fields, goType)
	t.byType.Store(goType, fields)
	return fields
}

func addFields(fields map[string]shape, goType reflect.Type) {
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch s := (shape{goType: field.Type, mergeKey: field.Tag.Get("patchMergeKey")}); {
		case name == "" && field.Anonymous && s.is(reflect.Struct):
			addFields(fields, field.Type)
		case s.is(reflect.Pointer):
			fields[name] = shape{goType: field.Type.Elem(), keepsZero: true}
		default:
			fields[name] = s
		}
	}
}

// item returns the shape of one of a list's items, which the cluster has as found.
func (s shape) item(found *yaml.Node) shape {
	item := shape{closed: s.closed, keepsZero: true}
	if s.is(reflect.Slice) {
		item.goType = s.goType.Elem()
	}
	for key, applied := range manifest.Fields(s.applied) {
		// The forms are k:{"name":"manager"} for an item with keys, and v:"text" for a member of a set.
		form, text, _ := strings.Cut(key, ":")
		if identity, err := manifest.ParseValue(text); (form == "k" || form == "v") && err == nil && has(found, identity) {
			item.applied = applied
			break
		}
	}
	return item
}

func has(item, identity *yaml.Node) bool {
	for key, value := range manifest.Fields(identity) {
		if manifest.Text(item, key) != value.Value {
			return false
		}
	}
	return manifest.Text(item) == manifest.Text(identity)
}

// isShared reports a list whose items can have different owners.
func (s shape) isShared() bool {
	for key := range manifest.Fields(s.applied) {
		if key != "." {
			return true
		}
	}
	return s.mergeKey != ""
}

// isAppliedWhole reports a map that has one owner for all of its keys, such as a nodeSelector.
func (s shape) isAppliedWhole() bool {
	return s.is(reflect.Map) && s.applied != nil && len(s.applied.Content) == 0
}

// appliedFields returns the fields that the last server-side apply of the set's output wrote, or nil. Any other
// kind of write also owns the server's defaults, and so says nothing about what was in the file.
func appliedFields(found *yaml.Node) (fields *yaml.Node) {
	var latest string
	for _, manager := range manifest.Items(found, "metadata", "managedFields") {
		own, time := manifest.Get(manager, "fieldsV1"), manifest.Text(manager, "time")
		if manifest.Text(manager, "operation") == "Apply" && time >= latest &&
			manifest.Text(manager, "apiVersion") == manifest.Text(found, "apiVersion") &&
			manifest.Get(own, "f:metadata", "f:labels", "f:"+manifest.SetLabel) != nil {
			fields, latest = own, time
		}
	}
	return fields
}
