package manifest

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Miscased finds a key that would silently hide the object, or its content, from a command that reads anyone's objects.
func Miscased(node *yaml.Node) (key, want string) {
	for _, mapping := range [...]*yaml.Node{node, Get(node, "metadata")} {
		for key := range Fields(mapping) {
			for _, want := range [...]string{
				"apiVersion", "kind", "metadata", "spec", "rules", "subjects", "roleRef", "aggregationRule",
				"webhooks", "items", "data", "stringData", "name", "namespace", "labels", "annotations",
			} {
				if key != want && strings.EqualFold(key, want) {
					return key, want
				}
			}
		}
	}
	return "", ""
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// HasGarbledKind reports whether an object's kind is one that no cluster could serve.
func HasGarbledKind(id ID) bool {
	return id.Kind != "" && (!kindName.MatchString(id.Kind) || id.isBuiltin() && id.Kind == strings.ToUpper(id.Kind))
}
