package describe

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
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
	costs      costs
	images     map[string]bool
	// kinds has no namespaces or names. crds is the names of those that are installed.
	kinds                           map[manifest.ID]bool
	crds                            map[string]bool
	storageClasses, priorityClasses map[string]bool
	secretStores                    map[string]bool
}

func newInventory(plan *render.Plan) *inventory {
	s := &inventory{
		plan: plan, namespaces: map[string]*fleet.ResolvedNamespace{},
		costs: costs{}, images: map[string]bool{}, kinds: map[manifest.ID]bool{},
		crds: map[string]bool{}, storageClasses: map[string]bool{},
		priorityClasses: map[string]bool{}, secretStores: map[string]bool{},
	}
	for namespace := range plan.Fleet.Namespaces() {
		s.namespaces[namespace.Name] = namespace
	}
	return s
}

// add returns the number of the unit's objects.
func (s *inventory) add(unit *manifest.Unit) int {
	count := 0
	for _, component := range unit.Components {
		for _, object := range component.Objects {
			s.addObject(component.Name, object)
			count++
		}
	}
	return count
}

func (s *inventory) addObject(component string, object *yaml.RNode) {
	id, spec := manifest.IDOf(object), manifest.Get(object.YNode(), "spec")
	s.kinds[manifest.ID{Group: id.Group, Kind: id.Kind}] = true
	for _, image := range operator.Images(object) {
		s.images[image] = true
	}
	switch id.Kind {
	case "CustomResourceDefinition":
		s.crds[id.Name] = true
	case "ExternalSecret":
		manifest.Walk(spec, func(node *yaml.Node) {
			if store := cmp.Or(manifest.Get(node, "secretStoreRef"), manifest.Get(node, "storeRef")); store != nil {
				s.secretStores[cmp.Or(manifest.Text(store, "kind"), "SecretStore")+" "+manifest.Text(store, "name")] = true
			}
		})
	case "Deployment", "StatefulSet":
		s.addWorkload(s.costOwner(component, id.Namespace), spec)
	}
}

// costOwner names the release or the etcd that a workload belongs to.
func (s *inventory) costOwner(component, namespaceName string) string {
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

// cost is what some pods request: millicores, bytes of memory and bytes of volumes.
type cost struct {
	pods, cpu, memory, storage int64
	// unsized is the pods with a container that requests no CPU or no memory.
	unsized int64
}

type costs map[string]cost

func (c cost) plus(other cost, times int64) cost {
	return cost{
		pods: c.pods + other.pods*times, cpu: c.cpu + other.cpu*times, memory: c.memory + other.memory*times,
		storage: c.storage + other.storage*times, unsized: c.unsized + other.unsized*times,
	}
}

func (s *inventory) addWorkload(costOwner string, spec *yaml.Node) {
	pod := manifest.Get(spec, "template", "spec")
	each := podCost(pod)
	for _, claim := range manifest.Items(spec, "volumeClaimTemplates") {
		each.storage += requested(manifest.Get(claim, "spec"), "storage").Value()
		s.storageClasses[manifest.Text(claim, "spec", "storageClassName")] = true
	}
	if class := manifest.Text(pod, "priorityClassName"); class != "" && !strings.HasPrefix(class, "system-") {
		s.priorityClasses[class] = true
	}
	replicas, err := strconv.ParseInt(manifest.Text(spec, "replicas"), 10, 32)
	if err != nil {
		replicas = 1
	}
	s.costs[costOwner] = s.costs[costOwner].plus(each, replicas)
}

// podCost follows the scheduler: an init container runs alone, beside the sidecars that started before it.
func podCost(pod *yaml.Node) cost {
	var running, peak cost
	for _, container := range manifest.Items(pod, "initContainers") {
		during := running.plus(containerCost(container), 1)
		peak.cpu, peak.memory = max(peak.cpu, during.cpu), max(peak.memory, during.memory)
		if manifest.Text(container, "restartPolicy") == "Always" {
			running = during
		}
	}
	for _, container := range manifest.Items(pod, "containers") {
		running = running.plus(containerCost(container), 1)
	}
	return cost{
		pods: 1, cpu: max(running.cpu, peak.cpu), memory: max(running.memory, peak.memory), unsized: min(running.unsized, 1),
	}
}

func containerCost(container *yaml.Node) cost {
	c := cost{cpu: requested(container, "cpu").MilliValue(), memory: requested(container, "memory").Value()}
	if c.cpu == 0 || c.memory == 0 {
		c.unsized = 1
	}
	return c
}

// requested falls back on the limit, as the API server does. A value that is no quantity counts as none.
func requested(holder *yaml.Node, name string) *resource.Quantity {
	quantity, _ := resource.ParseQuantity(
		cmp.Or(manifest.Text(holder, "resources", "requests", name), manifest.Text(holder, "resources", "limits", name)))
	return &quantity
}
