package operator

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

func isJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// writeFile replaces a ConfigMap's entry. Content that came from a parser and cannot be written is left as it was.
func writeFile(text, content *yaml.Node, asJSON bool) {
	encode := manifest.AppendJSON
	if !asJSON {
		encode = manifest.Append
		// The operator's parser may read an unquoted yes as a boolean, so it must not gain quotes.
		manifest.Walk(content, func(node *yaml.Node) {
			if oldBoolean(node) != "" {
				node.Tag = yaml.NodeTagBool
			}
		})
	}
	if data, err := encode(nil, content); err == nil {
		*text = *manifest.String(string(data))
	}
}

// replaceValues changes in a file's text just the values in which edited differs from parsed, and
// reports whether it could. Some files only look like YAML: to Flink's, added quotes are part of the value.
func replaceValues(text, parsed, edited *yaml.Node) bool {
	var before, after []*yaml.Node
	manifest.Walk(parsed, func(node *yaml.Node) { before = append(before, node) })
	manifest.Walk(edited, func(node *yaml.Node) { after = append(after, node) })
	lines := strings.Split(text.Value, "\n")
	for i, old := range slices.Backward(before) {
		if old.Value == after[i].Value {
			continue
		}
		if old.Line < 1 || old.Line > len(lines) {
			return false
		}
		line := lines[old.Line-1]
		start := min(max(old.Column-1, 0), len(line))
		lines[old.Line-1] = line[:start] + strings.Replace(line[start:], old.Value, after[i].Value, 1)
	}
	// An alias, an escape or a value of several lines defeats the above.
	replaced := strings.Join(lines, "\n")
	if reread, err := manifest.ParseValue(replaced); err != nil || !sameContent(reread, edited) {
		return false
	}
	*text = *manifest.String(replaced)
	return true
}
