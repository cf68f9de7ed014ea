package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

const fluxFleet = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: ml}
spec:
  clusterID: prod-eu
  images: {tenantset: "registry.example.com/tenantset:v0.1.0"}
  mesh: {mode: Sidecar}
  delivery: {flux: {sourceRef: {name: flux-system}, path: out}}
  operators:
    - {name: modelmesh}
    - {name: seldon, profile: seldon-core}
    - {name: seldon-next, profile: seldon-core, version: 1.18.2}
  etcd:
    - name: main
      endpoints: ["https://etcd.etcd.svc:2379"]
      adminSecretRef: {name: etcd-admin}
      credentials: {certManager: {issuerRef: {name: etcd-clients}}}
      restart: Reloader
    - {name: private, dedicated: {}}
  defaults:
    operators: [{name: modelmesh}]
    admins: [{kind: Group, name: platform}]
    etcd: {cluster: main}
  tenants:
    - {name: bystander, etcd: {cluster: private}, namespaceAnnotations: {note: "${UNSET} costs $$5"}}
`

// fraudEntry is the tenant whose life is followed.
func fraudEntry(seldon, more string) string {
	return fmt.Sprintf("    - {name: fraud, operators: [{name: modelmesh}, {name: %s}], %s}\n", seldon, more)
}

// fraudsOwn is what the tenant makes itself.
const fraudsOwn = `apiVersion: v1
kind: Secret
metadata: {name: storage-config, namespace: fraud}
stringData: {s3: its own}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: models, namespace: fraud},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, metadata: {name: own, namespace: fraud},
 spec: {containers: [{name: server, image: example.com/server}]}}
`

// wantChanges checks that each change matches a pattern, and each pattern a change.
func (f *fluxController) wantChanges(step string, patterns ...string) {
	f.t.Helper()
	unexpected := f.changed()
	for _, pattern := range patterns {
		matches := regexp.MustCompile("^(" + pattern + ")$").MatchString
		if !slices.ContainsFunc(f.changed(), matches) {
			f.t.Errorf("%s: nothing was %q among %q", step, pattern, f.changed())
		}
		unexpected = slices.DeleteFunc(unexpected, matches)
	}
	if len(unexpected) > 0 {
		f.t.Errorf("%s: unexpected changes %q", step, unexpected)
	}
}

func liveObject(t *testing.T, cluster *harness.Cluster, object *harness.Object) (*harness.Object, error) {
	live := &harness.Object{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	return live, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), live)
}

// watchSurvivors returns a check that objects are still the same ones, with the same data.
func watchSurvivors(t *testing.T, cluster *harness.Cluster, objects harness.Objects) func(step string) {
	identify := func(object *harness.Object) string {
		live, err := liveObject(t, cluster, object)
		return fmt.Sprint(err, live.GetUID(), live.GetDeletionTimestamp(), live.Object["data"])
	}
	first := map[*harness.Object]string{}
	for _, object := range objects {
		_, err := liveObject(t, cluster, object)
		harness.Must(t, err)
		first[object] = identify(object)
	}
	return func(step string) {
		t.Helper()
		for object, was := range first {
			if now := identify(object); now != was {
				t.Errorf("%s: %s was %s and is %s", step, harness.Describe(object), was, now)
			}
		}
	}
}

func TestFluxLifecycle(t *testing.T) {
	t.Parallel()
	flux := startFlux(t)
	own := harness.Parse(t, fraudsOwn)
	awaitWebhookDown := func() {
		probe := own.Kind("ServingRuntime").One(t).DeepCopy()
		probe.SetName("probe")
		harness.Eventually(t, "the webhook that is down refuses the tenant's runtime", func() error {
			err := flux.TryApply(t, probe, client.DryRunAll)
			if err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
				return fmt.Errorf("got %w", err)
			}
			return nil
		})
	}

	// No webhook server runs yet, and none is needed for the first apply or the second.
	active := fluxFleet + fraudEntry("seldon", "")
	flux.sync(active)
	awaitWebhookDown()
	flux.sync(active)
	flux.wantChanges("re-apply")
	bystander := flux.List(t, "v1", "Namespace", "").Named("bystander").One(t)
	if note := bystander.GetAnnotations()["note"]; note != "${UNSET} costs $$5" {
		t.Errorf("substitution left %q", note)
	}

	webhook := flux.ServeWebhook(t, "fraud", "modelmesh-webhook-server-service")
	flux.Apply(t, own...)
	flux.Apply(t, harness.ParseOne(t, `
apiVersion: v1
kind: Secret
metadata: {name: model-serving-etcd, namespace: fraud}
stringData: {tls.crt: issued}`))
	configuration := flux.inventories["ml.fraud"].Kind("ValidatingWebhookConfiguration")[0]
	injectCA(t, flux, configuration)
	fraudObjects := flux.inventories["ml.fraud"]
	policies := fraudObjects.Kind("NetworkPolicy", "AuthorizationPolicy", "PeerAuthentication").Named("tenantset")
	if len(policies) < 2 {
		t.Fatalf("want the network's policy and the mesh's, got %d", len(policies))
	}
	survive := watchSurvivors(t, flux.Cluster,
		slices.Concat(own, policies, fraudObjects.Kind("Namespace"), flux.inventories["ml.bystander"]))
	step := func(name, tenantSet string, changes ...string) {
		t.Helper()
		flux.sync(tenantSet)
		flux.wantChanges(name, changes...)
		survive(name)
	}
	step("re-apply after others wrote their fields", active)

	upgraded := fluxFleet + fraudEntry("seldon-next", "")
	step("upgrade", upgraded, "configured Deployment/fraud/seldon-controller-manager", "configured .*/fraud/seldon-.*")

	const controller = "configured Deployment/fraud/modelmesh-controller"
	step("break", fluxFleet+fraudEntry("seldon-next", `patches: [
        {target: {kind: Deployment, name: modelmesh-controller},
         patch: '[{op: replace, path: /spec/template/spec/containers/0/image, value: broken}]'},
        {target: {kind: ServingRuntime, name: triton-2.x}, patch: '[{op: add, path: /spec/replicas, value: 9}]'}]`),
		controller, "configured ServingRuntime/fraud/triton-2.x")
	webhook.Stop()
	awaitWebhookDown()
	step("revert with the webhook down", upgraded, controller, "configured ServingRuntime/fraud/triton-2.x")

	// These are the steps of a switch to existingSecret in docs/how-to/etcd-credentials.md.
	const etcdSecret, etcdCertificate = "Secret/fraud/model-serving-etcd", "Certificate/fraud/model-serving-etcd"
	step("protect the etcd Secret", fluxFleet+fraudEntry("seldon-next", `patches: [
        {target: {kind: Secret, name: model-serving-etcd}, patch: '{metadata: {annotations: {
          kustomize.toolkit.fluxcd.io/prune: disabled, argocd.argoproj.io/sync-options: Prune=false}}}'}]`),
		"configured "+etcdSecret)
	secretSurvives := watchSurvivors(t, flux.Cluster, fraudObjects.Kind("Secret").Named("model-serving-etcd"))
	step("switch to existingSecret",
		strings.Replace(upgraded, "certManager: {issuerRef: {name: etcd-clients}}", "existingSecret: {}", 1),
		"deleted "+etcdCertificate)
	secretSurvives("switch to existingSecret")
	step("switch back", upgraded, "configured "+etcdSecret, "created "+etcdCertificate)

	const applyJob, revokeJob = "Job/tenantset-ml/etcd-apply-fraud-.*", "Job/tenantset-ml/etcd-revoke-fraud-.*"
	newImage := strings.Replace(fluxFleet, "v0.1.0", "v0.2.0", 1)
	step("change a Job's input", newImage+fraudEntry("seldon-next", ""), "created "+applyJob, "deleted "+applyJob)

	const kept = "configured (ConfigMap|ServiceAccount)/fraud/.*"
	retire := []string{
		kept,
		"created " + revokeJob, "deleted " + applyJob,
		"deleted .*/fraud/.*", "deleted ValidatingWebhookConfiguration/.*-fraud",
		"deleted Secret/fraud/model-serving-etcd", "configured RoleBinding/fraud/tenantset-admin(-operators)?",
	}
	retired := newImage + fraudEntry("seldon-next", "state: Retired")
	step("retire", retired, retire...)
	for _, kind := range [][2]string{{"apps/v1", "Deployment"}, {"cert-manager.io/v1", "Certificate"}} {
		if left := flux.List(t, kind[0], kind[1], "fraud"); len(left) > 0 {
			t.Errorf("a retired tenant still has %s", harness.Describe(left[0]))
		}
	}
	for _, binding := range flux.List(t, "rbac.authorization.k8s.io/v1", "RoleBinding", "fraud") {
		if subjects := listAt(binding.Object, "subjects"); len(subjects) > 0 {
			t.Errorf("in a retired tenant, %s still names %v", binding.GetName(), subjects)
		}
	}
	step("restore", newImage+fraudEntry("seldon-next", ""), "configured RoleBinding/fraud/tenantset-admin(-operators)?",
		"deleted "+revokeJob, "created "+applyJob, "created .*/fraud/.*", kept,
		"created ValidatingWebhookConfiguration/.*-fraud", "created Deployment/fraud/modelmesh-controller")
	step("retire again", retired, retire...)
	step("remove", newImage, "deleted Kustomization/flux-system/ml.fraud")

	flux.Delete(t, flux.List(t, fluxAPIVersion, "Kustomization", "flux-system")...)
	step("delete every Kustomization", newImage)
}

// injectCA does what cert-manager's CA injector does.
func injectCA(t *testing.T, flux *fluxController, configuration *harness.Object) {
	t.Helper()
	live, err := liveObject(t, flux.Cluster, configuration)
	harness.Must(t, err)
	webhooks := listAt(live.Object, "webhooks")
	bundle := base64.StdEncoding.EncodeToString(flux.CA.PEM)
	harness.Must(t, unstructured.SetNestedField(webhooks[0].(map[string]any), bundle, "clientConfig", "caBundle"))
	live.Object["webhooks"] = webhooks
	harness.Must(t, flux.Client.Update(t.Context(), live))
}

func TestFluxRenameAndMoveDeleteNothing(t *testing.T) {
	t.Parallel()
	flux := startFlux(t)
	fleet, _, _ := strings.Cut(fluxFleet, "    - {name: bystander")
	flux.sync(fleet + "    - {name: ads, namespaces: [{name: ads}, {name: ranking}]}\n")
	survive := watchSurvivors(t, flux.Cluster, flux.inventories["ml.ads"])
	// first names the Kustomization that sees the commit before any other does.
	step := func(name, first, tenants string) {
		t.Helper()
		flux.commit(fleet + tenants)
		if err := flux.reconcile(flux.known[first]); !errors.Is(err, errPathNotFound) {
			harness.Must(t, err)
		}
		flux.reconcileAll()
		survive(name)
		createdJob := regexp.MustCompile("^created Job/.*-(ads|ranking)-")
		if changes := flux.changed(); slices.ContainsFunc(changes, createdJob.MatchString) {
			t.Errorf("%s ran a Job: %q", name, changes)
		}
	}
	step("rename", "ml.ads", "    - {name: sales, renamedFrom: ads, namespaces: [{name: ads}, {name: ranking}]}\n")
	const sales = "    - {name: sales, namespaces: [{name: ads}]}\n"
	step("begin the move", "ml.sales", sales+"    - {name: search, namespaces: [{name: ranking, movingFrom: sales}]}\n")
	step("finish the move", "ml.sales", sales+"    - {name: search, namespaces: [{name: ranking}]}\n")
	step("merge in one commit", "ml.sales",
		"    - {name: search, namespaces: [{name: ranking}, {name: ads, movingFrom: sales}]}\n")

	// The new unit has taken over, and prunes again.
	flux.sync(fleet + "    - {name: search, namespaces: [{name: ranking, state: Retired}, {name: ads}]}\n")
	controllersIn := func(namespace string) int { return len(flux.List(t, "apps/v1", "Deployment", namespace)) }
	if controllersIn("ranking") != 0 || controllersIn("ads") != 1 {
		t.Error("want the controller of ranking gone, and that of ads left")
	}
}
