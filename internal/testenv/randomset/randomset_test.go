package randomset_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/internal/testenv"
	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// schema is the part of JSON Schema that says which fields and values exist.
type schema struct {
	Ref         string             `json:"$ref"`
	Definitions map[string]*schema `json:"definitions"`
	Properties  map[string]*schema `json:"properties"`
	Items       *schema            `json:"items"`
	Enum        []any              `json:"enum"`
}

// fields holds, as DEFINITION.FIELD and DEFINITION.FIELD=VALUE, the fields and enum values that are yet to be drawn.
// An object that several fields hold has one definition, and counts once.
type fields struct {
	definitions map[string]*schema
	undrawn     map[string]bool
}

func (f fields) follow(s *schema, name string) (*schema, string) {
	if definition, isReference := strings.CutPrefix(s.Ref, "#/definitions/"); isReference {
		// A cluster's entry has the fields of spec, and a tenant's entry for a cluster those of a tenant.
		counted := strings.TrimSuffix(definition, "Partial")
		spec := path.Base(f.definitions["TenantSet"].Properties["spec"].Ref)
		counted = cmp.Or(map[string]string{"tenantCluster": "tenants", "cluster": spec}[counted], counted)
		return f.definitions[definition], counted
	}
	return s, name
}

func (f fields) list(s *schema, name string) {
	s, name = f.follow(s, name)
	// Kubernetes' own types are passed through whole.
	if name == "affinity" || name == "tolerations" {
		return
	}
	for _, value := range s.Enum {
		f.undrawn[fmt.Sprint(name, "=", value)] = true
	}
	for key, property := range s.Properties {
		f.undrawn[name+"."+key] = true
		f.list(property, name+"."+key)
	}
	if s.Items != nil {
		f.list(s.Items, name)
	}
}

func (f fields) tick(s *schema, name string, value any) {
	s, name = f.follow(s, name)
	switch value := value.(type) {
	case map[string]any:
		for key, property := range s.Properties {
			if inner, drawn := value[key]; drawn {
				delete(f.undrawn, name+"."+key)
				f.tick(property, name+"."+key, inner)
			}
		}
	case []any:
		for _, item := range value {
			f.tick(s.Items, name, item)
		}
	default:
		delete(f.undrawn, fmt.Sprint(name, "=", value))
	}
}

// With one seed and one number of cases, these are the very sets that the invariants are checked on.
func TestEveryFieldIsDrawn(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "schemas", "tenantset.schema.json"))
	testenv.Must(t, err)
	var root schema
	testenv.Must(t, json.Unmarshal(text, &root))
	f := fields{definitions: root.Definitions, undrawn: map[string]bool{}}
	for _, kind := range []string{"TenantSet", "Tenant"} {
		f.list(root.Definitions[kind], kind)
	}
	// The schema has these only so that their refusal can give a reason.
	delete(f.undrawn, "classes.class")

	tickAll := func(t *rapid.T, sets *rapid.Generator[*v1alpha1.TenantSet]) {
		for text := range bytes.SplitSeq(randomset.YAML(t, sets.Draw(t, "set")), []byte("\n---\n")) {
			var document map[string]any
			if err := yaml.Unmarshal(text, &document); err != nil {
				t.Fatal(err)
			}
			kind := fmt.Sprint(document["kind"])
			f.tick(root.Definitions[kind], kind, document)
		}
	}
	t.Run("one cluster", func(t *testing.T) {
		randomset.Check(t, randomset.Cases, func(t *rapid.T) { tickAll(t, randomset.Set()) })
	})
	t.Run("several", func(t *testing.T) {
		randomset.Check(t, randomset.Cases, func(t *rapid.T) { tickAll(t, randomset.SetOnClusters()) })
	})
	if len(f.undrawn) > 0 {
		t.Errorf("no set has these; draw them, or draw them more often:\n%s",
			strings.Join(slices.Sorted(maps.Keys(f.undrawn)), "\n"))
	}
}
