package scope

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// reportLeftovers warns of text that still seems to name the old namespace. Only
// a person can tell whether it does, so nothing is changed.
func (c *compiler) reportLeftovers() {
	for _, namespace := range c.oldNamespaces {
		finder := newMentionFinder(namespace, c.makes(namespace))
		for _, object := range slices.Concat(c.objects, c.shared) {
			if kindOf(object) == "CustomResourceDefinition" {
				continue
			}
			if line := finder.firstIn(object); line != "" {
				c.warn(c.release.Path.Child("source"),
					"if it means the namespace, put "+homePlaceholder+" there with setFlags, setEnv or a patch; if not, set reviewed: true",
					"%s still mentions %s: %.120q", c.describe(object), namespace, line)
			}
		}
	}
}

type mentionFinder struct {
	// host is "x.namespace.svc"; word is the name where it is no part of an image, a path or an API group.
	host, word *regexp.Regexp
	// ambiguous says that the name is also an ordinary word or an object's, and counts only beside "namespace".
	ambiguous bool
}

func newMentionFinder(namespace string, isAlsoObject bool) mentionFinder {
	name := regexp.QuoteMeta(namespace)
	return mentionFinder{
		host:      regexp.MustCompile(`\.` + name + `\.svc\b|(namespaces/|/ns/|serviceaccounts?:)` + name + `($|[^\w-])`),
		word:      regexp.MustCompile(`(^|[^\w./-])` + name + `($|[^\w./-]|/[\w-]+($|[^\w:@./-]))`),
		ambiguous: isAlsoObject || namespace == "default" || namespace == "system",
	}
}

// firstIn returns the first line of an object that mentions the namespace, or "".
func (f mentionFinder) firstIn(object *yaml.RNode) string {
	var lines []string
	for _, setting := range allSettings(object) {
		if !namesImage(setting.name) {
			lines = append(lines, strings.TrimPrefix(setting.name+"="+setting.value(), "="))
		}
	}
	for key, value := range manifest.Fields(object.YNode(), "data") {
		for line := range strings.Lines(value.Value) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
				lines = append(lines, key+": "+line)
			}
		}
	}
	manifest.Walk(object.YNode(), func(node *yaml.Node) {
		for key, value := range manifest.Fields(node) {
			if namesNamespace(key) && value.Kind == yaml.ScalarNode {
				lines = append(lines, key+": "+value.Value)
			}
		}
		if f.host.MatchString(node.Value) && !strings.Contains(node.Value, "\n") {
			lines = append(lines, node.Value)
		}
	})
	for _, line := range lines {
		if f.host.MatchString(line) || f.word.MatchString(line) && (namesNamespace(line) || !f.ambiguous && !strings.Contains(line, "image")) {
			return line
		}
	}
	return ""
}
