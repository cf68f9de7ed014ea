package fleet

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
)

// Value is one value of a chain, with the layer that gave it.
type Value struct {
	// Field leads to the value from a tenant, and At to where it is written.
	Field, At *diag.Path
	// Value is as it is written. A list that adds up gives a Value for each entry.
	Value any
	Layer Layer
}

// Values returns all that the layers set and no nearer layer replaces, sorted by field. It goes by reflection, and by
// the rules of layers.go, so that a new field cannot be forgotten.
func (layers Layers) Values() []Value {
	byField := map[string][]Value{}
	for _, layer := range layers {
		collector{byField, layer}.collect(reflect.ValueOf(*layer.Settings), nil, layer.At)
	}
	// A layer's name says which it is, and is no value.
	delete(byField, "name")
	var values []Value
	for _, field := range slices.Sorted(maps.Keys(byField)) {
		values = append(values, byField[field]...)
	}
	return values
}

// collector lays one layer's values over those found so far.
type collector struct {
	byField map[string][]Value
	layer   Layer
}

func (c collector) collect(value reflect.Value, field, at *diag.Path) {
	_, isOneValue := value.Interface().(json.Marshaler)
	switch inner := reflect.Indirect(value); {
	case !inner.IsValid():
	case inner.Kind() == reflect.Struct && !isOneValue:
		c.collectFields(inner, field, at)
	case inner.Kind() == reflect.Map:
		for key, entry := range inner.Seq2() {
			c.collect(entry, field.Child(key.String()), at.Child(key.String()))
		}
	default:
		c.byField[field.String()] = []Value{{field, at, value.Interface(), c.layer}}
	}
}

func (c collector) collectFields(object reflect.Value, field, at *diag.Path) {
	for declared, value := range object.Fields() {
		switch name, _, _ := strings.Cut(declared.Tag.Get("json"), ","); {
		case value.IsZero():
		case name == "":
			c.collectFields(value, field, at)
		case declared.Tag.Get("layers") == "add":
			c.addEntries(value, field.Child(name), at.Child(name))
		default:
			c.collect(value, field.Child(name), at.Child(name))
		}
	}
}

func (c collector) addEntries(list reflect.Value, field, at *diag.Path) {
	for i := range list.Len() {
		entry := Value{field, at.Index(i), list.Index(i).Interface(), c.layer}
		c.byField[field.String()] = append(c.byField[field.String()], entry)
	}
}
