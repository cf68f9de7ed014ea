package cluster

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// IsManifest reports whether a document is meant as an object for a cluster, even if it fails to be one.
// A chart's values and a tool's configuration are not.
func IsManifest(document manifest.Document) bool {
	node := document.Object.YNode()
	apiVersion, kind := manifest.Text(inAnyCase(node, "apiVersion")), manifest.Text(inAnyCase(node, "kind"))
	metadata := inAnyCase(node, "metadata")
	group, _, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group = ""
	}
	hasName := inAnyCase(metadata, "name") != nil || inAnyCase(metadata, "generateName") != nil
	switch {
	case isToolConfig(Kind{group, kind}):
		return false
	case apiVersion != "" && kind != "" && hasName:
		return true
	case kind == "":
		hasBody := func(key string) bool { return manifest.Get(node, key) != nil }
		return hasName && (apiVersion != "" || slices.ContainsFunc([]string{"rules", "subjects", "webhooks"}, hasBody))
	case apiVersion == "":
		return metadata != nil && IsReadKind(kind)
	}
	_, isServed := knownGroups[group]
	return IsReadKind(kind) && (isServed || metadata != nil) || isServed && group != "" ||
		metadata != nil && manifest.Get(node, "spec") != nil
}

func inAnyCase(node *yaml.Node, want string) *yaml.Node {
	for key, value := range manifest.Fields(node) {
		if strings.EqualFold(key, want) && !manifest.IsNull(value) {
			return value
		}
	}
	return nil
}

// isToolConfig reports a kind that steers a tool and never reaches a cluster.
func isToolConfig(kind Kind) bool {
	switch kind.Group {
	case "kustomize.config.k8s.io", "kpt.dev", strings.TrimSuffix(manifest.MarkPrefix, "/"), "backstage.io", "skaffold",
		"kind.x-k8s.io", "k3d.io", "eksctl.io", "kuttl.dev", "chainsaw.kyverno.io", "cli.kyverno.io", "kubeadm.k8s.io",
		"audit.k8s.io":
		return true
	}
	return kind == Kind{"", "Kustomization"} || strings.HasSuffix(kind.Group, ".config.k8s.io")
}

// Check returns the problem that keeps a document from being an object, if there is one.
func Check(document manifest.Document) error {
	_, err := newObject(document)
	return err
}

// ServerFields are the fields of metadata that only an API server sets.
func ServerFields() [4]string {
	return [...]string{"uid", "resourceVersion", "creationTimestamp", "managedFields"}
}

// IsLive reports an object that was read back from a cluster.
func IsLive(node *yaml.Node) bool {
	metadata := manifest.Get(node, "metadata")
	for _, field := range ServerFields() {
		if manifest.Get(metadata, field) != nil {
			return true
		}
	}
	return false
}

// HasVariable reports whether a key or a value under node has a ${VARIABLE}.
func HasVariable(node *yaml.Node) bool {
	return strings.Contains(node.Value, "${") || slices.ContainsFunc(node.Content, HasVariable)
}

// IsClusterScoped reports a kind that is known to have no namespace, without looking at any CRD.
func IsClusterScoped(id manifest.ID) bool {
	for kind := range strings.FieldsSeq(knownGroups[id.Group]) {
		if kind == id.Kind {
			return true
		}
	}
	_, isKnown := knownGroups[id.Group]
	return !isKnown && strings.HasPrefix(id.Kind, "Cluster") && id.Kind != "Cluster"
}
