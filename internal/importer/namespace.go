package importer

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// importNamespaceMetadata copies the labels and annotations of a Namespace that the TenantSet takes over.
// The first server-side apply would otherwise remove those that `kubectl apply` had set.
func (m *importer) importNamespaceMetadata(name string) {
	tenant, namespace := m.tenants[name], m.namespace(name)
	if tenant.NamespaceOwner != v1alpha1.OwnedByTenantSet {
		return
	}
	if namespace.node == nil {
		m.notes.addFor(name, notCarried, "the Namespace's labels and annotations, since the dump lacks it. "+
			"Set namespaceLabels and namespaceAnnotations, or the first sync may remove them.")
	}
	tenant.NamespaceLabels = m.carriedMetadata(namespace, "label")
	tenant.NamespaceAnnotations = m.carriedMetadata(namespace, "annotation")
}

// carriedMetadata returns the labels or the annotations that a person chose, and notes the others.
func (m *importer) carriedMetadata(namespace object, kind string) map[string]string {
	all, carried := manifest.TextMap(namespace.node, "metadata", kind+"s"), map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		leaveOut := func(reason string) {
			m.notes.addFor(namespace.Name, notCarried, "the Namespace's %s %s, %s", kind, key, reason)
		}
		switch value := all[key]; {
		case isWrittenAutomatically(key):
		case belongsToDeliveryTool(key):
			leaveOut("which belongs to the tool that applies the Namespace now. Have that tool stop, without deleting it.")
		case m.spec.Platform == v1alpha1.OpenShift && isSyncedPodSecurityLabel(namespace, key):
			leaveOut("which OpenShift keeps up to date. If you set it yourself, add it to namespaceLabels.")
		case len(validation.IsQualifiedName(key)) > 0, kind == "label" && len(validation.IsValidLabelValue(value)) > 0:
			leaveOut("which is not valid.")
		case kind == "annotation" && mayHoldSecret(key, manifest.String(value)):
			leaveOut("which may hold a secret. If it does not, add it to namespaceAnnotations.")
		default:
			carried[key] = placeholder.Escape(value)
		}
	}
	return carried
}

// isWrittenAutomatically reports whether the API server, kubectl, OpenShift, OLM or tenantset writes a key.
func isWrittenAutomatically(key string) bool {
	return key == corev1.LabelMetadataName || key == seldonFence || hasAnyPrefix(key,
		manifest.MarkPrefix, "kubectl.kubernetes.io/", "openshift.io/sa.scc.", "olm.operatorgroup.uid/",
		"security.openshift.io/MinimallySufficientPodSecurityStandard")
}

// belongsToDeliveryTool reports whether a key tells a tool that an object is its own, or how to apply it.
// With a copy of it, that tool could delete the Namespace.
func belongsToDeliveryTool(key string) bool {
	// People set this one, to have Argo CD's operator grant rights in the namespace.
	if key == "argocd.argoproj.io/managed-by" {
		return false
	}
	return key == "app.kubernetes.io/instance" || key == "app.kubernetes.io/managed-by" || hasAnyPrefix(key,
		"argocd.argoproj.io/", "kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/", "helm.sh/", "meta.helm.sh/",
		"applyset.kubernetes.io/", "config.k8s.io/", "config.kubernetes.io/", "internal.config.kubernetes.io/",
		"configmanagement.gke.io/", "configsync.gke.io/", "kapp.k14s.io/", "objectset.rio.cattle.io/")
}

// isSyncedPodSecurityLabel reports whether OpenShift derives a label from the namespace's constraints.
func isSyncedPodSecurityLabel(namespace object, key string) bool {
	return hasAnyPrefix(key, "pod-security.kubernetes.io/audit", "pod-security.kubernetes.io/warn") &&
		namespace.label("security.openshift.io/scc.podSecurityLabelSync") != "false"
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
