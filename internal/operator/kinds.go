package operator

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
)

// reach is whether a kind or resource lives in a namespace.
type reach int

const (
	unknownReach reach = iota
	namespaced
	clusterWide
)

// clusterKindsOf returns the cluster-scoped kinds of a well-known API group,
// whose other kinds are all namespaced.
func clusterKindsOf(group string) (kinds string, known bool) {
	switch group {
	case "":
		// Users and groups are no objects, but rules name them for impersonation.
		return "Namespace Node PersistentVolume ComponentStatus User Group", true
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "authentication.k8s.io",
		"flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io", "node.k8s.io", "storagemigration.k8s.io":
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
		return "DeviceClass DeviceTaintRule ResourceSlice", true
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
	case "keda.sh":
		return "ClusterTriggerAuthentication", true
	case "serving.kserve.io":
		return "ClusterServingRuntime ClusterStorageContainer LocalModelCache LocalModelNode LocalModelNodeGroup", true
	case "security.openshift.io":
		return "SecurityContextConstraints RangeAllocation", true
	case "apps", "autoscaling", "batch", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "monitoring.coreos.com",
		"networking.istio.io", "security.istio.io", "route.openshift.io", "getambassador.io", "machinelearning.seldon.io":
		return "", true
	}
	return "", false
}

// accessKindsOf returns every kind of a group that grants or admits, and nil for any other
// group. An object of another kind there would be output without being narrowed.
func accessKindsOf(group string) []string {
	switch group {
	case "admissionregistration.k8s.io":
		return []string{
			"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
			"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		}
	case "rbac.authorization.k8s.io":
		return []string{"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"}
	}
	return nil
}

// catalog knows the reach of the well-known API groups and of an install's own CRDs.
type catalog struct {
	kinds     map[schema.GroupKind]reach
	resources map[schema.GroupResource]reach
}

func newCatalog(objects []*yaml.RNode) catalog {
	c := catalog{kinds: map[schema.GroupKind]reach{}, resources: map[schema.GroupResource]reach{}}
	for _, crd := range ofKind(objects, "CustomResourceDefinition") {
		spec := manifest.Get(crd.YNode(), "spec")
		group, scope := manifest.Text(spec, "group"), namespaced
		if manifest.Text(spec, "scope") == "Cluster" {
			scope = clusterWide
		}
		c.kinds[schema.GroupKind{Group: group, Kind: manifest.Text(spec, "names", "kind")}] = scope
		c.resources[schema.GroupResource{Group: group, Resource: manifest.Text(spec, "names", "plural")}] = scope
	}
	return c
}

func (c catalog) ofKind(id manifest.ID) reach {
	if found, ok := c.kinds[schema.GroupKind{Group: id.Group, Kind: id.Kind}]; ok {
		return found
	}
	return wellKnownReach(id.Group, func(kind string) bool { return kind == id.Kind })
}

// ofResource gives a subresource the reach of its parent. A wildcard counts as
// namespaced, which is all that it can reach from a Role.
func (c catalog) ofResource(group, resource string) reach {
	resource, _, _ = strings.Cut(resource, "/")
	if found, ok := c.resources[schema.GroupResource{Group: group, Resource: resource}]; ok {
		return found
	}
	isResource := func(kind string) bool { return plural(kind) == resource }
	if group == "*" {
		// These groups hold the cluster-scoped resources that a Role can confer something on.
		return max(wellKnownReach("", isResource), wellKnownReach("rbac.authorization.k8s.io", isResource),
			wellKnownReach("security.openshift.io", isResource))
	}
	if found := wellKnownReach(group, isResource); found != unknownReach || resource != "*" {
		return found
	}
	return namespaced
}

func wellKnownReach(group string, matches func(kind string) bool) reach {
	kinds, known := clusterKindsOf(group)
	switch {
	case !known:
		return unknownReach
	case kinds == "*" || slices.ContainsFunc(strings.Fields(kinds), matches):
		return clusterWide
	}
	return namespaced
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	switch {
	case strings.HasSuffix(name, "ts"):
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "cy"):
		return strings.TrimSuffix(name, "y") + "ies"
	}
	return name + "s"
}
