package objects

import (
	"cmp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func (c *Catalog) enforcesGuardrails() bool {
	guardrails := c.fleet.Spec.Guardrails
	return guardrails != nil && guardrails.Mode != v1alpha1.WarnOfGuardrails
}

// protectedEntry returns the platform's entry that a team would override by writing an object, or nil. In the
// cluster, guardrails keep the team's admins from changing what the platform listed.
func (c *Catalog) protectedEntry(listed Listed) *diag.Path {
	switch {
	case !c.enforcesGuardrails():
		return nil
	case listed.ByTeam:
		return listed.replaces
	}
	return listed.At
}

// evadesGuardrails says why a team may not write an object where guardrails hold its admins, or returns "". They
// trust what the GitOps tool applies, and allow the images and classes that it uses.
func (c *Catalog) evadesGuardrails(listed Listed) (reason, remedy string) {
	if !c.enforcesGuardrails() {
		return "", ""
	}
	node, allow := listed.Object.YNode(), listed.Namespace.Allow
	switch kinds.Of(listed.Object) {
	case "ConfigMap", "Secret", "ServiceAccount", "Role", "RoleBinding", "Lease", "PodDisruptionBudget",
		"HorizontalPodAutoscaler":
	case "Service":
		if kind := cmp.Or(manifest.Text(node, "spec", "type"), "ClusterIP"); !slices.Contains(allow.ServiceTypes, kind) {
			return "allow.serviceTypes lacks " + kind, "use an allowed type"
		}
	case "PersistentVolumeClaim":
		// The old annotation outranks the field.
		class := cmp.Or(manifest.Get(node, "metadata", "annotations", "volume.beta.kubernetes.io/storage-class"),
			manifest.Get(node, "spec", "storageClassName"))
		if allow.StorageClasses != nil && !slices.Contains(allow.StorageClasses, manifest.Text(class)) {
			return "it names no class that allow.storageClasses lists",
				"use one of: " + strings.Join(allow.StorageClasses, ", ")
		}
	default:
		return "the guardrails would not check it when the GitOps tool applies it",
			"apply it yourself, or from a repository in the tenant's apps"
	}
	return "", ""
}
