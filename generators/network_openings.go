package generators

import (
	"slices"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// fenceName is the name of a namespace's fence in each layer, and begins those of its other policies.
const fenceName = "tenantset"

func policyName(name string) string {
	return manifest.Fit(fenceName+"."+name, manifest.MaxNameLength)
}

// admittedNamespaces returns the namespaces that the fences admit. A retired namespace's
// fences outlive its entry, so they name no namespace that another tenant could get later.
func admittedNamespaces(namespace *fleet.ResolvedNamespace) []string {
	if namespace.State == v1alpha1.Retired {
		return []string{namespace.Name}
	}
	return namespace.Tenant.NamespaceNames()
}

// openingsOf returns the TenantSet's openings, and those that only an operator's install shows.
func openingsOf(s namespaceScope) []netplan.Opening {
	openings := slices.Clip(s.namespace.Network.Openings)
	scrapers := s.namespace.Scrapers()
	for _, controller := range s.controllers {
		if len(controller.WebhookPorts) > 0 {
			// The API server has no identity, and no address that is the same on every cluster.
			apiServer := []netplan.Caller{{Anonymous: true}}
			openings = append(openings, controllerOpening("webhook", controller, apiServer, controller.WebhookPorts))
		}
		if len(controller.MetricsPorts) > 0 && len(scrapers) > 0 {
			opening := controllerOpening("metrics", controller, scrapers, controller.MetricsPorts)
			opening.Intent = netplan.MonitoringIntent
			openings = append(openings, opening)
		}
	}
	return openings
}

func controllerOpening(purpose string, controller operator.Controller, callers []netplan.Caller, ports []int32) netplan.Opening {
	grant := netplan.Grant{Callers: callers}
	for _, port := range ports {
		grant.Ports = append(grant.Ports, v1alpha1.Port(port))
	}
	return netplan.Opening{
		Name:        purpose + "." + manifest.IDOf(controller.Object).Name,
		PodLabels:   controller.PodLabels,
		Family:      "controllers",
		OutsideMesh: injection(manifest.Get(controller.Object.YNode(), "spec", "template")) == "false",
		Grants:      []netplan.Grant{grant},
	}
}
