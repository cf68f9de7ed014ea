package operator

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// ref names an object within one namespace.
type ref struct{ kind, name string }

func refOf(object *yaml.RNode) ref { return ref{kindOf(object), nameOf(object)} }

func (r ref) String() string { return r.kind + " " + r.name }

// kindOf qualifies a custom kind that borrows the name of one that the engine
// acts on, such as Knative's Service or a database's Role.
func kindOf(object *yaml.RNode) string {
	id := manifest.IDOf(object)
	var groups []string
	switch id.Kind {
	case "Service", "Secret", "ConfigMap", "ServiceAccount", "Namespace", "Pod":
		groups = []string{""}
	case "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob":
		groups = []string{"apps", "batch"}
	case "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
		groups = []string{"rbac.authorization.k8s.io"}
	case "Certificate", "Issuer":
		groups = []string{"cert-manager.io"}
	}
	if groups != nil && !slices.Contains(groups, id.Group) {
		return id.Kind + "." + id.Group
	}
	return id.Kind
}

func nameOf(object *yaml.RNode) string { return manifest.Text(object.YNode(), "metadata", "name") }

func setName(object *yaml.RNode, name string) {
	manifest.SetText(object.YNode(), name, "metadata", "name")
}

func ofKind(objects []*yaml.RNode, kinds ...string) []*yaml.RNode {
	var found []*yaml.RNode
	for _, object := range objects {
		if slices.Contains(kinds, kindOf(object)) {
			found = append(found, object)
		}
	}
	return found
}

func find(objects []*yaml.RNode, want ref) *yaml.RNode {
	for _, object := range objects {
		if nameOf(object) == want.name && kindOf(object) == want.kind {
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
