package e2e

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

const aksOptOut = "admissions.enforcer/disabled"

// narrowAsAKS makes the change that AKS's admissions enforcer makes to a webhook configuration.
func narrowAsAKS(t *testing.T, cluster *harness.Cluster, configuration *harness.Object) {
	t.Helper()
	const add = `{"op": "add", "path": "/webhooks/0/namespaceSelector/matchExpressions/-", "value": `
	patch := client.RawPatch(types.JSONPatchType, []byte(`[`+
		add+`{"key": "control-plane", "operator": "NotIn", "values": ["true"]}}, `+
		add+`{"key": "kubernetes.azure.com/managedby", "operator": "NotIn", "values": ["aks"]}}]`))
	harness.Must(t, cluster.Client.Patch(t.Context(), configuration.DeepCopy(), patch,
		client.FieldOwner("admissionsenforcer")))
}

// checkASecondApplyOnAKS applies copies of a rendered configuration twice, without force. In between, a stand-in
// for the enforcer changes each copy that has not opted out, as Azure documents it.
func checkASecondApplyOnAKS(t *testing.T, cluster *harness.Cluster, rendered *harness.Object) {
	t.Helper()
	asRendered, unmarked := rendered.DeepCopy(), rendered.DeepCopy()
	asRendered.SetName("aks-as-rendered")
	unmarked.SetName("aks-unmarked")
	unmarked.SetAnnotations(nil)
	for configuration, wantConflict := range map[*harness.Object]bool{asRendered: false, unmarked: true} {
		data, err := configuration.MarshalJSON()
		harness.Must(t, err)
		apply := func() error {
			return cluster.Client.Patch(t.Context(), configuration.DeepCopy(),
				client.RawPatch(types.ApplyPatchType, data), client.FieldOwner("gitops"))
		}
		harness.Must(t, apply())
		if configuration.GetAnnotations()[aksOptOut] != "true" {
			narrowAsAKS(t, cluster, configuration)
		}
		if err := apply(); apierrors.IsConflict(err) != wantConflict || err != nil && !wantConflict {
			t.Errorf("the second apply of %s: %v", configuration.GetName(), err)
		}
		cluster.Delete(t, configuration)
	}
}
