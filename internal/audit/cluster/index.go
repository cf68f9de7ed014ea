// Package cluster indexes manifests as the cluster that they would make:
// objects by kind and namespace, namespaces with their labels, and pods.
package cluster

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// NameLabel is the one namespace label that nobody can edit.
const NameLabel = "kubernetes.io/metadata.name"

// Kind is an API group and a kind in it.
type Kind struct{ Group, Kind string }

// Namespace is a namespace that the input declares or uses.
type Namespace struct {
	Name string
	// Object is nil where the input lacks the Namespace. Labels then holds NameLabel alone.
	Object  *Object
	Labels  map[string]string
	Objects []*Object
	// Pods holds one pod for each workload, and those that known controllers will make.
	Pods []Pod
}

// Of returns the namespace's objects of one kind.
func (n *Namespace) Of(kind Kind) []*Object {
	var objects []*Object
	for _, object := range n.Objects {
		if object.GroupKind() == kind {
			objects = append(objects, object)
		}
	}
	return objects
}

// Pair is two definitions of one object.
type Pair struct{ First, Second *Object }

// Index is the input, arranged for look-up. It never changes the documents.
type Index struct {
	Objects []*Object
	// Duplicates are objects that two files, or two dumps, define. Both stay in the index.
	Duplicates []Pair
	// Replaced pairs a live object with the file that takes its place in the index.
	Replaced []Pair
	// WithoutNamespace are namespaced objects that name no namespace.
	WithoutNamespace []*Object

	byID       map[manifest.ID]*Object
	byKind     map[Kind][]*Object
	namespaces map[string]*Namespace
	scopes     scopes
	// modelMeshConfigs holds merged configurations by their texts, which most tenants have in common.
	modelMeshConfigs map[[2]string]*yaml.Node
}

// New indexes documents. Objects that name no namespace go to defaultNamespace,
// or to "default". An error is diag.Problems.
func New(documents []manifest.Document, defaultNamespace string) (*Index, error) {
	index := &Index{
		byID: make(map[manifest.ID]*Object, len(documents)), byKind: map[Kind][]*Object{},
		namespaces: map[string]*Namespace{}, modelMeshConfigs: map[[2]string]*yaml.Node{},
	}
	var objects []*Object
	var problems diag.Problems
	for _, document := range documents {
		object, err := newObject(document)
		problems = append(problems, diag.ProblemsOf(err)...)
		if object != nil {
			objects = append(objects, object)
		}
	}
	index.scopes = newScopes(objects)
	for _, object := range objects {
		index.setNamespace(object, cmp.Or(defaultNamespace, "default"))
	}
	for _, object := range index.applied(objects) {
		index.add(object)
	}
	for _, namespace := range index.namespaces {
		namespace.Pods = index.podsOf(namespace)
	}
	return index, problems.Err()
}

func (x *Index) setNamespace(object *Object, defaultNamespace string) {
	switch scope := orGroupScope(x.scopes.kinds[object.GroupKind()], object.Group); {
	case scope == ClusterScoped:
		object.Namespace = ""
	case scope == Namespaced && object.Namespace == "":
		object.Namespace, object.Unplaced = defaultNamespace, true
		x.WithoutNamespace = append(x.WithoutNamespace, object)
	}
}

// applied gives the objects as they stand once the files are applied over the dump.
func (x *Index) applied(objects []*Object) []*Object {
	if !slices.ContainsFunc(objects, func(object *Object) bool { return object.Live }) {
		return objects
	}
	declared := map[manifest.ID]*Object{}
	for _, object := range objects {
		if !object.Live {
			declared[object.ID] = object
		}
	}
	return slices.DeleteFunc(objects, func(object *Object) bool {
		file := declared[object.ID]
		if !object.Live || file == nil {
			return false
		}
		x.Replaced = append(x.Replaced, Pair{object, file})
		file.setNode(keepLiveKeys(file.Node, object.Node))
		file.Merged = true
		return true
	})
}

// keepLiveKeys adds what an apply leaves alone: the labels and Secret keys of other writers.
func keepLiveKeys(file, live *yaml.Node) *yaml.Node {
	merged := manifest.Clone(file)
	for _, path := range [][]string{{"metadata", "labels"}, {"data"}} {
		for key, value := range manifest.Fields(live, path...) {
			if at := append(slices.Clone(path), key); manifest.Get(merged, at...) == nil {
				manifest.Set(merged, value, at...)
			}
		}
	}
	return merged
}

func (x *Index) add(object *Object) {
	if first := x.byID[object.ID]; first != nil && object.Text("metadata", "name") != "" {
		if first.Live && Contains(first.Node, object.Node) {
			return // two dumps that overlap
		}
		x.Duplicates = append(x.Duplicates, Pair{first, object})
	}
	kind := object.GroupKind()
	x.Objects = append(x.Objects, object)
	x.byID[object.ID] = object
	x.byKind[kind] = append(x.byKind[kind], object)
	switch {
	case kind == Namespaces:
		namespace := x.declare(object.Name)
		namespace.Object = object
		maps.Copy(namespace.Labels, manifest.TextMap(object.Node, "metadata", "labels"))
		namespace.Labels[NameLabel] = object.Name
	case object.Namespace != "":
		namespace := x.declare(object.Namespace)
		namespace.Objects = append(namespace.Objects, object)
	}
}

// AddMade adds an object that a controller makes of another. Its node may hold parts of the maker's.
// It is not among Objects, and does not declare its namespace.
func (x *Index) AddMade(maker *Object, kind Kind, namespace string, node *yaml.Node) {
	id := manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: maker.Name}
	made := &Object{ID: id, File: maker.File, Source: maker.Source, Maker: maker}
	node.Line = maker.Node.Line
	made.setNode(node)
	x.byKind[kind] = append(x.byKind[kind], made)
	if declared := x.namespaces[namespace]; declared != nil {
		declared.Objects = append(declared.Objects, made)
	}
}

func (x *Index) declare(name string) *Namespace {
	x.namespaces[name] = x.Namespace(name)
	return x.namespaces[name]
}

// Namespace never returns nil: a name that the input lacks gives an empty namespace.
func (x *Index) Namespace(name string) *Namespace {
	if namespace := x.namespaces[name]; namespace != nil {
		return namespace
	}
	return &Namespace{Name: name, Labels: map[string]string{NameLabel: name}}
}

// AddSynthetic adds an empty namespace that the input lacks, with the labels that it would have.
func (x *Index) AddSynthetic(name string, labels map[string]string) *Namespace {
	namespace := x.declare(name)
	namespace.Object = &Object{ID: manifest.ID{Kind: Namespaces.Kind, Name: name}, Node: manifest.Map()}
	maps.Copy(namespace.Labels, labels)
	namespace.Labels[NameLabel] = name
	return namespace
}

// HasNamespace reports whether the input declares the namespace or holds an object in it.
func (x *Index) HasNamespace(name string) bool { return x.namespaces[name] != nil }

// Namespaces returns every namespace of the input, by name.
func (x *Index) Namespaces() []*Namespace {
	return slices.SortedFunc(maps.Values(x.namespaces), func(a, b *Namespace) int { return cmp.Compare(a.Name, b.Name) })
}

// Get returns one object, or nil.
func (x *Index) Get(kind Kind, namespace, name string) *Object {
	return x.byID[manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}]
}

// ConfigMapText returns one value of a ConfigMap, or "".
func (x *Index) ConfigMapText(namespace, name, key string) string {
	if configMap := x.Get(ConfigMaps, namespace, name); configMap != nil {
		return configMap.Text("data", key)
	}
	return ""
}

// Of returns the objects of the given kinds, each kind in input order.
func (x *Index) Of(kinds ...Kind) []*Object {
	var objects []*Object
	for _, kind := range kinds {
		objects = append(objects, x.byKind[kind]...)
	}
	return objects
}

// Has reports whether the input holds any object of a kind. If it holds none, it
// may just have been left out of a dump.
func (x *Index) Has(kind Kind) bool { return len(x.byKind[kind]) > 0 }
