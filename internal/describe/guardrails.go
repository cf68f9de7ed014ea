package describe

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// addGuardrails adds what guardrails take for granted about the rest of the cluster.
func (c *checklist) addGuardrails(resolved *fleet.Fleet) {
	if resolved.Spec.Guardrails == nil {
		return
	}
	c.add(true, "a GitOps tool that may write ValidatingAdmissionPolicies and their bindings")
	c.add(true,
		"cluster-wide rights for each controller that writes the generated objects, or guardrails treat it as a tenant")
	c.add(resolved.Mesh().Sidecars && resolved.Spec.Guardrails.IstioImages == nil,
		"Istio's proxyv2 image from Istio's own registries or their mirrors, or else guardrails.istioImages")
	for namespace := range resolved.Namespaces() {
		// The routes of such an operator's models need a host.
		servesModels := slices.ContainsFunc(namespace.Operators, func(choice *fleet.ResolvedOperator) bool {
			return len(choice.Release.Pods) > 0 && choice.Release.ExternalOnly && !choice.Release.WritesRoutes
		})
		c.add(servesModels,
			"Knative and KServe set up to give models host names that are cluster-local or in allow.hosts")
		writesRoutes := func(choice *fleet.ResolvedOperator) bool { return choice.Release.WritesRoutes }
		gateway := resolved.Spec.Mesh.IngressGateway
		c.add(slices.ContainsFunc(namespace.Operators, writesRoutes),
			"a Gateway for the models' routes that authenticates its callers, with pods labelled %s in the namespace %s, "+
				"or else mesh.ingressGateway", labels.Set(gateway.PodLabels), gateway.Namespace)
		if len(namespace.Allow.Capabilities) > 0 {
			c.add(namespace.Owner != v1alpha1.OwnedByTenantSet,
				"no Pod Security level enforced on the namespace %s, for its allow.capabilities", namespace.Name)
			c.add(resolved.Spec.Platform == v1alpha1.OpenShift,
				"SecurityContextConstraints that grant what allow.capabilities lists")
		}
		c.add(namespace.Allow.Registries != nil,
			"the images that webhooks and cluster-wide operators add to pods, in allow.registries")
		c.add(namespace.Allow.StorageClasses != nil,
			"the default StorageClass in allow.storageClasses, if a claim or an etcd names no class")
		c.add(namespace.Allow.PriorityClasses != nil,
			"the default PriorityClass, if there is one, in allow.priorityClasses")
	}
}
