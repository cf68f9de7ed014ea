package operator

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// removeNulls takes the null fields out of custom resources. Charts print them for an empty value. The API
// server drops them when Helm creates the object, and refuses them in a server-side apply.
func (c *compiler) removeNulls() {
	for _, object := range c.objects {
		if kinds.GoType(object) == nil && kinds.Of(object) != "CustomResourceDefinition" {
			removeNullFields(object.YNode(), c.schemaOf(object))
		}
	}
}

// schemaOf returns nil for a kind whose CRD the install lacks.
func (c *compiler) schemaOf(object *yaml.RNode) *yaml.Node {
	for _, crd := range ofKind(c.objects, "CustomResourceDefinition") {
		spec := manifest.Get(crd.YNode(), "spec")
		for _, version := range manifest.Items(spec, "versions") {
			if manifest.Text(spec, "names", "kind") == manifest.IDOf(object).Kind &&
				manifest.Text(spec, "group")+"/"+manifest.Text(version, "name") == manifest.Text(object.YNode(), "apiVersion") {
				return manifest.Get(version, "schema", "openAPIV3Schema")
			}
		}
	}
	return nil
}

// removeNullFields keeps a null that the schema allows, since it may mean something to the operator.
func removeNullFields(node, schema *yaml.Node) {
	for _, item := range manifest.Items(node) {
		removeNullFields(item, manifest.Get(schema, "items"))
	}
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yaml.MappingNode; i -= 2 {
		key, value := node.Content[i].Value, node.Content[i+1]
		field := cmp.Or(manifest.Get(schema, "properties", key), manifest.Get(schema, "additionalProperties"))
		switch {
		case field == nil && manifest.IsTrue(schema, "x-kubernetes-preserve-unknown-fields"):
		case !manifest.IsNull(value):
			removeNullFields(value, field)
		case !manifest.IsTrue(field, "nullable"):
			node.Content = slices.Delete(node.Content, i, i+2)
		}
	}
}
