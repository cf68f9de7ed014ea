package operator

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

// readBooleansAsKubectl gives an unquoted yes, no, on or off the meaning that it has in
// YAML 1.1, as a key too. Where Kubernetes takes only text, kubectl would fail, and it stays text.
func readBooleansAsKubectl(object *yaml.RNode) {
	words := map[*yaml.Node]string{}
	manifest.Walk(object.YNode(), func(node *yaml.Node) {
		if value := oldBoolean(node); value != "" {
			words[node] = node.Value
			node.Value, node.Tag = value, yaml.NodeTagBool
		}
		for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
			if value := oldBoolean(node.Content[i]); value != "" {
				node.Content[i].Value = value
			}
		}
	})
	if len(words) == 0 {
		return
	}
	for _, wrong := range apirules.FieldErrors(object) {
		if word, changed := words[wrong.Value]; changed && wrong.Want != nil {
			wrong.Value.Value, wrong.Value.Tag = word, yaml.NodeTagString
		}
	}
}

// oldBoolean returns "true" or "false" for a scalar that only YAML 1.1 reads so, and otherwise "".
func oldBoolean(node *yaml.Node) string {
	// A node with no line was built, not read, so its lack of quotes says nothing.
	if node.Kind != yaml.ScalarNode || node.Style != 0 || node.Line == 0 {
		return ""
	}
	switch node.Value {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return "true"
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return "false"
	}
	return ""
}
