package operator

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// OperatorLabel tells the pods of one operator from another's, since many
// installs select on nothing but "control-plane: controller-manager".
const OperatorLabel = manifest.MarkPrefix + "operator"

// workload is what a template knows about one of its long-running workloads.
type workload struct {
	ref ref
	// container is the controller's, or "" in a workload that is no controller.
	container                  string
	podLabels                  map[string]string
	webhookPorts, metricsPorts []int32
}

// Operator names a release's copies within a namespace: its profile, and its instance id if it has one.
func (t *Template) Operator() string {
	return operatorName(t.Release.ProfileName, t.Release.InstanceID)
}

// Component names the part of a unit that holds a release's copies.
func (t *Template) Component() string { return "operator-" + t.Operator() }

func operatorName(profile, instanceID string) string {
	if instanceID == "" {
		return profile
	}
	return manifest.Fit(profile+"."+instanceID, manifest.MaxLabelLength)
}

// labelPods marks the install's pods, and has its Services and budgets select only those.
func (c *compiler) labelPods() {
	operator := operatorName(c.release.ProfileName, c.release.InstanceID)
	var selectors []*yaml.Node
	for _, object := range c.objects {
		path := []string{"spec", "selector"}
		switch kinds.Of(object) {
		case "Service":
		case "PodDisruptionBudget":
			path = append(path, "matchLabels")
		default:
			continue
		}
		wanted := manifest.TextMap(object.YNode(), path...)
		if slices.ContainsFunc(c.objects, func(other *yaml.RNode) bool { return labelsMatch(wanted, other) }) {
			selectors = append(selectors, manifest.Get(object.YNode(), path...))
		}
	}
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
		_, renamed := c.renamed[ref{kinds.Of(object), c.nameInInstall(object)}]
		if selector := manifest.Get(object.YNode(), "spec", "selector", "matchLabels"); selector != nil && (renamed || isGenericSelector(selector)) {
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
					*value = *manifest.String(manifest.Fit(strings.TrimPrefix(value.Value+"-"+id, "-"), manifest.MaxLabelLength))
				}
			}
		}
	}
	for _, selector := range selectors {
		manifest.SetText(selector, operator, OperatorLabel)
	}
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

func (c *compiler) nameInInstall(object *yaml.RNode) string {
	_, name, _ := strings.Cut(c.origins[object].report.Object, " ")
	return name
}

func (c *compiler) workloads() []workload {
	var found []workload
	for _, object := range c.objects {
		isController := c.isController(object)
		if kinds.PodSpec(object) == nil || !isController && !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, kinds.Of(object)) {
			continue
		}
		entry := workload{
			ref:          refOf(object),
			podLabels:    manifest.TextMap(object.YNode(), "spec", "selector", "matchLabels"),
			webhookPorts: c.webhookPorts(object),
			metricsPorts: c.metricsPorts(object),
		}
		entry.podLabels[OperatorLabel] = operatorName(c.release.ProfileName, c.release.InstanceID)
		if isController {
			entry.container = manifest.Text(mainContainer(object, c.release.Watch.Container), "name")
		}
		found = append(found, entry)
	}
	return found
}

func (c *compiler) webhookPorts(object *yaml.RNode) []int32 {
	var ports []string
	for _, configuration := range webhookConfigurations(c.objects) {
		for _, webhook := range manifest.Items(configuration.YNode(), "webhooks") {
			called := manifest.Get(webhook, "clientConfig", "service")
			service := find(c.objects, ref{"Service", manifest.Text(called, "name")})
			if service == nil || !labelsMatch(manifest.TextMap(service.YNode(), "spec", "selector"), object) {
				continue
			}
			ports = append(ports, targetPort(service, manifest.Text(called, "port")))
		}
	}
	return podPorts(object, ports)
}

func targetPort(service *yaml.RNode, port string) string {
	if port == "" {
		port = "443"
	}
	for _, entry := range manifest.Items(service.YNode(), "spec", "ports") {
		if target := manifest.Text(entry, "targetPort"); manifest.Text(entry, "port") == port && target != "" {
			return target
		}
	}
	return port
}

func (c *compiler) metricsPorts(object *yaml.RNode) []int32 {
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
		if labelsMatch(manifest.TextMap(service.YNode(), "spec", "selector"), object) {
			ports = append(ports, manifest.Annotation(service, annotation))
		}
	}
	return podPorts(object, ports)
}

// podPorts turns port numbers and names into a workload's sorted port numbers.
func podPorts(object *yaml.RNode, ports []string) []int32 {
	var numbers []int32
	for _, port := range ports {
		for _, container := range containers(object) {
			if declared := firstNamed(manifest.Items(container, "ports"), port); declared != nil && port != "" {
				port = manifest.Text(declared, "containerPort")
			}
		}
		if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
			numbers = append(numbers, int32(number))
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
