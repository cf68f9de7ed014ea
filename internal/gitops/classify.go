package gitops

import (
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
)

// classify keeps a file's manifests, or says why it has none.
func (f *file) classify(documents []manifest.Document, marks markup) {
	if f.isKustomization() && !slices.ContainsFunc(documents, isFluxKustomization) {
		f.documents = documents
		return
	}
	isLive := func(document manifest.Document) bool { return cluster.IsLive(document.Object.YNode()) }
	if (marks.isYtt || marks.hasBraces && isTemplate(documents)) && !slices.ContainsFunc(documents, isLive) {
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
	// An alert's text has markup, in a manifest that may be broken elsewhere.
	structure := withoutBlockScalars(data)
	switch {
	case f.skipped != "":
	case f.named:
		f.err = err
	case parsesWithoutMarkup(structure):
		f.skipped = audit.SkippedTemplate
	case controlLine.Match(structure) && action.Match(structure):
		// Nothing shows that the markup is its only fault.
		f.skipped, f.ifApplied = audit.SkippedTemplate, err
	case f.isKustomization() || apiVersionKey.Match(data) && kindKey.Match(data):
		f.err = err
	default:
		// It becomes an error if something applies it.
		f.skipped, f.ifApplied = audit.SkippedNoManifest, err
	}
}
