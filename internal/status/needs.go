package status

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// viewerRole is in every namespace of a tenant, and names the custom resources of its operators.
const viewerRole = "tenantset-viewer"

// needs is what the checked objects need from the cluster. It is read from them, so that a tree has it too.
type needs struct {
	// kinds is those of the objects, in the order of first use.
	kinds []schema.GroupVersionKind
	// resources is the custom resources that tenants' operators serve.
	resources sets.Set[schema.GroupResource]
	// named is the objects that the output refers to and does not hold, with the first object that does so.
	named               map[manifest.ID]manifest.ID
	defaultStorageClass bool
	reloader            bool
	// operators is the workloads of tenants' operators.
	operators []object
	// argoNamespace is where the Applications are.
	argoNamespace string
}

func findNeeds(expected *Expected) needs {
	n := needs{resources: sets.New[schema.GroupResource](), named: map[manifest.ID]manifest.ID{}}
	for _, unit := range expected.units {
		for _, object := range slices.Concat(unit.objects, unit.delivery) {
			n.add(object, unit)
		}
		for _, namespace := range unit.namespaces {
			if namespace.ExistingEtcdSecret && namespace.State == string(v1alpha1.Active) {
				n.name(idOf(namespaces, "", namespace.Name), idOf(secrets, namespace.Name, manifest.EtcdSecretName))
			}
		}
	}
	for id := range n.named {
		if expected.provided.Has(id) {
			delete(n.named, id)
		}
	}
	return n
}

func (n *needs) name(by manifest.ID, named ...manifest.ID) {
	for _, id := range named {
		if _, isKnown := n.named[id]; !isKnown {
			n.named[id] = by
		}
	}
}

func (n *needs) add(o object, in unit) {
	spec := manifest.Get(o.YNode(), "spec")
	if !slices.Contains(n.kinds, o.kind) {
		n.kinds = append(n.kinds, o.kind)
	}
	if o.Namespace != "" {
		n.name(o.ID, idOf(namespaces, "", o.Namespace))
	}
	// What is switched off, as in a retired namespace, waits for nothing.
	if !manifest.IsTrue(spec, "suspend") {
		n.name(o.ID, dependenciesOf(o.ID, spec)...)
		n.name(o.ID, referencesOfPod(o.Namespace, kinds.PodSpec(o.RNode))...)
	}
	for _, template := range manifest.Items(spec, "volumeClaimTemplates") {
		n.addClaim(o.ID, manifest.Get(template, "spec"))
	}
	for key := range manifest.Fields(o.YNode(), "metadata", "annotations") {
		n.reloader = n.reloader || strings.Contains(key, "reloader.stakater.com/")
	}
	isRetired := func(namespace manifest.NamespaceRecord) bool {
		return namespace.Name == o.Namespace && namespace.State == string(v1alpha1.Retired)
	}
	switch kind := kindOf(o.ID); {
	case kind == claims:
		n.addClaim(o.ID, spec)
	case kind == applications:
		n.argoNamespace = o.Namespace
	case kind == roles && o.Name == viewerRole && !slices.ContainsFunc(in.namespaces, isRetired):
		n.addResources(manifest.Items(o.YNode(), "rules"))
	case kind.Group == "apps" && manifest.Text(spec, "template", "metadata", "labels", operator.OperatorLabel) != "":
		n.operators = append(n.operators, o)
	}
}

func (n *needs) addClaim(by manifest.ID, spec *yaml.Node) {
	switch class := manifest.Get(spec, "storageClassName"); {
	case manifest.Text(spec, "volumeName") != "":
	case class == nil:
		n.defaultStorageClass = true
	case class.Value != "":
		n.name(by, idOf(storageClasses, "", class.Value))
	}
}

func (n *needs) addResources(rules []*yaml.Node) {
	for _, rule := range rules {
		for _, group := range manifest.Texts(rule, "apiGroups") {
			for _, name := range manifest.Texts(rule, "resources") {
				// A patch may have added rules for subresources or for everything.
				if strings.Contains(group, ".") && !strings.ContainsAny(name, "*/") {
					n.resources.Insert(schema.GroupResource{Group: group, Resource: name})
				}
			}
		}
	}
}

func (n *needs) usesGroup(group string) bool {
	return slices.ContainsFunc(n.kinds, func(kind schema.GroupVersionKind) bool { return kind.Group == group })
}
