package importer

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

var (
	secretName = regexp.MustCompile(`(?i)passw|passphrase|pwd|secret|token|credential|` +
		`(api|access|private|_)key\b|access_?key|auth|bearer|signature|connection_?string`)
	// secretText is a key, or a URL with a login or a query.
	secretText = regexp.MustCompile(`-----BEGIN|://[^/\s]*@|://\S*\?`)
)

// mayHoldSecret errs towards yes: a value that is left out costs a note, and one that is copied goes into Git.
// A reference to a Secret is no secret.
func mayHoldSecret(name string, node *yaml.Node) bool {
	switch {
	case slices.Contains([]string{"valueFrom", "envFrom", "secret", "secretName", "imagePullSecrets"}, name),
		strings.HasSuffix(name, "SecretName"):
		return false
	case node.Kind == yaml.ScalarNode:
		return secretName.MatchString(name) || secretText.MatchString(node.Value) ||
			name != "name" && name != "image" && secretName.MatchString(node.Value)
	case manifest.Get(node, "value") != nil && secretName.MatchString(manifest.Text(node, "name")):
		return true
	}
	for key, value := range manifest.Fields(node) {
		if mayHoldSecret(key, value) {
			return true
		}
	}
	return slices.ContainsFunc(manifest.Items(node), func(item *yaml.Node) bool { return mayHoldSecret(name, item) })
}
