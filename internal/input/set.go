// Package input reads a TenantSet and its Tenant documents, and holds them against the schema. Every host's input
// passes through here, so that all get the same checks. What the values mean is for package fleet.
package input

import (
	"path"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Set is a TenantSet and its Tenant documents, decoded. A value that failed the schema is left at zero.
type Set struct {
	v1alpha1.TenantSet
	// TenantDocuments is by the tenant's index in spec.tenants. More than one for a tenant is among the Problems.
	TenantDocuments map[int][]TenantDocument
	// Collector has what reading found. That is reported with the values' problems, so that all errors come at once.
	diag.Collector

	document manifest.Document
	// filledBy is the first document of each tenant.
	filledBy map[string]manifest.Document
	// otherObjects is the Kubernetes objects that lie in the files of the TenantSet and the Tenant documents.
	otherObjects []manifest.Document
	// rejected is the fields whose values failed the schema.
	rejected map[string]bool
	// indexOf is each tenant's index by its name, and declaredFiles its name by its `file`.
	indexOf       map[string]int
	declaredFiles map[string]string
	sources       []string

	schema *Schema
	// checked is the TenantSet as the schema check left it.
	checked *yaml.Node
	// On a cluster, overridden is where its entry has each field that it sets, and incomplete the fields that are missing.
	overridden map[string]*diag.Path
	incomplete map[string]bool
}

// Decode finds the one TenantSet among documents, and the Tenant documents that fill it in. Others are ignored, and
// none is changed. It fails, with diag.Problems, only where there is no set to go on with.
func Decode(documents []manifest.Document) (*Set, error) {
	document, err := findTenantSet(documents)
	if err != nil {
		return nil, err
	}
	set := &Set{document: document, indexOf: map[string]int{}, declaredFiles: map[string]string{}}
	if problems := checkCounts(document.Object.YNode()); len(problems) > 0 {
		return nil, set.Locate(problems)
	}
	root := LoadSchema()
	checked, problems, rejected := checkSchema(root, definitionFor(document.Object.YNode()), document.File,
		withoutClusterFields(document.Object.YNode()), nil)
	set.Problems, set.rejected, set.schema, set.checked = problems, rejected, root, checked
	// Each of these goes through all tenants, so they run side by side.
	var walks sync.WaitGroup
	walks.Go(func() {
		set.sources = sourcesIn(checked)
		set.warnOfUnfilled(manifest.Get(checked, "spec"), diag.Spec())
	})
	err = decodeSet(checked, &set.TenantSet)
	if walks.Wait(); err != nil {
		return nil, append(problems, undecodable(document, err))
	}
	for i, tenant := range set.Spec.Tenants {
		set.indexOf[tenant.Name] = i
		if tenant.File != "" {
			set.declaredFiles[path.Clean(tenant.File)] = tenant.Name
		}
	}
	set.readTenantDocuments(documents)
	set.checkOtherDocuments(documents)
	for _, document := range documents {
		set.checkSourceMark(document)
	}
	return set, nil
}

func undecodable(document manifest.Document, err error) diag.Problem {
	return diag.Problem{File: document.File, Message: err.Error(), Remedy: "correct the value"}
}

// File is where the TenantSet was read from, if that is known.
func (s *Set) File() string { return s.document.File }

// Locate gives problems their file and line, drops repeats, and sorts them as the files read.
func (s *Set) Locate(problems diag.Problems) diag.Problems {
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].At = s.WrittenAt(problems[i].At)
	}
	return s.group(problems.Locate(sourceOf(s.document)))
}

func sourceOf(document manifest.Document) diag.Source {
	return diag.Source{File: document.File, Root: document.Object.YNode()}
}

// Rejected reports whether a problem is with a field that failed the schema, or with something inside one.
// Such a problem is left unsaid, so that one slip makes one error.
func (s *Set) Rejected(problem diag.Problem) bool {
	// A Tenant document that fails the schema is not used at all.
	if problem.At.IsElsewhere() {
		return false
	}
	for at := problem.At; at != nil; at = at.Parent() {
		if s.rejected[s.WrittenAt(at).String()] || s.incomplete[at.String()] {
			return true
		}
	}
	return false
}
