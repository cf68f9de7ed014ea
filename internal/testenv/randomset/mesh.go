package randomset

import (
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawMesh(t *rapid.T, set *v1alpha1.TenantSet) {
	mesh := &set.Spec.Mesh
	mesh.Mode = oneOf(t, "", v1alpha1.NoMesh, v1alpha1.Sidecar, v1alpha1.Sidecar, v1alpha1.Sidecar)
	mesh.TrustDomain = rarely(t, "example.com")
	mesh.RewritesHooks = rarely(t, new(false))
	mesh.KubeflowNamespace = rarely(t, "kubeflow-system")
	mesh.IngressGateway = rarely(t, drawWorkload(t, "gateways", "ingress"))
	mesh.Knative = maybe(t, drawKnative(t, mesh.Mode == v1alpha1.Sidecar))
}

func drawKnative(t *rapid.T, sidecars bool) *v1alpha1.Knative {
	knative := &v1alpha1.Knative{
		LocalCalls:       oneOf(t, v1alpha1.NoLocalCalls, v1alpha1.AnyTenant),
		Namespace:        rarely(t, "serverless"),
		Activator:        rarely(t, drawWorkload(t, "serverless", "waker")),
		Autoscaler:       rarely(t, drawWorkload(t, "serverless", "scaler")),
		OtherPorts:       oneOf(t, "", v1alpha1.OtherPortsOpen, v1alpha1.OtherPortsClosed),
		ClusterDomain:    rarely(t, "cluster.example"),
		ExemptNamespaces: rarely(t, []string{"knative-eventing"}),
		LocalGateway: rarely(t, &v1alpha1.LocalGateway{
			Workload: drawWorkload(t, "gateways", "local"), Ports: maybe(t, []v1alpha1.Port{9081}),
		}),
	}
	if !sidecars || rarely(t, true) {
		knative.Meshed = new(false)
		return knative
	}
	knative.Meshed = maybe(t, new(true))
	knative.LocalCalls = oneOf(t, knative.LocalCalls, v1alpha1.OwnTenantBestEffort)
	return knative
}

// drawWorkload draws pods of the platform's.
func drawWorkload(t *rapid.T, namespace, name string) v1alpha1.Workload {
	return v1alpha1.Workload{
		Namespace: namespace, PodLabels: map[string]string{"app": name}, ServiceAccount: maybe(t, name),
	}
}

func drawMonitoringAndStores(t *rapid.T, l *layer) {
	l.settings.Monitoring = rarely(t, []v1alpha1.Workload{drawWorkload(t, "monitoring", "prometheus")})
	l.settings.ModelStores = rarely(t, []v1alpha1.ModelStore{
		{Name: "minio", PodLabels: map[string]string{"app": "minio"}, Ports: []v1alpha1.Port{9900}},
	})
}
