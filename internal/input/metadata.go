package input

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// withoutClusterFields returns a document without what an API server or a controller adds, and `kubectl get` prints.
// The result shares its values with the document.
func withoutClusterFields(document *yaml.Node) *yaml.Node {
	root := withoutKeys(document, "status")
	if metadata := manifest.Get(root, "metadata"); metadata != nil {
		manifest.Set(root, withoutKeys(metadata,
			"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers", "generateName",
			"generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid"), "metadata")
	}
	return root
}

func withoutKeys(mapping *yaml.Node, keys ...string) *yaml.Node {
	copied := *mapping
	copied.Content = slices.Clone(mapping.Content)
	for _, key := range keys {
		manifest.Delete(&copied, key)
	}
	return &copied
}
