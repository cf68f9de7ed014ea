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
	// Settings holds only fields that are delegated.
	Settings v1alpha1.TenantSettings
	// At is the tenant's path, which leads into this document.
	At *diag.Path

	spec *yaml.Node
}

// delegation decides which Tenant documents may fill in which tenants, and with what.
type delegation struct {
	*Set
	schema *Schema
	// entries is the nodes of spec.tenants, which tell a field that is empty from one that is left out.
	entries []*yaml.Node
}

// readTenantDocuments takes the TenantSet's node as the schema check left it.
func (s *Set) readTenantDocuments(root *Schema, checked *yaml.Node, documents []manifest.Document) {
	s.TenantDocuments = map[int][]TenantDocument{}
	s.filledBy = map[string]manifest.Document{}
	d := &delegation{
		Set: s, schema: root, entries: manifest.Items(checked, "spec", "tenants"),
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
		d.removeUndelegated(document, manifest.Get(checked, "spec"), index)
	} else if name != "" {
		d.Fail(pathIn(document, "metadata", "name"),
			diag.Suggest(name, slices.Sorted(maps.Keys(d.indexOf)), "ask the TenantSet's owners to list it"),
			"the TenantSet lists no tenant %.80q, and a Tenant document cannot add one", name)
	}
	_, problems, _ := checkSchema(d.schema, v1alpha1.TenantKind, document.File, checked)
	d.Add(problems...)
	spec := manifest.Get(checked, "spec")
	if !listed || len(problems) > 0 || spec == nil {
		return
	}
	own := TenantDocument{At: diag.Spec("tenants").Index(index).WrittenAt(sourceOf(document), diag.Spec()), spec: spec}
	if err := manifest.Decode(spec, &own.Settings); err != nil {
		d.Add(undecodable(document, err))
	}
	d.TenantDocuments[index] = append(d.TenantDocuments[index], own)
}

// checkFile ties a document to its tenant by where it lies, since that is all that CODEOWNERS protects.
func (d *delegation) checkFile(document manifest.Document, tenant *v1alpha1.Tenant) {
	file, at := relativeFile(d.document, document), pathIn(document, "metadata", "name")
	if file != "" && !d.isTenantsFile(file, tenant) {
		wanted := cmp.Or(tenant.File, "tenants/"+tenant.Name+".yaml")
		d.Fail(at, "move the document to "+wanted+" beside the TenantSet, or name this file in the tenant's `file` there",
			"this is not tenant %s's file, so it may not fill that tenant in", tenant.Name)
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

// removeUndelegated reports the fields of a tenant that are not the document's to set, and removes them from spec.
func (d *delegation) removeUndelegated(document manifest.Document, spec *yaml.Node, index int) {
	delegated := d.delegatedFields(index)
	delegable := d.schema.at(v1alpha1.TenantKind, "spec").Properties
	for _, key := range slices.Sorted(maps.Keys(d.schema.at(v1alpha1.TenantSetKind, "spec", "tenants").Properties)) {
		if manifest.Get(spec, key) == nil {
			continue
		}
		switch at := pathIn(document, "spec", key); {
		case delegable[key] == nil:
			d.Fail(at, "remove it; only the TenantSet can set it", "cannot be delegated")
		case !slices.Contains(delegated, key):
			d.Fail(at, "remove it, or ask the TenantSet's owners to list it in `delegate`",
				"is not delegated: the TenantSet lets this file set %s", cmp.Or(strings.Join(delegated, ", "), "nothing"))
		case d.isSet(index, key) && !addsUp(key):
			d.Fail(at, "remove it here or there", "is already set by the tenant's entry in the TenantSet")
		default:
			continue
		}
		manifest.Delete(spec, key)
	}
}

func (d *delegation) delegatedFields(index int) (fields []string) {
	list := d.Spec.Tenants[index].Delegate
	if list == nil {
		list = d.Spec.Delegate
	}
	if list == nil {
		return []string{"admins", "viewers"}
	}
	for _, field := range list {
		fields = append(fields, string(field))
	}
	return fields
}

func (d *delegation) isSet(index int, key string) bool {
	sets := func(earlier TenantDocument) bool { return manifest.Get(earlier.spec, key) != nil }
	return manifest.Get(d.entries[index], key) != nil || slices.ContainsFunc(d.TenantDocuments[index], sets)
}

// addsUp reports whether both a tenant's entry and its document may set a field.
func addsUp(key string) bool { return key == "admins" || key == "viewers" || key == "objects" }

// checkDeclaredFiles keeps a host that was not handed a tenant's file from quietly dropping what it says.
func (d *delegation) checkDeclaredFiles() {
	for i, tenant := range d.Spec.Tenants {
		_, filled := d.filledBy[tenant.Name]
		switch at := diag.Spec("tenants").Index(i).Child("file"); {
		case tenant.File == "":
		case !filepath.IsLocal(tenant.File) || strings.Contains(tenant.File, `\`):
			d.Fail(at, "give a path below the TenantSet's folder, with forward slashes",
				"%.80q is outside the TenantSet's folder", tenant.File)
		case !filled:
			d.Fail(at, "give the folder as PATH, or the file among the function's items",
				"the input holds no Tenant document from %s", tenant.File)
		}
	}
}
