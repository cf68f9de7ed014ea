package schemas

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// IsTenant reports whether a document is meant as a Tenant of ours, even with a
// slip in its apiVersion or kind. Capsule and MinIO have a kind of that name too.
func IsTenant(document manifest.Document) bool {
	apiVersion, kind := typeOf(document)
	if strings.EqualFold(kind, TenantKind) {
		return apiVersion == "" || strings.Contains(strings.ToLower(apiVersion), "tenantset")
	}
	return apiVersion == APIVersion && diag.Closest(kind, []string{TenantKind, TenantSetKind}) == TenantKind
}

// origin is the Tenant document that a field of a tenant came from.
type origin struct {
	document manifest.Document
	// inherited is how many items of a list were in the TenantSet already.
	inherited int
}

// delegation lays Tenant documents into the nodes of a TenantSet, before it is
// decoded, so that what a team writes passes every check that the set does.
type delegation struct {
	schema  *schema
	set     manifest.Document
	indexOf map[string]int
	// filledBy is each tenant's document, and origins is by field, as in spec.tenants[2].admins.
	filledBy map[string]manifest.Document
	origins  map[string]origin
	problems diag.Problems
}

// delegate fills in set, whose shape has been checked, from the Tenants among documents.
func delegate(root *schema, set manifest.Document, documents []manifest.Document) (map[string]origin, diag.Problems) {
	d := &delegation{schema: root, set: set, indexOf: map[string]int{}, filledBy: map[string]manifest.Document{}, origins: map[string]origin{}}
	for i, entry := range d.entries() {
		d.indexOf[manifest.Text(entry, "name")] = i
	}
	for _, document := range documents {
		if IsTenant(document) {
			d.fill(document)
		}
	}
	d.checkDeclaredFiles()
	return d.origins, d.problems
}

func (d *delegation) entries() []*yaml.Node {
	return manifest.Items(d.set.Object.YNode(), "spec", "tenants")
}

func (d *delegation) fail(document manifest.Document, field, remedy, format string, args ...any) {
	d.problems = append(d.problems, diag.Problem{
		File: document.File, Line: lineOf(document.Object.YNode(), field), Field: field, Message: fmt.Sprintf(format, args...), Remedy: remedy,
	})
}

func (d *delegation) fill(document manifest.Document) {
	name := manifest.Text(document.Object.YNode(), "metadata", "name")
	checked := manifest.Document{Object: manifest.CloneObject(document.Object), File: document.File}
	index, listed := d.indexOf[name]
	if listed && name != "" {
		d.checkPlace(document, name, d.entries()[index])
		d.takeOutUndelegated(checked, d.entries()[index])
	} else if name != "" {
		d.fail(document, "metadata.name", diag.Suggest(name, slices.Sorted(maps.Keys(d.indexOf)), "ask the TenantSet's owners to list it"),
			"the TenantSet lists no tenant %.80q, and a Tenant document cannot add one", name)
	}
	problems, _ := checkShape(d.schema, TenantKind, checked)
	d.problems = append(d.problems, problems...)
	if !listed || len(problems) > 0 {
		return
	}
	entry, at := d.entries()[index], specPath("tenants").Index(index)
	for key, value := range manifest.Fields(checked.Object.YNode(), "spec") {
		d.origins[at.Child(key).String()] = origin{document: document, inherited: len(manifest.Items(entry, key))}
		if addsUp(key) {
			manifest.Add(entry, value.Content, key)
		} else {
			manifest.Set(entry, value, key)
		}
	}
}

func addsUp(key string) bool { return key == "admins" || key == "viewers" }

// checkPlace ties a document to its tenant by where it lies, since that is all that CODEOWNERS protects.
func (d *delegation) checkPlace(document manifest.Document, name string, entry *yaml.Node) {
	file := relativeFile(d.set, document)
	if declared := manifest.Text(entry, "file"); file != "" && !d.isTenantsFile(file, name, declared) {
		d.fail(document, "metadata.name", "move the document to "+cmp.Or(declared, "tenants/"+name+".yaml")+" beside the TenantSet, or name this file in the tenant's `file` there",
			"this is not tenant %s's file, so it may not fill that tenant in", name)
		return
	}
	if first, repeated := d.filledBy[name]; repeated {
		d.fail(document, "metadata.name", "keep one", "tenant %s already has a document, at %s:%d", name, first.File, first.Line())
		return
	}
	d.filledBy[name] = document
	for _, release := range manifest.Items(d.set.Object.YNode(), "spec", "operators") {
		if source := manifest.Text(release, "source"); file != "" && source != "" && liesIn(file, source) {
			d.fail(document, "metadata.name", "keep tenants' files and sources apart",
				"the file lies in the source %s, so its owners could change every tenant's operator", source)
		}
	}
}

// takeOutUndelegated reports and removes the fields of a tenant that are not the document's to set.
func (d *delegation) takeOutUndelegated(document manifest.Document, entry *yaml.Node) {
	delegated := []string{"admins", "viewers"}
	if list := cmp.Or(manifest.Get(entry, "delegate"), manifest.Get(d.set.Object.YNode(), "spec", "delegate")); list != nil {
		delegated = manifest.Texts(list)
	}
	spec := manifest.Get(document.Object.YNode(), "spec")
	delegable := d.schema.at(TenantKind, "spec").Properties
	for _, key := range slices.Sorted(maps.Keys(d.schema.at(TenantSetKind, "spec", "tenants").Properties)) {
		switch at := "spec." + key; {
		case manifest.Get(spec, key) == nil:
			continue
		case delegable[key] == nil:
			d.fail(document, at, "remove it; only the TenantSet can set it", "cannot be delegated")
		case !slices.Contains(delegated, key):
			d.fail(document, at, "remove it, or ask the TenantSet's owners to list it in `delegate`",
				"is not delegated: the TenantSet lets this file set %s", cmp.Or(strings.Join(delegated, ", "), "nothing"))
		case manifest.Get(entry, key) != nil && !addsUp(key):
			d.fail(document, at, "remove it here or there", "is already set by the tenant's entry in the TenantSet")
		default:
			continue
		}
		manifest.Delete(spec, key)
	}
}

// checkDeclaredFiles keeps a host that was not handed a tenant's file from quietly dropping what it says.
func (d *delegation) checkDeclaredFiles() {
	for i, entry := range d.entries() {
		file, at := manifest.Text(entry, "file"), specPath("tenants").Index(i).Child("file").String()
		_, filled := d.filledBy[manifest.Text(entry, "name")]
		switch {
		case file == "":
		case !filepath.IsLocal(file) || strings.Contains(file, `\`):
			d.fail(d.set, at, "give a path below the TenantSet's folder, with forward slashes", "%.80q is outside the TenantSet's folder", file)
		case !filled:
			d.fail(d.set, at, "give the folder as PATH, or the file among the function's items", "the input holds no Tenant document from %s", file)
		}
	}
}

// relativeFile returns a document's file as seen from the TenantSet's folder.
// It is empty for the TenantSet's own file, and where the host names no files.
func relativeFile(set, document manifest.Document) string {
	if document.File == "" || filepath.Clean(document.File) == filepath.Clean(set.File) {
		return ""
	}
	file, err := filepath.Rel(filepath.Dir(set.File), document.File)
	if err != nil {
		file = document.File
	}
	return filepath.ToSlash(file)
}

// tenantNamedBy returns the one listed tenant that a file's path stands for, or "". It accepts
// few places, so that owning one tenant's file or folder never means owning another's.
func tenantNamedBy(file string, listed func(name string) bool) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	if folder, rest, nested := strings.Cut(stem, "/"); nested && (folder == "tenants" || folder == "teams") {
		stem = rest
	}
	for _, name := range []string{stem, strings.TrimSuffix(stem, "/tenant"), strings.TrimSuffix(stem, ".tenant"), strings.TrimPrefix(stem, "tenant-")} {
		if listed(name) {
			return name
		}
	}
	return ""
}

func (d *delegation) isTenantsFile(file, tenant, declared string) bool {
	if declared != "" {
		return file == path.Clean(declared)
	}
	return tenant == tenantNamedBy(file, func(name string) bool {
		_, listed := d.indexOf[name]
		return listed
	})
}

func liesIn(file, source string) bool {
	source = path.Clean(source)
	return source == "." || file == source || strings.HasPrefix(file, source+"/")
}

// TenantOwning returns the tenant whose team may write the file that a document
// came from, or "". Nothing else in such a file may be trusted or applied.
func (f *Fleet) TenantOwning(document manifest.Document) string {
	file := relativeFile(f.document, document)
	if owner, declared := f.declaredFiles[file]; declared || file == "" {
		return owner
	}
	name := tenantNamedBy(file, func(name string) bool { return f.Tenant(name) != nil })
	if name == "" || f.Tenant(name).Entry.File != "" {
		return ""
	}
	return name
}

// checkSourceMarks refuses the annotation by which an item joins a source, in a file that a team writes.
func (f *Fleet) checkSourceMarks(documents []manifest.Document) diag.Problems {
	var problems diag.Problems
	for _, document := range documents {
		if manifest.Annotation(document.Object, manifest.MarkPrefix+"source") == "" {
			continue
		}
		if tenant := f.TenantOwning(document); tenant != "" {
			problems = append(problems, diag.Problem{
				File: document.File, Line: document.Line(),
				Message: fmt.Sprintf("%s is marked as part of a source, and this is tenant %s's file", manifest.IDOf(document.Object), tenant),
				Remedy:  "keep tenants' files and sources apart",
			})
		}
	}
	return problems
}

func declaredFiles(tenants []Tenant) map[string]string {
	owners := map[string]string{}
	for _, tenant := range tenants {
		if tenant.File != "" {
			owners[path.Clean(tenant.File)] = tenant.Name
		}
	}
	return owners
}

// inOwnFile moves a problem with a delegated field to the document that set it.
func inOwnFile(origins map[string]origin, problem diag.Problem) diag.Problem {
	entry, rest, _ := strings.Cut(problem.Field, "].")
	key, _ := firstStep(rest)
	from, delegated := origins[entry+"]."+key]
	if !delegated || problem.File != "" || problem.Line != 0 {
		return problem
	}
	inner := strings.TrimPrefix(rest, key)
	if step, _ := firstStep(inner); from.inherited > 0 {
		index, err := strconv.Atoi(step)
		if err != nil || index < from.inherited {
			return problem
		}
		inner = strings.Replace(inner, step, strconv.Itoa(index-from.inherited), 1)
	}
	problem.Field = field.NewPath("spec", key).String() + inner
	problem.File, problem.Line = from.document.File, lineOf(from.document.Object.YNode(), problem.Field)
	return problem
}
