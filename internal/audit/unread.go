package audit

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// JudgesAlike reports whether two forms of an object differ only in fields that no rule reads,
// so that putting one in the other's place can change no finding.
func JudgesAlike(before, after *yaml.RNode) bool {
	id, was, now := manifest.IDOf(before), before.YNode(), after.YNode()
	isStopped := func(node *yaml.Node) bool { return manifest.Text(node, "spec", "replicas") == "0" }
	return id.Group == "apps" && isStopped(was) == isStopped(now) &&
		isUnread("", manifest.Changed(was, now)) && isUnread("", manifest.Changed(now, was))
}

// isUnread reports whether no rule reads the part of a workload that is at path, in which a list's items have no index.
// A rule that begins to read one of these fields must take it off this list.
func isUnread(path string, part *yaml.Node) bool {
	const pod = ".spec.template.spec"
	switch path {
	case ".spec.replicas", ".spec.strategy", ".spec.revisionHistoryLimit", ".spec.minReadySeconds",
		pod + ".nodeSelector", pod + ".affinity", pod + ".tolerations", pod + ".topologySpreadConstraints",
		pod + ".priorityClassName", pod + ".containers.resources", pod + ".initContainers.resources":
		return true
	case ".metadata.labels", ".metadata.annotations":
		return !slices.ContainsFunc(part.Content, func(node *yaml.Node) bool {
			return strings.Contains(node.Value, manifest.MarkPrefix)
		})
	}
	for key, value := range manifest.Fields(part) {
		if !isUnread(path+"."+key, value) {
			return false
		}
	}
	isRead := func(item *yaml.Node) bool { return !isUnread(path, item) }
	return part == nil || len(part.Content) > 0 && !slices.ContainsFunc(manifest.Items(part), isRead)
}

// Ignores reports whether adding an object to one of a tenant's namespaces, beside the tenant's other objects, can
// change no finding. A rule that begins to read more of these kinds must take them off this list.
func Ignores(object *yaml.RNode, beside iter.Seq[*yaml.RNode]) bool {
	id, node := manifest.IDOf(object), object.YNode()
	switch id.Group + "/" + id.Kind {
	case "/LimitRange":
		return manifest.Label(object, guardrailLabel) == ""
	case "/ResourceQuota", "/PersistentVolumeClaim", "/ServiceAccount", "policy/PodDisruptionBudget",
		"autoscaling/HorizontalPodAutoscaler":
		return true
	case "/ConfigMap":
		// It counts only where a controller takes a variable from it.
		return !isMentioned(id.Name, object, beside)
	case "external-secrets.io/ExternalSecret":
		// It counts only where its Secret has another writer, or may hold credentials for etcd.
		return !isMentioned(cmp.Or(manifest.Text(node, "spec", "target", "name"), id.Name), object, beside) &&
			!hasScalar(node, func(text string) bool { return strings.Contains(text, "etcd") })
	}
	return false
}

func isMentioned(name string, object *yaml.RNode, beside iter.Seq[*yaml.RNode]) bool {
	namespace := manifest.IDOf(object).Namespace
	for other := range beside {
		if other != object && manifest.Text(other.YNode(), "metadata", "namespace") == namespace &&
			hasScalar(other.YNode(), func(text string) bool { return text == name }) {
			return true
		}
	}
	return false
}

func hasScalar(node *yaml.Node, matches func(string) bool) bool {
	return matches(node.Value) ||
		slices.ContainsFunc(node.Content, func(inner *yaml.Node) bool { return hasScalar(inner, matches) })
}
