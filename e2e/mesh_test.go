package e2e

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// everyMeshPolicy has each kind of policy, with names as long as they can be and names that YAML 1.1 takes for
// something else.
const everyMeshPolicy = `
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: mesh}
spec:
  operators: [{name: kserve}, {name: modelmesh}, {name: seldon, profile: seldon-core}]
  mesh:
    mode: Sidecar
    rewritesHooks: false
    ingressGateway: {namespace: mesh-gateways}
    knative: {namespace: mesh-knative, exemptNamespaces: ["on"], %[2]s}
  defaults: {operators: [{name: kserve}]}
  tenants:
    - name: mesh-profile
      namespaceOwner: Kubeflow
      monitoring: [{namespace: "123"}]
    - name: mesh-owner
      namespaces: [{name: %[1]s, operators: [{name: modelmesh}, {name: seldon}]}, {name: mesh-owner}]
      monitoring: [{namespace: "123", serviceAccount: "no"}]
      modelStores: [{name: %[1]s, podLabels: {app: "no"}, ports: [9000]}]
      shares:
        - {name: %[1]s, operator: seldon, with: [{gateway: true}, {namespace: "1e3", serviceAccount: api}]}
        - {name: rest, operator: modelmesh, with: [{tenant: mesh-profile}]}
        - {name: models, operator: kserve, with: [{tenant: mesh-profile}]}
        - {name: "123", podLabels: {app: "1"}, ports: [1, 65535], with: [{namespace: "no", meshed: false}]}
`

func TestPoliciesPassTheRealCRDs(t *testing.T) {
	cluster, long := suite.Cluster(t), "mesh-"+strings.Repeat("x", 58)
	cluster.CreateNamespaces(t, "mesh-gateways", "mesh-knative", "mesh-profile", "mesh-owner", long)
	for _, knative := range []string{
		"localCalls: None", "localCalls: OwnTenantBestEffort", "localCalls: AnyTenant",
		"localCalls: None, meshed: false, localGateway: {ports: [1, 80, 81, 65535]}",
	} {
		objects := suite.Render(t, fmt.Sprintf(everyMeshPolicy, long, knative))
		for _, kind := range []string{"NetworkPolicy", "AuthorizationPolicy", "PeerAuthentication"} {
			policies := objects.Kind(kind)
			if len(policies) < 10 {
				t.Fatalf("%s: only %d of kind %s", knative, len(policies), kind)
			}
			for _, policy := range policies {
				if err := cluster.TryApply(t, policy, client.DryRunAll); err != nil {
					t.Errorf("%s: %v", knative, err)
				}
			}
		}
	}
	// The CRDs' own rules are in force, and not only their field names.
	wildcard := harness.ParseOne(t, `{"apiVersion": "security.istio.io/v1", "kind": "AuthorizationPolicy",
		"metadata": {"name": "wildcard", "namespace": "mesh-owner"}, "spec": {"selector": {"matchLabels": {"app": "*"}}}}`)
	err := cluster.TryApply(t, wildcard, client.DryRunAll)
	if err == nil || !strings.Contains(err.Error(), "wildcard not allowed") {
		t.Errorf("want a wildcard refused, got %v", err)
	}
}
