// Package kinds is what the generator knows about the kinds of Kubernetes and of well-known projects:
// their scope, their Go types, where they hold a pod, and what they grant.
//
// Package audit has knowledge of its own, so that it can catch mistakes here.
package kinds

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// Scope is whether a kind or resource lives in a namespace.
type Scope int

// The scopes, from the least known to the widest.
const (
	UnknownScope Scope = iota
	Namespaced
	ClusterScoped
)

// clusterKinds returns the cluster-scoped kinds of a well-known API group, whose other kinds are all namespaced.
// k8s.io/api gives the scope only in comments, so it is written here, and a test holds it to those comments.
func clusterKinds(group string) (kinds string, known bool) {
	switch group {
	case "":
		// Users and groups are no objects, but rules name them for impersonation.
		return "Namespace Node PersistentVolume ComponentStatus User Group", true
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "authentication.k8s.io",
		"flowcontrol.apiserver.k8s.io", "imagepolicy.k8s.io", "internal.apiserver.k8s.io", "node.k8s.io",
		"storagemigration.k8s.io":
		return "*", true
	case "authorization.k8s.io":
		return "SubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview", true
	case "certificates.k8s.io":
		return "CertificateSigningRequest ClusterTrustBundle Signer", true
	case "networking.k8s.io":
		return "IngressClass IPAddress ServiceCIDR", true
	case "policy", "extensions":
		return "PodSecurityPolicy", true
	case "rbac.authorization.k8s.io":
		return "ClusterRole ClusterRoleBinding", true
	case "resource.k8s.io":
		return "DeviceClass DeviceTaintRule ResourcePoolStatusRequest ResourceSlice", true
	case "scheduling.k8s.io":
		return "PriorityClass", true
	case "storage.k8s.io":
		return "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass", true
	case "snapshot.storage.k8s.io":
		return "VolumeSnapshotClass VolumeSnapshotContent", true
	case "gateway.networking.k8s.io":
		return "GatewayClass", true
	case "metrics.k8s.io":
		return "Node", true
	case "cert-manager.io":
		return "ClusterIssuer", true
	case "external-secrets.io":
		return "ClusterSecretStore ClusterExternalSecret ClusterPushSecret", true
	case "keda.sh":
		return "ClusterTriggerAuthentication", true
	case "serving.kserve.io":
		return "ClusterServingRuntime ClusterStorageContainer LocalModelCache LocalModelNode LocalModelNodeGroup", true
	case "security.openshift.io":
		return "SecurityContextConstraints RangeAllocation", true
	case "apps", "autoscaling", "batch", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
		"monitoring.coreos.com", "networking.istio.io", "security.istio.io", "route.openshift.io", "getambassador.io",
		"lifecycle.k8s.io", "machinelearning.seldon.io":
		return "", true
	}
	return "", false
}

// ScopeOfKind returns the scope of a kind in a well-known API group.
func ScopeOfKind(group, kind string) Scope {
	return scopeOf(group, func(listed string) bool { return listed == kind })
}

// ScopeOfResource returns the scope of a resource in a well-known API group.
func ScopeOfResource(group, resource string) Scope {
	return scopeOf(group, func(listed string) bool { return Plural(listed) == resource })
}

func scopeOf(group string, matches func(kind string) bool) Scope {
	kinds, known := clusterKinds(group)
	switch {
	case !known:
		return UnknownScope
	case kinds == "*" || slices.ContainsFunc(strings.Fields(kinds), matches):
		return ClusterScoped
	}
	return Namespaced
}

// Plural returns the resource of a well-known kind.
func Plural(kind string) string {
	if kind == "SecurityContextConstraints" {
		return strings.ToLower(kind)
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return plural.Resource
}

// Of returns an object's kind. It adds the group to a custom kind that borrows the name
// of one that the generator acts on, such as Knative's Service or a database's Role.
func Of(object *yaml.RNode) string {
	id := manifest.IDOf(object)
	var groups []string
	switch id.Kind {
	case "Service", "Secret", "ConfigMap", "ServiceAccount", "Namespace", "Pod":
		groups = []string{""}
	case "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob":
		groups = []string{"apps", "batch"}
	case "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding":
		groups = []string{rbacv1.GroupName}
	case "Certificate", "Issuer":
		groups = []string{"cert-manager.io"}
	}
	if groups != nil && !slices.Contains(groups, id.Group) {
		return id.Kind + "." + id.Group
	}
	return id.Kind
}

// scheme has the API versions that a unit is likely to hold. Each further one costs start-up time and memory.
var scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme, builder := runtime.NewScheme(), runtime.NewSchemeBuilder(
		admissionv1.AddToScheme, appsv1.AddToScheme, autoscalingv2.AddToScheme, batchv1.AddToScheme, corev1.AddToScheme,
		networkingv1.AddToScheme, policyv1.AddToScheme, rbacv1.AddToScheme, schedulingv1.AddToScheme,
	)
	_ = builder.AddToScheme(scheme) // Registering types cannot fail.
	return scheme
})

// goTypes is the scheme without its lists and options.
var goTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	types := maps.Clone(scheme().AllKnownTypes())
	maps.DeleteFunc(types, func(_ schema.GroupVersionKind, goType reflect.Type) bool {
		return !reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]())
	})
	return types
})

// GoType returns the struct of k8s.io/api for an object's version and kind, or nil.
func GoType(object *yaml.RNode) reflect.Type {
	node := object.YNode()
	return goTypes()[schema.FromAPIVersionAndKind(manifest.Text(node, "apiVersion"), manifest.Text(node, "kind"))]
}

// InGroup returns the sorted kinds of an API group that have a Go type.
func InGroup(group string) []string {
	var names []string
	for kind := range goTypes() {
		if kind.Group == group {
			names = append(names, kind.Kind)
		}
	}
	slices.Sort(names)
	return names
}

// APIVersion returns the version in which a kind has a Go type, or "".
func APIVersion(kind string) string {
	for known := range goTypes() {
		if known.Kind == kind {
			return known.GroupVersion().String()
		}
	}
	return ""
}

// Object turns a struct of k8s.io/api into nodes, with the apiVersion and kind of its Go type. Its keys are shared.
// It panics on a type that the scheme lacks: no input can cause that.
func Object(typed runtime.Object) *yaml.RNode {
	known, _, _ := scheme().ObjectKinds(typed)
	typed.GetObjectKind().SetGroupVersionKind(known[0])
	return manifest.FromSharingKeys(typed)
}

// CustomObject returns an object of a kind whose Go types we do not import, since they would bring a cluster client.
func CustomObject(apiVersion, kind string, meta metav1.ObjectMeta, spec any) *yaml.RNode {
	return manifest.FromSharingKeys(struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     any               `json:"spec"`
	}{metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}, meta, spec})
}

// NamespacedResources returns the sorted resources of the namespaced kinds that have a Go type, as resource.group.
func NamespacedResources() []string {
	var names []string
	for kind := range goTypes() {
		if ScopeOfKind(kind.Group, kind.Kind) == Namespaced {
			names = append(names, schema.GroupResource{Group: kind.Group, Resource: Plural(kind.Kind)}.String())
		}
	}
	slices.Sort(names)
	return names
}
