package status

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	admissionGroup   = "admissionregistration.k8s.io"
	argoGroup        = "argoproj.io"
	certManagerGroup = "cert-manager.io"
	fluxGroup        = "kustomize.toolkit.fluxcd.io"
	fluxSourceGroup  = "source.toolkit.fluxcd.io"
	istioGroup       = "security.istio.io"
	kueueGroup       = "kueue.x-k8s.io"
	rbacGroup        = "rbac.authorization.k8s.io"
	secretsGroup     = "external-secrets.io"
)

// The kinds that the checks name.
var (
	applications        = schema.GroupKind{Group: argoGroup, Kind: "Application"}
	certificateRequests = schema.GroupKind{Group: certManagerGroup, Kind: "CertificateRequest"}
	certificates        = schema.GroupKind{Group: certManagerGroup, Kind: "Certificate"}
	claims              = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	clusterRoleBindings = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
	clusterRoles        = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRole"}
	configMaps          = schema.GroupKind{Kind: "ConfigMap"}
	crds                = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	cronJobs            = schema.GroupKind{Group: "batch", Kind: "CronJob"}
	daemonSets          = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	deployments         = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	endpointSlices      = schema.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	events              = schema.GroupKind{Kind: "Event"}
	externalSecrets     = schema.GroupKind{Group: secretsGroup, Kind: "ExternalSecret"}
	jobs                = schema.GroupKind{Group: "batch", Kind: "Job"}
	kustomizations      = schema.GroupKind{Group: fluxGroup, Kind: "Kustomization"}
	mutatingWebhooks    = schema.GroupKind{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"}
	namespaces          = schema.GroupKind{Kind: "Namespace"}
	pods                = schema.GroupKind{Kind: "Pod"}
	priorityClasses     = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	roleBindings        = schema.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	roles               = schema.GroupKind{Group: rbacGroup, Kind: "Role"}
	secrets             = schema.GroupKind{Kind: "Secret"}
	services            = schema.GroupKind{Kind: "Service"}
	statefulSets        = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	storageClasses      = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	validatingWebhooks  = schema.GroupKind{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"}
)

func kindOf(id manifest.ID) schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

func idOf(kind schema.GroupKind, namespace, name string) manifest.ID {
	return manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// generatedKinds returns the kinds that tenantset makes, and those that operators' installs usually have. They are
// searched for left-over objects even if the output has none of them any more.
func generatedKinds() []schema.GroupKind {
	byGroup := map[string]string{
		"": "Namespace ResourceQuota LimitRange ConfigMap Secret Service ServiceAccount PersistentVolumeClaim",
		admissionGroup: "ValidatingWebhookConfiguration MutatingWebhookConfiguration " +
			"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
		crds.Group:            crds.Kind,
		"apps":                "Deployment StatefulSet DaemonSet",
		argoGroup:             "AppProject Application ApplicationSet",
		"batch":               "Job CronJob",
		certManagerGroup:      "Certificate Issuer ClusterIssuer",
		"cilium.io":           "CiliumNetworkPolicy",
		fluxGroup:             "Kustomization",
		fluxSourceGroup:       "GitRepository",
		istioGroup:            "AuthorizationPolicy PeerAuthentication",
		"k8s.ovn.org":         "EgressFirewall",
		kueueGroup:            "ResourceFlavor Cohort ClusterQueue LocalQueue",
		"networking.k8s.io":   "NetworkPolicy",
		"policy":              "PodDisruptionBudget",
		priorityClasses.Group: priorityClasses.Kind,
		rbacGroup:             "Role RoleBinding ClusterRole ClusterRoleBinding",
		secretsGroup:          "ExternalSecret",
		"serving.kserve.io":   "ServingRuntime",
	}
	var all []schema.GroupKind
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		for kind := range strings.FieldsSeq(byGroup[group]) {
			all = append(all, schema.GroupKind{Group: group, Kind: kind})
		}
	}
	return all
}
