package audit

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/manifest"
)

// Kinds returns what to list in a running cluster, so that the findings are those of a dump of every kind.
// A rule that begins to read another kind must add it here.
func Kinds() (kinds []schema.GroupKind) {
	byGroup := map[string]string{
		"": "Namespace Service ServiceAccount Secret ConfigMap LimitRange ResourceQuota Pod ReplicationController",
		"admissionregistration.k8s.io": "ValidatingWebhookConfiguration MutatingWebhookConfiguration " +
			"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
		"apiextensions.k8s.io":      "CustomResourceDefinition",
		"apiregistration.k8s.io":    "APIService",
		"apps":                      "Deployment StatefulSet DaemonSet ReplicaSet",
		"apps.openshift.io":         "DeploymentConfig",
		"argoproj.io":               "Rollout",
		"batch":                     "Job CronJob",
		"bitnami.com":               "SealedSecret",
		"capsule.clastix.io":        "Tenant TenantOwner GlobalTenantResource",
		"cert-manager.io":           "Certificate ClusterIssuer",
		"cilium.io":                 "CiliumNetworkPolicy",
		"external-secrets.io":       "ExternalSecret",
		"gateway.networking.k8s.io": "HTTPRoute GRPCRoute",
		"k8s.ovn.org":               "EgressFirewall",
		"kubeflow.org":              "Profile Notebook",
		"kyverno.io":                "ClusterPolicy Policy",
		"machinelearning.seldon.io": "SeldonDeployment",
		"networking.istio.io":       "Sidecar VirtualService",
		"networking.k8s.io":         "NetworkPolicy Ingress",
		"rbac.authorization.k8s.io": "Role RoleBinding ClusterRole ClusterRoleBinding",
		"route.openshift.io":        "Route",
		"security.istio.io":         "AuthorizationPolicy PeerAuthentication",
		"serving.knative.dev":       "Service",
		"serving.kserve.io":         "ServingRuntime InferenceService LLMInferenceService LLMInferenceServiceConfig",
	}
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		for kind := range strings.FieldsSeq(byGroup[group]) {
			kinds = append(kinds, schema.GroupKind{Group: group, Kind: kind})
		}
	}
	return kinds
}

// KindsDefinedIn returns the further kinds to list, which only a cluster's CRDs name: its network plugin's policies.
func KindsDefinedIn(documents []manifest.Document) (kinds []schema.GroupKind) {
	known := Kinds()
	for _, document := range documents {
		spec := manifest.Get(document.Object.YNode(), "spec")
		kind := schema.GroupKind{Group: manifest.Text(spec, "group"), Kind: manifest.Text(spec, "names", "kind")}
		if manifest.IDOf(document.Object).Group == "apiextensions.k8s.io" &&
			strings.HasSuffix(kind.Kind, "NetworkPolicy") && !slices.Contains(known, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
