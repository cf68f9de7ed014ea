package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

func (c *checker) causesOfWorkload(workload liveObject) []Cause {
	// A Deployment repeats why its ReplicaSet cannot create a pod, such as a quota. Other workloads get an event.
	if workload.is("ReplicaFailure") {
		return []Cause{workload.cause("cannot create a pod: " + messageOf(workload.condition("ReplicaFailure")))}
	}
	var selector metav1.LabelSelector
	_ = manifest.Decode(manifest.Get(workload.node, "spec", "selector"), &selector) // The server has checked it.
	own, _ := c.podsOf(workload.Namespace, &selector)
	if causes := c.causesOfPods(own); len(causes) > 0 {
		return causes
	}
	return c.lastWarning(workload)
}

func (c *checker) podsOf(namespace string, selector *metav1.LabelSelector) (selected []liveObject, known bool) {
	list, known := c.all(pods)
	matcher, err := metav1.LabelSelectorAsSelector(selector)
	for _, pod := range list.In(namespace) {
		if err == nil && !matcher.Empty() && matcher.Matches(labels.Set(pod.Labels)) {
			selected = append(selected, liveObject{pod, pod.Node()})
		}
	}
	return selected, known
}

// causesOfPods explains the newest pod that states a reason, since an older one may be of an earlier version.
// A pod that is only starting, such as a Job's next try, says less than the one that failed before it.
func (c *checker) causesOfPods(all []liveObject) (causes []Cause) {
	slices.SortStableFunc(all, byAge)
	for _, pod := range slices.Backward(all) {
		phase := pod.text("status", "phase")
		if pod.is("Ready") || phase == "Succeeded" {
			continue
		}
		if stated := c.causesOfPod(pod); len(stated) > 0 {
			return stated
		}
		switch {
		case causes != nil:
		case pod.text("metadata", "deletionTimestamp") != "":
			causes = []Cause{pod.cause("is being deleted")}
		default:
			causes = []Cause{pod.cause("is " + cmp.Or(phase, "Pending") + ", and not ready yet")}
		}
	}
	return causes
}

func (c *checker) causesOfPod(pod liveObject) []Cause {
	if pod.condition("PodScheduled") != nil && !pod.is("PodScheduled") {
		return append([]Cause{whyNotScheduled(pod)}, c.causesOfVolumes(pod)...)
	}
	if reason := pod.text("status", "reason"); reason != "" {
		return []Cause{pod.cause(reason + ": " + pod.text("status", "message"))}
	}
	for _, container := range slices.Concat(
		manifest.Items(pod.node, "status", "initContainerStatuses"), manifest.Items(pod.node, "status", "containerStatuses"),
	) {
		if message := whyNotRunning(container); message != "" {
			return []Cause{pod.cause(message)}
		}
	}
	if pod.text("status", "phase") == "Pending" {
		if causes := c.causesOfVolumes(pod); len(causes) > 0 {
			return append([]Cause{pod.cause("waits for a volume")}, causes...)
		}
	}
	return c.lastWarning(pod)
}

func whyNotScheduled(pod liveObject) Cause {
	// What follows is the scheduler's note on the remedies that it has tried.
	message, _, _ := strings.Cut(messageOf(pod.condition("PodScheduled")), " preemption: ")
	message = strings.TrimSuffix(message, " no new claims to deallocate,")
	if message == "" {
		return pod.cause("is not scheduled yet")
	}
	return pod.cause("cannot be scheduled: " + message)
}

// whyNotRunning returns "" for a container that runs, that has succeeded, or that is still being created.
func whyNotRunning(container *yaml.Node) string {
	name, waiting := manifest.Text(container, "name"), manifest.Get(container, "state", "waiting")
	ended := manifest.Get(container, "state", "terminated")
	switch reason := manifest.Text(waiting, "reason"); reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
		// The kubelet alternates between the error, and the error behind these words.
		detail := messageOf(waiting)
		if _, rest, isBackOff := strings.Cut(detail, "ErrImagePull: "); isBackOff {
			detail = rest
		}
		return fmt.Sprintf("the image %s cannot be pulled: %s", manifest.Text(container, "image"), detail)
	case "CrashLoopBackOff":
		if ended = manifest.Get(container, "lastState", "terminated"); ended == nil {
			return "the container " + name + " keeps ending"
		}
	case "", "ContainerCreating", "PodInitializing":
		if ended == nil || manifest.Text(ended, "exitCode") == "0" {
			return ""
		}
	default:
		return fmt.Sprintf("the container %s cannot start: %s", name, messageOf(waiting))
	}
	message := fmt.Sprintf("the container %s ended with exit code %s", name, manifest.Text(ended, "exitCode"))
	if reason := manifest.Text(ended, "reason"); reason != "" && reason != "Error" {
		message += " (" + reason + ")"
	}
	// A container's message can be the end of its log, of which the last line most often has the error.
	if said := strings.TrimSpace(manifest.Text(ended, "message")); said != "" {
		message += ": " + said[strings.LastIndexByte(said, '\n')+1:]
	}
	return message
}
