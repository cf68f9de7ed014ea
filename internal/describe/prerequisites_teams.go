package describe

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"tenantset.dev/tenantset/internal/fleet"
)

// addApps adds what holds teams' repositories to the rights of their admins.
func (c *checklist) addApps(resolved *fleet.Fleet) {
	if !resolved.HasApps() {
		return
	}
	if argo := resolved.Spec.Delivery.ArgoCD; argo != nil {
		c.add(true, `application.sync.impersonation.enabled: "true" in Argo CD's ConfigMap argocd-cm, `+
			"without which a team's apps have Argo CD's own rights in its namespaces")
		c.add(true, "the ServiceAccount %s with the rights to apply every unit, which Argo CD may impersonate",
			argo.ServiceAccount)
		c.add(true, "pruning of the delivery unit, so that an app that you remove stops syncing")
		return
	}
	c.add(true, "--no-cross-namespace-refs=true, --no-remote-bases=true and --default-service-account=default "+
		"on Flux's controllers, without which a team's apps can get Flux's own rights")
	c.add(resolved.Spec.Delivery.Flux.ServiceAccountName == "",
		"spec.delivery.flux.serviceAccountName set, since with those flags Flux applies the units with no rights otherwise")
	for _, tenant := range resolved.Tenants {
		for _, app := range tenant.Apps {
			if app.SecretRef != nil && !app.Retired {
				c.add(true, "the Secret %s in each namespace whose app names it", app.SecretRef.Name)
			}
		}
	}
}

// addListedKinds adds what the kinds in objects and clusterObjects need.
func (c *checklist) addListedKinds(resolved *fleet.Fleet, listed []schema.GroupKind) {
	var all, custom []string
	for _, kind := range listed {
		all = append(all, kind.String())
		domain := strings.TrimSuffix(kind.Group, ".k8s.io")
		if strings.Contains(domain, ".") && domain != "rbac.authorization" {
			custom = append(custom, kind.String())
		}
	}
	slices.Sort(all)
	slices.Sort(custom)
	c.add(len(custom) > 0, "the CRDs of the listed objects: %s", strings.Join(custom, ", "))
	var account string
	if delivery := resolved.Spec.Delivery; delivery != nil && delivery.Flux != nil {
		account = delivery.Flux.ServiceAccountName
	} else if delivery != nil {
		account = delivery.ArgoCD.ServiceAccount
	}
	c.add(len(all) > 0 && account != "",
		"the right of the ServiceAccount %s to apply the listed objects: %s", account, strings.Join(all, ", "))
}
