package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/etcd/etcdtest"
)

const (
	etcdOldPrefix = "modelmesh-serving/mm_ns/legacy"
	etcdOldSecret = `apiVersion: v1
kind: Secret
metadata: {name: model-serving-etcd, namespace: %s}
stringData:
  etcd_connection: '{"endpoints":"https://etcd.modelmesh-serving.svc:2379",` +
		`"root_prefix":"%s","userid":"root","password":"copied"}'`
)

// etcdOldInstall applies upstream's cluster-scope ModelMesh, which serves the namespace legacy.
func etcdOldInstall(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	cluster.InstallCRDs(t, "cert-manager.io")
	cluster.CreateNamespaces(t, "modelmesh-serving", "old-team")
	cluster.Apply(t, harness.ParseOne(t, `
apiVersion: v1
kind: Namespace
metadata: {name: legacy, labels: {modelmesh-enabled: "true"}}`))
	const folder = "modelmesh/cluster-scope/"
	install := harness.Upstream(t,
		folder+"10-rbac.yaml", folder+"20-crds-controller-webhook.yaml", folder+"30-runtimes.yaml")
	cluster.Apply(t, install.Except("ValidatingWebhookConfiguration")...)
	cluster.Apply(t, install.Kind("ValidatingWebhookConfiguration")...)
}

func TestModelMeshMigrationPage(t *testing.T) {
	t.Parallel()
	server, cluster := etcdStartWithAuth(t, suite.EtcdPrograms(t)["3.7"], 1), harness.StartCluster(t, harness.Options{})
	etcdOldInstall(t, cluster)
	page := etcdOpenPage(t, "migrating-modelmesh.md", server,
		"KUBECONFIG="+cluster.Kubeconfig, "NEW_PASSWORD="+harness.WriteFile(t, t.TempDir(), "password", "changed\n"))
	for _, prefix := range []string{etcdOldPrefix, etcdOldPrefix + "2"} {
		_, err := server.root.Put(t.Context(), prefix+"/model", "from before")
		harness.Must(t, err)
	}
	copySecret := func() {
		secret := harness.ParseOne(t, fmt.Sprintf(etcdOldSecret, "legacy", etcdOldPrefix))
		harness.Must(t, cluster.Client.Create(t.Context(), secret))
	}
	oldWebhookBlocks := func() {
		harness.Eventually(t, "the old webhook refuses a runtime", func() error {
			runtime := harness.ParseOne(t, `
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: r, namespace: legacy}
spec: {containers: []}`)
			err := cluster.TryApply(t, runtime, client.DryRunAll)
			if err == nil || !strings.Contains(err.Error(), "failed calling webhook") {
				return fmt.Errorf("got %w", err)
			}
			return nil
		})
	}
	activate := func() {
		page.run(t, "3.")
		harness.Eventually(t, "the old webhook is gone", func() error {
			return cluster.TryApply(t, harness.Upstream(t, "modelmesh/cluster-scope/30-runtimes.yaml")[0], client.DryRunAll)
		})
		page.run(t, "4.")
	}

	copySecret()
	page.run(t, "1.")
	page.run(t, "2.")
	keptSecret := strings.Contains(etcdLiveConnection(t, cluster), "copied")
	if !keptSecret || len(cluster.List(t, "apps/v1", "Deployment", "legacy")) > 0 {
		t.Error("the rehearsal changed the old Secret, or started a controller")
	}
	oldWebhookBlocks()
	activate()

	page.run(t, "The way back")
	oldWebhookBlocks()
	copySecret()
	activate()
	page.run(t, "5.")

	if strings.Contains(etcdLiveConnection(t, cluster), "copied") {
		t.Error("the namespace still has the old password")
	}
	if _, err := server.Login(t, "transport", "root", etcdtest.RootPassword); err == nil {
		t.Error("root's old password still logs in")
	}
	secrets := etcdSecrets{}
	liveSecrets := cluster.List(t, "v1", "Secret", "legacy")
	certificates := cluster.List(t, "cert-manager.io/v1", "Certificate", "legacy").Named("model-serving-etcd")
	secrets.issue(t, slices.Concat(liveSecrets, certificates), server.CA)
	config, prefix := secrets.connection(t, "legacy")
	// The fixture names an etcd in a cluster.
	config.Endpoints = server.Endpoints
	tenant, err := etcdtest.Dial(t, config)
	harness.Must(t, err)
	if found, err := tenant.Get(t.Context(), prefix+"/model"); err != nil || found.Count != 1 {
		t.Errorf("the model from before is gone: %v, %v", found, err)
	}
	etcdtest.Denied(t, tenant, etcdOldPrefix+"2")
}

// etcdLiveConnection returns the JSON in the Secret of the namespace legacy, if there is one.
func etcdLiveConnection(t *testing.T, cluster *harness.Cluster) string {
	t.Helper()
	var secret corev1.Secret
	key := client.ObjectKey{Namespace: "legacy", Name: "model-serving-etcd"}
	harness.Must(t, client.IgnoreNotFound(cluster.Client.Get(t.Context(), key, &secret)))
	return string(secret.Data["etcd_connection"])
}

// This test is opt-in, as those in controllers_test.go are.
func TestRealControllerOfModelMeshHandsOverAndBack(t *testing.T) {
	image := modelMeshImage(t)
	server, node := etcdStartWithAuth(t, suite.EtcdPrograms(t)["3.7"], 1), suite.StartNode(t, harness.Options{})
	cluster := node.Cluster
	node.Import(t, image, "kserve/modelmesh-controller:v0.12.0")
	etcdOldInstall(t, cluster)
	cluster.Apply(t, harness.ParseOne(t,
		"{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: etcd-clients}, spec: {selfSigned: {}}}"))
	page := etcdOpenPage(t, "migrating-modelmesh.md", server, "KUBECONFIG="+cluster.Kubeconfig)
	cluster.Apply(t, harness.ParseOne(t, fmt.Sprintf(etcdOldSecret, "modelmesh-serving", "modelmesh-serving")))
	cluster.Apply(t, harness.ParseOne(t, `{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService,
  metadata: {namespace: legacy, name: iris, annotations: {serving.kserve.io/deploymentMode: ModelMesh}},
  spec: {predictor: {model: {modelFormat: {name: sklearn}, storageUri: "s3://models/iris"}}}}`))
	servedBy := func(ownerKind string, reloads bool) (uid string) {
		harness.Eventually(t, "a "+ownerKind+" alone owns the runtime", func() error {
			deployment := awaitReplicas(t, cluster, "legacy", "modelmesh-serving-mlserver-1.x")
			uid = string(deployment.UID)
			annotations, connection := deployment.Spec.Template.Annotations, etcdLiveConnection(t, cluster)
			switch owners := deployment.OwnerReferences; {
			case len(owners) != 1 || owners[0].Kind != ownerKind:
				return fmt.Errorf("its owners are %v", owners)
			case (annotations["secret.reloader.stakater.com/reload"] == "model-serving-etcd") != reloads:
				return fmt.Errorf("its pods have the annotations %v", annotations)
			case !strings.Contains(connection, `"root_prefix":"`+etcdOldPrefix+`"`) ||
				strings.Contains(connection, "copied") == reloads:
				return errors.New("the Secret is the other controller's, or is missing")
			}
			return nil
		})
		return uid
	}

	servedBy("ClusterServingRuntime", false)
	page.run(t, "1.")
	page.run(t, "2.")
	before := servedBy("ClusterServingRuntime", false)
	page.run(t, "3.")
	page.run(t, "4.")
	if servedBy("ServingRuntime", true) != before {
		t.Error("the runtime Deployment was made anew")
	}

	page.run(t, "The way back")
	servedBy("ClusterServingRuntime", false)
}
