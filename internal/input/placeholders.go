package input

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
)

// takesPlaceholders reports whether a field, with all that is in it, is left to the code that fills it.
func takesPlaceholders(field *diag.Path, name string) bool {
	return slices.Contains([]string{
		"objects", "clusterObjects", "apps", "allow", "namespaceLabels", "namespaceAnnotations", "patches", "operators",
	}, name) || (name == "path" || name == "destination") && strings.Contains(field.String(), ".delivery.")
}

// warnOfUnfilled finds placeholders that would reach the output as they are, such as one in the name of a group.
func (s *Set) warnOfUnfilled(node *yaml.Node, at *diag.Path) {
	if node != nil && placeholder.In(node.Value) {
		s.Warn(at, "write the value out, for each tenant or cluster where it differs",
			"takes no placeholders, so %.80q stays as it is", node.Value)
	}
	for i, item := range manifest.Items(node) {
		s.warnOfUnfilled(item, at.Index(i))
	}
	for name, value := range manifest.Fields(node) {
		// Most values are plain, and need no path.
		if len(value.Content) == 0 && !placeholder.In(value.Value) {
			continue
		}
		if field := at.Child(name); !takesPlaceholders(field, name) {
			s.warnOfUnfilled(value, field)
		}
	}
}
