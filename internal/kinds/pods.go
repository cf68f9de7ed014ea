package kinds

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// PodTemplate returns the node that has a workload's pod metadata and spec, or nil.
func PodTemplate(object *yaml.RNode) *yaml.Node {
	switch Of(object) {
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job":
		return manifest.Get(object.YNode(), "spec", "template")
	case "CronJob":
		return manifest.Get(object.YNode(), "spec", "jobTemplate", "spec", "template")
	case "Pod":
		return object.YNode()
	}
	return nil
}

// PodSpec returns the spec of a workload's pods, or nil.
func PodSpec(object *yaml.RNode) *yaml.Node { return manifest.Get(PodTemplate(object), "spec") }

// Containers returns a pod spec's containers, and then its init containers.
func Containers(spec *yaml.Node) []*yaml.Node {
	return slices.Concat(manifest.Items(spec, "containers"), manifest.Items(spec, "initContainers"))
}

// NodeAccess names what in an object lets a pod out of its namespace and onto the node, or returns "".
func NodeAccess(object *yaml.RNode) string {
	// A custom resource, such as a serving runtime, often has a pod's fields in its spec.
	spec := cmp.Or(PodSpec(object), manifest.Get(object.YNode(), "spec"))
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if manifest.IsTrue(spec, key) {
			return key
		}
	}
	if len(manifest.Items(spec, "externalIPs")) > 0 {
		return "externalIPs"
	}
	for _, volume := range manifest.Items(spec, "volumes") {
		if manifest.Get(volume, "hostPath") != nil {
			return "a hostPath volume"
		}
	}
	for _, container := range Containers(spec) {
		if access := containerAccess(container); access != "" {
			return access
		}
	}
	if slices.ContainsFunc(rulesOf(object), grantsHostConstraint) {
		return "a SecurityContextConstraints that allows it"
	}
	return ""
}

func containerAccess(container *yaml.Node) string {
	if manifest.IsTrue(container, "securityContext", "privileged") {
		return "a privileged container"
	}
	for _, name := range manifest.Texts(container, "securityContext", "capabilities", "add") {
		switch strings.TrimPrefix(strings.ToUpper(name), "CAP_") {
		case "ALL", "BPF", "DAC_READ_SEARCH", "SYS_ADMIN", "SYS_BOOT", "SYS_MODULE", "SYS_RAWIO":
			return "the capability " + name
		}
	}
	for _, port := range manifest.Items(container, "ports") {
		if number := manifest.Text(port, "hostPort"); number != "" && number != "0" {
			return "a hostPort"
		}
	}
	return ""
}

// grantsHostConstraint reports whether a Role's rule lets pods use the node on OpenShift.
func grantsHostConstraint(rule rbacv1.PolicyRule) bool {
	allowsHost := func(name string) bool { return name == "privileged" || strings.HasPrefix(name, "host") }
	return Grants(rule, "security.openshift.io", "securitycontextconstraints", "use") &&
		(len(rule.ResourceNames) == 0 || slices.ContainsFunc(rule.ResourceNames, allowsHost))
}
