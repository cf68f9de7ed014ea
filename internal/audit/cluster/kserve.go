package cluster

import (
	"cmp"
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// unmeshedModelPods are the pods that KServe makes from InferenceServices which turn the sidecar off.
func unmeshedModelPods(namespace *Namespace) []Pod {
	const inject = "sidecar.istio.io/inject"
	var pods []Pod
	for _, service := range namespace.Of(InferenceServices) {
		for _, component := range [...]string{"predictor", "transformer", "explainer"} {
			spec := service.Get("spec", component)
			if spec == nil || service.Annotation("serving.kserve.io/deploymentMode") == "ModelMesh" {
				continue
			}
			merged := func(field string) map[string]string {
				values := map[string]string{}
				maps.Copy(values, manifest.TextMap(service.Node, "metadata", field))
				maps.Copy(values, manifest.TextMap(spec, field))
				return values
			}
			pod := Pod{Namespace: namespace.Name, Labels: merged("labels"), Annotations: merged("annotations"), Object: service}
			pod.Labels["component"], pod.Labels["serving.kserve.io/inferenceservice"] = component, service.Name
			if pod.Labels[inject] == "false" || pod.Annotations[inject] == "false" {
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

// runtimePods are the pods that ModelMesh makes from ServingRuntimes. No manifest
// shows them, and they are the ones with an unauthenticated port.
func (x *Index) runtimePods(namespace *Namespace) []Pod {
	var pods []Pod
	for _, runtime := range namespace.Of(ServingRuntimes) {
		if IsTrue(runtime.Text("spec", "multiModel")) {
			pods = append(pods, newRuntimePod(runtime, x.modelMeshConfig(namespace.Name)))
		}
	}
	return pods
}

func newRuntimePod(runtime *Object, config *yaml.Node) Pod {
	pod := Pod{
		Namespace:      runtime.Namespace,
		Labels:         manifest.TextMap(config, "runtimePodLabels"),
		Annotations:    map[string]string{},
		ServiceAccount: manifest.Text(config, "serviceAccountName"),
		Ports:          []Port{{"grpc", 8033}, {"http", 8008}, {"prometheus", 2112}, {"", 8080}},
		Object:         runtime,
	}
	for key, value := range manifest.Fields(config, "runtimePodAnnotations") {
		pod.Annotations[strings.ToLower(key)] = value.Value // as the controller's config reader does
	}
	maps.Copy(pod.Annotations, manifest.TextMap(runtime.Node, "spec", "annotations"))
	maps.Copy(pod.Labels, manifest.TextMap(runtime.Node, "spec", "labels"))
	service := cmp.Or(manifest.Text(config, "inferenceServiceName"), "modelmesh-serving")
	pod.Labels["modelmesh-service"], pod.Labels["name"] = service, service+"-"+runtime.Name
	for _, key := range [...]string{"instance", "managed-by", "name"} {
		pod.Labels["app.kubernetes.io/"+key] = "modelmesh-controller"
	}
	return pod
}

// modelMeshConfig returns a namespace's own configuration of ModelMesh, merged over the defaults.
func (x *Index) modelMeshConfig(namespace string) *yaml.Node {
	texts := [2]string{
		x.ConfigMapText(namespace, "model-serving-config-defaults", "config-defaults.yaml"),
		x.ConfigMapText(namespace, "model-serving-config", "config.yaml"),
	}
	if x.modelMeshConfigs[texts] == nil {
		config := manifest.Map()
		for _, text := range texts {
			if layer, err := manifest.ParseValue(text); err == nil && layer != nil {
				config = manifest.Merge(config, layer)
			}
		}
		x.modelMeshConfigs[texts] = config
	}
	return x.modelMeshConfigs[texts]
}
