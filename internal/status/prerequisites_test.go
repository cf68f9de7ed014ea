package status_test

import (
	"fmt"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/status"
)

const (
	onSharedEtcd = `
clusterID: prod
operators: [{name: modelmesh}]
etcd:
  - name: main
    endpoints: ["https://etcd.etcd.svc:2379"]
    adminSecretRef: {name: etcd-admin}
    credentials: {certManager: {issuerRef: {name: etcd-clients}}}
    restart: Reloader
defaults: {etcd: {cluster: main}}
tenants: [{name: fraud}, {name: search}]`

	byArgoCD = `
delivery: {argocd: {repoURL: "https://git.example.com/fleet.git", path: out}}
operators: [{name: modelmesh}]
tenants: [{name: fraud}]`

	withGPUs = `
guardrails: {mode: Enforce}
operators: [{name: modelmesh}]
gpuPools: [{name: h100, nodeLabels: {gpu: h100}}]
tenants: [{name: fraud, gpus: [{pool: h100, guaranteed: 1}]}]`

	argoController = "StatefulSet argocd/argocd-application-controller"
	certManagerV1  = "cert-manager.io/v1"
)

func TestPrerequisitesOfASharedEtcd(t *testing.T) {
	c := healthy(t, onSharedEtcd)
	c.install("monitoring/prometheus", "quay.io/prometheus-operator/prometheus-config-reloader:v1", "")
	want(t, c.check(), status.NotReady, "Prerequisites that are not met",
		"Stakater Reloader: no Deployment of it was found to fix: install it",
		"the ClusterIssuer etcd-clients: does not exist to fix: create it, since Certificate fraud/model-serving-etcd",
		"the Secret tenantset-ml/etcd-admin: does not exist",
		"Prerequisites that status cannot check", "authentication turned on in etcd main", "3 prerequisites not met")
	c.install("tools/reloader", "mirror.example.com/stakater/reloader:v1.4.21", "")
	c.edit("v1", "Secret tenantset-ml/etcd-admin", "")
	c.edit(certManagerV1, "ClusterIssuer etcd-clients",
		`status: {conditions: [{type: Ready, status: "False", message: no key pair}]}`)
	want(t, c.check(), status.NotReady, "the ClusterIssuer etcd-clients: is not ready: no key pair", "1 prerequisite")
	c.edit(certManagerV1, "ClusterIssuer etcd-clients", isReady)
	want(t, c.check(), status.Ready)
}

func TestPrerequisites(t *testing.T) {
	const seldon = "operators: [{name: seldon, profile: seldon-core}]\ntenants: [{name: fraud%s}]"
	const unlabelled = ", namespaceOwner: External, fenceLabelSet: true"
	for name, test := range map[string]struct {
		spec  string
		plant func(*cluster)
		want  []string
	}{
		"old Kubernetes": {twoTenants, func(c *cluster) { c.SetVersion("v1.29.9-eks-1") },
			[]string{"Kubernetes 1.30 or later: the cluster has v1.29.9-eks-1 to fix: upgrade"}},
		"no cert-manager": {twoTenants, func(c *cluster) { c.Unserve("cert-manager.io") },
			[]string{"cert-manager.io: the cluster lacks certificates, issuers", "cert-manager: is not installed"}},
		"cert-manager is down": {twoTenants, func(c *cluster) {
			c.install("security/certs", "quay.io/jetstack/cert-manager-controller:v1", "")
			c.edit("apps/v1", "Deployment security/certs", "status: {availableReplicas: null}")
		}, []string{"cert-manager: Deployment security/certs has no available pod"}},
		"another version of a CRD": {twoTenants, func(c *cluster) {
			c.Unserve("serving.kserve.io")
			c.edit("serving.kserve.io/v1", "ServingRuntime other/any", "")
		}, []string{"lacks inferenceservices, predictors; ServingRuntime is served as v1, and not as v1alpha1"}},
		"no default StorageClass": {twoTenants, func(c *cluster) {
			c.edit("storage.k8s.io/v1", "StorageClass standard", "metadata: {annotations: null}")
		}, []string{"a default StorageClass: the cluster has none"}},
		"no Istio": {twoTenants + "\nmesh: {mode: Sidecar}", func(*cluster) {},
			[]string{"Istio's sidecar injector: no MutatingWebhookConfiguration has it"}},
		"someone else's namespace": {"operators: [{name: modelmesh}]\ntenants: [{name: fraud, namespaceOwner: External}]",
			func(*cluster) {}, []string{"the Namespace fraud: does not exist to fix: have its owner create it"}},
		"several namespaces of someone else's": {twoTenants, func(c *cluster) {
			c.path = writeSet(t, strings.Replace(twoTenants, "defaults: {", "defaults: {namespaceOwner: External, ", 1))
			c.Delete("Namespace search")
		}, []string{"each Namespace that someone else creates: does not exist (for search)"}},
		"no Kueue": {withGPUs, func(c *cluster) { c.Unserve("kueue.x-k8s.io") },
			[]string{"install the CRDs of Kueue", "Kueue: is not installed"}},
		"old Kueue": {withGPUs, func(c *cluster) { c.install("kueue/manager", "registry.k8s.io/kueue/kueue:v0.16.4", "") },
			[]string{"Kueue 0.17 or later: the cluster has v0.16.4"}},
		"Kueue": {withGPUs, func(c *cluster) { c.install("kueue/manager", "registry.k8s.io/kueue/kueue:v0.19.2", "") }, nil},
		"old Argo CD": {byArgoCD, func(c *cluster) {
			c.edit("apps/v1", argoController,
				`spec: {template: {spec: {containers: [{image: "quay.io/argoproj/argocd:v3.1.9"}]}}}, `+rolledOut)
		}, []string{"Argo CD 3.2 or later: the cluster has v3.1.9"}},
		"a cluster-scope ModelMesh": {twoTenants, func(c *cluster) {
			c.install("modelmesh-serving/central", "kserve/modelmesh-controller:v0.11.0", "")
		}, []string{"modelmesh-serving/central would fight the set's own operator (for fraud and search)", "Staged"}},
		"one that is a StatefulSet": {twoTenants, func(c *cluster) {
			c.edit("apps/v1", "StatefulSet modelmesh-serving/central",
				"spec: {template: {spec: {containers: [{name: main, image: 'kserve/modelmesh-controller:v0.11.0'}]}}}")
		}, []string{"StatefulSet modelmesh-serving/central would fight"}},
		"a cluster-wide Seldon, and no label": {fmt.Sprintf(seldon, unlabelled), func(c *cluster) {
			c.edit("v1", "Namespace fraud", "")
			c.install("seldon-system/central", "seldonio/seldon-core-operator:1.17.1", "")
		}, []string{"seldon-system/central would fight", "the label seldon.io/controller-id"}},
		"a cluster-wide Seldon that the label keeps out": {fmt.Sprintf(seldon, ""), func(c *cluster) {
			c.install("seldon-system/central", "seldonio/seldon-core-operator:1.17.1", "")
		}, nil},
		"a ModelMesh for another namespace": {twoTenants, func(c *cluster) {
			c.install("other/own", "kserve/modelmesh-controller:v0.11.0", `env: [{name: NAMESPACE_SCOPE, value: "true"}]`)
		}, nil},
		"Argo CD in another cluster": {`
delivery: {argocd: {repoURL: "https://git.example.com/fleet.git", path: out, destination: {name: prod}}}
operators: [{name: modelmesh}]
tenants: [{name: fraud}]`, func(c *cluster) { c.Unserve("argoproj.io") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c := healthy(t, test.spec)
			if test.plant(c); test.want == nil {
				want(t, c.check(), status.Ready)
			} else {
				want(t, c.check(), status.NotReady, append([]string{"Prerequisites that are not met"}, test.want...)...)
			}
		})
	}
}

func TestASecretThatEveryNamespaceNeedsIsSaidOnce(t *testing.T) {
	c := healthy(t, `
operators: [{name: seldon, profile: seldon-core}]
defaults:
  objects:
    - apiVersion: v1
      kind: Pod
      metadata: {name: own}
      spec:
        imagePullSecrets: [{name: registry}]
        containers: [{name: a, image: registry.example.com/a:1, envFrom: [{secretRef: {name: extra, optional: true}}]}]
tenants: [{name: a}, {name: b}, {name: c}]`)
	c.edit("v1", "Secret b/registry", "")
	want(t, c.check(), status.NotReady, "the Secret registry: does not exist (for a and c)", "1 prerequisite", "!extra")
}
