package manifest

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// IsString reports whether node is a scalar that Kubernetes takes as a string.
// That includes an unquoted date, since JSON has no type for one.
func IsString(node *yaml.Node) bool {
	if node == nil || node.Kind != yaml.ScalarNode {
		return false
	}
	if node.Tag == yaml.NodeTagString {
		return true
	}
	switch node.ShortTag() {
	case yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagBool, yaml.NodeTagNull:
		return false
	}
	return true
}

// isCanonicalLiteral reports whether text is a boolean or an integer that JSON
// and every YAML version read alike.
func isCanonicalLiteral(text string) bool {
	if text == "true" || text == "false" || text == "0" {
		return true
	}
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && len(digits) <= 18 && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}

// stringStyle chooses how a string is written. It is plain only when no YAML
// version could take it for anything else.
func stringStyle(text string) yaml.Style {
	switch {
	case isPlainWord(text):
		return 0
	case !isPrintableASCII(text):
		if fitsLiteralBlock(text) {
			return yaml.LiteralStyle
		}
		return yaml.DoubleQuotedStyle
	case isSafelyPlain(text):
		return 0
	case strings.ContainsAny(text, `"\`):
		return yaml.SingleQuotedStyle
	}
	return yaml.DoubleQuotedStyle
}

// isPlainWord settles the usual string, such as a key or a name, in one pass.
func isPlainWord(text string) bool {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c > '~' || c == ':' {
			return false
		}
	}
	return text != "" && startsWord(text[0]) && !isKeyword(text)
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func isSafelyPlain(text string) bool {
	word := strings.TrimPrefix(text, "--")
	if word == "" || !startsWord(word[0]) || isKeyword(text) {
		return false
	}
	last := text[len(text)-1]
	return last != ' ' && last != ':' && !strings.Contains(text, ": ") && !strings.Contains(text, " #")
}

func startsWord(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '/'
}

// isKeyword takes ASCII.
func isKeyword(text string) bool {
	switch len(text) {
	case 1:
		return strings.EqualFold(text, "y") || strings.EqualFold(text, "n")
	case 2:
		return strings.EqualFold(text, "no") || strings.EqualFold(text, "on")
	case 3:
		return strings.EqualFold(text, "yes") || strings.EqualFold(text, "off")
	case 4:
		return strings.EqualFold(text, "true") || strings.EqualFold(text, "null")
	}
	return len(text) == 5 && strings.EqualFold(text, "false")
}

// fitsLiteralBlock leaves out the texts that need an indentation or keep
// indicator, which parsers disagree about.
func fitsLiteralBlock(text string) bool {
	if text[0] == ' ' || text[0] == '\n' || strings.HasSuffix(text, "\n\n") {
		return false
	}
	for line := range strings.SplitSeq(text, "\n") {
		if !isPrintableASCII(line) || strings.HasSuffix(line, " ") {
			return false
		}
	}
	return true
}

// ExpectedType returns what messages call a type of JSON Schema, and the remedy for a node of another type.
func ExpectedType(jsonType string, got *yaml.Node) (expected, remedy string) {
	switch {
	case jsonType == "object":
		return "a mapping", `write it as "key: value" pairs`
	case jsonType == "array":
		return "a list", `begin each entry with "- ", or put them in [ ]`
	case jsonType == "integer":
		return "a whole number", "write digits without quotes"
	case jsonType == "boolean":
		return "true or false", "write one of those without quotes"
	case got.Kind == yaml.ScalarNode && !IsNull(got):
		return "a string", "put it in quotes"
	}
	return "a string", "write a single value"
}
