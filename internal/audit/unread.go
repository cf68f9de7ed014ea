package audit

import (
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

// Ignores reports whether no rule reads objects of this one's kind, so that adding it can change no finding.
// A rule that begins to read one of these kinds must take it off this list.
func Ignores(object *yaml.RNode) bool {
	id := manifest.IDOf(object)
	switch id.Group + "/" + id.Kind {
	case "/LimitRange", "/ResourceQuota", "/PersistentVolumeClaim", "policy/PodDisruptionBudget",
		"autoscaling/HorizontalPodAutoscaler":
		return true
	}
	return false
}
