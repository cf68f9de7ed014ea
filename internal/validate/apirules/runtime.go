package apirules

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

const servingRuntimeVersion = "serving.kserve.io/v1alpha1"

// servingRuntime is the one custom kind whose fields are known, since a TenantSet passes its spec through.
// KServe's own Go types would bring a cluster client.
type servingRuntime struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              *servingRuntimeSpec `json:"spec"`
	Status            struct{}            `json:"status"`
}

type servingRuntimeSpec struct {
	SupportedModelFormats []struct {
		Name       *string `json:"name"`
		Version    string  `json:"version"`
		AutoSelect bool    `json:"autoSelect"`
		Priority   *int32  `json:"priority"`
	} `json:"supportedModelFormats"`
	BuiltInAdapter struct {
		ServerType                string          `json:"serverType"`
		RuntimeManagementPort     int64           `json:"runtimeManagementPort"`
		MemBufferBytes            int64           `json:"memBufferBytes"`
		ModelLoadingTimeoutMillis int64           `json:"modelLoadingTimeoutMillis"`
		Env                       []corev1.EnvVar `json:"env"`
	} `json:"builtInAdapter"`
	StorageHelper struct {
		Disabled bool `json:"disabled"`
	} `json:"storageHelper"`
	Disabled         bool                          `json:"disabled"`
	MultiModel       bool                          `json:"multiModel"`
	Replicas         int64                         `json:"replicas"`
	ProtocolVersions []string                      `json:"protocolVersions"`
	GRPCEndpoint     string                        `json:"grpcEndpoint"`
	GRPCDataEndpoint string                        `json:"grpcDataEndpoint"`
	HTTPDataEndpoint string                        `json:"httpDataEndpoint"`
	Labels           map[string]string             `json:"labels"`
	Annotations      map[string]string             `json:"annotations"`
	Containers       []corev1.Container            `json:"containers"`
	Volumes          []corev1.Volume               `json:"volumes"`
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets"`
	NodeSelector     map[string]string             `json:"nodeSelector"`
	Tolerations      []corev1.Toleration           `json:"tolerations"`
	Affinity         *corev1.Affinity              `json:"affinity"`

	// Only KServe's CRD has these, and a cluster may have that in place of ModelMesh's.
	HostIPC    bool            `json:"hostIPC"`
	WorkerSpec json.RawMessage `json:"workerSpec"`
}

// servingRuntime refuses what the CRD's schema does. What is wrong only in the pods that the
// operator makes of the runtime is a warning, since the API server stores the runtime itself.
func (c *checker) servingRuntime(at *diag.Path, spec *servingRuntimeSpec) {
	c.required(at.Child("containers"), spec.Containers != nil)
	for at, entry := range each(at.Child("supportedModelFormats"), spec.SupportedModelFormats) {
		c.required(at.Child("name"), entry.Name != nil)
		atLeast(c, at.Child("priority"), entry.Priority, 1)
	}
	for at, variable := range each(at.Child("builtInAdapter", "env"), spec.BuiltInAdapter.Env) {
		c.required(at.Child("name"), variable.Name != "")
	}
	for at, volume := range each(at.Child("volumes"), spec.Volumes) {
		c.required(at.Child("name"), volume.Name != "")
	}
	var pods checker
	for at, container := range each(at.Child("containers"), spec.Containers) {
		c.required(at.Child("name"), container.Name != "")
		for at, variable := range each(at.Child("env"), container.Env) {
			c.required(at.Child("name"), variable.Name != "")
		}
		pods.resources(at.Child("resources"), container.Resources)
	}
	pods.labels(at.Child("nodeSelector"), spec.NodeSelector)
	pods.scheduling(at, spec.Tolerations, spec.Affinity)
	for _, problem := range pods.Problems {
		c.Warn(problem.At, problem.Remedy, "%s, so the runtime's pods would be refused", problem.Message)
	}
}

// runtimeQuantities finds spaces around an amount, which the Go type trims and the CRD's pattern refuses.
func (c *checker) runtimeQuantities(at *diag.Path, object *yaml.Node) {
	for i, container := range manifest.Items(object, "spec", "containers") {
		for _, side := range []string{"requests", "limits"} {
			for name, amount := range manifest.Fields(container, "resources", side) {
				if strings.TrimSpace(amount.Value) != amount.Value {
					c.Fail(at.Child("spec", "containers").Index(i).Child("resources", side, name), "remove the space",
						"%.80q is not a quantity", amount.Value)
				}
			}
		}
	}
}
