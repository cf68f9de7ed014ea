package operator

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// warnOfOldNamespaces warns of text that still seems to name the old namespace. Only
// a person can tell whether it does, so nothing is changed.
func (c *compiler) warnOfOldNamespaces() {
	for _, object := range c.objects {
		for _, setting := range allSettings(object) {
			if strings.HasPrefix(setting.value(), "kube-system/") && !slices.Contains(c.oldNamespaces, "kube-system") {
				c.warnUnlessAccepted("keeps "+setting.name, c.sourceAt(), "take it out with removeFlags or a patch, or",
					"%s has %s=%s, and a copy has no rights in kube-system", c.describe(object), setting.name, setting.value())
			}
		}
	}
	for _, namespace := range c.oldNamespaces {
		finder := newMentionFinder(namespace, c.makes(namespace))
		for _, object := range slices.Concat(c.objects, c.shared) {
			if kinds.Of(object) == "CustomResourceDefinition" {
				continue
			}
			if line := finder.firstIn(object); line != "" {
				c.warnUnlessAccepted("mentions "+namespace+" in "+c.origins[object].report.Object, c.sourceAt(),
					"if it means the namespace, put "+namespacePlaceholder+
						" there with setFlags, setEnv or a patch; if not,",
					"%s still mentions %s: %.120q", c.describe(object), namespace, line)
			}
		}
	}
}

type mentionFinder struct {
	// host is "x.namespace.svc" or "x.namespace:port", and shortHost is "x.namespace".
	host, shortHost *regexp.Regexp
	// word is the name where it is no part of an image, a path or an API group.
	word *regexp.Regexp
	// ambiguous says that the name is also an ordinary word or an object's, and counts only beside "namespace".
	ambiguous bool
}

func newMentionFinder(namespace string, isAlsoObject bool) mentionFinder {
	name := regexp.QuoteMeta(namespace)
	return mentionFinder{
		host: regexp.MustCompile(`\.` + name + `(\.svc\b|:\d+($|[^\w.]))|` +
			`(namespaces/|/ns/|serviceaccounts?:)` + name + `($|[^\w-])`),
		word:      regexp.MustCompile(`(^|[^\w./-])` + name + `($|[^\w./-]|/[\w-]+($|[^\w:@./-]))`),
		shortHost: regexp.MustCompile(`\w\.` + name + `($|[^\w.-])`),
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
	for _, line := range appendLines(lines, "", object.YNode()) {
		mentions := f.word.MatchString(line) || f.shortHost.MatchString(line) && !f.ambiguous
		if f.host.MatchString(line) ||
			mentions && (namesNamespace(line) || !f.ambiguous && !strings.Contains(line, "image")) {
			return line
		}
	}
	return ""
}

// appendLines adds the lines of every value under a node, each after its key. It leaves
// out comments, and the fields in which a word stands for something other than a namespace.
func appendLines(lines []string, key string, node *yaml.Node) []string {
	skipped := []string{"labels", "matchLabels", "selector", "apiGroups", "resources", "env"}
	if slices.Contains(skipped, key) && node.Kind != yaml.ScalarNode ||
		key == "name" && !strings.ContainsAny(node.Value, ":.") {
		return lines
	}
	for line := range strings.Lines(node.Value) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			lines = append(lines, key+": "+line)
		}
	}
	for _, item := range manifest.Items(node) {
		lines = appendLines(lines, key, item)
	}
	for key, value := range manifest.Fields(node) {
		lines = appendLines(lines, key, value)
	}
	return lines
}
