package operator

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// NodeAccess names what in an object lets a pod out of its namespace and onto the node, or returns "".
func NodeAccess(object *yaml.RNode) string {
	// A custom resource, such as a serving runtime, often has a pod's fields in its spec.
	spec := cmp.Or(podSpec(object), manifest.Get(object.YNode(), "spec"))
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if isTrue(spec, key) {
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
	for _, container := range slices.Concat(manifest.Items(spec, "containers"), manifest.Items(spec, "initContainers")) {
		if access := containerAccess(container); access != "" {
			return access
		}
	}
	if slices.ContainsFunc(manifest.Items(object.YNode(), "rules"), grantsHostConstraint) {
		return "a SecurityContextConstraints that allows it"
	}
	return ""
}

func containerAccess(container *yaml.Node) string {
	if isTrue(container, "securityContext", "privileged") {
		return "a privileged container"
	}
	for _, name := range manifest.Texts(container, "securityContext", "capabilities", "add") {
		if slices.Contains([]string{"ALL", "BPF", "DAC_READ_SEARCH", "SYS_ADMIN", "SYS_BOOT", "SYS_MODULE", "SYS_RAWIO"}, strings.TrimPrefix(strings.ToUpper(name), "CAP_")) {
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
func grantsHostConstraint(rule *yaml.Node) bool {
	names := manifest.Texts(rule, "resourceNames")
	return allows(manifest.Texts(rule, "apiGroups"), "security.openshift.io") && allows(manifest.Texts(rule, "verbs"), "use") &&
		allows(manifest.Texts(rule, "resources"), "securitycontextconstraints") &&
		(len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return name == "privileged" || strings.HasPrefix(name, "host") }))
}
