package describe

import (
	"slices"

	"tenantset.dev/tenantset/internal/fleet"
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
			return len(choice.Release.Pods) > 0 && choice.Release.ExternalOnly
		})
		c.add(servesModels,
			"Knative and KServe set up to give models host names that are cluster-local or in allow.hosts")
		c.add(namespace.Allow.Registries != nil,
			"the images that webhooks and cluster-wide operators add to pods, in allow.registries")
		c.add(namespace.Allow.StorageClasses != nil,
			"the default StorageClass in allow.storageClasses, if a claim or an etcd names no class")
		c.add(namespace.Allow.PriorityClasses != nil,
			"the default PriorityClass, if there is one, in allow.priorityClasses")
	}
}
