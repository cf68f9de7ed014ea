package operator

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Instance is where one copy of an operator runs.
type Instance struct {
	// Watches is the namespaces that it serves. It runs in the first.
	Watches []string
	// OtherIDs is the instance ids of the operator's other copies there.
	OtherIDs []string
	// Guest says that one of those copies provides the objects that all have in common.
	Guest bool
}

// Copy is the objects of one instance. They are the caller's to change.
type Copy struct {
	Objects     []*yaml.RNode
	Controllers []Controller
}

// Controller is one long-running workload of a copy.
type Controller struct {
	// Operator is the profile, and the instance id if there is one.
	Operator string
	// Object is one of the copy's objects.
	Object *yaml.RNode
	// PodLabels selects its pods and no others. It and the ports are read-only.
	PodLabels map[string]string
	// WebhookPorts and MetricsPorts are ports of the pod, not of a Service.
	WebhookPorts, MetricsPorts []int32
}

// Instantiate makes the copy for an instance.
func (t *Template) Instantiate(instance Instance) Copy {
	var made Copy
	for _, stencil := range t.objects {
		name := refOf(stencil.object)
		if instance.Guest && isCommon(t.Release, name) {
			continue
		}
		namespaces := instance.Watches[:1]
		if stencil.goes == toEachWatched {
			namespaces = instance.Watches
		}
		for _, namespace := range namespaces {
			object := instance.fill(stencil.object, namespace)
			if stencil.goes == toCluster {
				t.confine(object, instance)
			}
			made.Objects = append(made.Objects, object)
		}
		for _, w := range t.workloads {
			if w.ref == name {
				made.Controllers = append(made.Controllers, Controller{
					Operator: t.Operator(), Object: made.Objects[len(made.Objects)-len(namespaces)],
					PodLabels: w.podLabels, WebhookPorts: w.webhookPorts, MetricsPorts: w.metricsPorts,
				})
			}
		}
	}
	return made
}

func (i Instance) fill(stencil *yaml.RNode, namespace string) *yaml.RNode {
	object := manifest.CloneObject(stencil)
	manifest.Walk(object.YNode(), func(node *yaml.Node) {
		if len(node.Value) > len(placeholderStart) && strings.Contains(node.Value, placeholderStart) {
			node.Value, node.Tag = i.fillText(node.Value, namespace), yaml.NodeTagString
		}
	})
	return object
}

func (i Instance) fillText(text, namespace string) string {
	text = strings.ReplaceAll(text, herePlaceholder, namespace)
	return fillWatched(strings.ReplaceAll(text, homePlaceholder, i.Watches[0]), i.Watches)
}

func clusterName(name, home string) string {
	return manifest.Fit(name+"-"+home, manifest.MaxNameLength)
}

// confine makes a cluster-scoped object this instance's alone.
func (t *Template) confine(object *yaml.RNode, instance Instance) {
	node := object.YNode()
	setName(object, clusterName(nameOf(object), instance.Watches[0]))
	if role := manifest.Get(node, "roleRef", "name"); role != nil {
		role.Value = clusterName(role.Value, instance.Watches[0])
	}
	for _, webhook := range manifest.Items(node, "webhooks") {
		// The API server keeps this label true, so no one can opt in or out.
		require(webhook, "namespaceSelector", corev1.LabelMetadataName, metav1.LabelSelectorOpIn, instance.Watches...)
		if id := t.Release.InstanceID; id != "" {
			require(webhook, "objectSelector", t.Release.Instances.Label, metav1.LabelSelectorOpIn, id)
		} else if len(instance.OtherIDs) > 0 {
			require(webhook, "objectSelector", t.Release.Instances.Label, metav1.LabelSelectorOpNotIn, instance.OtherIDs...)
		}
	}
}

// ClusterNames returns the cluster-scoped objects that a copy in a namespace has.
func (t *Template) ClusterNames(home string) []manifest.ID {
	var ids []manifest.ID
	for _, stencil := range t.objects {
		if stencil.goes == toCluster {
			id := manifest.IDOf(stencil.object)
			id.Name = clusterName(id.Name, home)
			ids = append(ids, id)
		}
	}
	return ids
}

// CheckSelectors returns an error if upstream's own selector would keep a
// webhook from a namespace with these labels, so that nothing would be checked.
func (t *Template) CheckSelectors(namespaceLabels map[string]string) error {
	for _, stencil := range t.objects {
		for _, webhook := range manifest.Items(stencil.object.YNode(), "webhooks") {
			node := manifest.Get(webhook, "namespaceSelector")
			if node == nil {
				continue
			}
			var selector metav1.LabelSelector
			_ = manifest.Decode(node, &selector) // Compile has decoded it
			parsed, err := metav1.LabelSelectorAsSelector(&selector)
			if err != nil {
				return fmt.Errorf("webhook %s has a malformed namespaceSelector: %w", manifest.Text(webhook, "name"), err)
			}
			if !parsed.Matches(labels.Set(namespaceLabels)) {
				return fmt.Errorf("webhook %s is only for namespaces with the labels %q", manifest.Text(webhook, "name"), parsed)
			}
		}
	}
	return nil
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
		if template := podTemplate(controller.Object); template != nil && len(content) > 0 {
			manifest.SetText(template, manifest.Hash(string(content)), "metadata", "annotations", configAnnotation)
		}
	}
}
