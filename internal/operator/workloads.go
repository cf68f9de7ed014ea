package operator

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// OperatorLabel tells the pods of one operator from another's, since many
// installs select on nothing but "control-plane: controller-manager".
const OperatorLabel = manifest.MarkPrefix + "operator"

// workload is what a template knows about one of its long-running workloads.
type workload struct {
	ref ref
	// container is the controller's, or "" in a workload that is no controller.
	container string
	// Controller lacks the Object, which each copy has its own of.
	Controller
}

// Component names the part of a unit that holds a release's copies.
func (t *Template) Component() string { return "operator-" + operatorName(t.Release) }

// operatorName names a release's copies within a namespace: its profile, and its instance id if it has one.
func operatorName(release *fleet.Release) string {
	if release.InstanceID == "" {
		return release.ProfileName
	}
	return manifest.TruncateWithHash(release.ProfileName+"."+release.InstanceID, manifest.MaxLabelLength)
}

// labelPods marks the install's pods, and has its Services and budgets select only those.
func (c *compiler) labelPods() {
	operator := operatorName(c.release)
	selectors := c.ownPodSelectors()
	selectedOn := map[string]bool{}
	var podLabels []*yaml.Node
	for _, object := range c.objects {
		if kinds.PodTemplate(object) == nil {
			continue
		}
		manifest.SetText(kinds.PodTemplate(object), operator, "metadata", "labels", OperatorLabel)
		podLabels = append(podLabels, manifest.Get(kinds.PodTemplate(object), "metadata", "labels"))
		// A selector cannot be changed, so it stays as upstream's wherever it tells
		// the operator from others, and an existing install can be taken over.
		_, renamed := c.renamed[ref{kinds.Of(object), c.origins[object].name}]
		selector := manifest.Get(object.YNode(), "spec", "selector", "matchLabels")
		if selector != nil && (renamed || isGenericSelector(selector)) {
			selectors = append(selectors, selector)
			for key := range manifest.Fields(selector) {
				selectedOn[key] = true
			}
		}
	}
	if id := c.release.InstanceID; id != "" {
		// The copy without an id keeps upstream's selector, which must not match these pods.
		for _, marks := range slices.Concat(selectors, podLabels) {
			for key, value := range manifest.Fields(marks) {
				if selectedOn[key] {
					suffixed := strings.TrimPrefix(value.Value+"-"+id, "-")
					*value = *manifest.String(manifest.TruncateWithHash(suffixed, manifest.MaxLabelLength))
				}
			}
		}
	}
	for _, selector := range selectors {
		manifest.SetText(selector, operator, OperatorLabel)
	}
}

// ownPodSelectors returns the selectors of the Services and PodDisruptionBudgets that select the install's pods.
func (c *compiler) ownPodSelectors() []*yaml.Node {
	var selectors []*yaml.Node
	for _, object := range ofKind(c.objects, "Service", "PodDisruptionBudget") {
		selector := manifest.Get(object.YNode(), "spec", "selector")
		if kinds.Of(object) != "Service" {
			selector = manifest.Get(selector, "matchLabels")
		}
		isSelected := func(pods *yaml.RNode) bool { return labelsMatch(manifest.TextMap(selector), pods) }
		if slices.ContainsFunc(c.objects, isSelected) {
			selectors = append(selectors, selector)
		}
	}
	return selectors
}

// isGenericSelector reports whether a selector has only the words that every generated operator begins with.
func isGenericSelector(selector *yaml.Node) bool {
	for _, value := range manifest.Fields(selector) {
		if !slices.Contains([]string{"controller-manager", "controller", "manager", "operator", "webhook"}, value.Value) {
			return false
		}
	}
	return true
}

func (c *compiler) workloads() []workload {
	var found []workload
	for _, object := range c.objects {
		isController := c.isController(object)
		isLongRunning := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, kinds.Of(object))
		if kinds.PodSpec(object) == nil || !isController && !isLongRunning {
			continue
		}
		entry := workload{ref: refOf(object), Controller: Controller{
			PodLabels:    manifest.TextMap(object.YNode(), "spec", "selector", "matchLabels"),
			WebhookPorts: c.webhookPorts(object),
			MetricsPorts: c.metricsPorts(object),
		}}
		entry.PodLabels[OperatorLabel] = operatorName(c.release)
		if isController {
			entry.container = manifest.Text(mainContainer(object, c.release.Watch.Container), "name")
		}
		found = append(found, entry)
	}
	return found
}

func (c *compiler) webhookPorts(object *yaml.RNode) []v1alpha1.Port {
	var ports []string
	for _, configuration := range webhookConfigurations(c.objects) {
		for _, called := range calledServices(configuration) {
			service := find(c.objects, ref{"Service", manifest.Text(called, "name")})
			if service != nil && serviceSelects(service, object) {
				ports = append(ports, targetPort(service, cmp.Or(manifest.Text(called, "port"), "443")))
			}
		}
	}
	return podPorts(object, ports)
}

func targetPort(service *yaml.RNode, port string) string {
	for _, entry := range manifest.Items(service.YNode(), "spec", "ports") {
		if target := manifest.Text(entry, "targetPort"); manifest.Text(entry, "port") == port && target != "" {
			return target
		}
	}
	return port
}

func (c *compiler) metricsPorts(object *yaml.RNode) []v1alpha1.Port {
	const annotation = "prometheus.io/port"
	ports := []string{manifest.Text(kinds.PodTemplate(object), "metadata", "annotations", annotation)}
	for _, container := range containers(object) {
		for _, port := range manifest.Items(container, "ports") {
			if name := manifest.Text(port, "name"); strings.Contains(name, "metrics") {
				ports = append(ports, name)
			}
		}
	}
	for _, service := range ofKind(c.objects, "Service") {
		if serviceSelects(service, object) {
			ports = append(ports, manifest.Annotation(service, annotation))
		}
	}
	return podPorts(object, ports)
}

// podPorts turns port numbers and names into a workload's sorted port numbers.
func podPorts(object *yaml.RNode, ports []string) []v1alpha1.Port {
	numbers := sets.New[v1alpha1.Port]()
	for _, port := range ports {
		for _, container := range containers(object) {
			if declared := firstNamed(manifest.Items(container, "ports"), port); declared != nil && port != "" {
				port = manifest.Text(declared, "containerPort")
			}
		}
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			numbers.Insert(v1alpha1.Port(number))
		}
	}
	return sets.List(numbers)
}
