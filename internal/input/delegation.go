package input

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// TenantDocument is what a team has set in its own file.
type TenantDocument struct {
	// At is the tenant's path, which leads into this document.
	At *diag.Path

	document manifest.Document
	// spec is the document's, and entry the tenant's in the TenantSet.
	spec, entry *yaml.Node
	// isRejected says that the document failed the schema, so that none of its values is used.
	isRejected bool
}

// delegation decides which Tenant documents may fill in which tenants, and with what.
type delegation struct {
	*Set
	// entries is the nodes of spec.tenants, which tell a field that is empty from one that is left out.
	entries []*yaml.Node
}

func (s *Set) readTenantDocuments(documents []manifest.Document) {
	s.TenantDocuments = map[int][]TenantDocument{}
	s.filledBy = map[string]manifest.Document{}
	d := &delegation{
		Set: s, entries: manifest.Items(s.checked, "spec", "tenants"),
	}
	for _, document := range documents {
		if IsTenant(document) {
			d.read(document)
		}
	}
	d.checkDeclaredFiles()
}

// pathIn returns the path of a field in a document other than the TenantSet.
func pathIn(document manifest.Document, key string, more ...string) *diag.Path {
	at := diag.NewPath(key, more...)
	return at.WrittenAt(sourceOf(document), at)
}

func (d *delegation) read(document manifest.Document) {
	name := manifest.Text(document.Object.YNode(), "metadata", "name")
	checked := withoutClusterFields(manifest.Clone(document.Object.YNode()))
	index, listed := d.indexOf[name]
	if listed && name != "" {
		d.checkFile(document, &d.Spec.Tenants[index])
		d.removeUndelegable(document, manifest.Get(checked, "spec"))
	} else if name != "" {
		d.Fail(pathIn(document, "metadata", "name"),
			diag.Suggest(name, slices.Sorted(maps.Keys(d.indexOf)), "ask the TenantSet's owners to list it"),
			"the TenantSet lists no tenant %.80q, and a Tenant document cannot add one", name)
	}
	checked, problems, _ := checkSchema(d.schema, v1alpha1.TenantKind, document.File, checked, nil)
	d.Add(problems...)
	spec := manifest.Get(checked, "spec")
	if !listed || spec == nil {
		return
	}
	d.warnOfUnfilled(spec, pathIn(document, "spec"))
	d.TenantDocuments[index] = append(d.TenantDocuments[index], TenantDocument{
		At:       diag.Spec("tenants").Index(index).WrittenAt(sourceOf(document), diag.Spec()),
		document: document, spec: spec, entry: d.entries[index], isRejected: len(problems) > 0,
	})
}

// checkFile ties a document to its tenant by where it lies, since that is all that CODEOWNERS protects.
func (d *delegation) checkFile(document manifest.Document, tenant *v1alpha1.Tenant) {
	file, at := relativeFile(d.document, document), pathIn(document, "metadata", "name")
	if file != "" && !d.isTenantsFile(file, tenant) {
		wanted := cmp.Or(tenant.File, "tenants/"+tenant.Name+".yaml")
		d.Fail(at, "move the document to "+wanted+" beside the TenantSet, or name this file in the tenant's `file` there",
			"this is not tenant %s's file, so it may not set that tenant's values", tenant.Name)
		return
	}
	if first, repeated := d.filledBy[tenant.Name]; repeated {
		d.Fail(at, "keep one", "tenant %s already has a document, at %s:%d", tenant.Name, first.File, first.Line())
		return
	}
	d.filledBy[tenant.Name] = document
	for _, source := range d.sources {
		if file != "" && isUnder(file, source) {
			d.Fail(at, "keep tenants' files and sources apart",
				"the file lies in the source %s, so its owners could change what other tenants get", source)
		}
	}
}

// removeUndelegable reports the fields of a tenant that no document may set, and removes them from spec.
func (d *delegation) removeUndelegable(document manifest.Document, spec *yaml.Node) {
	delegable := d.schema.at(v1alpha1.TenantKind, "spec").Properties
	for _, key := range slices.Sorted(maps.Keys(d.schema.at(v1alpha1.TenantSetKind, "spec", "tenants").Properties)) {
		if manifest.Get(spec, key) != nil && delegable[key] == nil {
			d.Fail(pathIn(document, "spec", key), "remove it; only the TenantSet can set it", "cannot be delegated")
			manifest.Delete(spec, key)
		}
	}
}

// Delegated returns the fields that are the document's to set, and reports the others. A nil list is the default.
func (t TenantDocument) Delegated(list []v1alpha1.DelegatedField) (settings v1alpha1.TenantSettings, _ diag.Problems) {
	var delegated []string
	if list == nil {
		delegated = []string{"admins", "viewers"}
	}
	for _, field := range list {
		delegated = append(delegated, string(field))
	}
	var found diag.Collector
	allowed := manifest.Map()
	for key, value := range manifest.Fields(t.spec) {
		switch at := t.At.Child(key); {
		case manifest.IsNull(value):
		case !slices.Contains(delegated, key):
			found.Fail(at, "remove it, or ask the TenantSet's owners to list it in `delegate`",
				"is not delegated: the TenantSet lets this file set %s", cmp.Or(strings.Join(delegated, ", "), "nothing"))
		case manifest.Get(t.entry, key) != nil && !addsUp(key):
			found.Fail(at, "remove it here or there", "is already set by the tenant's entry in the TenantSet")
		case !t.isRejected:
			manifest.Set(allowed, value, key)
		}
	}
	if err := manifest.Decode(allowed, &settings); err != nil {
		found.Add(undecodable(t.document, err))
	}
	return settings, found.Problems
}

// addsUp reports whether both a tenant's entry and its document may set a field.
func addsUp(key string) bool { return key == "admins" || key == "viewers" || key == "objects" }

// checkDeclaredFiles keeps a host that was not handed a tenant's file from quietly dropping what it says.
func (d *delegation) checkDeclaredFiles() {
	for i := range d.Spec.Tenants {
		tenant := &d.Spec.Tenants[i]
		if tenant.File == "" {
			continue
		}
		_, filled := d.filledBy[tenant.Name]
		switch at := diag.Spec("tenants").Index(i).Child("file"); {
		case !filepath.IsLocal(tenant.File) || strings.Contains(tenant.File, `\`):
			d.Fail(at, "give a path below the TenantSet's folder, with forward slashes",
				"%.80q is outside the TenantSet's folder", tenant.File)
		case !filled:
			d.Fail(at, "give the folder as PATH, or the file among the function's items",
				"the input holds no Tenant document from %s", tenant.File)
		}
	}
}
