package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

const escalatingSet = `
operators:
  - name: widgets
    source: widgets.yaml
    watch: {env: WATCH_NAMESPACE}
    drop: [{kind: ValidatingWebhookConfiguration, name: widgets}]
    patches:
      - target: {kind: ClusterRole}
        patch: |-
          - op: add
            path: /rules/-
            value: {apiGroups: [rbac.authorization.k8s.io], resources: ["*"], verbs: ["*"]}
tenants: [{name: escalate-a}, {name: escalate-b}]
`

func TestEscalateAndBindStopAtTheTenantsNamespace(t *testing.T) {
	dir := t.TempDir()
	install := filepath.Join(testenv.Root(t), "fixtures", "any-operator", "vendor", "widgets.yaml")
	harness.WriteFile(t, dir, "widgets.yaml", harness.ReadFile(t, install))
	cluster := suite.Cluster(t)
	setFile := harness.WriteFile(t, dir, "tenantset.yaml", tenantSetOf("escalate", escalatingSet))
	cluster.Apply(t, suite.RenderPath(t, setFile).Kind("Namespace", "Role", "RoleBinding")...)
	operator := harness.ServiceAccount("escalate-a", "widgets")
	bindAdmin := func(kind, namespace string) error {
		return cluster.As(t, operator).Create(t.Context(), harness.ParseOne(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: `+kind+`
metadata: {name: escalate, namespace: "`+namespace+`"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: widgets, namespace: escalate-a}]`))
	}

	harness.Eventually(t, "the operator grants at home what it does not hold", func() error {
		return client.IgnoreAlreadyExists(bindAdmin("RoleBinding", "escalate-a"))
	})
	harness.Eventually(t, "the right reaches its own Namespace, as the manual says", func() error {
		own := harness.ParseOne(t, "{apiVersion: v1, kind: Namespace, metadata: {name: escalate-a}}")
		return cluster.As(t, operator).Update(t.Context(), own)
	})

	for kind, namespace := range map[string]string{"RoleBinding": "escalate-b", "ClusterRoleBinding": ""} {
		if err := bindAdmin(kind, namespace); !apierrors.IsForbidden(err) {
			t.Errorf("creating a %s outside the tenant: %v", kind, err)
		}
	}
	namespaced, clusterScoped := cluster.Discover(t)
	outside := slices.Concat(harness.AllIn(namespaced, "escalate-b"), clusterScoped,
		[]harness.Access{{Verb: "update", Resource: "namespaces", Namespace: "escalate-b", Name: "escalate-b"}})
	anyone := harness.ServiceAccount("nowhere", "nobody")
	granted := cluster.Granted(t, operator, outside)
	if !slices.Equal(granted, cluster.Granted(t, anyone, granted)) {
		t.Errorf("outside its namespace it may: %v", granted)
	}
}
