package cluster

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/manifest"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	capsuleGroup   = "capsule.clastix.io"
	admissionGroup = "admissionregistration.k8s.io"
)

// The kinds that audit reads.
var (
	Namespaces            = Kind{"", "Namespace"}
	Services              = Kind{"", "Service"}
	Secrets               = Kind{"", "Secret"}
	ConfigMaps            = Kind{"", "ConfigMap"}
	LimitRanges           = Kind{"", "LimitRange"}
	Roles                 = Kind{rbacGroup, "Role"}
	RoleBindings          = Kind{rbacGroup, "RoleBinding"}
	ClusterRoles          = Kind{rbacGroup, "ClusterRole"}
	ClusterRoleBindings   = Kind{rbacGroup, "ClusterRoleBinding"}
	ValidatingWebhooks    = Kind{admissionGroup, "ValidatingWebhookConfiguration"}
	MutatingWebhooks      = Kind{admissionGroup, "MutatingWebhookConfiguration"}
	AdmissionPolicies     = Kind{admissionGroup, "ValidatingAdmissionPolicy"}
	AdmissionBindings     = Kind{admissionGroup, "ValidatingAdmissionPolicyBinding"}
	CRDs                  = Kind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	APIServices           = Kind{"apiregistration.k8s.io", "APIService"}
	NetworkPolicies       = Kind{"networking.k8s.io", "NetworkPolicy"}
	CiliumPolicies        = Kind{"cilium.io", "CiliumNetworkPolicy"}
	EgressFirewalls       = Kind{"k8s.ovn.org", "EgressFirewall"}
	AuthorizationPolicies = Kind{"security.istio.io", "AuthorizationPolicy"}
	PeerAuthentications   = Kind{"security.istio.io", "PeerAuthentication"}
	Sidecars              = Kind{"networking.istio.io", "Sidecar"}
	Certificates          = Kind{"cert-manager.io", "Certificate"}
	ClusterIssuers        = Kind{"cert-manager.io", "ClusterIssuer"}
	ExternalSecrets       = Kind{"external-secrets.io", "ExternalSecret"}
	SealedSecrets         = Kind{"bitnami.com", "SealedSecret"}
	ServingRuntimes       = Kind{"serving.kserve.io", "ServingRuntime"}
	InferenceServices     = Kind{"serving.kserve.io", "InferenceService"}
	Profiles              = Kind{"kubeflow.org", "Profile"}
	CapsuleTenants        = Kind{capsuleGroup, "Tenant"}
	CapsuleOwners         = Kind{capsuleGroup, "TenantOwner"}
	CapsuleResources      = Kind{capsuleGroup, "GlobalTenantResource"}
)

// verdictKinds are those on which a verdict rests.
var verdictKinds = []Kind{
	Namespaces, Secrets, Roles, RoleBindings, ClusterRoles, ClusterRoleBindings, ValidatingWebhooks, MutatingWebhooks,
	NetworkPolicies, AuthorizationPolicies, PeerAuthentications,
}

// otherKinds are the rest that audit reads. Other groups have kinds of these names too.
var otherKinds = []Kind{
	Services, ConfigMaps, LimitRanges, AdmissionPolicies, AdmissionBindings, CRDs, APIServices, CiliumPolicies,
	EgressFirewalls, Sidecars, Certificates, ClusterIssuers, ExternalSecrets, SealedSecrets, ServingRuntimes,
	InferenceServices, Profiles, CapsuleTenants, {"", "Pod"}, {"", "ServiceAccount"}, {"apps", "Deployment"},
	{"apps", "StatefulSet"}, {"apps", "DaemonSet"}, {"apps", "ReplicaSet"}, {"batch", "Job"}, {"batch", "CronJob"},
	{"networking.k8s.io", "Ingress"}, {"networking.istio.io", "VirtualService"}, {"route.openshift.io", "Route"},
	{"gateway.networking.k8s.io", "HTTPRoute"}, {"gateway.networking.k8s.io", "GRPCRoute"},
	{"kustomize.toolkit.fluxcd.io", "Kustomization"},
	{"argoproj.io", "Application"}, {"argoproj.io", "ApplicationSet"},
}

// IsReadKind reports whether audit reads a kind of that name, in any group and any case.
func IsReadKind(name string) bool {
	hasName := func(known Kind) bool { return strings.EqualFold(known.Kind, name) }
	return slices.ContainsFunc(verdictKinds, hasName) || slices.ContainsFunc(otherKinds, hasName)
}

// isMisspelt reports what looks like a kind that audit reads, and is not quite one.
func isMisspelt(kind Kind) bool {
	for _, known := range verdictKinds {
		near := kind.Group == known.Group || kind.Group == "" || kind.Group == openShiftRBAC
		if kind != known && near && strings.EqualFold(kind.Kind, known.Kind) {
			return true
		}
	}
	for _, known := range otherKinds {
		if kind != known && kind.Group == known.Group && strings.EqualFold(kind.Kind, known.Kind) {
			return true
		}
	}
	return strings.ContainsFunc(kind.Kind, func(r rune) bool { return r > unicode.MaxASCII || r == '.' || r == ' ' })
}

// Scope says whether a kind's objects live in namespaces.
type Scope int

// The scopes.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)

// knownGroups lists the cluster-scoped kinds of the API groups whose other kinds
// are all namespaced. A CRD in the input overrides it. The generator has a table of its own,
// so that a mistake in one shows against the other.
var knownGroups = map[string]string{
	admissionGroup: `ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
		MutatingWebhookConfiguration MutatingAdmissionPolicy MutatingAdmissionPolicyBinding`,

	"":                             "Namespace Node PersistentVolume ComponentStatus",
	"apiextensions.k8s.io":         "CustomResourceDefinition",
	"apiregistration.k8s.io":       "APIService",
	"apps":                         "",
	"authentication.k8s.io":        "TokenReview SelfSubjectReview",
	"authorization.k8s.io":         "SubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview",
	"autoscaling":                  "",
	"batch":                        "",
	"certificates.k8s.io":          "CertificateSigningRequest ClusterTrustBundle",
	"coordination.k8s.io":          "",
	"discovery.k8s.io":             "",
	"events.k8s.io":                "",
	"extensions":                   "PodSecurityPolicy",
	"flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
	"networking.k8s.io":            "IngressClass IPAddress ServiceCIDR",
	"node.k8s.io":                  "RuntimeClass",
	"policy":                       "PodSecurityPolicy",
	rbacGroup:                      "ClusterRole ClusterRoleBinding",
	"resource.k8s.io":              "DeviceClass ResourceSlice DeviceTaintRule",
	"scheduling.k8s.io":            "PriorityClass",
	"storage.k8s.io":               "StorageClass CSIDriver CSINode VolumeAttachment VolumeAttributesClass",

	"bitnami.com":               "",
	capsuleGroup:                "Tenant TenantOwner GlobalTenantResource CapsuleConfiguration ResourcePool",
	"cert-manager.io":           "ClusterIssuer",
	"external-secrets.io":       "ClusterSecretStore ClusterExternalSecret ClusterPushSecret",
	"flink.apache.org":          "",
	"kubeflow.org":              "Profile",
	"machinelearning.seldon.io": "",
	"networking.istio.io":       "",
	"ray.io":                    "",
	"security.istio.io":         "",
	"serving.knative.dev":       "",
	"serving.kserve.io": `ClusterServingRuntime ClusterStorageContainer
		LocalModelCache LocalModelNode LocalModelNodeGroup`,
	"sparkoperator.k8s.io": "",
}

// Resource is an API group and the plural name of a kind in it.
type Resource struct{ Group, Name string }

// String gives the form that kubectl takes: "deployments.apps".
func (r Resource) String() string { return strings.TrimSuffix(r.Name+"."+r.Group, ".") }

type scopes struct {
	kinds     map[Kind]Scope
	resources map[Resource]Scope
	cluster   []Resource
}

func newScopes(objects []*Object) scopes {
	s := scopes{kinds: map[Kind]Scope{}, resources: map[Resource]Scope{}}
	for group, kinds := range knownGroups {
		for kind := range strings.FieldsSeq(kinds) {
			plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
			s.kinds[Kind{group, kind}], s.resources[Resource{group, plural.Resource}] = ClusterScoped, ClusterScoped
		}
	}
	for _, object := range objects {
		if object.GroupKind() != CRDs {
			continue
		}
		spec, scope := object.Get("spec"), Namespaced
		if manifest.Text(spec, "scope") == "Cluster" {
			scope = ClusterScoped
		}
		group := manifest.Text(spec, "group")
		s.kinds[Kind{group, manifest.Text(spec, "names", "kind")}] = scope
		s.resources[Resource{group, manifest.Text(spec, "names", "plural")}] = scope
	}
	for resource, scope := range s.resources {
		if scope == ClusterScoped {
			s.cluster = append(s.cluster, resource)
		}
	}
	slices.SortFunc(s.cluster, func(a, b Resource) int { return strings.Compare(a.Group+"/"+a.Name, b.Group+"/"+b.Name) })
	return s
}

// orGroupScope takes an unlisted kind of a known API group to be namespaced.
func orGroupScope(scope Scope, group string) Scope {
	if _, known := knownGroups[group]; known && scope == UnknownScope {
		return Namespaced
	}
	return scope
}

// ScopeOf returns a resource's scope, from the input's CRDs and the known API groups.
func (x *Index) ScopeOf(resource Resource) Scope {
	return orGroupScope(x.scopes.resources[resource], resource.Group)
}

// ClusterResources returns every resource that is known to be cluster-scoped.
func (x *Index) ClusterResources() []Resource { return x.scopes.cluster }
