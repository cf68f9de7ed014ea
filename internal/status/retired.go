package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkRetired notes what retiring leaves alone. The set's own objects are judged as in any other namespace.
func (c *checker) checkRetired(expected unit) (findings []Finding) {
	for _, namespace := range expected.namespaces {
		if namespace.State != string(v1alpha1.Retired) {
			continue
		}
		note := func(what Type, kind schema.GroupKind, describe func(liveObject) string) {
			for _, object := range c.in(kind, namespace.Name) {
				if message := describe(object); message != "" && (what == Volume || !c.expected.provided.Has(object.ID)) {
					findings = append(findings, Finding{Type: what, Object: object.String(), Message: message})
				}
			}
		}
		note(Access, roleBindings, describeAccess)
		for _, kind := range []schema.GroupKind{deployments, statefulSets, daemonSets, cronJobs, jobs, pods} {
			note(Workload, kind, describeWorkload)
		}
		note(Volume, claims, describeVolume)
	}
	return findings
}

func describeAccess(binding liveObject) string {
	var names []string
	isOwnAccounts := true
	for _, subject := range manifest.Items(binding.node, "subjects") {
		kind, name := manifest.Text(subject, "kind"), manifest.Text(subject, "name")
		namespace := cmp.Or(manifest.Text(subject, "namespace"), binding.Namespace)
		if kind == "ServiceAccount" {
			name = namespace + "/" + name
		}
		names = append(names, kind+" "+name)
		isOwnAccounts = isOwnAccounts &&
			(kind == "ServiceAccount" && namespace == binding.Namespace || name == "system:serviceaccounts:"+binding.Namespace)
	}
	role := binding.text("roleRef", "name")
	// OpenShift puts such bindings into every namespace.
	if len(names) == 0 || isOwnAccounts && strings.HasPrefix(role, "system:") && strings.HasPrefix(binding.Name, role) {
		return ""
	}
	return fmt.Sprintf("gives the %s %s to %s", binding.text("roleRef", "kind"), role, strings.Join(names, ", "))
}

// describeWorkload returns "" for one that has ended, or that is part of another.
func describeWorkload(workload liveObject) string {
	isListedKind := func(owner metav1.OwnerReference) bool {
		return owner.APIVersion == "apps/v1" || owner.APIVersion == "batch/v1"
	}
	phase := workload.text("status", "phase")
	if slices.ContainsFunc(workload.Owners, isListedKind) || workload.is("Complete") || workload.is("Failed") ||
		phase == "Succeeded" || phase == "Failed" {
		return ""
	}
	switch kindOf(workload.ID) {
	case pods:
		return "is " + cmp.Or(phase, "Pending")
	case jobs:
		return "has not ended"
	case cronJobs:
		if manifest.IsTrue(workload.node, "spec", "suspend") {
			return "is suspended"
		}
		return "runs on the schedule " + workload.text("spec", "schedule")
	}
	count := cmp.Or(workload.text("status", "replicas"), workload.text("status", "currentNumberScheduled"), "0")
	if count == "1" {
		return "has 1 pod"
	}
	return "has " + count + " pods"
}

func describeVolume(claim liveObject) string {
	size := cmp.Or(claim.text("status", "capacity", "storage"), claim.text("spec", "resources", "requests", "storage"))
	return size + ", " + cmp.Or(claim.text("status", "phase"), "Pending")
}
