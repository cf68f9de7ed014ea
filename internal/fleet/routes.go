package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// OwnsPathOfItsName reports whether /NAME/ on a shared gateway is the namespace's. The names for which it is not
// begin other tenants' paths, or those of the inference APIs that a gateway routes by header.
func (n *ResolvedNamespace) OwnsPathOfItsName() bool {
	return !slices.Contains([]string{"seldon", "publishers", "v1", "v2"}, n.Name)
}

// checkRouteWriters checks the namespaces in which an operator turns a tenant's resource into a route.
func (r *resolver) checkRouteWriters() {
	for namespace := range r.fleet.Namespaces() {
		for _, choice := range namespace.Operators {
			if choice.Release.WritesRoutes && namespace.State != v1alpha1.Retired {
				r.checkRouteWriter(namespace, choice.Release)
			}
		}
	}
}

func (r *resolver) checkRouteWriter(namespace *ResolvedNamespace, release *Release) {
	switch guardrails := r.fleet.Spec.Guardrails; {
	case guardrails == nil:
		r.FailOnce(release.At, "set spec.guardrails: {mode: Enforce}",
			"%s needs guardrails: it writes any route that a tenant asks for, also one that takes another tenant's requests",
			release.Name)
	case guardrails.Mode == v1alpha1.WarnOfGuardrails:
		r.WarnOnce(diag.Spec("guardrails", "mode"), "set it to Enforce before tenants serve models",
			"is Warn, so a tenant can have %s write a route that takes another tenant's requests", release.Name)
	}
	if !namespace.OwnsPathOfItsName() {
		r.Fail(namespace.Layers.own()[0].At, "give the namespace another name",
			"%s would route /%s/ to the namespace %[2]s, and other tenants' paths begin so too", release.Name, namespace.Name)
	}
}
