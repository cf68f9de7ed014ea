package gitops

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
)

var (
	apiVersionKey = regexp.MustCompile(`(?im)^[\s\x{a0}-]*"?apiVersion"?\s*:|[{,]\s*"?apiVersion"?\s*:`)
	kindKey       = regexp.MustCompile(`(?im)^[\s\x{a0}-]*"?kind"?\s*:|[{,]\s*"?kind"?\s*:`)
	// action matches the markup of Go's templates, Jinja, ERB and Terraform.
	action = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|<%.*?%>|%\{.*?\}|\$\{.*?\}`)
	// controlLine matches an action that decides which lines there are, or writes a block of them.
	controlLine = regexp.MustCompile(
		`(?m)^\s*(\{\{-?\s*(if|range|with|define|include|template|toYaml)\b|\{%|<%|%\{)|\|\s*n?indent\b.*\}\}`)
	yttLine = regexp.MustCompile(`(?m)^#@|: #@ `)
)

// markup is what a file's text has of templates.
type markup struct{ isYtt, hasBraces bool }

func markupIn(data []byte) markup {
	return markup{bytes.Contains(data, []byte("#@")) && yttLine.Match(data), bytes.Contains(data, []byte("{{"))}
}

// classify keeps a file's manifests, or says why it has none.
func (f *file) classify(documents []manifest.Document, marks markup) {
	if f.isKustomization() && !slices.ContainsFunc(documents, isFluxKustomization) {
		f.documents = documents
		return
	}
	if f.name != manifest.StdinName && (marks.isYtt || marks.hasBraces && isTemplate(documents)) {
		f.skipped = audit.SkippedTemplate
		return
	}
	for _, document := range documents {
		switch {
		case input.IsTenantSet(document) || input.IsTenant(document):
			f.own = append(f.own, document)
		case strings.HasPrefix(manifest.Text(document.Object.YNode(), "kind"), "ENC["):
			f.skipped = audit.SkippedEncrypted
		case !f.named && isUnnamedCustomResource(document):
			f.ifApplied = cluster.Check(document)
		case cluster.IsManifest(document), f.named && document.Object.YNode().Kind != yaml.MappingNode:
			f.documents = append(f.documents, document)
			f.hasApplication = f.hasApplication || isApplication(document) && !isDelivery(document)
		}
	}
	isWritten := func(document manifest.Document) bool { return !cluster.IsLive(document.Object.YNode()) }
	f.isDump = len(f.documents) > 1 && !slices.ContainsFunc(f.documents, isWritten)
	if f.skipped == "" && len(documents) > 0 && len(f.documents)+len(f.own) == 0 {
		f.skipped = audit.SkippedNoManifest
	}
}

// isUnnamedCustomResource reports what is most often a form that a script fills in, or a tool's configuration.
func isUnnamedCustomResource(document manifest.Document) bool {
	id := manifest.IDOf(document.Object)
	return id.Name == "" && id.Group != "" && !cluster.IsReadKind(id.Kind) && cluster.IsManifest(document) &&
		cluster.Check(document) != nil
}

// classifyUnparsed makes an error of a file that is meant as a manifest, and of any that the user named.
func (f *file) classifyUnparsed(err error) {
	var data []byte
	// A pipe cannot be read again.
	if info, statErr := os.Stat(f.path); statErr == nil && info.Mode().IsRegular() && f.name != manifest.StdinName {
		_, data, _ = manifest.ReadObjectsFile(f.path, nil) // It was read a moment ago.
	}
	if text, err := manifest.Normalize(data); err == nil {
		data = text
	}
	switch {
	case f.skipped != "":
	case failsAsTemplate(data):
		f.skipped = audit.SkippedTemplate
	case f.named || f.isKustomization() || apiVersionKey.Match(data) && kindKey.Match(data):
		f.err = err
	default:
		// It becomes an error if something applies it.
		f.skipped, f.ifApplied = audit.SkippedNoManifest, err
	}
}

// failsAsTemplate reports whether template markup is why a text is no YAML. Markup alone does not say so: an alert's
// text has some in a manifest that may be broken elsewhere.
func failsAsTemplate(data []byte) bool {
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
	return err == nil || controlLine.Match(data)
}

// isTemplate reports a template that happens to be YAML. Unquoted, {{ name }} is a mapping whose key is a mapping.
func isTemplate(documents []manifest.Document) (found bool) {
	for _, document := range documents {
		id := manifest.IDOf(document.Object)
		found = found || strings.Contains(id.Kind+id.Namespace+id.Name, "{{")
		manifest.Walk(document.Object.YNode(), func(node *yaml.Node) {
			found = found || node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode
		})
	}
	return found
}
