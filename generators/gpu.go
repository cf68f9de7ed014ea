package generators

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Kueue shares the pools: a pool is a ResourceFlavor, a tenant a ClusterQueue, and the set their cohort.
// A ResourceQuota in each namespace is the limit that holds without Kueue.

type flavorSpec struct {
	NodeLabels  map[string]string   `json:"nodeLabels,omitempty"`
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

type cohortSpec struct {
	ResourceGroups []resourceGroup `json:"resourceGroups,omitempty"`
}

type clusterQueueSpec struct {
	CohortName string `json:"cohortName"`
	// NamespaceSelector selects no namespace if it is left out.
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
	Preemption        struct {
		ReclaimWithinCohort string `json:"reclaimWithinCohort"`
	} `json:"preemption"`
	FlavorFungibility struct {
		WhenCanBorrow string `json:"whenCanBorrow"`
	} `json:"flavorFungibility"`
	ResourceGroups []resourceGroup `json:"resourceGroups"`
}

type localQueueSpec struct {
	ClusterQueue string `json:"clusterQueue"`
	StopPolicy   string `json:"stopPolicy,omitempty"`
}

// resourceGroup is some resources, and the flavors that Kueue tries for them, in order.
type resourceGroup struct {
	CoveredResources []corev1.ResourceName `json:"coveredResources"`
	Flavors          []flavorQuotas        `json:"flavors"`
}

type flavorQuotas struct {
	Name      string       `json:"name"`
	Resources []queueQuota `json:"resources"`
}

type queueQuota struct {
	Name           corev1.ResourceName `json:"name"`
	NominalQuota   *resource.Quantity  `json:"nominalQuota"`
	BorrowingLimit *resource.Quantity  `json:"borrowingLimit,omitempty"`
	LendingLimit   *resource.Quantity  `json:"lendingLimit,omitempty"`
}

func kueueObject(kind string, meta metav1.ObjectMeta, spec any) *yaml.RNode {
	return kinds.CustomObject(manifest.KueueGroup+"/v1beta2", kind, meta, spec)
}

// cohortName is also that of the flavor for what is no GPU.
func cohortName(resolved *fleet.Fleet) string { return "tenantset-" + resolved.Name }

// nameInCohort names a pool's flavor or a tenant's queue.
func nameInCohort(resolved *fleet.Fleet, name string) string {
	return cohortName(resolved) + "." + name
}

func quantity(count int64) *resource.Quantity { return resource.NewQuantity(count, resource.DecimalSI) }

// sharedGPUObjects returns the flavors, and the Cohort, which holds the GPUs that are guaranteed to nobody.
func sharedGPUObjects(resolved *fleet.Fleet) []*yaml.RNode {
	if len(resolved.GPUPools) == 0 {
		return nil
	}
	meta := metav1.ObjectMeta{Name: cohortName(resolved)}
	objects := []*yaml.RNode{kueueObject("ResourceFlavor", meta, flavorSpec{})}
	var spare []resourceGroup
	for _, pool := range resolved.GPUPools {
		flavor := nameInCohort(resolved, pool.Name)
		objects = append(objects,
			kueueObject("ResourceFlavor", metav1.ObjectMeta{Name: flavor}, flavorSpec{pool.NodeLabels, pool.Tolerations}))
		if pool.Size != nil {
			spare = withFlavor(spare, flavor,
				queueQuota{Name: pool.Resource, NominalQuota: quantity(pool.Total() - pool.Guaranteed)})
		}
	}
	return append(objects, kueueObject("Cohort", meta, cohortSpec{spare}))
}

// withFlavor adds a flavor to the group of its resource.
func withFlavor(groups []resourceGroup, flavor string, quota queueQuota) []resourceGroup {
	i := slices.IndexFunc(groups, func(group resourceGroup) bool { return group.CoveredResources[0] == quota.Name })
	if i < 0 {
		i, groups = len(groups), append(groups, resourceGroup{CoveredResources: []corev1.ResourceName{quota.Name}})
	}
	groups[i].Flavors = append(groups[i].Flavors, flavorQuotas{flavor, []queueQuota{quota}})
	return groups
}

// clusterQueues returns a queue even for a tenant without GPUs. Kueue can reclaim those that it still holds only
// from a queue that exists, and an empty one replaces the old where nothing prunes.
func clusterQueues(resolved *fleet.Fleet, tenant *fleet.ResolvedTenant) []*yaml.RNode {
	if len(resolved.GPUPools) == 0 {
		return nil
	}
	retired := len(tenant.Namespaces) > 0 && isRetired(tenant, nil)
	queues := []*yaml.RNode{clusterQueue(resolved, tenant.Name, tenant.UnretiredNamespaceNames(), tenant.GPUs)}
	if retired {
		// Kueue frees a StatefulSet's GPUs only when it sees its next pod, which the ceiling refuses. Outside the
		// cohort, what it still counts for the tenant keeps no other waiting.
		queues[0] = kueueObject("ClusterQueue", metav1.ObjectMeta{Name: nameInCohort(resolved, tenant.Name)}, struct{}{})
	}
	// Nothing prunes the former unit, whose queue would go on lending GPUs that now belong to this one.
	if tenant.RenamedFrom != "" {
		queues = append(queues, clusterQueue(resolved, tenant.RenamedFrom, nil, nil))
	}
	if retired {
		preventPruning(queues...)
	}
	return queues
}

func clusterQueue(resolved *fleet.Fleet, tenant string, namespaces []string, quotas []fleet.GPUQuota) *yaml.RNode {
	spec := clusterQueueSpec{CohortName: cohortName(resolved)}
	if len(namespaces) > 0 {
		spec.NamespaceSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: namespaces},
		}}
	}
	// By default Kueue takes nothing back, and borrows from one pool while the guarantee in the next is idle.
	spec.Preemption.ReclaimWithinCohort, spec.FlavorFungibility.WhenCanBorrow = "Any", "TryNextFlavor"
	for _, quota := range quotas {
		spec.ResourceGroups = withFlavor(spec.ResourceGroups, nameInCohort(resolved, quota.Pool.Name), queueQuota{
			Name: quota.Pool.Resource, NominalQuota: quantity(quota.Guaranteed),
			BorrowingLimit: quantity(quota.Max - quota.Guaranteed),
		})
	}
	spec.ResourceGroups = append(spec.ResourceGroups, unlimitedResources(resolved))
	return kueueObject("ClusterQueue", metav1.ObjectMeta{Name: nameInCohort(resolved, tenant)}, spec)
}

// unlimitedResources leaves CPU, memory and disk to `quota`. Kueue admits no pod that requests what its queue does not
// list, so the queue lists more than any tenant can use. It lends none, or the cohort's sum could overflow.
func unlimitedResources(resolved *fleet.Fleet) resourceGroup {
	group := resourceGroup{CoveredResources: []corev1.ResourceName{
		corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, "hugepages-2Mi", "hugepages-1Gi",
	}}
	flavor := flavorQuotas{Name: cohortName(resolved)}
	for _, name := range group.CoveredResources {
		amount := resource.NewQuantity(1<<60, resource.BinarySI)
		if name == corev1.ResourceCPU {
			amount = resource.NewScaledQuantity(1, resource.Giga)
		}
		flavor.Resources = append(flavor.Resources, queueQuota{Name: name, NominalQuota: amount, LendingLimit: quantity(0)})
	}
	group.Flavors = []flavorQuotas{flavor}
	return group
}

// gpuObjects returns a namespace's ceiling, and its LocalQueue if it has one.
func gpuObjects(s namespaceScope) []*yaml.RNode {
	if len(s.fleet.GPUPools) == 0 {
		return nil
	}
	hard := corev1.ResourceList{}
	for _, name := range s.fleet.GPUResources() {
		hard[corev1.DefaultResourceRequestsPrefix+name] = *quantity(s.namespace.GPUCeiling(name))
	}
	ceiling := kinds.Object(&corev1.ResourceQuota{
		ObjectMeta: s.meta(manifest.GPUCeilingName), Spec: corev1.ResourceQuotaSpec{Hard: hard},
	})
	objects := []*yaml.RNode{ceiling}
	if s.namespace.HasGPUQueue() {
		objects = append(objects, localQueue(s))
	}
	// The tenant's own workloads outlive its entry.
	if s.namespace.State == v1alpha1.Retired {
		preventPruning(objects...)
	}
	return objects
}

// localQueue has one name everywhere, so that workloads keep their label through a rename or a move. Its ClusterQueue
// cannot be changed, so it must then be made anew. Argo CD's annotation for that is of no use: the server-side diff
// fails first. Package fleet warns of that.
func localQueue(s namespaceScope) *yaml.RNode {
	spec := localQueueSpec{ClusterQueue: nameInCohort(s.fleet, s.namespace.Tenant.Name)}
	if s.namespace.State == v1alpha1.Retired {
		spec.StopPolicy = "HoldAndDrain"
	}
	queue := kueueObject("LocalQueue", s.meta(manifest.GPUQueueName), spec)
	manifest.PutAnnotation(queue, fluxGroup+"/force", "enabled")
	return queue
}

// queueReading lets a tenant's people see why a pod waits.
func queueReading(resolved *fleet.Fleet) []rbacv1.PolicyRule {
	if len(resolved.GPUPools) == 0 {
		return nil
	}
	return []rbacv1.PolicyRule{{
		APIGroups: []string{manifest.KueueGroup}, Resources: []string{"localqueues", "workloads"},
		Verbs: []string{"get", "list", "watch"},
	}}
}
