package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// otherWriter stands in for a controller or a person who writes to objects that we emit.
type otherWriter struct {
	manager, kind, name string
	// patch is a strategic merge patch, or for a custom resource a merge patch.
	patch string
}

func otherWriters() []otherWriter {
	const etcdSecret, filled = "model-serving-etcd", `"ZmlsbGVk"`
	return []otherWriter{
		{"cert-manager-certificates-issuing", "Secret", etcdSecret, `{
			"data": {"ca.crt": ` + filled + `, "tls.crt": ` + filled + `, "tls.key": ` + filled + `},
			"metadata": {
				"labels": {"controller.cert-manager.io/fao": "true"},
				"annotations": {"cert-manager.io/certificate-name": "model-serving-etcd"}}}`},
		{"external-secrets", "ExternalSecret", "",
			`{"metadata": {"finalizers": ["externalsecrets.external-secrets.io/externalsecret-cleanup"]}}`},
		{"external-secrets", "Secret", etcdSecret, `{
			"data": {"password": ` + filled + `},
			"metadata": {"annotations": {"reconcile.external-secrets.io/data-hash": "1"}}}`},
		{"Reloader", "Deployment", "modelmesh-controller",
			`{"spec": {"template": {"spec": {"containers": [
				{"name": "manager", "env": [{"name": "STAKATER_MODEL_SERVING_ETCD_SECRET", "value": "1"}]}]}}}}`},
		{"Reloader", "StatefulSet", "",
			`{"spec": {"template": {"metadata": {"annotations": {"reloader.stakater.com/last-reloaded-from": "1"}}}}}`},
		{"kube-controller-manager", "Deployment", "",
			`{"metadata": {"annotations": {"deployment.kubernetes.io/revision": "2"}}}`},
		{"kube-controller-manager", "PersistentVolumeClaim", "", `{
			"spec": {"volumeName": "bound"},
			"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}}`},
		{"horizontal-pod-autoscaler", "Deployment", "gauges", `{"spec": {"replicas": 4}}`},
		{"openshift-controller-manager", "ServiceAccount", "",
			`{"secrets": [{"name": "dockercfg"}], "imagePullSecrets": [{"name": "dockercfg"}]}`},
		{"cluster-policy-controller", "Namespace", "",
			`{"metadata": {"annotations": {"openshift.io/sa.scc.uid-range": "1000/10"}}}`},
		{"operator", "Secret", "gauges-token", `{"data": {"token": ` + filled + `}}`},
		{"operator", "ConfigMap", "gauges-state", `{"data": {"leader": "pod"}}`},
		{"operator", "ServingRuntime", "", `{"metadata": {"finalizers": ["example.com/cleanup"]}}`},
	}
}

// letOthersWrite has each stand-in write to every object that it fits, and there must be one.
func letOthersWrite(t *testing.T, cluster *harness.Cluster, objects harness.Objects) {
	t.Helper()
	write := func(manager string, object *harness.Object, patch string) {
		t.Helper()
		kind := types.StrategicMergePatchType
		if !cluster.Client.Scheme().Recognizes(object.GroupVersionKind()) {
			kind = types.MergePatchType
		}
		raw := client.RawPatch(kind, []byte(patch))
		harness.Must(t, cluster.Client.Patch(t.Context(), object.DeepCopy(), raw, client.FieldOwner(manager)))
	}
	for _, writer := range otherWriters() {
		targets := objects.Kind(writer.kind)
		if writer.name != "" {
			targets = targets.Named(writer.name)
		}
		if len(targets) == 0 {
			t.Errorf("%s finds no %s %s", writer.manager, writer.kind, writer.name)
		}
		for _, object := range targets {
			write(writer.manager, object, writer.patch)
		}
	}
	for _, configuration := range objects.Kind("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration") {
		for _, webhook := range listAt(configuration.Object, "webhooks") {
			patch := fmt.Sprintf(`{"webhooks": [{"name": %q, "clientConfig": {"caBundle": %q}}]}`,
				textAt(webhook.(map[string]any), "name"), base64.StdEncoding.EncodeToString(cluster.CA.PEM))
			write("cert-manager-cainjector", configuration, patch)
		}
	}
	// This controller is the real one.
	isAggregated := func(o *harness.Object) bool { return o.Object["aggregationRule"] != nil }
	aggregated := objects.Kind("ClusterRole").Where(isAggregated).One(t)
	harness.Eventually(t, "the role is aggregated", func() error {
		if live, err := liveObject(t, cluster, aggregated); err != nil || len(listAt(live.Object, "rules")) == 0 {
			return errors.Join(err, errors.New("it has no rules"))
		}
		return nil
	})
}

// Both fleets have the same shared objects. So Argo CD and its Applications end with the first subtest, or they
// would undo what Flux writes.
func TestOthersFieldsCauseNoDrift(t *testing.T) {
	t.Parallel()
	cluster := startFlux(t).Cluster
	cluster.InstallCRDs(t, "external-secrets.io")
	cluster.CreateNamespaces(t, "knative-serving", "istio-system")
	fleet := func(t *testing.T, repository, tool, delivery string) string {
		harness.WriteFile(t, repository, "gauges.yaml", harness.ReadFile(t, "testdata/drift/gauges.yaml"))
		tenantSet := harness.ReadFile(t, "testdata/drift/tenantset.yaml")
		return strings.NewReplacer("TOOL", tool, "DELIVERY", delivery).Replace(tenantSet)
	}
	// Both comparisons must see a change to a field of ours.
	changeQuota := func(t *testing.T, namespace string) {
		cluster.Apply(t, harness.ParseOne(t, `
apiVersion: v1
kind: ResourceQuota
metadata: {name: tenantset, namespace: `+namespace+`}
spec: {hard: {pods: 1}}`))
	}

	t.Run("Argo CD", func(t *testing.T) {
		argo := newArgoFleet(t, suite.StartArgoCD(t, cluster), "argo", withPlugin)
		units, set := []string{"shared", "argo-a", "argo-b"}, fleet(t, argo.Dir, "argo", argo.delivery())
		argo.sync(set, units...)
		// Argo CD would undo a difference with another sync.
		before := argo.lastSyncs(units)
		rendered := suite.RenderPath(t, filepath.Join(argo.Dir, "tenantset.yaml"))
		letOthersWrite(t, cluster, rendered)
		webhooks := rendered.Kind("ValidatingWebhookConfiguration")
		checkASecondApplyOnAKS(t, cluster, webhooks[0])
		// Argo CD stays synced even if AKS does not heed the annotation.
		for _, configuration := range webhooks {
			narrowAsAKS(t, cluster, configuration)
		}
		argo.sync(set, units...)
		if after := argo.lastSyncs(units); !maps.Equal(before, after) {
			t.Errorf("Argo CD synced again: first at %v, then at %v", before, after)
		}
		checkNoChange(t, cluster.Kubeconfig, filepath.Join(argo.Dir, "tenantset.yaml"), "--only", strings.Join(units, ","))

		changeQuota(t, "argo-a")
		harness.Eventually(t, "Argo CD corrects drift", func() error {
			quota := cluster.List(t, "v1", "ResourceQuota", "argo-a").One(t)
			if pods := textAt(quota.Object, "spec", "hard", "pods"); pods != "1k" {
				return fmt.Errorf("the quota has %s pods", pods)
			}
			return nil
		})
	})
	t.Run("Flux", func(t *testing.T) {
		flux := fluxOn(t, cluster)
		set := fleet(t, flux.repository, "flux", byFlux)
		flux.sync(set)
		letOthersWrite(t, cluster, slices.Concat(slices.Collect(maps.Values(flux.inventories))...))
		flux.sync(set)
		flux.wantChanges("Flux applies again")
		checkNoChange(t, cluster.Kubeconfig, filepath.Join(flux.repository, "out"))

		changeQuota(t, "flux-a")
		harness.Must(t, flux.reconcile(flux.known["flux.flux-a"]))
		flux.wantChanges("Flux corrects drift", "configured ResourceQuota/flux-a/tenantset")
	})
}
