package randomset

import (
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawNetwork(t *rapid.T, set *v1alpha1.TenantSet) {
	set.Spec.Network = maybe(t, v1alpha1.Network{
		APIServer:       oneOf(t, []string{"10.0.0.0/28"}, []string{"10.0.0.1/32", "fd00::/120"}),
		APIServerPorts:  rarely(t, []v1alpha1.Port{8443}),
		DNS:             rarely(t, []string{"10.96.0.10/32"}),
		IstiodNamespace: rarely(t, "mesh"),
		Plugin:          oneOf(t, "", v1alpha1.Cilium, v1alpha1.OVN),
	})
}

func drawEgress(t *rapid.T, l *layer) {
	network := l.set.Spec.Network
	if network.APIServer == nil || maybe(t, true) {
		return
	}
	choices := []v1alpha1.Destination{
		{CIDR: "52.216.0.0/15"}, {Internet: true}, {Namespace: "minio", PodLabels: maybe(t, map[string]string{"app": "no"})},
	}
	if network.Plugin != "" {
		choices = append(choices, v1alpha1.Destination{Hosts: []string{"huggingface.co", "*.hf.co"}})
	}
	for _, other := range l.set.Spec.Tenants {
		choices = append(choices, v1alpha1.Destination{Tenant: other.Name})
	}
	egress := &l.settings.Egress
	egress.Default = oneOf(t, "", v1alpha1.DenyEgress, v1alpha1.DenyEgress, v1alpha1.AllowEgress)
	for range oneOf(t, 0, 1, 2) {
		destination := oneOf(t, choices...)
		destination.Ports = maybe(t, []v1alpha1.Port{9000, 443})
		egress.To = append(egress.To, destination)
	}
}
