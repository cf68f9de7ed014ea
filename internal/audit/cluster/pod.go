package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Sidecar says whether a pod has an Istio proxy.
type Sidecar int

// The zero value leaves it to the labels of the pod and its namespace, as Istio's injector does.
const (
	SidecarByLabels Sidecar = iota
	SidecarPresent
	SidecarAbsent
)

// Pod is a pod of the input, or a synthetic one that stands for pods which no manifest shows.
type Pod struct {
	// Namespace is empty for a caller that is no pod, such as the API server.
	Namespace           string
	Labels, Annotations map[string]string
	// ServiceAccount defaults to "default".
	ServiceAccount string
	Sidecar        Sidecar
	// Gateway marks an Istio gateway: AuthorizationPolicies apply to it, and PeerAuthentications do not.
	Gateway     bool
	HostNetwork bool
	// IP is empty where it is not known, which leaves rules on addresses undecided.
	IP    string
	Ports []Port
	// Object is the workload, or what a controller makes the pod from. It may be nil.
	Object *Object
	// Spec is the workload's pod spec, and nil for a synthetic pod.
	Spec *yaml.Node
}

// Port is a container's port.
type Port struct {
	Name   string
	Number int
}

// Account returns the pod's ServiceAccount.
func (p Pod) Account() string { return cmp.Or(p.ServiceAccount, "default") }

// PortNumber resolves a port given by number or by name. It returns 0 for a name that the pod lacks.
func (p Pod) PortNumber(port string) int {
	if i := slices.IndexFunc(p.Ports, func(declared Port) bool { return declared.Name == port }); i >= 0 {
		return p.Ports[i].Number
	}
	number, _ := strconv.Atoi(port)
	return number
}

// String names the pod in a sentence.
func (p Pod) String() string {
	switch {
	case p.Namespace == "":
		return "a caller that is not a pod"
	case p.Object != nil && p.Object.Kind == "Pod":
		return p.Object.String()
	case p.Object != nil:
		return "the pods of " + p.Object.String()
	case len(p.Labels) > 0:
		return "pods labelled " + labels.Set(p.Labels).String() + " in " + p.Namespace
	}
	return "any pod in " + p.Namespace
}

// Containers returns the pod's containers, init containers last.
func (p Pod) Containers() []*yaml.Node {
	return slices.Concat(manifest.Items(p.Spec, "containers"), manifest.Items(p.Spec, "initContainers"))
}

func (x *Index) podsOf(namespace *Namespace) []Pod {
	var pods []Pod
	for _, object := range namespace.Objects {
		if template := podTemplate(object); template != nil {
			pods = append(pods, newPod(object, template))
		}
	}
	return slices.Concat(pods, x.runtimePods(namespace), unmeshedModelPods(namespace))
}

func podTemplate(object *Object) *yaml.Node {
	switch object.Group + "/" + object.Kind {
	case "/Pod":
		return object.Node
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "apps/ReplicaSet", "batch/Job", "/ReplicationController",
		"apps.openshift.io/DeploymentConfig", "argoproj.io/Rollout", "kubeflow.org/Notebook":
		return object.Get("spec", "template")
	case "batch/CronJob":
		return object.Get("spec", "jobTemplate", "spec", "template")
	}
	return nil
}

func newPod(object *Object, template *yaml.Node) Pod {
	spec := cmp.Or(manifest.Get(template, "spec"), manifest.Map())
	pod := Pod{
		Namespace:      object.Namespace,
		Labels:         manifest.TextMap(template, "metadata", "labels"),
		Annotations:    manifest.TextMap(template, "metadata", "annotations"),
		ServiceAccount: cmp.Or(manifest.Text(spec, "serviceAccountName"), manifest.Text(spec, "serviceAccount")),
		HostNetwork:    IsTrue(manifest.Text(spec, "hostNetwork")),
		IP:             manifest.Text(template, "status", "podIP"),
		Object:         object,
		Spec:           spec,
	}
	if object.Kind == "Pod" && object.Live {
		pod.Sidecar = SidecarAbsent // it is running, so an injected sidecar would be among its containers
	}
	for _, container := range pod.Containers() {
		if manifest.Text(container, "name") == "istio-proxy" {
			pod.Sidecar = SidecarPresent
			pod.Gateway = pod.Annotations["inject.istio.io/templates"] == "gateway" ||
				slices.Contains(manifest.Texts(container, "args"), "router")
		}
		for _, port := range manifest.Items(container, "ports") {
			if number, err := strconv.Atoi(manifest.Text(port, "containerPort")); err == nil {
				pod.Ports = append(pod.Ports, Port{manifest.Text(port, "name"), number})
			}
		}
	}
	return pod
}

// IsTrue reports whether kubectl, which reads YAML 1.1, takes a scalar as true.
func IsTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(text))
}

// Backends returns the pods that a Service selects.
func (x *Index) Backends(service *Object) []Pod {
	pods := slices.Clone(x.Namespace(service.Namespace).Pods)
	return slices.DeleteFunc(pods, func(pod Pod) bool { return !pod.IsBackendOf(service) })
}

// IsBackendOf reports whether a Service of the pod's namespace selects it.
func (p Pod) IsBackendOf(service *Object) bool {
	selector := labels.ValidatedSetSelector(manifest.TextMap(service.Node, "spec", "selector"))
	return !selector.Empty() && selector.Matches(labels.Set(p.Labels))
}

// TargetPort returns the port of the pod that one of a Service's ports leads to, or 0.
func (p Pod) TargetPort(servicePort *yaml.Node) int {
	return p.PortNumber(cmp.Or(manifest.Text(servicePort, "targetPort"), manifest.Text(servicePort, "port")))
}

// Workload returns a pod of the workload of that name, or else of the Service.
func (x *Index) Workload(namespace, name string) (Pod, bool) {
	pods := x.Namespace(namespace).Pods
	i := slices.IndexFunc(pods, func(pod Pod) bool { return pod.Object.Name == name })
	if service := x.Get(Services, namespace, name); i < 0 && service != nil {
		i = slices.IndexFunc(pods, func(pod Pod) bool { return pod.IsBackendOf(service) })
	}
	if i < 0 {
		return Pod{}, false
	}
	return pods[i], true
}
