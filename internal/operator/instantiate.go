package operator

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Instance is where one copy of an operator runs.
type Instance struct {
	// Watches is the namespaces that it serves. It runs in the first.
	Watches []string
	// OtherIDs is the instance ids of the operator's other copies there.
	OtherIDs []string
	// SkipCommonObjects says that one of those copies provides the objects that all have in common.
	SkipCommonObjects bool
	// Tenant gives the values of the tenant's placeholders.
	Tenant placeholder.Values
}

// InstanceOf returns where a namespace's choice of a release runs. It watches nothing if no copy is in that namespace.
func InstanceOf(namespace *fleet.ResolvedNamespace, choice *fleet.ResolvedOperator) Instance {
	instance := Instance{Watches: choice.Watches, Tenant: namespace.Tenant.Placeholders(namespace.Name)}
	if namespace.State == v1alpha1.Retired {
		instance.Watches = []string{namespace.Name}
	}
	for _, other := range namespace.Operators {
		id := other.Release.InstanceID
		if other == choice || other.Release.ProfileName != choice.Release.ProfileName {
			continue
		}
		instance.SkipCommonObjects = instance.SkipCommonObjects || id < choice.Release.InstanceID
		if id != "" {
			instance.OtherIDs = append(instance.OtherIDs, id)
		}
	}
	return instance
}

// Copy is the objects of one instance. They share parts with other copies, so change them only through package
// manifest, by a path that begins at an object's root, its metadata, its pod template, a container or a webhook.
type Copy struct {
	Objects     []*yaml.RNode
	Controllers []Controller
	// Unfilled is the error of the first placeholder that has no value for this instance, and so was left.
	Unfilled error
}

// Controller is one long-running workload of a copy.
type Controller struct {
	// Object is one of the copy's objects.
	Object *yaml.RNode
	// PodLabels selects its pods and no others. It and the ports are read-only.
	PodLabels map[string]string
	// WebhookPorts and MetricsPorts are ports of the pod, not of a Service.
	WebhookPorts, MetricsPorts []v1alpha1.Port
}

// Instantiate makes the copy for an instance.
func (t *Template) Instantiate(instance Instance) Copy {
	var made Copy
	for i, entry := range t.objects {
		name := refOf(entry.object)
		if instance.SkipCommonObjects && isCommon(t.Release, name) {
			continue
		}
		namespaces := instance.Watches[:1]
		if entry.placement == inEachWatched {
			namespaces = instance.Watches
		}
		for _, namespace := range namespaces {
			object, err := instance.fill(t.copiers[i], namespace)
			made.Unfilled = cmp.Or(made.Unfilled, err)
			if entry.placement == clusterScoped {
				t.scopeToInstance(object, instance)
			}
			made.Objects = append(made.Objects, object)
		}
		for _, w := range t.workloads {
			if w.ref == name {
				w.Object = made.Objects[len(made.Objects)-len(namespaces)]
				made.Controllers = append(made.Controllers, w.Controller)
			}
		}
	}
	return made
}

func clusterName(name, controllerNamespace string) string {
	return manifest.TruncateWithHash(name+"-"+controllerNamespace, manifest.MaxNameLength)
}

// scopeToInstance makes a cluster-scoped object this instance's alone.
func (t *Template) scopeToInstance(object *yaml.RNode, instance Instance) {
	node := object.YNode()
	setName(object, clusterName(nameOf(object), instance.Watches[0]))
	if role := manifest.Text(node, "roleRef", "name"); role != "" {
		manifest.SetText(node, clusterName(role, instance.Watches[0]), "roleRef", "name")
	}
	for _, webhook := range manifest.Items(node, "webhooks") {
		// The API server keeps this label true, so no one can opt in or out.
		addRequirement(webhook, "namespaceSelector", corev1.LabelMetadataName, metav1.LabelSelectorOpIn, instance.Watches...)
		if id, instances := t.Release.InstanceID, t.Release.Instances; id != "" {
			addRequirement(webhook, "objectSelector", instances.Label, metav1.LabelSelectorOpIn, id)
		} else if len(instance.OtherIDs) > 0 {
			addRequirement(webhook, "objectSelector", instances.Label, metav1.LabelSelectorOpNotIn, instance.OtherIDs...)
		}
	}
}

// ClusterNames returns the cluster-scoped objects that a copy in a namespace has.
func (t *Template) ClusterNames(controllerNamespace string) []manifest.ID {
	ids := slices.Clone(t.clusterScoped)
	for i := range ids {
		ids[i].Name = clusterName(ids[i].Name, controllerNamespace)
	}
	return ids
}

// CheckSelectors returns an error if upstream's own selector would keep a
// webhook from a namespace with these labels, so that nothing would be checked.
func (t *Template) CheckSelectors(namespaceLabels map[string]string) error {
	for _, entry := range t.objects {
		for _, webhook := range manifest.Items(entry.object.YNode(), "webhooks") {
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
