package operator

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// The placeholders. Profiles and patches may use them too.
const (
	placeholderStart = "$(tenantset."
	// namespacePlaceholder stands for the namespace that the copy runs in.
	namespacePlaceholder = placeholderStart + "namespace)"
	// herePlaceholder stands for the object's own namespace, which differs where each watched one has it.
	herePlaceholder = placeholderStart + "here)"
	// watchedPlaceholder stands for the namespaces that it watches, separated by commas.
	watchedPlaceholder = placeholderStart + "watched)"

	// scalarPlaceholder is watchedPlaceholder as a YAML value, quoted only where a name such as "no" needs it.
	scalarPlaceholder = placeholderStart + "watchedScalar)"
	// itemsPlaceholder, in double quotes, is watchedPlaceholder as the items of a list.
	itemsPlaceholder = placeholderStart + "watchedItems)"
)

func (i Instance) fill(object *yaml.RNode, namespace string) *yaml.RNode {
	return yaml.NewRNode(manifest.CloneCollections(object.YNode(), func(scalar *yaml.Node) *yaml.Node {
		if len(scalar.Value) > len(placeholderStart) && strings.Contains(scalar.Value, placeholderStart) {
			return manifest.String(i.fillText(scalar.Value, namespace))
		}
		return scalar
	}))
}

// blockItem is itemsPlaceholder in a file that was written again for its settings or images.
var blockItem = regexp.MustCompile(`(?m)^([ \t]*- )"` + regexp.QuoteMeta(itemsPlaceholder) + `"$`)

// fillText fills every placeholder in the text of an object that is in the namespace here.
func (i Instance) fillText(text, here string) string {
	text = strings.ReplaceAll(text, herePlaceholder, here)
	text = strings.ReplaceAll(text, namespacePlaceholder, i.Watches[0])
	joined := strings.Join(i.Watches, ",")
	if strings.Contains(text, itemsPlaceholder) {
		text = blockItem.ReplaceAllString(text, `${1}"`+strings.Join(i.Watches, "\"\n${1}\"")+`"`)
		text = strings.ReplaceAll(text, itemsPlaceholder, strings.Join(i.Watches, `", "`))
	}
	if strings.Contains(text, scalarPlaceholder) {
		scalar, _ := manifest.Append(nil, manifest.String(joined)) // any string can be written
		text = strings.ReplaceAll(text, `"`+scalarPlaceholder+`"`, scalarPlaceholder)
		text = strings.ReplaceAll(text, scalarPlaceholder, strings.TrimSpace(string(scalar)))
	}
	return strings.ReplaceAll(text, watchedPlaceholder, joined)
}

// checkPlaceholders refuses a placeholder that nothing would fill.
func (c *compiler) checkPlaceholders() {
	for _, object := range c.objects {
		if hasPlaceholder(Instance{Watches: []string{"a"}}.fill(object, "a")) {
			c.refuse(object, "has an unknown placeholder",
				"use "+namespacePlaceholder+", "+watchedPlaceholder+" or "+herePlaceholder)
		}
	}
	for _, object := range c.shared {
		if hasPlaceholder(object) {
			c.refuse(object, "has a placeholder, but is one for the cluster and has no tenant's namespace",
				"remove the placeholder, or list the object under drop")
		}
	}
}

func hasPlaceholder(object *yaml.RNode) (found bool) {
	manifest.Walk(object.YNode(),
		func(node *yaml.Node) { found = found || strings.Contains(node.Value, placeholderStart) })
	return found
}
