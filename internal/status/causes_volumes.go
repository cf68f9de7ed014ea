package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/live"
	"tenantset.dev/tenantset/internal/manifest"
)

// causesOfVolumes returns the first of a pod's volumes that holds it up.
func (c *checker) causesOfVolumes(pod liveObject) []Cause {
	for _, id := range volumesOfPod(pod.Namespace, manifest.Get(pod.node, "spec")) {
		if kindOf(id) != claims {
			if causes := c.follow(id, nil); len(causes) > 0 && pod.is("PodScheduled") {
				return causes
			}
			continue
		}
		switch claim, absent := c.find(id); {
		case absent:
			return []Cause{{id.String(), doesNotExist}}
		case claim == nil || claim.text("status", "phase") == "Bound":
		case !c.waitsForANode(*claim):
			pending := claim.cause("is " + cmp.Or(claim.text("status", "phase"), "Pending"))
			return append([]Cause{pending}, c.causesOfClaim(*claim)...)
		// Otherwise the claim waits for the pod, and not the pod for the claim.
		case strings.Contains(messageOf(pod.condition("PodScheduled")), "volume"):
			return []Cause{claim.cause(fmt.Sprintf("is Pending, and asks for %s of the StorageClass %s",
				claim.text("spec", "resources", "requests", "storage"), claim.text("spec", "storageClassName")))}
		}
	}
	return nil
}

func (c *checker) causesOfClaim(claim liveObject) []Cause {
	classes, known := c.all(storageClasses)
	switch class := manifest.Get(claim.node, "spec", "storageClassName"); {
	case known && class == nil && !hasDefault(classes):
		return []Cause{claim.cause("names no StorageClass, and the cluster has no default one")}
	case known && manifest.Text(class) != "" && classes.Get("", class.Value) == nil:
		return []Cause{{idOf(storageClasses, "", class.Value).String(), doesNotExist}}
	case c.waitsForANode(claim):
		if pod := c.firstUserOf(claim); pod != nil && !pod.is("PodScheduled") {
			return []Cause{whyNotScheduled(*pod)}
		}
	}
	if warning := c.lastWarning(claim); len(warning) > 0 {
		return warning
	}
	// That no provisioner answers is no warning.
	return c.lastEvent(claim, "involvedObject.kind="+claims.Kind)
}

func hasDefault(classes *live.List) bool {
	return slices.ContainsFunc(parsed(classes.Objects), func(class liveObject) bool {
		annotations := manifest.Get(class.node, "metadata", "annotations")
		return manifest.IsTrue(annotations, "storageclass.kubernetes.io/is-default-class") ||
			manifest.IsTrue(annotations, "storageclass.beta.kubernetes.io/is-default-class")
	})
}

// waitsForANode reports a claim that gets no volume until the scheduler has chosen a node for a pod that uses it.
func (c *checker) waitsForANode(claim liveObject) bool {
	name := claim.text("spec", "storageClassName")
	if claim.text("status", "phase") != "Pending" || name == "" ||
		claim.text("metadata", "annotations", "volume.kubernetes.io/selected-node") != "" {
		return false
	}
	class, _ := c.find(idOf(storageClasses, "", name))
	return class != nil && class.text("volumeBindingMode") == "WaitForFirstConsumer"
}

func (c *checker) firstUserOf(claim liveObject) *liveObject {
	for _, pod := range c.in(pods, claim.Namespace) {
		if slices.Contains(volumesOfPod(pod.Namespace, manifest.Get(pod.node, "spec")), claim.ID) {
			return &pod
		}
	}
	return nil
}
