package status

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// findChanges returns the fields in which the cluster's object differs from the output's. It may change found.
func (c *checker) findChanges(expected object, found *yaml.Node) []Finding {
	// Flux creates such an object once, for someone else to fill.
	if manifest.Annotation(expected.RNode, manifest.FluxApplyAnnotation) == manifest.FluxIfNotPresent {
		return nil
	}
	kind := kindOf(expected.ID)
	compared := comparison{
		fields: &c.fields, object: expected.String(), closedPaths: closedPaths(expected.ID),
		// People and admission plugins add pull Secrets and tolerations, though the API calls those lists atomic.
		sharesLists:  kind == pods || kind.Group == "" && kind.Kind == "ServiceAccount",
		getsCABundle: asksForCABundle(expected.YNode()),
	}
	root := shape{goType: kinds.GoType(expected.RNode), applied: appliedFields(found)}
	compared.metadata(expected.YNode(), found, "labels")
	if kind == secrets {
		return compared.secretKeys(expected.YNode(), found)
	}
	compared.metadata(expected.YNode(), found, "annotations")
	dropAdditionsOfAKS(expected.YNode(), found)
	compared.mapping(expected.YNode(), found, root, func(key string) bool {
		isAggregated := key == "rules" && manifest.Get(expected.YNode(), "aggregationRule") != nil
		return key == "metadata" || key == "status" || isAggregated
	})
	return compared.changes
}

// closedPaths returns the parts of a kind that decide who may do what, and that nothing but defaults is added to.
func closedPaths(id manifest.ID) []string {
	switch id.Group + "/" + id.Kind {
	case "networking.k8s.io/NetworkPolicy", "cilium.io/CiliumNetworkPolicy", "k8s.ovn.org/EgressFirewall",
		istioGroup + "/AuthorizationPolicy", istioGroup + "/PeerAuthentication":
		return []string{"spec"}
	case rbacGroup + "/Role", rbacGroup + "/ClusterRole", rbacGroup + "/RoleBinding", rbacGroup + "/ClusterRoleBinding":
		return []string{"rules", "aggregationRule", "subjects"}
	case admissionGroup + "/ValidatingWebhookConfiguration", admissionGroup + "/MutatingWebhookConfiguration":
		return []string{"webhooks.namespaceSelector", "webhooks.objectSelector", "webhooks.matchConditions"}
	case admissionGroup + "/ValidatingAdmissionPolicy":
		return []string{"spec.matchConditions", "spec.matchConstraints"}
	case admissionGroup + "/ValidatingAdmissionPolicyBinding":
		return []string{"spec.matchResources"}
	case "/ResourceQuota":
		return []string{"spec.scopes", "spec.scopeSelector"}
	case "/Service":
		return []string{"spec.selector"}
	case kueueGroup + "/ClusterQueue":
		return []string{"spec.namespaceSelector"}
	}
	return nil
}

// metadata compares labels or annotations. GitOps tools apply their own beside ours, so only ours can be too many.
func (c *comparison) metadata(expected, found *yaml.Node, part string) {
	expected, found = manifest.Get(expected, "metadata", part), manifest.Get(found, "metadata", part)
	report := func(key string) {
		c.path = append(c.path[:0], step{key: "metadata"}, step{key: part}, step{key: key})
		c.report(manifest.Get(expected, key), manifest.Get(found, key))
		c.path = c.path[:0]
	}
	for key, value := range manifest.Fields(expected) {
		isLost := part == "labels" && manifest.Get(found, key) == nil
		if (isLost || manifest.Text(value) != manifest.Text(found, key)) && !isRewrittenByTools(key) {
			report(key)
		}
	}
	for key := range manifest.Fields(found) {
		// A waiver is the one mark of ours that people put on live objects.
		isOurs := strings.HasPrefix(key, manifest.MarkPrefix) && !strings.HasPrefix(key, manifest.MarkPrefix+"waive-")
		if isOurs && manifest.Get(expected, key) == nil {
			report(key)
		}
	}
}

func isRewrittenByTools(key string) bool {
	// Argo CD may track objects by the second.
	return key == corev1.LastAppliedConfigAnnotation || key == "app.kubernetes.io/instance" ||
		strings.Contains(key, "config.kubernetes.io/")
}

// secretKeys reports the keys that a Secret has lost. Their values are never read.
func (c *comparison) secretKeys(expected, found *yaml.Node) []Finding {
	keys := manifest.Get(found, "data")
	for _, part := range []string{"data", "stringData"} {
		for key := range manifest.Fields(expected, part) {
			if keys != nil && manifest.Get(keys, key) == nil {
				c.changes = append(c.changes, Finding{
					Type: Changed, Object: c.object, Field: pathText([]step{{key: "data"}, {key: key}}), Message: "is absent",
				})
			}
		}
	}
	return c.changes
}

func asksForCABundle(object *yaml.Node) bool {
	for key := range manifest.Fields(object, "metadata", "annotations") {
		if strings.HasPrefix(key, "cert-manager.io/inject-") || key == "service.beta.openshift.io/inject-cabundle" {
			return true
		}
	}
	return false
}

// dropAdditionsOfAKS removes the requirements by which AKS keeps webhooks away from its own namespaces.
func dropAdditionsOfAKS(expected, found *yaml.Node) {
	isAdded := func(requirement *yaml.Node) bool {
		words := manifest.Text(requirement, "key") + " " + manifest.Text(requirement, "operator") + " " +
			strings.Join(manifest.Texts(requirement, "values"), " ")
		return words == "kubernetes.azure.com/managedby NotIn aks" || words == "control-plane NotIn true"
	}
	for _, webhook := range manifest.Items(expected, "webhooks") {
		if slices.ContainsFunc(manifest.Items(webhook, "namespaceSelector", "matchExpressions"), isAdded) {
			return
		}
	}
	for _, webhook := range manifest.Items(found, "webhooks") {
		if requirements := manifest.Get(webhook, "namespaceSelector", "matchExpressions"); requirements != nil {
			requirements.Content = slices.DeleteFunc(requirements.Content, isAdded)
		}
	}
}
