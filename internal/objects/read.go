package objects

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// reader is the state of one call of Read.
type reader struct {
	*Catalog
	diag.Collector
	sources source.Loader
	// loaded is the objects of each source, which many tenants may name.
	loaded map[string][]*yaml.RNode
}

// Read reads the entries of every layer, and finds what would be wrong with them for any tenant.
func Read(resolved *fleet.Fleet, releases *operator.Releases, sources source.Loader) (*Catalog, diag.Problems) {
	catalog := &Catalog{
		fleet: resolved, releases: releases, templates: map[*runtime.RawExtension][]*yaml.RNode{},
		scopes: installedScopes(releases), owners: map[string]string{},
	}
	r := reader{Catalog: catalog, sources: sources, loaded: map[string][]*yaml.RNode{}}
	for _, list := range resolved.ObjectLists() {
		for i := range list.Entries {
			entry := &list.Entries[i]
			if _, done := r.templates[entry]; !done {
				r.templates[entry] = r.readEntry(manifest.Value(entry), list.At.Index(i), list.ByTeam)
			}
		}
	}
	if len(r.templates) > 0 {
		for namespace := range resolved.Namespaces() {
			r.owners[namespace.Name] = namespace.Tenant.Name
		}
	}
	return catalog, r.Problems
}

func installedScopes(releases *operator.Releases) map[schema.GroupKind]kinds.Scope {
	scopes := map[schema.GroupKind]kinds.Scope{}
	for _, shared := range releases.Shared {
		if manifest.IDOf(shared.Object).Kind != "CustomResourceDefinition" {
			continue
		}
		spec := manifest.Get(shared.Object.YNode(), "spec")
		kind := schema.GroupKind{Group: manifest.Text(spec, "group"), Kind: manifest.Text(spec, "names", "kind")}
		if scopes[kind] = kinds.Namespaced; manifest.Text(spec, "scope") == "Cluster" {
			scopes[kind] = kinds.ClusterScoped
		}
	}
	return scopes
}

func (r *reader) readEntry(entry *yaml.Node, at *diag.Path, byTeam bool) []*yaml.RNode {
	if manifest.Get(entry, "source") == nil || manifest.Get(entry, "kind") != nil {
		return r.readObject(yaml.NewRNode(entry), at, "the entry")
	}
	name, at := manifest.Text(entry, "source"), at.Child("source")
	switch {
	case byTeam:
		r.Fail(at, "write the objects themselves here", "a Tenant document cannot read other files of the repository")
	case len(entry.Content) > 2:
		r.Fail(at.Parent(), "write either {source: PATH} or a whole object", "has other fields beside source")
	case name == "" || strings.ContainsAny(name, `:\`) || path.IsAbs(name) || placeholder.In(name):
		r.Fail(at, "give a path relative to the TenantSet, with forward slashes and no placeholder",
			"%.80q is not a path inside the repository", name)
	default:
		if _, done := r.loaded[name]; !done {
			r.loaded[name] = r.readSource(name, at)
		}
		return r.loaded[name]
	}
	return nil
}

func (r *reader) readSource(name string, at *diag.Path) (objects []*yaml.RNode) {
	documents, err := source.Load(r.sources, name)
	switch {
	case err != nil:
		r.Add(source.Problem(at, err))
	case len(documents) == 0:
		r.Fail(at, "give the path of a file or folder of manifests, or of a kustomization", "%s holds no objects", name)
	}
	r.Add(source.WarnOfUnread(r.sources, name, at)...)
	for _, document := range documents {
		what := "a document in " + name
		if document.File != "" && document.Line() > 0 {
			what = fmt.Sprintf("the document at %s:%d", document.File, document.Line())
		}
		if key := repeatedKey(document.Object.YNode()); key != "" {
			r.Fail(at, "keep one, or put a line with `---` between two objects", "%s has the key %.80q twice", what, key)
		}
		objects = append(objects, r.readObject(document.Object, at, what)...)
	}
	return objects
}

// repeatedKey returns a key whose first value would be lost. The schema check finds those in the TenantSet itself.
func repeatedKey(object *yaml.Node) (repeated string) {
	manifest.Walk(object, func(node *yaml.Node) {
		values := map[string]*yaml.Node{}
		for key, value := range manifest.Fields(node) {
			if first := values[key]; first != nil && (first.Value != value.Value || first.Kind != yaml.ScalarNode) {
				repeated = key
			}
			values[key] = value
		}
	})
	return repeated
}

// readObject returns the object as a template, or nothing if it is at fault.
func (r *reader) readObject(object *yaml.RNode, at *diag.Path, what string) []*yaml.RNode {
	node, id := object.YNode(), manifest.IDOf(object)
	apiVersion := manifest.Text(node, "apiVersion")
	_, errVersion := schema.ParseGroupVersion(apiVersion)
	switch key, want := manifest.Miscased(node); {
	case key != "":
		r.Fail(at, "write it as "+want, "%s has the key %s in the wrong case", what, key)
	case apiVersion == "" || id.Kind == "" || id.Name == "":
		r.Fail(at, "write each object whole and by itself, or the entry as {source: PATH}",
			"%s lacks an apiVersion, a kind or a metadata.name", what)
	case manifest.HasGarbledKind(id) || errVersion != nil || placeholder.In(apiVersion):
		r.Fail(at, "correct the spelling, and use no placeholder there",
			"%s has the kind %.80q of %.80q, which no cluster serves", what, id.Kind, apiVersion)
	case id.Group == v1alpha1.Group || strings.HasSuffix(id.Group, "config.k8s.io"):
		r.Fail(at, "keep it apart from the objects to apply", "%s is a %s, which is not for a cluster", what, id.Kind)
	case !isMap(manifest.Get(node, "metadata", "labels")) || !isMap(manifest.Get(node, "metadata", "annotations")):
		r.Fail(at, `write them as "key: value" pairs`, "the labels or annotations of %s are not a mapping", nameOf(object))
	case reservedKey(object) != "":
		r.Fail(at, "remove it", "%s has the key %s, and keys that begin with %s are reserved",
			nameOf(object), reservedKey(object), manifest.MarkPrefix)
	default:
		template := operator.AsWritten(object)
		if err := placeholder.CheckTree(template.YNode()); err != nil {
			r.Add(about(object, placeholder.ProblemAt(at, err)))
			return nil
		}
		r.checkKind(template, at)
		return []*yaml.RNode{template}
	}
	return nil
}

func isMap(node *yaml.Node) bool { return node == nil || node.Kind == yaml.MappingNode }

func reservedKey(object *yaml.RNode) string {
	for _, section := range [...]string{"labels", "annotations"} {
		for key := range manifest.Fields(object.YNode(), "metadata", section) {
			if strings.HasPrefix(key, manifest.MarkPrefix) && key != source.Annotation &&
				key != manifest.UncheckedFieldsAnnotation {
				return key
			}
		}
	}
	return ""
}

// checkKind finds a slip in the name of a built-in kind, which would otherwise pass as a custom kind, unchecked.
func (r *reader) checkKind(object *yaml.RNode, at *diag.Path) {
	id, apiVersion := manifest.IDOf(object), manifest.Text(object.YNode(), "apiVersion")
	known := kinds.InGroup(id.Group)
	switch {
	case id.Kind == strings.ToUpper(id.Kind) && kinds.ScopeOfKind(id.Group, id.Kind) != kinds.UnknownScope:
		r.Fail(at, "write it in the case that its CRD has", "%s has no kind %s", apiVersion, id.Kind)
	case len(known) == 0 || kinds.GoType(object) != nil || apiVersion == "autoscaling/v1":
	case !slices.Contains(known, id.Kind) && path.Base(apiVersion) == "v1":
		r.Fail(at, diag.Suggest(id.Kind, known, "correct the apiVersion"), "%s has no kind %s", apiVersion, id.Kind)
	default:
		r.Warn(at, "use the kind's stable version, if it has one",
			"%s is not checked, and the cluster may not serve it in %s", nameOf(object), apiVersion)
	}
}
