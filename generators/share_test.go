package generators_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

func TestSharesOpenBothLayersAndNoMore(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, twice fate) {
		t.Helper()
		w := renderCluster(t, `
operators: [{name: seldon, profile: seldon-core}]
mesh: {mode: `+mode+`}
tenants:
  - name: owner
    shares:
      - {name: public, operator: seldon, with: [{gateway: true}]}
      - {name: scorer, operator: seldon, podLabels: {seldon-deployment-id: scorer},
         with: [{tenant: team-a, namespaces: [team-a]}]}
      - {name: features, podLabels: {app: features}, ports: [6566], with: [{namespace: checkout}]}
      - {name: legacy, podLabels: {app: legacy}, ports: [80], with: [{namespace: batch, meshed: false}]}
  - {name: team-a, namespaces: [{name: team-a}, {name: team-a-dev}]}
  - {name: team-a-b}`)
		scorer, other := seldonModel("owner", "seldon-deployment-id=scorer"), seldonModel("owner",
			"seldon-deployment-id=other")
		features, checkout := pod("owner", "app=features"), meshed(pod("checkout"), "")
		w.check(t,
			try("gateway", ingressGateway(), other, 8000, "/", passes),
			try("gateway", ingressGateway(), other, 5001, "/", passes),
			try("explainer", ingressGateway(), seldonModel("owner", "seldon.io/explainer=true"), 9000, "/", passes),
			try("past the executor", ingressGateway(), other, 9000, "/", twice),
			try("no model", ingressGateway(), features, 8000, "/", twice),
			try("tenant", pod("team-a"), scorer, 8000, "/", passes),
			try("other model", pod("team-a"), other, 8000, "/", twice),
			try("unlisted namespace", pod("team-a-dev"), scorer, 8000, "/", twice),
			try("similar name", pod("team-a-b"), scorer, 8000, "/", twice),
			try("the other way", pod("owner"), moved(scorer, "team-a"), 8000, "/", twice),
			try("namespace", checkout, features, 6566, "", passes).tcp(),
			try("other port", checkout, features, 6567, "/", twice),
			try("other share", checkout, scorer, 8000, "/", twice),
			try("no sidecar", bare(checkout), features, 6566, "/", when(mode == "Sidecar", stoppedByMesh, passes)),
			try("unmeshed", bare(pod("batch")), pod("owner", "app=legacy"), 80, "/", passes),
			try("unmeshed stranger", bare(pod("team-a")), pod("owner", "app=legacy"), 80, "/", stopped))
		for _, policy := range w.ofKind("NetworkPolicy", "AuthorizationPolicy") {
			id, intent := manifest.IDOf(policy.Object), manifest.Annotation(policy.Object, manifest.IntendedAnnotation)
			if strings.HasPrefix(id.Name, "tenantset.share.") != strings.HasPrefix(intent, "share: ") {
				t.Errorf("%s has the intent %q", id, intent)
			}
		}
		for namespace, want := range map[string]bool{"owner": mode == "Sidecar", "team-a": false} {
			if routes := strings.Contains(operatorText(t, w, namespace), "ISTIO_ENABLED"); routes != want {
				t.Errorf("Seldon's Istio routing in %s is %t, want %t", namespace, routes, want)
			}
		}
	})
}

func operatorText(t *testing.T, w testCluster, namespace string) string {
	t.Helper()
	text, err := manifest.Append(nil, w.podOf(t, namespace, "seldon-controller-manager").Spec)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestShareWithAServiceAccount(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar}
tenants:
  - {name: owner, shares: [{name: api, operator: kserve,
      with: [{namespace: checkout, serviceAccount: api}, {namespace: audit}]}]}`)
	model := pod("owner", "component=predictor")
	w.check(t,
		try("the account", meshed(pod("checkout"), "api"), model, 8080, "/", passes),
		try("the namespace beside it", meshed(pod("audit"), ""), model, 8080, "/", passes),
		try("another account", meshed(pod("checkout"), "web"), model, 8080, "/", stoppedByMesh),
		try("no identity", bare(pod("checkout")), model, 8080, "/", stoppedByMesh),
		try("its namesake", meshed(pod("elsewhere"), "api"), model, 8080, "/", stoppedTwice))
}

func TestModelMeshIsSharedWithoutItsManagementAPI(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, _ fate) {
		t.Helper()
		w := renderCluster(t, `
operators: [{name: modelmesh}]
mesh: {mode: `+mode+`}
tenants:
  - name: owner
    shares:
      - {name: rest, operator: modelmesh, with: [{tenant: team-a}]}
      - {name: grpc, operator: modelmesh, management: true, with: [{namespace: trusted}]}
  - {name: team-a}
  - {name: team-a-b}`)
		runtime := w.podOf(t, "owner", "mlserver-1.x")
		w.check(t,
			try("inference", pod("team-a"), runtime, 8008, "/v2/models/m/infer", passes).post(),
			try("management", pod("team-a"), runtime, 8033, "/mmesh.ModelMesh/unregisterModel", stopped).post(),
			try("between runtimes", pod("team-a"), runtime, 8080, "", stopped).tcp(),
			try("asked for", pod("trusted"), runtime, 8033, "/mmesh.ModelMesh/unregisterModel", passes).post(),
			try("neighbour", pod("team-a-b"), runtime, 8008, "/v2/models/m/infer", stopped).post())
	})
}

func TestShareFollowsAModelBehindTheActivator(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar, knative: {localCalls: OwnTenantBestEffort}}
tenants:
  - {name: owner, shares: [{name: all, operator: kserve, with: [{tenant: team-a}, {namespace: checkout}]}]}
  - {name: team-a}
  - {name: team-a-b}`)
	mode, checkout := knativeMode{sidecars: true, meshed: true}, meshed(pod("checkout"), "")
	w.check(t, try("direct", pod("team-a"), pod("owner", "component=predictor"), 8012, "/", passes))
	w.check(t, mode.viaActivator("tenant", pod("team-a"), "owner", "m.owner", passes)...)
	w.check(t, mode.viaActivator("namespace", checkout, "owner", "m.owner", passes)...)
	w.check(t, mode.viaActivator("its own", pod("team-a"), "team-a", "m.team-a", passes)...)
	w.check(t, mode.viaActivator("another's", checkout, "team-a", "m.team-a", stoppedByMesh)...)
	w.check(t, mode.viaActivator("the other way", pod("owner"), "team-a", "m.team-a", stoppedByMesh)...)
	w.check(t, mode.viaActivator("neighbour", pod("team-a-b"), "owner", "m.owner", stoppedByMesh)...)
}

// Istio applies one PeerAuthentication to a pod, whichever is the oldest.
func TestPlaintextPortsOfOverlappingSelectors(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar}
tenants:
  - name: owner
    `+scrapedByPrometheus+`
    modelStores: [{name: minio, podLabels: {app: minio}, ports: [9000]}]
    shares: [{name: batch, podLabels: {app: scorer}, ports: [7000], with: [{namespace: batch, meshed: false}]}]`)
	both := pod("owner", "component=predictor", "app=scorer")
	w.check(t,
		try("share", bare(pod("batch")), both, 7000, "/", passes),
		try("scrape", prometheus(), both, 8080, "/metrics", passes),
		try("not shared", bare(pod("batch")), pod("owner", "component=predictor"), 7000, "/", stoppedTwice))
	for _, port := range []int{9000, 9081} {
		if mode, policy := w.evaluator(t).ModeOf(pod("owner", "component=predictor"), port); mode != reach.Strict {
			t.Errorf("port %d is %s by %s", port, mode, policy)
		}
	}
}

func TestShareWithOpenShiftsRouters(t *testing.T) {
	const label = `policy-group.network.openshift.io/ingress: ""`
	// OpenShift labels openshift-host-network only while its routers use the nodes' network.
	for labels, fromNodes := range map[string]fate{label: passes, "": stopped} {
		w := renderCluster(t, `
platform: OpenShift
operators: [{name: kserve}]
tenants:
  - {name: a, shares: [{name: web, podLabels: {app: web}, ports: [8080], with: [{namespace: openshift-ingress}]}]}
  - {name: b, namespaceLabels: {`+label+`}}`)
		w.documents = append(w.documents,
			parseYAML(t, "{apiVersion: v1, kind: Namespace, metadata: {name: openshift-host-network, labels: {"+labels+"}}}")...)
		web := pod("a", "app=web")
		w.check(t,
			try("a router pod", pod("openshift-ingress"), web, 8080, "/", passes),
			try("a router on a node's network", pod("openshift-host-network"), web, 8080, "/", fromNodes),
			try("another port", pod("openshift-host-network"), web, 9090, "/", stopped),
			try("a tenant with the routers' label", pod("b"), web, 8080, "/", stopped))
	}
}
