package operator

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

const (
	// preStopSeconds is how long a terminating pod goes on serving its webhooks.
	preStopSeconds = 5
	// startupSeconds is how long a pod may take to open its webhook port: a Deployment's default progress deadline.
	startupSeconds = 600
)

// stopOneEarly sets every field. Under server-side apply, one that was left to its default
// would outlive a later change to Recreate, which the API server would then refuse.
var stopOneEarly = sync.OnceValue(func() *yaml.Node {
	const indentInSpec = 4
	one := new(intstr.FromInt32(1))
	return manifest.ReadOnly(manifest.Value(appsv1.DeploymentStrategy{
		Type:          appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: one, MaxUnavailable: one},
	}), indentInSpec)
})

// AllowRestartInFullQuota lets a rolling update stop a pod before its successor is ready. By default
// a Deployment of up to three replicas waits for the new pod, which a full quota never admits.
// Call it after the last edit, since it yields to any strategy that a source or a patch has chosen.
func (c Copy) AllowRestartInFullQuota() {
	for _, controller := range c.Controllers {
		node := controller.Object.YNode()
		strategy := manifest.Get(node, "spec", "strategy")
		chosen := manifest.Text(strategy, "type") == string(appsv1.RecreateDeploymentStrategyType) ||
			len(manifest.TextMap(strategy, "rollingUpdate")) > 0
		if kinds.Of(controller.Object) != "Deployment" || chosen {
			continue
		}
		manifest.Set(node, stopOneEarly(), "spec", "strategy")
	}
}

// ServeWebhooksThroughRestarts keeps webhook calls from going to a pod that does not listen yet, or no longer.
// Call it after the last edit, since it yields to any probe or preStop hook that a source or a patch has set.
func (c Copy) ServeWebhooksThroughRestarts() {
	for _, controller := range c.Controllers {
		for _, port := range controller.WebhookPorts {
			if container := listenerOn(controller.Object, int32(port)); container != nil {
				awaitPort(container, int32(port))
				delayStop(kinds.PodSpec(controller.Object), container)
			}
		}
	}
}

// listenerOn returns the container that declares a port, or else the one that is most likely the operator.
func listenerOn(object *yaml.RNode, port int32) *yaml.Node {
	isPort := func(entry *yaml.Node) bool { return manifest.Text(entry, "containerPort") == strconv.Itoa(int(port)) }
	for _, container := range manifest.Items(kinds.PodSpec(object), "containers") {
		if slices.ContainsFunc(manifest.Items(container, "ports"), isPort) {
			return container
		}
	}
	return mainContainer(object, "")
}

// awaitPort keeps a container without probes unready until it listens. Unlike a
// readiness probe, a startup probe ends then, and logs no failed TLS handshakes for ever.
func awaitPort(container *yaml.Node, port int32) {
	if manifest.Get(container, "readinessProbe") != nil || manifest.Get(container, "startupProbe") != nil {
		return
	}
	manifest.Set(container, manifest.Value(corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}},
		PeriodSeconds: 1, FailureThreshold: startupSeconds,
	}), "startupProbe")
}

// delayStop holds back SIGTERM, which the kubelet sends before the nodes have stopped routing calls to the pod.
// The pause counts against the grace period, so it leaves half of that to the process.
func delayStop(pod, container *yaml.Node) {
	grace, err := strconv.ParseInt(manifest.Text(pod, "terminationGracePeriodSeconds"), 10, 64)
	if err != nil {
		grace = corev1.DefaultTerminationGracePeriodSeconds
	}
	pause := corev1.SleepAction{Seconds: min(preStopSeconds, grace/2)}
	if pause.Seconds > 0 && manifest.Get(container, "lifecycle", "preStop") == nil {
		manifest.Set(container, manifest.Value(corev1.LifecycleHandler{Sleep: &pause}), "lifecycle", "preStop")
	}
}

// configAnnotation holds a hash of the ConfigMaps that a pod uses.
const configAnnotation = manifest.MarkPrefix + "config"

// RestartOnConfig has a copy's pods restart when one of its ConfigMaps that they
// use changes, since most operators read theirs once. Call it after the last edit.
func (c Copy) RestartOnConfig() {
	for _, controller := range c.Controllers {
		var content []byte
		eachReference(controller.Object, func(use reference) {
			if use.kind != "ConfigMap" {
				return
			}
			if configMap := find(c.Objects, use.ref()); configMap != nil {
				for key, value := range manifest.Fields(configMap.YNode(), "data") {
					content = fmt.Appendf(content, "%s\x00%s\x00", key, value.Value)
				}
			}
		})
		if template := kinds.PodTemplate(controller.Object); template != nil && len(content) > 0 {
			manifest.SetText(template, manifest.Hash(string(content)), "metadata", "annotations", configAnnotation)
		}
	}
}
