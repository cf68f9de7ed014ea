package input

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// schemaChecker holds YAML nodes against the generated schema before they are decoded, because a decoder coerces
// scalars, ignores case and stops at the first error. A JSON Schema library would give no lines and no remedies.
type schemaChecker struct {
	definitions map[string]*Schema
	file        string
	// repairs has it blank what it rejects, so that the rest can still be decoded and all errors come at once.
	repairs bool
	diag.Collector
	// rejected is the fields whose values did not get through.
	rejected map[string]bool
}

// checkSchema checks a document against the named definition of the schema. It returns a node that can be decoded:
// the document itself, or if that has problems a copy without the rejected values.
func checkSchema(
	root *Schema, kind, file string, document *yaml.Node, at *diag.Path,
) (*yaml.Node, diag.Problems, map[string]bool) {
	checker := schemaChecker{definitions: root.Definitions, file: file, rejected: map[string]bool{}}
	checker.check(document, root.Definitions[kind], at)
	if len(checker.Problems) > 0 {
		document, checker.Problems, checker.repairs = manifest.Clone(document), nil, true
		checker.check(document, root.Definitions[kind], at)
	}
	return document, checker.Problems, checker.rejected
}

// report names the node's own line, which a path could not find for a key that is given twice.
func (c *schemaChecker) report(node *yaml.Node, path *diag.Path, remedy, format string, args ...any) {
	c.rejected[path.String()] = true
	problem := diag.Errorf(path, remedy, format, args...)
	problem.File, problem.Line = c.file, node.Line
	c.Add(problem)
}

func (c *schemaChecker) reject(node *yaml.Node, path *diag.Path, remedy, format string, args ...any) {
	c.report(node, path, remedy, format, args...)
	if c.repairs {
		*node = yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Line: node.Line}
	}
}

func (c *schemaChecker) check(node *yaml.Node, want *Schema, path *diag.Path) {
	if want.Ref != "" {
		want = c.definitions[want.Definition()]
	}
	switch {
	case len(want.AnyOf) > 0:
		c.checkNumberOrString(node, want, path)
	case want.Type == "object" && node.Kind == yaml.MappingNode:
		c.checkMapping(node, want, path)
	case want.Type == "array" && node.Kind == yaml.SequenceNode:
		for i, item := range node.Content {
			c.check(item, want.Items, path.Index(i))
		}
	case want.Type == "string" && manifest.IsString(node):
		c.checkEnum(node, want, path)
	case want.Type == "integer" && node.ShortTag() == yaml.NodeTagInt:
		c.checkInteger(node, want, path)
	// A tag may call anything a boolean, as in `!!bool 1`.
	case want.Type == "boolean" && node.ShortTag() == yaml.NodeTagBool &&
		slices.Contains([]string{"true", "True", "TRUE", "false", "False", "FALSE"}, node.Value):
	default:
		expected, remedy := manifest.ExpectedType(want.Type, node)
		if manifest.IsString(node) && slices.Equal(want.Required, []string{"name"}) {
			remedy = fmt.Sprintf("write it as {name: %.80q}", node.Value)
		}
		c.reject(node, path, remedy, "must be %s, not %s", expected, describe(node))
	}
}

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "a mapping"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case manifest.IsNull(node):
		return "empty"
	case manifest.IsString(node):
		return fmt.Sprintf("the string %.40q", node.Value)
	case node.ShortTag() == yaml.NodeTagBool:
		return "the boolean " + node.Value
	}
	return fmt.Sprintf("the number %.40s", node.Value)
}

func (c *schemaChecker) checkMapping(node *yaml.Node, want *Schema, path *diag.Path) {
	firstLine := make(map[string]int, len(node.Content)/2)
	var kept []*yaml.Node
	var misspelt []string
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		keyPath := path.Child(key.Value)
		if line, repeated := firstLine[key.Value]; repeated {
			c.report(key, keyPath, "keep one of them", "is given twice%s", onLine(line))
			continue
		}
		firstLine[key.Value] = key.Line
		if _, known := want.Properties[key.Value]; !known && want.Values == nil && !want.FreeForm {
			names := slices.Sorted(maps.Keys(want.Properties))
			c.report(key, keyPath, c.remedyForUnknown(key.Value, names, want), "is not a known field")
			misspelt = append(misspelt, diag.Closest(key.Value, names))
			c.rejected[path.Child(misspelt[len(misspelt)-1]).String()] = true
		} else if c.checkEntry(key, value, want, keyPath) && c.repairs {
			kept = append(kept, key, value)
		}
	}
	if c.repairs {
		node.Content = kept
	}
	for _, name := range want.Required {
		if _, given := firstLine[name]; !given && !slices.Contains(misspelt, name) {
			c.report(node, path.Child(name), "add it", "is required")
		}
	}
}

// remedyForUnknown knows the slip of a tenant's field that is written straight into spec, or into a cluster's entry.
func (c *schemaChecker) remedyForUnknown(key string, known []string, want *Schema) string {
	if defaults := want.Properties["defaults"]; defaults != nil && defaults.Ref != "" &&
		c.definitions[defaults.Definition()].Properties[key] != nil {
		return "put it under defaults"
	}
	return diag.Suggest(key, known, "remove it")
}

// checkEntry reports whether the entry is to be kept.
func (c *schemaChecker) checkEntry(key, value *yaml.Node, want *Schema, path *diag.Path) bool {
	property, known := want.Properties[key.Value]
	switch {
	case known && manifest.IsNull(value):
		if slices.Contains(want.Required, key.Value) {
			c.report(key, path, "give it a value", "is required")
		} else if isRolloutCondition(path) {
			c.report(key, path, "give it a value, or leave the field out", "is empty, which would reach every tenant")
		}
		return false
	case known:
		c.check(value, property, path)
	case want.Values != nil:
		c.check(value, want.Values, path)
	default:
		c.checkFreeForm(value, path)
		return true
	}
	return !manifest.IsNull(value)
}

// isRolloutCondition reports whether a field narrows a rollout. There a value that an unset variable left empty must
// not count as a field that is left out.
func isRolloutCondition(field *diag.Path) bool { return rolloutField.MatchString(field.String()) }

var rolloutField = regexp.MustCompile(`^spec\.(clusters\[\d+\]\.)?rollouts\[\d+\]\.\w+$`)

func (c *schemaChecker) checkFreeForm(node *yaml.Node, path *diag.Path) {
	switch node.Kind {
	case yaml.MappingNode:
		c.checkMapping(node, &Schema{FreeForm: true}, path)
	case yaml.SequenceNode:
		for i, item := range node.Content {
			c.checkFreeForm(item, path.Index(i))
		}
	default:
		if _, err := manifest.AppendJSON(nil, node); err != nil {
			c.reject(node, path, "put it in quotes", "%.40s is not a value that Kubernetes accepts", node.Value)
		}
	}
}

func (c *schemaChecker) checkEnum(node *yaml.Node, want *Schema, path *diag.Path) {
	if node.Value == string(v1alpha1.Ambient) && strings.HasSuffix(path.String(), "mesh.mode") {
		return // Package fleet refuses it, and says why.
	}
	isValue := func(choice json.RawMessage) bool { return string(bytes.Trim(choice, `"`)) == node.Value }
	if len(want.Enum) > 0 && !slices.ContainsFunc(want.Enum, isValue) {
		c.reject(node, path, diag.Suggest(node.Value, want.Choices(), ""), "%.40q is not allowed", node.Value)
	}
}

func (c *schemaChecker) checkInteger(node *yaml.Node, want *Schema, path *diag.Path) {
	bits := 64
	if want.Format == "int32" {
		bits = 32
	}
	value, err := strconv.ParseInt(node.Value, 10, bits)
	switch {
	case err != nil || strconv.FormatInt(value, 10) != node.Value:
		c.reject(node, path, "write a smaller number, in plain digits", "%.40s is out of range or not decimal", node.Value)
	case want.Minimum != nil && float64(value) < *want.Minimum:
		c.reject(node, path, fmt.Sprintf("use %v or more", *want.Minimum), "%d is too small", value)
	case want.Maximum != nil && float64(value) > *want.Maximum:
		c.reject(node, path, fmt.Sprintf("use %v or less", *want.Maximum), "%d is too large", value)
	default:
		c.checkEnum(node, want, path)
	}
}

// saneQuantity leaves out long exponents, which take the quantity parser minutes.
var saneQuantity = regexp.MustCompile(`^[0-9.]{1,24}([a-zA-Z]{0,2}|[eE][+-]?[0-9]{1,2})$`)

// gpuCountField matches the quantities that take no unit.
var gpuCountField = regexp.MustCompile(`\.(gpus|gpuPools)\[\d+\]\.\w+$`)

// checkNumberOrString checks an IntOrString, or a Quantity, which has a pattern.
func (c *schemaChecker) checkNumberOrString(node *yaml.Node, want *Schema, path *diag.Path) {
	if want.Pattern == "" {
		if !manifest.IsString(node) {
			c.check(node, &Schema{Type: "integer", Format: "int32"}, path)
		}
		return
	}
	if node.Kind == yaml.ScalarNode && saneQuantity.MatchString(node.Value) {
		if _, err := resource.ParseQuantity(node.Value); err == nil {
			return
		}
	}
	if gpuCountField.MatchString(path.String()) {
		c.reject(node, path, "write a whole number, such as 8", "must be a number of GPUs, not %s", describe(node))
		return
	}
	c.reject(node, path, `write a quantity such as "2", 500m or 4Gi`, "must be a quantity, not %s", describe(node))
}

func onLine(line int) string {
	if line == 0 {
		return ""
	}
	return ", first on line " + strconv.Itoa(line)
}
