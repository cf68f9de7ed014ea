package input

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
)

// jsonSchema is a generated copy of the schema that package schemas publishes.
//
//go:embed tenantset.schema.json
var jsonSchema string

// Schema is the part of JSON Schema that the generator emits.
type Schema struct {
	Ref         string             `json:"$ref"`
	Definitions map[string]*Schema `json:"definitions"`
	Description string             `json:"description"`
	Type        string             `json:"type"`
	Format      string             `json:"format"`
	// AnyOf is how the generator says "a number or a string".
	AnyOf      []*Schema          `json:"anyOf"`
	Properties map[string]*Schema `json:"properties"`
	Values     *Schema            `json:"additionalProperties"`
	Items      *Schema            `json:"items"`
	Required   []string           `json:"required"`
	Enum       []json.RawMessage  `json:"enum"`
	Pattern    string             `json:"pattern"`
	Minimum    *float64           `json:"minimum"`
	Maximum    *float64           `json:"maximum"`
	FreeForm   bool               `json:"x-kubernetes-preserve-unknown-fields"`
}

// LoadSchema returns the schema of a TenantSet and a Tenant document.
func LoadSchema() *Schema {
	// A closed object is one with properties, so the checker needs no boolean schemas.
	text := strings.ReplaceAll(jsonSchema, `"additionalProperties": false`, `"additionalProperties": null`)
	var root Schema
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		panic(fmt.Sprintf("input: the embedded schema is damaged: %v", err))
	}
	return &root
}

// at returns the schema of the objects that lie at a path of fields in a kind.
func (s *Schema) at(kind string, fields ...string) *Schema {
	found := s.Definitions[kind]
	for _, name := range fields {
		found = cmp.Or(found.Properties[name].Items, found.Properties[name])
		found = s.Definitions[found.Definition()]
	}
	return found
}

// Definition returns the name of the definition that the schema refers to, or "".
func (s *Schema) Definition() string { return strings.TrimPrefix(s.Ref, "#/definitions/") }

// Choices returns the values of an enum, as a user writes them.
func (s *Schema) Choices() (choices []string) {
	for _, value := range s.Enum {
		choices = append(choices, strings.Trim(string(value), `"`))
	}
	return choices
}
