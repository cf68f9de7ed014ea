package randomset

import (
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawGuardrails(t *rapid.T, set *v1alpha1.TenantSet) {
	guardrails := &v1alpha1.Guardrails{Mode: oneOf(t, v1alpha1.EnforceGuardrails, v1alpha1.WarnOfGuardrails)}
	if set.Spec.Mesh.Mode == v1alpha1.Sidecar {
		guardrails.IstioImages = maybe(t, []string{"registry.example.com/istio/proxyv2"})
	}
	set.Spec.Guardrails = maybe(t, guardrails)
}

func drawAllow(t *rapid.T, l *layer) {
	if l.set.Spec.Guardrails == nil {
		return
	}
	l.settings.Allow = maybe(t, v1alpha1.Allow{
		Hosts: maybe(t, []string{"*.$(tenantset.tenant).ml.example.com", "$(tenantset.namespace).example.org"}),
		ServiceTypes: maybe(t, []v1alpha1.ServiceType{
			oneOf[v1alpha1.ServiceType](t, "ClusterIP", "NodePort"),
			oneOf[v1alpha1.ServiceType](t, "LoadBalancer", "ExternalName"),
		}),
		Registries:      maybe(t, []string{"registry.example.com/" + drawPlaceholder(t)}),
		StorageClasses:  maybe(t, []string{oneOf(t, "no", "1e3", drawPlaceholder(t))}),
		PriorityClasses: maybe(t, []string{"batch", "010"}),
		Capabilities: rarely(t, []v1alpha1.Capability{
			"IPC_LOCK", oneOf[v1alpha1.Capability](t, "NET_RAW", "SYS_RAWIO"),
		}),
	})
}
