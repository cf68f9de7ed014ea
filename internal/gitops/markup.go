package gitops

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

var (
	// action matches the markup of Go's templates, Jinja, ERB and Terraform.
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|<%.*?%>|%\{.*?\}|\$\{.*?\}`)
	// controlLine matches an action that decides which lines there are, or writes a block of them.
	controlLine = regexp.MustCompile(
		`(?m)^\s*(\{\{-?\s*(if|range|with|define|include|template|toYaml)\b|\{%|<%|%\{)|\|\s*n?indent\b.*\}\}`)
	// yttComment matches ytt's annotations and statements on a line of their own, and its expressions in place of a
	// value. One of its two groups has the comment.
	yttComment = regexp.MustCompile(`(?m)^[ \t]*(#@(?:(?:data|overlay|schema|yaml|assert|library|template)/|` +
		` *(?:(?:if|elif|else|for|def)\b.*:[ \t\r]*$|end[ \t\r]*$|[\w.]+(?:\(| *= ))).*)|[:-] +(#@ .*)`)
	blockScalarStart = regexp.MustCompile(`^( *(?:- +)*)(\S.*: +)?[|>][-+0-9]*\s*(#.*\s*)?$`)
)

// markup is what a file's text has of templates.
type markup struct{ isYtt, hasBraces bool }

func markupIn(data []byte) markup { return markup{hasYtt(data), bytes.Contains(data, []byte("{{"))} }

// hasYtt asks the parser which of ytt's forms are comments, since a ConfigMap may hold a template as text.
func hasYtt(data []byte) (found bool) {
	if !bytes.Contains(data, []byte("#@")) {
		return false
	}
	forms := map[string]bool{}
	for _, match := range yttComment.FindAllSubmatch(data, -1) {
		forms[strings.TrimSpace(string(match[1])+string(match[2]))] = true
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); len(forms) > 0 && !found; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			break
		}
		found = hasComment(&document, forms)
	}
	return found
}

func hasComment(node *yaml.Node, wanted map[string]bool) bool {
	for line := range strings.Lines(node.HeadComment + "\n" + node.LineComment + "\n" + node.FootComment) {
		if wanted[strings.TrimSpace(line)] {
			return true
		}
	}
	return slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return hasComment(child, wanted) })
}

// withoutBlockScalars empties the block scalars of a text that does not parse, going by indentation alone.
func withoutBlockScalars(data []byte) (rest []byte) {
	const outside = -1
	keyColumn := outside
	for line := range bytes.Lines(data) {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		if keyColumn != outside && (indent > keyColumn || len(bytes.TrimSpace(line)) == 0) {
			continue
		}
		keyColumn, rest = outside, append(rest, line...)
		if start := blockScalarStart.FindSubmatch(line); start != nil && len(start[2]) > 0 {
			keyColumn = len(start[1])
		} else if start != nil {
			keyColumn = indent
		}
	}
	return rest
}

// parsesWithoutMarkup reports whether template markup is the only reason why a text is no YAML.
func parsesWithoutMarkup(data []byte) bool {
	if !action.Match(data) {
		return false
	}
	var plain []byte
	for line := range bytes.Lines(action.ReplaceAll(data, []byte("\x00"))) {
		if len(bytes.Trim(line, "\x00 \t\r\n")) > 0 {
			plain = append(plain, bytes.ReplaceAll(line, []byte("\x00"), []byte("x"))...)
		}
	}
	_, err := manifest.Parse("", plain)
	return err == nil
}

// isTemplate reports a template that happens to be YAML. Unquoted, {{ name }} is a mapping whose key is a mapping.
func isTemplate(documents []manifest.Document) (found bool) {
	for _, document := range documents {
		id := manifest.IDOf(document.Object)
		found = found || strings.Contains(id.Kind+id.Namespace+id.Name, "{{")
		manifest.Walk(document.Object.YNode(), func(node *yaml.Node) {
			if node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode {
				found = true
			}
		})
	}
	return found
}
