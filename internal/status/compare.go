package status

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// comparison walks an object of the output and the cluster's side by side. A dry run of an apply would be exact, but
// it needs the right to write, and a request for each object.
//
// Every field that the output sets must have its value. One that only the cluster has is a default or someone
// else's, unless it lies in a closed part, or an earlier apply of the output wrote it.
type comparison struct {
	fields      *fieldTable
	object      string
	closedPaths []string
	sharesLists bool
	// getsCABundle says that a CA injector overwrites the output's placeholder.
	getsCABundle bool

	path    []step
	changes []Finding
}

// step is a key of a mapping, or else an item of a list, by its name or its index.
type step struct {
	key, name string
	index     int
}

func pathText(path []step) string {
	var text strings.Builder
	for _, s := range path {
		switch {
		case s.key == "":
			text.WriteString("[" + cmp.Or(s.name, strconv.Itoa(s.index)) + "]")
		case strings.ContainsAny(s.key, "./"):
			text.WriteString("[" + s.key + "]")
		default:
			text.WriteString("." + s.key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func (c *comparison) report(expected, found *yaml.Node) {
	c.changes = append(c.changes, Finding{
		Type: Changed, Object: c.object, Field: pathText(c.path), Expected: asJSON(expected), Found: asJSON(found),
	})
}

func asJSON(node *yaml.Node) json.RawMessage {
	if node == nil {
		return nil
	}
	text, _ := manifest.AppendJSON(nil, node) // A render has refused what is no JSON.
	return text
}

func (c *comparison) value(expected, found *yaml.Node, s shape) {
	switch {
	case manifest.IsNull(expected):
		c.addition(found, s)
	case found != nil && found.Kind != expected.Kind:
		c.report(expected, found)
	case expected.Kind == yaml.SequenceNode:
		c.list(expected.Content, manifest.Items(found), s)
	case found == nil && s.keepsZero:
		c.report(expected, nil)
	case expected.Kind == yaml.MappingNode:
		s.closed = s.closed || len(expected.Content) > 0 && s.isAppliedWhole()
		c.mapping(expected, found, s, func(key string) bool { return c.getsCABundle && key == "caBundle" })
	case isZero(expected) && !s.keepsZero && (found == nil || c.takesDefault(expected, s)):
	case found == nil || !sameScalar(expected, found, s):
		c.report(expected, found)
	}
}

// takesDefault reports a zero that the server takes for a field that is not set, as in imagePullPolicy: "".
func (c *comparison) takesDefault(zero *yaml.Node, s shape) bool {
	return s.goType != nil && zero.ShortTag() != yaml.NodeTagBool && c.path[len(c.path)-1].key != "value"
}

func (c *comparison) mapping(expected, found *yaml.Node, s shape, skips func(key string) bool) {
	compare := func(key string) {
		if skips(key) {
			return
		}
		c.path = append(c.path, step{key: key})
		child := c.fields.child(s, key)
		child.closed = child.closed || c.isClosed()
		c.value(manifest.Get(expected, key), manifest.Get(found, key), child)
		c.path = c.path[:len(c.path)-1]
	}
	for key, value := range manifest.Fields(expected) {
		if !manifest.IsNull(value) {
			compare(key)
		}
	}
	for key := range manifest.Fields(found) {
		if manifest.Get(expected, key) == nil {
			compare(key)
		}
	}
}

func (c *comparison) isClosed() bool {
	if len(c.closedPaths) == 0 {
		return false
	}
	var keys []string
	for _, s := range c.path {
		if s.key != "" {
			keys = append(keys, s.key)
		}
	}
	return slices.Contains(c.closedPaths, strings.Join(keys, "."))
}

// addition judges a field that only the cluster has.
func (c *comparison) addition(found *yaml.Node, s shape) {
	none := func(string) bool { return false }
	switch key := c.path[len(c.path)-1].key; {
	case found == nil || isDefault(key, found):
	// An empty selector in a rule of a policy selects everything.
	case s.closed && s.keepsZero && found.Kind == yaml.MappingNode && slices.ContainsFunc(c.path, isRule):
		c.report(nil, found)
	case found.Kind == yaml.SequenceNode && (s.closed || s.applied != nil):
		c.list(nil, found.Content, s)
	case found.Kind == yaml.MappingNode && s.applied != nil && s.keepsZero && !s.closed && len(found.Content) > 0:
		c.report(nil, found)
	case found.Kind == yaml.MappingNode:
		// Flux applies the empty structs that Go's types have, so only what is inside can count.
		s.closed = s.closed || s.isAppliedWhole()
		if s.closed || s.applied != nil || len(c.closedPaths) > 0 {
			c.mapping(nil, found, s, none)
		}
	case s.closed, s.applied != nil && (s.keepsZero || !isZero(found) && !s.is(reflect.Struct)):
		c.report(nil, found)
	}
}

func isRule(s step) bool { return s.key == "ingress" || s.key == "egress" }

// isDefault reports what the server adds in closed parts, and what Flux spells out before it applies.
func isDefault(key string, found *yaml.Node) bool {
	switch key + "=" + found.Value {
	case "protocol=TCP", "apiGroup=" + rbacGroup, "matchPolicy=Equivalent", "scope=*", "action=ALLOW", "policyTypes=":
		return true
	}
	return false
}

func (c *comparison) list(expected, found []*yaml.Node, s shape) {
	isShared := !s.closed && (c.sharesLists || s.isShared())
	isMatched := make([]bool, len(found))
	for i, item := range expected {
		j := i
		if isShared || len(expected) != len(found) {
			j = c.match(item, found, isMatched, s)
		}
		if j < 0 {
			c.report(item, nil)
			continue
		}
		isMatched[j] = true
		c.item(i, item, found[j], s)
	}
	for j, item := range found {
		if !isMatched[j] && (!isShared || s.item(item).applied != nil) {
			c.report(nil, item)
		}
	}
}

func (c *comparison) item(index int, expected, found *yaml.Node, list shape) {
	at := step{index: index}
	if name := manifest.Text(expected, "name"); name == manifest.Text(found, "name") {
		at.name = name
	}
	c.path = append(c.path, at)
	c.value(expected, found, list.item(found))
	c.path = c.path[:len(c.path)-1]
}

// match returns the index of the item that equals the expected one, or else of the first with its key, or -1.
func (c *comparison) match(expected *yaml.Node, found []*yaml.Node, isMatched []bool, list shape) int {
	key := cmp.Or(list.mergeKey, "name")
	name := manifest.Text(expected, key)
	var candidates []int
	for j, item := range found {
		if !isMatched[j] && manifest.Text(item, key) == name {
			candidates = append(candidates, j)
		}
	}
	if name != "" && len(candidates) == 1 {
		return candidates[0]
	}
	for _, j := range candidates {
		before := len(c.changes)
		c.item(j, expected, found[j], list)
		isEqual := len(c.changes) == before
		if c.changes = c.changes[:before]; isEqual {
			return j
		}
	}
	if name != "" && len(candidates) > 0 {
		return candidates[0]
	}
	return -1
}

func isZero(scalar *yaml.Node) bool {
	if manifest.IsString(scalar) {
		return scalar.Value == ""
	}
	return scalar.Value == "0" || strings.EqualFold(scalar.Value, "false")
}

// sameScalar allows for the forms in which the server and controllers write a number, a quantity or a duration back.
func sameScalar(expected, found *yaml.Node, s shape) bool {
	if expected.Value == found.Value {
		return true
	}
	if !manifest.IsString(expected) && !manifest.IsString(found) {
		var a, b any
		return json.Unmarshal(asJSON(expected), &a) == nil && json.Unmarshal(asJSON(found), &b) == nil && a == b
	}
	if s.goType != nil && s.goType != reflect.TypeFor[resource.Quantity]() {
		return false
	}
	if quantity, err := resource.ParseQuantity(expected.Value); err == nil {
		other, err := resource.ParseQuantity(found.Value)
		// In a custom resource, 1.10 and 1.1 may be versions.
		return err == nil && quantity.Cmp(other) == 0 && (s.goType != nil || quantity.String() == found.Value)
	}
	duration, err := time.ParseDuration(expected.Value)
	return err == nil && duration.String() == found.Value
}
