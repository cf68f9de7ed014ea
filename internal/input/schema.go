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

// schema is the part of JSON Schema that the generator emits.
type schema struct {
	Ref         string             `json:"$ref"`
	Definitions map[string]*schema `json:"definitions"`
	Type        string             `json:"type"`
	Format      string             `json:"format"`
	// AnyOf is how the generator says "a number or a string".
	AnyOf      []*schema          `json:"anyOf"`
	Properties map[string]*schema `json:"properties"`
	Values     *schema            `json:"additionalProperties"`
	Items      *schema            `json:"items"`
	Required   []string           `json:"required"`
	Enum       []json.RawMessage  `json:"enum"`
	Pattern    string             `json:"pattern"`
	Minimum    *float64           `json:"minimum"`
	Maximum    *float64           `json:"maximum"`
	FreeForm   bool               `json:"x-kubernetes-preserve-unknown-fields"`
}

func loadSchema() *schema {
	// A closed object is one with properties, so the checker needs no boolean schemas.
	text := strings.ReplaceAll(jsonSchema, `"additionalProperties": false`, `"additionalProperties": null`)
	var root schema
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		panic(fmt.Sprintf("input: the embedded schema is damaged: %v", err))
	}
	return &root
}

// at returns the schema of the objects that lie at a path of fields in a kind.
func (s *schema) at(kind string, fields ...string) *schema {
	found := s.Definitions[kind]
	for _, name := range fields {
		found = cmp.Or(found.Properties[name].Items, found.Properties[name])
		found = s.Definitions[strings.TrimPrefix(found.Ref, "#/definitions/")]
	}
	return found
}
