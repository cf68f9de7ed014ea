package describe

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/render"
)

// inventory is what the rendered objects show.
type inventory struct {
	plan       *render.Plan
	namespaces map[string]*fleet.ResolvedNamespace
	objects    int
	// costs is by the release or etcd that the pods belong to.
	costs map[string]Cost
	kinds sets.Set[schema.GroupKind]
	// listedKinds is those of objects and clusterObjects.
	listedKinds sets.Set[schema.GroupKind]
	// crds is the names of those that are installed.
	crds, images, storageClasses, priorityClasses, secretStores sets.Set[string]
}

func takeInventory(plan *render.Plan) (*inventory, error) {
	s := &inventory{
		plan: plan, namespaces: map[string]*fleet.ResolvedNamespace{}, costs: map[string]Cost{},
		kinds: sets.New[schema.GroupKind](), crds: sets.New[string](), images: sets.New[string](),
		storageClasses: sets.New[string](), priorityClasses: sets.New[string](), secretStores: sets.New[string](),
		listedKinds: sets.New[schema.GroupKind](),
	}
	for namespace := range plan.Fleet.Namespaces() {
		s.namespaces[namespace.Name] = namespace
	}
	for unit, err := range plan.Units() {
		if err != nil {
			return nil, err
		}
		for _, component := range unit.Components {
			for _, object := range component.Objects {
				s.addObject(component.Name, object)
			}
		}
	}
	return s, nil
}

func (s *inventory) addObject(component string, object *yaml.RNode) {
	id, spec := manifest.IDOf(object), manifest.Get(object.YNode(), "spec")
	s.objects++
	s.kinds.Insert(schema.GroupKind{Group: id.Group, Kind: id.Kind})
	if component == "objects" || component == "cluster-objects" {
		s.listedKinds.Insert(schema.GroupKind{Group: id.Group, Kind: id.Kind})
	}
	s.images.Insert(operator.Images(object)...)
	switch id.Kind {
	case "CustomResourceDefinition":
		s.crds.Insert(id.Name)
	case "ExternalSecret":
		manifest.Walk(spec, func(node *yaml.Node) {
			if store := cmp.Or(manifest.Get(node, "secretStoreRef"), manifest.Get(node, "storeRef")); store != nil {
				s.secretStores.Insert(cmp.Or(manifest.Text(store, "kind"), "SecretStore") + " " + manifest.Text(store, "name"))
			}
		})
	case "Deployment", "StatefulSet":
		s.addWorkload(s.costOwner(component, id.Namespace), spec)
	}
}

// costOwner names the release or the etcd that a workload belongs to.
func (s *inventory) costOwner(component, namespaceName string) string {
	for _, etcd := range s.plan.Fleet.ManagedEtcds {
		if component == etcd.Name && namespaceName == etcd.Namespace {
			return "etcd " + etcd.Cluster.Name
		}
	}
	namespace := s.namespaces[namespaceName]
	if namespace == nil {
		return component
	}
	if component == "etcd" && namespace.Etcd != nil {
		return "etcd " + namespace.Etcd.Cluster.Name
	}
	for _, operator := range namespace.Operators {
		if component == s.plan.Template(operator.Release).Component() {
			return operator.Release.Name
		}
	}
	return component
}

func (s *inventory) requests() Requests {
	requests := Requests{Workloads: s.costs, EtcdSaving: s.etcdSaving()}
	for _, each := range s.costs {
		requests.Total = requests.Total.plus(each, 1)
	}
	return requests
}

func (c Cost) plus(other Cost, times int64) Cost {
	return Cost{
		Pods: c.Pods + other.Pods*times, CPU: c.CPU + other.CPU*times, Memory: c.Memory + other.Memory*times,
		Storage: c.Storage + other.Storage*times, Unsized: c.Unsized + other.Unsized*times,
	}
}

func (s *inventory) addWorkload(costOwner string, spec *yaml.Node) {
	pod := manifest.Get(spec, "template", "spec")
	each := podCost(pod)
	for _, claim := range manifest.Items(spec, "volumeClaimTemplates") {
		each.Storage += requested(manifest.Get(claim, "spec"), "storage").Value()
		s.storageClasses.Insert(manifest.Text(claim, "spec", "storageClassName"))
	}
	if class := manifest.Text(pod, "priorityClassName"); class != "" && !strings.HasPrefix(class, "system-") {
		s.priorityClasses.Insert(class)
	}
	replicas, err := strconv.ParseInt(manifest.Text(spec, "replicas"), 10, 32)
	if err != nil {
		replicas = 1
	}
	s.costs[costOwner] = s.costs[costOwner].plus(each, replicas)
}

// podCost follows the scheduler: an init container runs alone, beside the sidecars that started before it.
// component-helpers does this for a typed Pod, but not the fallback on limits nor the count of unsized pods.
func podCost(pod *yaml.Node) Cost {
	var running, peak Cost
	for _, container := range manifest.Items(pod, "initContainers") {
		during := running.plus(containerCost(container), 1)
		peak.CPU, peak.Memory = max(peak.CPU, during.CPU), max(peak.Memory, during.Memory)
		if manifest.Text(container, "restartPolicy") == "Always" {
			running = during
		}
	}
	for _, container := range manifest.Items(pod, "containers") {
		running = running.plus(containerCost(container), 1)
	}
	return Cost{
		Pods: 1, CPU: max(running.CPU, peak.CPU), Memory: max(running.Memory, peak.Memory), Unsized: min(running.Unsized, 1),
	}
}

func containerCost(container *yaml.Node) Cost {
	c := Cost{CPU: requested(container, "cpu").MilliValue(), Memory: requested(container, "memory").Value()}
	if c.CPU == 0 || c.Memory == 0 {
		c.Unsized = 1
	}
	return c
}

// requested falls back on the limit, as the API server does. A value that is no quantity counts as none.
func requested(holder *yaml.Node, name string) *resource.Quantity {
	quantity, _ := resource.ParseQuantity(
		cmp.Or(manifest.Text(holder, "resources", "requests", name), manifest.Text(holder, "resources", "limits", name)))
	return &quantity
}
