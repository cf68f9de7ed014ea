package importer

import "k8s.io/apimachinery/pkg/runtime/schema"

// Kinds returns what Import reads, and so what to list in a running cluster.
func Kinds() (kinds []schema.GroupKind) {
	add := func(group string, names ...string) {
		for _, name := range names {
			kinds = append(kinds, schema.GroupKind{Group: group, Kind: name})
		}
	}
	add("", "Namespace", "ConfigMap", "Secret", "ResourceQuota")
	add("admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
	add("apps", "Deployment")
	add("kubeflow.org", "Profile")
	add("networking.k8s.io", "NetworkPolicy")
	add("rbac.authorization.k8s.io", "RoleBinding", "ClusterRoleBinding")
	add("security.istio.io", "AuthorizationPolicy")
	add(olmGroup, "Subscription", "ClusterServiceVersion")
	add(seldonGroup, "SeldonDeployment")
	add(servingGroup, "ClusterServingRuntime", "InferenceService", "Predictor")
	return kinds
}
