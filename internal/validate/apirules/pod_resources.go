package apirules

import (
	corev1 "k8s.io/api/core/v1"
	resourcehelpers "k8s.io/component-helpers/resource"

	"tenantset.dev/tenantset/internal/diag"
)

// podResources checks the requests and limits of a pod as a whole, which must cover those of its containers.
func (c *checker) podResources(at *diag.Path, spec *corev1.PodSpec) {
	whole, before := spec.Resources, len(c.Problems)
	if whole == nil {
		return
	}
	c.forbidden(at.Child("claims"), len(whole.Claims) > 0, "for a whole pod")
	if c.resources(at, *whole); len(c.Problems) > before {
		return
	}
	needed := resourcehelpers.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, resourcehelpers.PodResourcesOptions{})
	for _, name := range sortedKeys(whole.Requests) {
		at, sum := at.Child("requests", string(name)), needed[name]
		if c.isForWholePod(at, name) && sum.Cmp(whole.Requests[name]) > 0 {
			c.Fail(at, "raise it to "+sum.String(), "is less than the containers request together")
		}
	}
	for _, name := range sortedKeys(whole.Limits) {
		at := at.Child("limits", string(name))
		if !c.isForWholePod(at, name) {
			continue
		}
		for _, container := range spec.Containers {
			if limit := container.Resources.Limits[name]; limit.Cmp(whole.Limits[name]) > 0 {
				c.Fail(at, "raise it to "+limit.String(), "is less than the limit of container %.80q", container.Name)
			}
		}
	}
}

func (c *checker) isForWholePod(at *diag.Path, name corev1.ResourceName) bool {
	if !resourcehelpers.IsSupportedPodLevelResource(name) {
		c.Fail(at, "set it on a container", "is not cpu, memory or huge pages, which are all that a whole pod can have")
		return false
	}
	return true
}

func (c *checker) resizePolicies(at *diag.Path, policies []corev1.ContainerResizePolicy, pod podScope) {
	names := seen{}
	for at, policy := range each(at, policies) {
		mustBeOneOf(c, at.Child("resourceName"), &policy.ResourceName, "cpu", "memory")
		c.unique(at.Child("resourceName"), names, string(policy.ResourceName))
		mustBeOneOf(c, at.Child("restartPolicy"), &policy.RestartPolicy, "NotRequired", "RestartContainer")
		c.forbidden(at.Child("restartPolicy"),
			pod.spec.RestartPolicy == corev1.RestartPolicyNever && policy.RestartPolicy == corev1.RestartContainer,
			"to RestartContainer in a pod with restartPolicy: Never")
	}
}
