package e2e

import (
	"fmt"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// Selectors and roleRefs are immutable, and a server-side apply keeps the fields
// of other managers. So output that is valid alone can be refused over what is there.
func TestControllersAreTakenOverAndSwitchedInPlace(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	const modelMesh = "modelmesh/namespace-scope/"
	for _, c := range []struct {
		profile, install, version, controller string
		namespacedInstall                     []string
	}{
		{"seldon-core", "seldon", "1.18.2", seldonOperator, []string{"seldon/install-singlenamespace.yaml"}},
		{"modelmesh", "modelmesh", "v0.11.2", "modelmesh-controller", []string{
			modelMesh + "10-rbac.yaml", modelMesh + "20-crds-controller-webhook.yaml", modelMesh + "30-runtimes.yaml",
		}},
	} {
		t.Run(c.profile, func(t *testing.T) {
			namespace := c.install
			cluster.CreateNamespaces(t, namespace)
			for _, object := range harness.Upstream(t, c.namespacedInstall...).Except("CustomResourceDefinition", webhookKind) {
				object.SetNamespace(namespace)
				harness.Must(t, cluster.TryApply(t, object, client.FieldOwner("upstream")))
			}
			// An object selector also matches the old object, so the webhook is called for what is not yet labelled as ours.
			for _, service := range cluster.List(t, "v1", "Service", namespace) {
				cluster.ServeWebhook(t, namespace, service.GetName())
			}
			controller := func() *harness.Object {
				return cluster.List(t, "apps/v1", "Deployment", namespace).Named(c.controller).One(t)
			}

			var names []string
			for i, fields := range []string{
				"", ", version: " + c.version, ", ownsCRDs: false, source: vendor/" + c.install + ".yaml", "",
			} {
				before := controller()
				spec := fmt.Sprintf("operators: [{name: release-%d, profile: %s%s}]\ntenants: [{name: %s}]",
					i, c.profile, fields, namespace)
				objects := renderWithUpstream(t, tenantSetOf(c.profile, spec), c.install)
				cluster.Apply(t, objects...)
				if controller().GetGeneration() == before.GetGeneration() {
					t.Errorf("release-%d did not update %s", i, harness.Describe(before))
				}
				for _, object := range objects.Kind("Deployment", webhookKind) {
					if i == 0 {
						names = append(names, harness.Describe(object))
					} else if !slices.Contains(names, harness.Describe(object)) {
						t.Errorf("release-%d adds %s beside %q", i, harness.Describe(object), names)
					}
				}
			}
		})
	}
}
