package validate

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkGPUs finds what would put the set's own pods in a queue, and the workloads that will not get their GPUs.
func (c *tenantCheck) checkGPUs(namespace *fleet.ResolvedNamespace) {
	if len(c.fleet.GPUPools) == 0 || namespace.State == v1alpha1.Retired {
		return
	}
	for _, component := range c.unit.Components {
		for _, object := range component.Objects {
			id := manifest.IDOf(object)
			switch {
			case id.Namespace != namespace.Name:
			case id.Group == manifest.KueueGroup && id.Kind == "LocalQueue" && id.Name == "default":
				c.Fail(c.sourceOf(object, namespace), "remove it, and use the LocalQueue "+manifest.GPUQueueName,
					"a LocalQueue named default would make every pod wait in it, also controllers and etcd")
			case kinds.PodTemplate(object) != nil:
				c.checkGPUWorkload(namespace, object, component.Name == "objects")
			}
		}
	}
}

func (c *tenantCheck) checkGPUWorkload(namespace *fleet.ResolvedNamespace, object *yaml.RNode, isListed bool) {
	id, at, usesGPUs := manifest.IDOf(object), c.sourceOf(object, namespace), false
	labels := queueLabelsOf(object)
	queue := cmp.Or(manifest.Text(object.YNode(), slices.Concat(labels, []string{manifest.QueueLabel})...),
		manifest.Text(kinds.PodTemplate(object), "metadata", "labels", manifest.QueueLabel))
	for _, name := range c.fleet.GPUResources() {
		switch {
		case !requests(object, name):
			continue
		case namespace.GPUCeiling(name) == 0:
			c.Warn(at, "give the tenant a pool of them in gpus",
				"%s %s requests %s, of which tenant %s has none, so its pods are refused", id.Kind, id.Name, name, c.tenant.Name)
		case queue != manifest.GPUQueueName:
			c.Warn(at, "give it the label "+manifest.QueueLabel+": "+manifest.GPUQueueName+" in "+strings.Join(labels, "."),
				"%s %s requests %s outside the tenant's queue, which guardrails refuse and Kueue cannot reclaim",
				id.Kind, id.Name, name)
		}
		usesGPUs = true
	}
	if queue != "" && !usesGPUs && !isListed {
		c.Fail(at, "remove the label "+manifest.QueueLabel+", which only a workload with GPUs needs",
			"%s %s would wait in a queue, and so depend on Kueue to start", id.Kind, id.Name)
	}
}

// queueLabelsOf returns the field in which a workload names its queue. Kueue ignores the labels of a CronJob, a
// DaemonSet and a ReplicaSet, and none of them passes its own on.
func queueLabelsOf(workload *yaml.RNode) []string {
	switch kinds.Of(workload) {
	case "CronJob":
		return []string{"spec", "jobTemplate", "metadata", "labels"}
	case "DaemonSet", "ReplicaSet":
		return []string{"spec", "template", "metadata", "labels"}
	}
	return []string{"metadata", "labels"}
}

func requests(workload *yaml.RNode, name corev1.ResourceName) bool {
	return slices.ContainsFunc(kinds.Containers(kinds.PodSpec(workload)), func(container *yaml.Node) bool {
		return cmp.Or(manifest.Text(container, "resources", "limits", string(name)), "0") != "0"
	})
}

// sourceOf returns the patch or the entry of objects that an object comes from, or else its namespace.
func (c *tenantCheck) sourceOf(object *yaml.RNode, namespace *fleet.ResolvedNamespace) *diag.Path {
	if change, changed := c.changes[object]; changed {
		return change.Last()
	}
	return namespace.At
}
