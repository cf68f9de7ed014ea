package gitops

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// withOptionalPatches returns a kustomization in which each patch has a target. kustomize fails on a patch whose
// object is missing only if the patch has none, and the object may be in a remote base that was left out.
func (r *reader) withOptionalPatches(k *kustomization, node *yaml.Node) *yaml.Node {
	node = manifest.Clone(node)
	var patches []*yaml.Node
	for _, patch := range slices.Concat(manifest.Items(node, "patchesStrategicMerge"), manifest.Items(node, "patches")) {
		if text := patch.Value; patch.Kind == yaml.ScalarNode && strings.Contains(text, "\n") {
			manifest.SetText(patch, text, "patch")
		} else if patch.Kind == yaml.ScalarNode {
			manifest.SetText(patch, text, "path")
		}
		patches = append(patches, r.withTargets(k, patch)...)
	}
	manifest.Delete(node, "patchesStrategicMerge")
	if len(patches) > 0 {
		manifest.Set(node, manifest.List(patches...), "patches")
	}
	return node
}

// dropMerges takes out the generators that add to a ConfigMap or Secret of a base.
func dropMerges(node *yaml.Node) {
	addsToBase := func(generator *yaml.Node) bool {
		return slices.Contains([]string{"merge", "replace"}, manifest.Text(generator, "behavior"))
	}
	for _, key := range [...]string{"configMapGenerator", "secretGenerator"} {
		if generators := manifest.Get(node, key); generators != nil {
			generators.Content = slices.DeleteFunc(generators.Content, addsToBase)
		}
	}
	keepFromBeingEmpty(node)
}

// keepFromBeingEmpty sets a field that has no effect in a base, since kustomize refuses one with nothing in it.
func keepFromBeingEmpty(node *yaml.Node) {
	manifest.Set(node, manifest.Strings("originAnnotations"), "buildMetadata")
}

// withTargets returns a patch for each object of a strategic merge patch, or else the patch as it is.
func (r *reader) withTargets(k *kustomization, patch *yaml.Node) (patches []*yaml.Node) {
	documents, _ := manifest.Parse("", []byte(manifest.Text(patch, "patch"))) // The build reports an error.
	if name := manifest.Text(patch, "path"); name != "" {
		if f := r.load(k.scope, filepath.Join(k.dir, name)); f != nil {
			documents = f.documents
		}
	}
	if len(documents) == 0 || manifest.Get(patch, "target") != nil {
		return []*yaml.Node{patch}
	}
	for _, document := range documents {
		id, targeted := manifest.IDOf(document.Object), manifest.Map()
		text, err := manifest.AppendDocuments(nil, []*yaml.RNode{document.Object})
		if err != nil || id.Name == "" {
			return []*yaml.Node{patch}
		}
		manifest.SetText(targeted, string(text), "patch")
		manifest.SetText(targeted, id.Kind, "target", "kind")
		manifest.SetText(targeted, regexp.QuoteMeta(id.Group), "target", "group")
		manifest.SetText(targeted, regexp.QuoteMeta(id.Name), "target", "name")
		manifest.SetText(targeted, regexp.QuoteMeta(id.Namespace), "target", "namespace")
		patches = append(patches, targeted)
	}
	return patches
}
