package generators

import (
	"strings"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// prepareForRestarts finishes a patched copy. Only where a quota may be full does a controller give up its old pod
// early: elsewhere the old one serves until the new one is ready, and stays if the new one never is.
func (c operatorCopy) prepareForRestarts() {
	c.RestartOnConfig()
	c.ServeWebhooksThroughRestarts()
	if quotaMayRefusePods(c.namespace) {
		c.AllowRestartInFullQuota()
	}
}

func quotaMayRefusePods(namespace *fleet.ResolvedNamespace) bool {
	// Whoever makes the Namespace may give it a quota that the TenantSet does not show.
	if namespace.Owner != v1alpha1.OwnedByTenantSet {
		return true
	}
	for resource := range namespace.Quota {
		switch strings.TrimPrefix(strings.TrimPrefix(string(resource), "requests."), "limits.") {
		case "pods", "count/pods", "cpu", "memory", "ephemeral-storage":
			return true
		}
	}
	return false
}
