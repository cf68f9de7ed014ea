package input

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func isOurs(document manifest.Document) bool { return IsTenantSet(document) || IsTenant(document) }

// checkOtherDocuments refuses what was meant as part of a TenantSet or a Tenant document, and would be ignored.
// It keeps the whole objects that lie in those files, for IgnoredInput.
func (s *Set) checkOtherDocuments(documents []manifest.Document) {
	ourFiles := map[string]bool{}
	for _, document := range documents {
		if document.File != "" && isOurs(document) {
			ourFiles[document.File] = true
		}
	}
	afterFragment := false
	for _, document := range documents {
		apiVersion, kind := typeOf(document)
		isFragment := ourFiles[document.File] && !isOurs(document) && (apiVersion == "" || kind == "")
		fail := func(remedy, format string, args ...any) {
			s.Add(diag.InFile(document.File, document.Line(), remedy, format, args...))
		}
		switch {
		case isOurs(document), isFragment && afterFragment:
		case isFragment:
			fail("remove the `---` that cuts it off, or give it an apiVersion and a kind",
				"is a YAML document of its own without an apiVersion and a kind, and would be ignored")
		case hidesOurKind(document):
			fail("put a line with `---` between them", "holds two objects in one YAML document, and the first would be ignored")
		case apiVersion == v1alpha1.APIVersion:
			fail("write kind: Tenant or kind: TenantSet", "%s has no kind %.80q", apiVersion, kind)
		case ourFiles[document.File]:
			s.otherObjects = append(s.otherObjects, document)
		}
		afterFragment = isFragment
	}
}

// hidesOurKind reports whether a later `kind` in a document replaces one of ours.
func hidesOurKind(document manifest.Document) bool {
	for key, value := range manifest.Fields(document.Object.YNode()) {
		if key == "apiVersion" && value.Value == v1alpha1.APIVersion {
			return manifest.Text(document.Object.YNode(), key) != value.Value
		}
	}
	return false
}

// IgnoredInput warns of what a user wrote for a tenant at a PATH, and a render does not use.
func (s *Set) IgnoredInput(path string) diag.Problems {
	return slices.Concat(s.ignoredObjects(), s.ignoredFiles(path))
}

// ignoredObjects warns of the first object in each file that seems meant for a tenant.
func (s *Set) ignoredObjects() (warnings diag.Problems) {
	warned := map[string]bool{}
	for _, document := range s.otherObjects {
		id := manifest.IDOf(document.Object)
		isForHost := manifest.Annotation(document.Object, "config.kubernetes.io/local-config") == "true" ||
			manifest.Annotation(document.Object, manifest.MarkPrefix+"source") != "" ||
			manifest.Label(document.Object, manifest.SetLabel) != "" || strings.HasSuffix(id.Group, "config.k8s.io")
		// A stray `---` in a list of objects or in a patch cuts off something that looks whole.
		isCutOff := document.Object.YNode().Column > s.document.Object.YNode().Column
		isMeant := isCutOff || s.TenantOwning(document) != "" || s.hasNamespace(id.Namespace)
		if warned[document.File] || isForHost || !isMeant {
			continue
		}
		warned[document.File] = true
		warnings = append(warnings, diag.Problem{
			Warning: true, File: document.File, Line: document.Line(),
			Message: id.String() + " is not rendered: only TenantSet and Tenant documents are read from this file",
			Remedy:  "list it under `objects` with no `---` before it, or move it to another file",
		})
	}
	return warnings
}

func (s *Set) hasNamespace(name string) bool {
	return name != "" && slices.ContainsFunc(s.Spec.Tenants, func(tenant v1alpha1.Tenant) bool {
		return tenant.Namespaces == nil && tenant.Name == name ||
			slices.ContainsFunc(tenant.Namespaces, func(namespace v1alpha1.Namespace) bool { return namespace.Name == name })
	})
}
