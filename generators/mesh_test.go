package generators_test

import (
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

func seldonModel(namespace string, labels ...string) cluster.Pod {
	return pod(namespace, append(labels, "app.kubernetes.io/managed-by=seldon-core")...)
}

// inBothModes gives each test the fate of a call that every layer in use must stop.
func inBothModes(t *testing.T, test func(t *testing.T, mode string, twice fate)) {
	t.Helper()
	t.Run("None", func(t *testing.T) { test(t, "None", stopped) })
	t.Run("Sidecar", func(t *testing.T) { test(t, "Sidecar", stoppedTwice) })
}

func TestModelMeshAndSeldonAreFenced(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, twice fate) {
		t.Helper()
		w := renderCluster(t, `
operators: [{name: modelmesh}, {name: seldon, profile: seldon-core}]
mesh: {mode: `+mode+`}
defaults: {operators: [{name: modelmesh}, {name: seldon}], `+scrapedByPrometheus+`}
tenants:
  - name: team-a
    namespaces: [{name: team-a}, {name: team-a-dev}]
    modelStores: [{name: minio, podLabels: {app: minio}, ports: [9000]}]
  - name: team-a-b`)
		controller, operator := w.podOf(t, "team-a", "modelmesh-controller"), w.podOf(t, "team-a",
			"seldon-controller-manager")
		runtime, etcd := w.podOf(t, "team-a", "mlserver-1.x"), w.podOf(t, "team-a", "model-serving-etcd")
		model, store := seldonModel("team-a"), pod("team-a", "app=minio")
		w.check(t,
			try("webhook", apiServer(), controller, 9443, "", passes).tcp(),
			try("webhook", apiServer(), operator, 4443, "", passes).tcp(),
			try("management", controller, runtime, 8033, "/mmesh.ModelMesh/registerModel", passes).plaintext(),
			try("between runtimes", runtime, runtime, 8080, "", passes).tcp().plaintext(),
			try("etcd", runtime, etcd, 2379, "", passes).tcp(),
			try("etcd", controller, etcd, 2379, "", passes).tcp(),
			try("model store", runtime, store, 9000, "/models", passes),
			try("model store's console", runtime, store, 9001, "/", when(mode == "Sidecar", stoppedByMesh, passes)),
			try("inference", pod("team-a"), runtime, 8033, "/", passes),
			try("inference", pod("team-a"), model, 8000, "/", passes),
			try("the tenant's other namespace", pod("team-a-dev"), runtime, 8008, "/", passes),
			try("the tenant's other namespace", pod("team-a-dev"), model, 9000, "/", passes),
			try("scrape", prometheus(), runtime, 2112, "", passes).tcp(),
			try("scrape", prometheus(), model, 8000, "/prometheus", passes),
			try("scrape", prometheus(), model, 6000, "/prometheus", passes),
			try("scrape", prometheus(), controller, 8080, "/metrics", passes),
			try("scrape", prometheus(), operator, 8080, "/metrics", passes),
			try("Prometheus manages", prometheus(), runtime, 8033, "/", stopped),
			try("Prometheus's neighbour", bare(pod("monitoring")), runtime, 2112, "", stopped).tcp())
		for _, stranger := range []cluster.Pod{
			pod("team-a-b"), bare(pod("team-a-b")), bare(pod("elsewhere")), ingressGateway(), moved(controller, "team-a-b"),
		} {
			w.check(t,
				try("ModelMesh", stranger, runtime, 8033, "/", stopped),
				try("ModelMesh", stranger, runtime, 8008, "/", stopped),
				try("ModelMesh", stranger, runtime, 8080, "", stopped).tcp(),
				try("the webhook's port", stranger, runtime, 9443, "", stopped).tcp(),
				try("etcd", stranger, etcd, 2379, "", stopped).tcp(),
				try("controller", stranger, controller, 8080, "/metrics", stopped),
				try("model store", stranger, store, 9000, "/", stopped),
				try("Seldon", stranger, model, 8000, "/api/v1.0/predictions", twice).post(),
				try("Seldon", stranger, model, 9000, "/predict", twice).post(),
				try("any pod", stranger, pod("team-a"), 8000, "/prometheus", twice))
		}
	})
}

func TestWebhooksAndJobsInAnInjectedNamespace(t *testing.T) {
	w := renderCluster(t, `
operators:
  - {name: widgets, source: widgets.yaml, watch: {env: WATCH}, webhookCertificate: {secretName: widgets-cert}}
mesh: {mode: Sidecar}
tenants: [{name: team-a, `+scrapedByPrometheus+`}, {name: team-a-b}]`)
	controller, evaluator := w.podOf(t, "team-a", "widgets"), w.evaluator(t)
	for name, want := range map[string]reach.Proxy{
		"widgets": reach.Sidecar, "migrate": reach.NoProxy, "sweep": reach.NoProxy,
	} {
		if got := evaluator.ProxyOf(w.podOf(t, "team-a", name)); got != want {
			t.Errorf("%s has proxy %d, want %d", name, got, want)
		}
	}
	w.check(t,
		try("webhook", apiServer(), controller, 9443, "", passes).tcp(),
		try("scrape", prometheus(), controller, 8080, "/metrics", passes),
		try("other port", apiServer(), controller, 8081, "", stoppedTwice).tcp(),
		try("other pod", apiServer(), pod("team-a", "app=widgets"), 9443, "", stoppedTwice).tcp(),
		try("neighbour scrapes", pod("team-a-b"), controller, 8080, "/metrics", stopped))
}

func TestUpstreamsWebhooksAreReachable(t *testing.T) {
	w := renderClusterFrom(t, testenv.Upstream(t, "operators"), `
operators:
  - {name: kuberay, source: kuberay/install.slim.yaml}
  - {name: spark, source: spark-operator/install.slim.yaml}
  - {name: flink, source: flink/install.slim.yaml}
mesh: {mode: Sidecar}
tenants:
  - {name: ray, namespaces: [{name: ray}, {name: ray-dev}], operators: [{name: kuberay, controllerPer: Tenant}]}
  - {name: spark, operators: [{name: spark}]}
  - {name: flink, operators: [{name: flink}]}`)
	ray, head := w.podOf(t, "ray", "kuberay-operator"), pod("ray-dev", "ray.io/node-type=head", "ray.io/is-ray-node=yes")
	flink := w.podOf(t, "flink", "flink-kubernetes-operator")
	w.check(t,
		try("KubeRay", apiServer(), ray, 9443, "", passes).tcp(),
		try("Spark", apiServer(), w.podOf(t, "spark", "spark-operator-webhook"), 9443, "", passes).tcp(),
		try("Flink", apiServer(), flink, 9443, "", passes).tcp(),
		try("dashboard in another namespace", ray, head, 8265, "/api/jobs/", passes),
		try("Ray Serve's health", ray, head, 8000, "/-/healthz", passes).plaintext(),
		try("Flink's API", flink, pod("flink", "component=jobmanager"), 8081, "/jobs", passes),
		try("neighbour's operator", flink, head, 8265, "/api/jobs/", stoppedTwice),
		try("neighbour's operator", flink, head, 8000, "/-/healthz", stopped))
}

func TestExternalControllersReachTheirPods(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, twice fate) {
		t.Helper()
		w := renderCluster(t, `
operators:
  - {name: modelmesh, install: External}
  - {name: flink, install: External, externalController: {namespace: flink-system, serviceAccount: operator}}
mesh: {mode: `+mode+`}
tenants: [{name: team-a, operators: [{name: modelmesh}, {name: flink}]}]`)
		runtime, jobManager := pod("team-a", "modelmesh-service=modelmesh-serving"), pod("team-a", "component=jobmanager")
		controller, flink := bare(pod("modelmesh-serving", "control-plane=modelmesh-controller")), meshed(pod("flink-system"),
			"operator")
		w.check(t,
			try("management", controller, runtime, 8033, "/mmesh.ModelMesh/registerModel", passes),
			try("between runtimes", runtime, runtime, 8080, "", passes).tcp().plaintext(),
			try("Flink's API", flink, jobManager, 8081, "/jobs", passes),
			try("the controller's neighbour", bare(pod("modelmesh-serving")), runtime, 8033, "/", stopped),
			try("another operator's pods", flink, runtime, 8008, "/", twice),
			try("other pod", flink, pod("team-a"), 8081, "/", twice))
	})
}

func TestFencesInEachTenantState(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar, knative: {localCalls: OwnTenantBestEffort}}
defaults: {shares: [{name: public, operator: kserve, with: [{gateway: true}]}]}
tenants:
  - {name: active}
  - {name: open, isolation: Open}
  - {name: staged, state: Staged}
  - {name: retired, state: Retired, namespaces: [{name: retired}, {name: retired-dev}]}`)
	kept, pruned := map[string][]string{}, map[string]int{}
	for _, policy := range w.ofKind("NetworkPolicy", "AuthorizationPolicy", "PeerAuthentication") {
		id := manifest.IDOf(policy.Object)
		if strings.Contains(manifest.Annotation(policy.Object, "argocd.argoproj.io/sync-options"), "Prune=false") {
			kept[id.Namespace] = append(kept[id.Namespace], id.Name)
		} else {
			pruned[id.Namespace]++
		}
	}
	fences := []string{"tenantset", "tenantset", "tenantset"}
	for namespace, want := range map[string][]string{
		"active": fences, "retired": fences, "open": nil, "staged": nil,
		"knative-serving": {"tenantset.activator", "tenantset.activator"}, "istio-system": {"tenantset.local-gateway"},
	} {
		if opens := namespace == "active" || namespace == "knative-serving"; !slices.Equal(kept[namespace], want) ||
			pruned[namespace] > 0 != opens {
			t.Errorf("%s keeps %q, want %q, and has %d other policies", namespace, kept[namespace], want, pruned[namespace])
		}
	}
	w.check(t,
		try("retired", pod("retired"), pod("retired"), 80, "/", passes),
		try("a name that may be reused", pod("retired-dev"), pod("retired"), 80, "/", stoppedTwice),
		try("open", pod("active"), pod("open"), 80, "/", passes),
		try("from open", pod("open"), pod("active"), 80, "/", stoppedTwice))
}

func TestInjectionLabel(t *testing.T) {
	index := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar}
tenants: [{name: usual}, {name: canary, namespaceLabels: {istio.io/rev: canary}},
  {name: staged, state: Staged}]`).evaluator(t).Index()
	for namespace, want := range map[string]string{"usual": "enabled", "canary": "", "staged": ""} {
		if got := index.Namespace(namespace).Labels["istio-injection"]; got != want {
			t.Errorf("%s has istio-injection %q, want %q", namespace, got, want)
		}
	}
}
