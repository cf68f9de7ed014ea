package validate

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

// usage is what a namespace's objects count against the keys of one quota, as the API server's evaluators count it.
type usage struct {
	hard corev1.ResourceList
	used corev1.ResourceList
	// users is the objects that count against each key, and unsized a container that gives no amount for it.
	users   map[corev1.ResourceName][]manifest.ID
	unsized map[corev1.ResourceName]string
	// defaults is what the namespace's LimitRanges give a container.
	defaults corev1.ResourceRequirements
	// countsObjects says that a key counts objects other than pods. Most quotas have none, and need less work.
	countsObjects bool
	// countsLimits says the same of the containers' limits.
	countsLimits bool
}

func usageOf(hard corev1.ResourceList, objects []*yaml.RNode) *usage {
	u := &usage{
		hard: hard, used: corev1.ResourceList{},
		users: map[corev1.ResourceName][]manifest.ID{}, unsized: map[corev1.ResourceName]string{},
	}
	for key := range hard {
		u.countsLimits = u.countsLimits || strings.HasPrefix(string(key), "limits.")
		u.countsObjects = u.countsObjects || strings.HasPrefix(string(key), "count/") ||
			key != corev1.ResourcePods && slices.Contains(apirules.CountedResources(), string(key))
	}
	for _, object := range objects {
		if manifest.Text(object.YNode(), "kind") == "LimitRange" {
			u.readDefaults(object)
		}
	}
	secrets := map[string]bool{}
	for _, object := range objects {
		if !u.countsObjects && !takesRoom(manifest.Text(object.YNode(), "kind")) {
			continue
		}
		id, spec := manifest.IDOf(object), manifest.Get(object.YNode(), "spec")
		// A Secret may be ours and have cert-manager or External Secrets add to it.
		if name := secretMadeBy(id, spec); name != "" && !secrets[name] {
			secrets[name] = true
			u.count(id, "secrets", 1)
		}
		if id.Kind != "Secret" && id.Kind != "Pod" && u.countsObjects {
			u.count(id, strings.TrimSuffix(kinds.Plural(id.Kind)+"."+id.Group, "."), 1)
		}
		u.addContent(id, object, spec)
	}
	// Kubernetes puts these two into every namespace.
	u.count(manifest.ID{Kind: "ConfigMap", Name: "kube-root-ca.crt"}, "configmaps", 1)
	u.count(manifest.ID{Kind: "ServiceAccount", Name: "default"}, "serviceaccounts", 1)
	return u
}

// takesRoom reports a kind that has pods or volumes.
func takesRoom(kind string) bool {
	switch kind {
	case "Deployment", "StatefulSet", "Pod", "ReplicaSet", "DaemonSet", "Job", "CronJob", "PersistentVolumeClaim":
		return true
	}
	return false
}

func secretMadeBy(id manifest.ID, spec *yaml.Node) string {
	switch id.Kind {
	case "Secret":
		return id.Name
	case "Certificate":
		return manifest.Text(spec, "secretName")
	case "ExternalSecret":
		return cmp.Or(manifest.Text(spec, "target", "name"), id.Name)
	}
	return ""
}

func (u *usage) addContent(id manifest.ID, object *yaml.RNode, spec *yaml.Node) {
	switch kinds.Of(object) {
	case "Service":
		kind := corev1.ServiceType(manifest.Text(spec, "type"))
		if kind == corev1.ServiceTypeLoadBalancer {
			u.count(id, "services.loadbalancers", 1)
		}
		if kind == corev1.ServiceTypeNodePort ||
			kind == corev1.ServiceTypeLoadBalancer && manifest.Text(spec, "allocateLoadBalancerNodePorts") != "false" {
			u.count(id, "services.nodeports", int64(len(manifest.Items(spec, "ports"))))
		}
	case "PersistentVolumeClaim":
		u.addClaims(id, spec, 1)
	case "Deployment":
		u.count(id, "replicasets.apps", 1)
		u.addPods(id, kinds.PodSpec(object), replicasOf(spec))
	case "StatefulSet":
		u.addPods(id, kinds.PodSpec(object), replicasOf(spec))
		for _, claim := range manifest.Items(spec, "volumeClaimTemplates") {
			u.count(id, "persistentvolumeclaims", replicasOf(spec))
			u.addClaims(id, manifest.Get(claim, "spec"), replicasOf(spec))
		}
	case "Pod", "ReplicaSet", "DaemonSet", "Job", "CronJob":
		u.addPods(id, kinds.PodSpec(object), replicasOf(spec))
	}
}

func replicasOf(spec *yaml.Node) int64 {
	if replicas, err := strconv.ParseInt(manifest.Text(spec, "replicas"), 10, 32); err == nil {
		return replicas
	}
	return 1
}

func (u *usage) add(id manifest.ID, key string, each resource.Quantity, times int64) {
	name := corev1.ResourceName(key)
	if _, limited := u.hard[name]; !limited || times <= 0 || each.IsZero() {
		return
	}
	total := each.DeepCopy()
	total.Mul(times)
	total.Add(u.used[name])
	u.used[name], u.users[name] = total, append(u.users[name], id)
}

func (u *usage) count(id manifest.ID, plural string, times int64) {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	if u.add(id, plural, one, times); u.countsObjects {
		u.add(id, "count/"+plural, one, times)
	}
}

func (u *usage) addClaims(id manifest.ID, spec *yaml.Node, times int64) {
	size := apirules.Quantity(manifest.Text(spec, "resources", "requests", "storage"))
	u.add(id, "requests.storage", size, times)
	if class := manifest.Text(spec, "storageClassName"); class != "" {
		u.add(id, class+".storageclass.storage.k8s.io/requests.storage", size, times)
		u.count(id, class+".storageclass.storage.k8s.io/persistentvolumeclaims", times)
	}
}

func (u *usage) addPods(id manifest.ID, spec *yaml.Node, times int64) {
	if times <= 0 {
		return
	}
	u.count(id, "pods", times)
	var pod corev1.Pod
	for _, container := range manifest.Items(spec, "containers") {
		pod.Spec.Containers = append(pod.Spec.Containers, u.sized(id, container))
	}
	for _, container := range manifest.Items(spec, "initContainers") {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, u.sized(id, container))
	}
	for name, amount := range podresource.PodRequests(&pod, podresource.PodResourcesOptions{}) {
		if u.add(id, "requests."+string(name), amount, times); !strings.Contains(string(name), "/") {
			u.add(id, string(name), amount, times)
		}
	}
	if !u.countsLimits {
		return
	}
	for name, amount := range podresource.PodLimits(&pod, podresource.PodResourcesOptions{}) {
		if !strings.Contains(string(name), "/") {
			u.add(id, "limits."+string(name), amount, times)
		}
	}
}

// sized returns a container with the amounts that it has after defaulting, and notes those that the quota misses.
func (u *usage) sized(id manifest.ID, node *yaml.Node) corev1.Container {
	limits, requests := amountsOf(node, "resources", "limits"), amountsOf(node, "resources", "requests")
	fillIn(requests, limits)
	fillIn(limits, u.defaults.Limits)
	fillIn(requests, u.defaults.Requests)
	for key := range u.hard {
		name, isLimit := strings.CutPrefix(string(key), "limits.")
		name, amounts := strings.TrimPrefix(name, "requests."), requests
		if isLimit {
			amounts = limits
		}
		if _, given := amounts[corev1.ResourceName(name)]; !given && (name == "cpu" || name == "memory") {
			u.unsized[key] = cmp.Or(u.unsized[key], "container "+manifest.Text(node, "name")+" of "+id.Kind+" "+id.Name)
		}
	}
	container := corev1.Container{Resources: corev1.ResourceRequirements{Requests: requests, Limits: limits}}
	if policy := manifest.Text(node, "restartPolicy"); policy != "" {
		container.RestartPolicy = new(corev1.ContainerRestartPolicy(policy))
	}
	return container
}

func (u *usage) readDefaults(limitRange *yaml.RNode) {
	items := manifest.Items(limitRange.YNode(), "spec", "limits")
	i := slices.IndexFunc(items, func(item *yaml.Node) bool { return manifest.Text(item, "type") == "Container" })
	if i < 0 {
		return
	}
	limits, requests := amountsOf(items[i], "default"), amountsOf(items[i], "defaultRequest")
	fillIn(limits, amountsOf(items[i], "max"))
	fillIn(requests, limits)
	fillIn(requests, amountsOf(items[i], "min"))
	fillIn(limits, u.defaults.Limits)
	fillIn(requests, u.defaults.Requests)
	u.defaults = corev1.ResourceRequirements{Limits: limits, Requests: requests}
}

func amountsOf(node *yaml.Node, path ...string) corev1.ResourceList {
	amounts := corev1.ResourceList{}
	for name, value := range manifest.Fields(node, path...) {
		amounts[corev1.ResourceName(name)] = apirules.Quantity(value.Value)
	}
	return amounts
}

func fillIn(amounts, defaults corev1.ResourceList) {
	for name, amount := range defaults {
		if _, given := amounts[name]; !given {
			amounts[name] = amount
		}
	}
}
