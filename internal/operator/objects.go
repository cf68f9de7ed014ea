package operator

import (
	"bytes"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// ref names an object within one namespace.
type ref struct{ kind, name string }

func refOf(object *yaml.RNode) ref { return ref{kinds.Of(object), nameOf(object)} }

func (r ref) String() string { return r.kind + " " + r.name }

func nameOf(object *yaml.RNode) string { return manifest.Text(object.YNode(), "metadata", "name") }

func setName(object *yaml.RNode, name string) {
	manifest.SetText(object.YNode(), name, "metadata", "name")
}

func ofKind(objects []*yaml.RNode, wanted ...string) []*yaml.RNode {
	var found []*yaml.RNode
	for _, object := range objects {
		if slices.Contains(wanted, kinds.Of(object)) {
			found = append(found, object)
		}
	}
	return found
}

func find(objects []*yaml.RNode, want ref) *yaml.RNode {
	for _, object := range objects {
		if nameOf(object) == want.name && kinds.Of(object) == want.kind {
			return object
		}
	}
	return nil
}

func webhookConfigurations(objects []*yaml.RNode) []*yaml.RNode {
	return ofKind(objects, "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
}

// removeItems drops the matching items of the sequence at path, and the sequence if none is left.
func removeItems(node *yaml.Node, matches func(*yaml.Node) bool, path ...string) {
	if list := manifest.Get(node, path...); list != nil && list.Kind == yaml.SequenceNode {
		list.Content = slices.DeleteFunc(list.Content, matches)
		deleteIfEmpty(node, path...)
	}
}

func deleteIfEmpty(node *yaml.Node, path ...string) {
	if found := manifest.Get(node, path...); found == nil || len(found.Content) == 0 {
		manifest.Delete(node, path...)
	}
}

func named(name string) func(*yaml.Node) bool {
	return func(item *yaml.Node) bool { return manifest.Text(item, "name") == name }
}

func firstNamed(items []*yaml.Node, name string) *yaml.Node {
	if i := slices.IndexFunc(items, named(name)); i >= 0 {
		return items[i]
	}
	return nil
}

func deleteKeys(mapping *yaml.Node, keys ...string) {
	for _, key := range keys {
		manifest.Delete(mapping, key)
	}
}

func deleteAnnotations(object *yaml.RNode, keys ...string) {
	deleteKeys(manifest.Get(object.YNode(), "metadata", "annotations"), keys...)
	deleteIfEmpty(object.YNode(), "metadata", "annotations")
}

func sameContent(a, b *yaml.Node) bool {
	first, errFirst := manifest.AppendJSON(nil, a)
	second, errSecond := manifest.AppendJSON(nil, b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}
