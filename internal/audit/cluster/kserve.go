package cluster

import (
	"maps"

	"tenantset.dev/tenantset/internal/manifest"
)

// unmeshedModelPods are the pods that KServe makes from InferenceServices which refuse a sidecar. No manifest shows them.
func unmeshedModelPods(namespace *Namespace) []Pod {
	const inject = "sidecar.istio.io/inject"
	var pods []Pod
	for _, service := range namespace.Of(InferenceServices) {
		for _, component := range [...]string{"predictor", "transformer", "explainer"} {
			spec := manifest.Get(service.Node, "spec", component)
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
