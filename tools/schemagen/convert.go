package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// jsonSchema is a draft-07 schema.
type jsonSchema struct {
	Schema      string                 `json:"$schema,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Ref         string                 `json:"$ref,omitempty"`
	Type        string                 `json:"type,omitempty"`
	Format      string                 `json:"format,omitempty"`
	AnyOf       []*jsonSchema          `json:"anyOf,omitempty"`
	If          *jsonSchema            `json:"if,omitempty"`
	Then        *jsonSchema            `json:"then,omitempty"`
	Else        *jsonSchema            `json:"else,omitempty"`
	Enum        []apiextensions.JSON   `json:"enum,omitempty"`
	Pattern     string                 `json:"pattern,omitempty"`
	Minimum     *float64               `json:"minimum,omitempty"`
	Maximum     *float64               `json:"maximum,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	Required    []string               `json:"required,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	// AdditionalProperties is false or a schema.
	AdditionalProperties any                    `json:"additionalProperties,omitempty"`
	FreeForm             bool                   `json:"x-kubernetes-preserve-unknown-fields,omitempty"`
	Definitions          map[string]*jsonSchema `json:"definitions,omitempty"`
}

// converter turns CRD schemas, which repeat a type wherever it is used, into
// one JSON Schema that defines each object once and allows no unknown field.
type converter struct {
	definitions map[string]*jsonSchema
	nameOf      map[string]string
	kinds       []string
}

func newConverter() *converter {
	return &converter{definitions: map[string]*jsonSchema{}, nameOf: map[string]string{}}
}

func (c *converter) addKind(apiVersion, kind string, props *apiextensions.JSONSchemaProps) {
	root := c.convertObject(props)
	root.Description = props.Description
	root.Required = append([]string{"apiVersion", "kind"}, root.Required...)
	root.Properties["apiVersion"] = oneString(apiVersion, "The version of the API.")
	root.Properties["kind"] = oneString(kind, "The kind of document.")
	texts := &jsonSchema{Type: "string"}
	root.Properties["metadata"] = &jsonSchema{
		Type: "object", Description: "The name, and any labels and annotations for tools such as kustomize and kpt.",
		Required: []string{"name"}, AdditionalProperties: false,
		Properties: map[string]*jsonSchema{
			"name":        {Type: "string", Description: "The name, a DNS label."},
			"namespace":   {Type: "string", Description: "Ignored. Tools such as kustomize may set it."},
			"labels":      {Type: "object", AdditionalProperties: texts, Description: "Not copied to the output."},
			"annotations": {Type: "object", AdditionalProperties: texts, Description: "Not copied to the output."},
		},
	}
	c.definitions[kind] = root
	c.kinds = append(c.kinds, kind)
}

func oneString(value, description string) *jsonSchema {
	return &jsonSchema{
		Type: "string", Description: description, Enum: []apiextensions.JSON{{Raw: []byte(strconv.Quote(value))}},
	}
}

func reference(name string) *jsonSchema { return &jsonSchema{Ref: "#/definitions/" + name} }

// document is a TenantSet's schema, unless the kind names another of the API's.
func (c *converter) document() *jsonSchema {
	c.defineClusters()
	root := tenantSetSchema()
	for _, kind := range c.kinds {
		if kind != "TenantSet" {
			isKind := &jsonSchema{Required: []string{"kind"}, Properties: map[string]*jsonSchema{"kind": oneString(kind, "")}}
			root = &jsonSchema{If: isKind, Then: reference(kind), Else: root}
		}
	}
	root.Schema, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", "TenantSet", c.definitions
	return root
}

func (c *converter) convert(name string, props *apiextensions.JSONSchemaProps) *jsonSchema {
	converted := &jsonSchema{
		Type: props.Type, Format: props.Format, Enum: props.Enum,
		Pattern: props.Pattern, Minimum: props.Minimum, Maximum: props.Maximum,
	}
	switch {
	case props.XIntOrString:
		converted.AnyOf = []*jsonSchema{{Type: "number"}, {Type: "string"}}
	case props.Items != nil:
		converted.Items = c.convert(name, props.Items.Schema)
		converted.Items.Description = ""
	case props.AdditionalProperties != nil:
		converted.AdditionalProperties = c.convert(name, props.AdditionalProperties.Schema)
	case props.XPreserveUnknownFields != nil:
		converted.FreeForm = true
	case props.Type == "object":
		converted = c.define(name, c.convertObject(props))
	}
	converted.Description = strings.Join(strings.Fields(props.Description), " ")
	return converted
}

func (c *converter) convertObject(props *apiextensions.JSONSchemaProps) *jsonSchema {
	object := &jsonSchema{
		Type: "object", Required: props.Required, Properties: map[string]*jsonSchema{}, AdditionalProperties: false,
	}
	for _, name := range slices.Sorted(maps.Keys(props.Properties)) {
		property := props.Properties[name]
		object.Properties[name] = c.convert(name, &property)
	}
	return object
}

// define names an object after the first field that holds it.
func (c *converter) define(field string, object *jsonSchema) *jsonSchema {
	content, _ := json.Marshal(object) // plain data, so it cannot fail
	name, defined := c.nameOf[string(content)]
	if !defined {
		name = field
		for n := 2; c.definitions[name] != nil; n++ {
			name = field + strconv.Itoa(n)
		}
		c.nameOf[string(content)], c.definitions[name] = name, object
	}
	return reference(name)
}
