package generators_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// knativeMode is one way to run Knative, and the platform's pods in it.
type knativeMode struct {
	sidecars, meshed bool
	localCalls       string
	kubeflow         bool
}

func (m knativeMode) testCluster(t *testing.T) testCluster {
	t.Helper()
	mode, owner := "None", "TenantSet"
	if m.sidecars {
		mode = "Sidecar"
	}
	if m.kubeflow {
		owner = "Kubeflow"
	}
	w := renderCluster(t, fmt.Sprintf(`
operators: [{name: kserve}]
mesh:
  mode: %s
  knative: {meshed: %t, localCalls: %s, exemptNamespaces: [eventing]}
defaults: {namespaceOwner: %s, %s}
tenants: [{name: team-a}, {name: team-a-b}]`, mode, m.meshed, m.localCalls, owner, scrapedByPrometheus))
	if m.kubeflow {
		w.documents = append(w.documents, profileObjects(t, "team-a-b")...)
	}
	return w
}

func knativePod(app, account string, hasSidecar bool) cluster.Pod {
	if hasSidecar {
		return meshed(pod("knative-serving", "app="+app), account)
	}
	return bare(pod("knative-serving", "app="+app))
}

func (m knativeMode) activator() cluster.Pod { return knativePod("activator", "activator", m.meshed) }
func (m knativeMode) autoscaler() cluster.Pod {
	return knativePod("autoscaler", "controller", m.meshed)
}

func (m knativeMode) localGateway() cluster.Pod {
	if m.kubeflow {
		return meshed(pod("istio-system", "istio=cluster-local-gateway"), "cluster-local-gateway-service-account")
	}
	return ingressGateway()
}

// twice is for a call that each of the layers in use must stop by itself.
func (m knativeMode) twice() fate { return when(m.sidecars, stoppedTwice, stopped) }

// modelPods have the labels that KServe gives them in both of its modes. The graph has the given ones too.
func modelPods(namespace string, graphLabels ...string) []cluster.Pod {
	const service = "serving.kserve.io/inferenceservice=m"
	return []cluster.Pod{
		pod(namespace, service, "component=predictor"), pod(namespace, service, "component=transformer"),
		pod(namespace, service, "component=explainer"), graphPod(namespace, "g", graphLabels...),
	}
}

// graphKind is a label that KServe adds only under Knative. In both modes it copies the InferenceGraph's own.
const graphKind = "serving.kserve.io/kind=InferenceGraph"

func graphPod(namespace, name string, labels ...string) cluster.Pod {
	return pod(namespace, append(labels, "serving.kserve.io/inferencegraph="+name)...)
}

func TestKnative(t *testing.T) {
	var modes []knativeMode
	for _, localCalls := range []string{"None", "OwnTenantBestEffort", "AnyTenant"} {
		modes = append(modes, knativeMode{true, true, localCalls, false}, knativeMode{true, true, localCalls, true})
		if localCalls != "OwnTenantBestEffort" {
			modes = append(modes, knativeMode{true, false, localCalls, false}, knativeMode{true, false, localCalls, true},
				knativeMode{false, false, localCalls, false})
		}
	}
	for _, mode := range modes {
		t.Run(fmt.Sprintf("%+v", mode), func(t *testing.T) {
			w := mode.testCluster(t)
			w.check(t, mode.platformCalls()...)
			for _, pair := range [][2]string{{"team-a", "team-a-b"}, {"team-a-b", "team-a"}} {
				own, neighbour := pair[0], pair[1]
				for _, model := range modelPods(own, graphKind) {
					w.check(t, slices.Concat(mode.neededCalls(model), mode.strangersCalls(model, neighbour),
						mode.needlessCalls(model))...)
				}
				w.check(t, slices.Concat(mode.callsToOtherPods(own, neighbour), mode.localCallsTo(own, neighbour))...)
			}
			checkSharedPoliciesOnlyDeny(t, w)
		})
	}
}

func (m knativeMode) neededCalls(model cluster.Pod) []trial {
	trials := []trial{
		try("activator's probe", m.activator(), model, 8012, "/healthz", passes),
		try("autoscaler", m.autoscaler(), model, 9090, "/metrics", passes),
	}
	for _, port := range []int{8012, 8013} {
		for _, caller := range []cluster.Pod{
			m.activator(), ingressGateway(), m.localGateway(), pod(model.Namespace, "component=transformer"),
		} {
			trials = append(trials, try("prediction", caller, model, port, "/v1/models/m:predict", passes).post())
		}
	}
	for _, port := range []int{8080, 9088, 9091} {
		trials = append(trials, try("scrape", prometheus(), model, port, "/metrics", passes))
	}
	if m.sidecars {
		trials = append(trials, try("merged metrics", prometheus(), model, 15020, "/stats/prometheus", passes))
	}
	return trials
}

func (m knativeMode) strangersCalls(model cluster.Pod, neighbour string) []trial {
	var trials []trial
	// A tenant can give its pods any label and any account's name.
	strangers := []cluster.Pod{
		pod(neighbour), bare(pod(neighbour)), bare(pod("elsewhere")), moved(m.activator(), neighbour),
		moved(m.autoscaler(), neighbour), moved(ingressGateway(), neighbour), moved(prometheus(), neighbour),
	}
	for _, stranger := range strangers {
		for _, port := range []int{8012, 8013, 8022, 8080, 8112, 9081, 9090, 9091, 15020} {
			for _, path := range []string{"/v1/models/m:predict", "/healthz", "/metrics", "/wait-for-drain"} {
				// The mesh cannot tell a stranger from a caller that has no identity.
				anonymous := !m.meshed && (port == 8012 || port == 8013 || port == 9090) ||
					path == "/metrics" && (port == 8080 || port == 9091) ||
					m.kubeflow && (port == 8080 || port == 9091) || port == 15020
				trials = append(trials, try("stranger", stranger, model, port, path, when(anonymous, stopped, m.twice())))
			}
		}
	}
	return trials
}

func (m knativeMode) needlessCalls(model cluster.Pod) []trial {
	trials := []trial{
		try("activator on the model's own port", m.activator(), model, 8080, "/v2/models", m.twice()),
		try("autoscaler predicts", m.autoscaler(), model, 8012, "/", when(m.meshed, stoppedTwice, stopped)).post(),
		try("Prometheus predicts", prometheus(), model, 8012, "/", when(m.meshed, stoppedTwice, stopped)).post(),
		try("Knative's other pods", knativePod("webhook", "controller", m.meshed), model, 9090, "/metrics", stopped),
	}
	if m.sidecars {
		trials = append(trials,
			try("autoscaler on another path", m.autoscaler(), model, 9090, "/debug", stoppedByMesh),
			try("Prometheus predicts on the model's port", prometheus(), model, 8080, "/v1/models/m:predict",
				stoppedByMesh).post())
	}
	return trials
}

func (m knativeMode) callsToOtherPods(own, neighbour string) []trial {
	notebook := pod(own, "notebook-name=lab")
	trials := []trial{try("own pod", pod(own), notebook, 8888, "/metrics", passes)}
	for _, path := range []string{"/", "/healthz", "/metrics", "/wait-for-drain"} {
		for _, caller := range []cluster.Pod{
			pod(neighbour), bare(pod(neighbour)), prometheus(), m.activator(), m.autoscaler(),
		} {
			trials = append(trials, try("no model", caller, notebook, 8888, path, m.twice()))
			for _, port := range []int{8012, 8080, 9090, 9091} {
				// A DENY cannot select the pods that lack a label, so it spares Knative on Knative's ports.
				spared := m.kubeflow && caller.Namespace == "knative-serving"
				trials = append(trials,
					try("no model, on a model's port", caller, notebook, port, path, when(spared, stopped, m.twice())))
			}
		}
	}
	return trials
}

func (m knativeMode) platformCalls() []trial {
	prober, gateway := knativePod("net-istio-controller", "", false), m.localGateway()
	trials := []trial{
		try("is the activator in the path", m.autoscaler(), m.activator(), 8012, "//healthz", passes),
		try("prober", prober, gateway, 8081, "/healthz", passes),
		try("prober", prober, ingressGateway(), 8080, "/healthz", passes),
		try("ingress to local gateway", ingressGateway(), gateway, 8081, "/", passes).plaintext(),
		try("exempt", bare(pod("eventing")), gateway, 8081, "/", passes),
		try("activator's metrics", prometheus(), m.activator(), 9090, "/metrics", passes),
	}
	for _, port := range []int{80, 443, 8080, 8082, 8443, 8445, 15021, 31400, 65535} {
		trials = append(trials, try("outside traffic", cluster.Pod{}, ingressGateway(), port, "/", passes))
	}
	for _, caller := range []cluster.Pod{ingressGateway(), gateway, meshed(pod("eventing"), "")} {
		trials = append(trials, m.viaActivator("platform", caller, "team-a", "m.example.com", passes)...)
	}
	return trials
}

func (m knativeMode) viaActivator(name string, caller cluster.Pod, header, host string, want fate) []trial {
	var trials []trial
	for _, port := range []int{8012, 8013} {
		call := try(name+" through the activator, naming "+header+" and "+host, caller, m.activator(), port, "/", want).post()
		if call.Host = host; header != "" {
			call = call.with("Knative-Serving-Namespace", header)
		}
		trials = append(trials, call)
	}
	return trials
}

func (m knativeMode) localCallsTo(own, neighbour string) []trial {
	closed := when(m.meshed, stoppedTwice, stopped)
	ownCall, crossCall := closed, closed
	switch m.localCalls {
	case "OwnTenantBestEffort":
		ownCall, crossCall = passes, stoppedByMesh
	case "AnyTenant":
		ownCall, crossCall = passes, passes
	}
	anyTenant := m.localCalls == "AnyTenant"
	var trials []trial
	for _, suffix := range []string{"", ":80", ".svc", ".svc:80", ".svc.cluster.local", ".svc.cluster.local:80"} {
		host, theirs := "m-predictor."+own+suffix, "m-predictor."+neighbour+suffix
		trials = slices.Concat(trials,
			m.viaActivator("own tenant", pod(own), own, host, ownCall),
			m.viaActivator("neighbour", pod(neighbour), own, host, crossCall),
			m.viaActivator("forged header", pod(neighbour), own, theirs, crossCall),
			m.viaActivator("forged Host", pod(neighbour), neighbour, host, crossCall),
			m.viaActivator("Host alone", pod(neighbour), "", host, crossCall),
			m.viaActivator("repeated header", pod(neighbour), own+","+neighbour, theirs, crossCall),
			m.viaActivator("no sidecar", bare(pod(neighbour)), own, host,
				when(anyTenant && !m.meshed, passes, when(m.meshed, stoppedByMesh, stopped))),
			m.viaActivator("no tenant", bare(pod("elsewhere")), own, host, closed),
			m.viaActivator("no tenant, meshed", meshed(pod("elsewhere"), ""), own, host, closed))
	}
	trials = append(trials,
		m.viaActivator("unlisted port", pod(neighbour), neighbour, "m."+own+".svc.cluster.local:1", crossCall)...)
	trials = append(trials, try("Knative's own TLS", bare(pod("elsewhere")), m.activator(), 8112, "", closed).tcp())
	ports := []int{8081, 8444}
	if m.kubeflow {
		ports = append(ports, 8080)
	}
	for _, port := range ports {
		trials = append(trials,
			try("local gateway", pod(neighbour), m.localGateway(), port, "/", when(anyTenant, passes, stopped)).plaintext(),
			try("local gateway, no sidecar", bare(pod(neighbour)), m.localGateway(), port, "/",
				when(anyTenant, passes, stopped)),
			try("local gateway, no tenant", bare(pod("elsewhere")), m.localGateway(), port, "/", stopped))
	}
	return trials
}

// A first ALLOW on a shared workload would deny all its other traffic, and so would a DENY without ports.
func checkSharedPoliciesOnlyDeny(t *testing.T, w testCluster) {
	t.Helper()
	for _, policy := range w.ofKind("AuthorizationPolicy", "PeerAuthentication", "NetworkPolicy") {
		id, spec := manifest.IDOf(policy.Object), manifest.Get(policy.Object.YNode(), "spec")
		if strings.HasPrefix(id.Namespace, "team-") {
			continue
		}
		if manifest.Label(policy.Object, manifest.TenantLabel) != "" {
			t.Errorf("%s is in a tenant's unit", id)
		}
		if id.Kind != "NetworkPolicy" && (manifest.Text(spec, "action") != "DENY" || manifest.Get(spec, "selector") == nil) {
			t.Errorf("%s is no DENY with a selector", id)
		}
		for _, rule := range manifest.Items(spec, "rules") {
			if to := manifest.Items(rule, "to"); len(to) != 1 || len(manifest.Texts(to[0], "operation", "ports")) == 0 {
				t.Errorf("%s has a rule without ports", id)
			}
		}
	}
}

func TestDrainHookOnOlderIstio(t *testing.T) {
	for _, owner := range []string{"TenantSet", "Kubeflow"} {
		for _, rewrites := range []bool{true, false} {
			w := renderCluster(t, fmt.Sprintf(`
operators: [{name: kserve}]
mesh: {mode: Sidecar, rewritesHooks: %t, knative: {localCalls: None}}
tenants: [{name: team-a, namespaceOwner: %s}]`, rewrites, owner))
			// No NetworkPolicy applies to a pod's own node, so a pod of the namespace stands for the kubelet.
			kubelet, model := bare(pod("team-a")), pod("team-a", "component=predictor")
			w.check(t,
				try("drain", kubelet, model, 8022, "/wait-for-drain", when(rewrites, stoppedByMesh, passes)),
				try("no model", kubelet, pod("team-a"), 8022, "/wait-for-drain", stoppedByMesh),
				try("stranger", bare(pod("elsewhere")), model, 8022, "/wait-for-drain", stopped))
		}
	}
}

func TestKnativeUnderOtherNames(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh:
  mode: Sidecar
  trustDomain: example.org
  ingressGateway: {namespace: edge, podLabels: {app: edge}, serviceAccount: edge}
  knative:
    localCalls: OwnTenantBestEffort
    namespace: serverless
    clusterDomain: corp.internal
    activator: {serviceAccount: controller}
    localGateway: {namespace: inner, podLabels: {app: inner}, serviceAccount: inner, ports: [80]}
tenants: [{name: team-a, namespaces: [{name: team-a}, {name: team-a-dev}]}, {name: team-a-b}]`)
	model, activator := pod("team-a", "component=predictor"), meshed(pod("serverless", "app=activator"), "controller")
	edge, inner := meshed(pod("edge", "app=edge"), "edge"), meshed(pod("inner", "app=inner"), "inner")
	through := func(from string, want fate) trial {
		call := try("activator", pod(from), activator, 8012, "/", want).with("Knative-Serving-Namespace", "team-a")
		call.Host = "m.team-a.svc.corp.internal"
		return call
	}
	w.check(t,
		try("activator", activator, model, 8012, "/", passes),
		try("ingress gateway", edge, model, 8012, "/", passes),
		try("local gateway", inner, model, 8012, "/", passes),
		try("between gateways", edge, inner, 80, "/", passes).plaintext(),
		try("local gateway", pod("team-a-b"), inner, 80, "/", stopped).plaintext(),
		try("the usual activator", knativePod("activator", "activator", true), model, 8012, "/", stoppedTwice),
		try("the usual gateway", ingressGateway(), model, 8012, "/", stoppedTwice),
		through("team-a-dev", passes), through("team-a-b", stoppedByMesh))
}

func TestStandardMode(t *testing.T) {
	for _, mode := range []string{"None", "Sidecar"} {
		w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: `+mode+`}
defaults: {`+scrapedByPrometheus+`}
tenants:
  - {name: team-a, shares: [{name: public, operator: kserve, with: [{gateway: true}]}]}
  - {name: team-a-b}`)
		twice := when(mode == "Sidecar", stoppedTwice, stopped)
		graphLabels := []string{"app=isvc.g"}
		if mode == "Sidecar" {
			graphLabels = append(graphLabels, graphKind) // from the InferenceGraph, as the docs ask
		}
		w.check(t, try("no model", ingressGateway(), pod("team-a", "app=isvc.g"), 8080, "/", twice))
		for _, model := range modelPods("team-a", graphLabels...) {
			for _, port := range []int{8080, 9081} {
				w.check(t,
					try("own pod", pod("team-a"), model, port, "/", passes).post(),
					try("gateway", ingressGateway(), model, port, "/", passes).post(),
					try("gateway, not shared", ingressGateway(), moved(model, "team-a-b"), port, "/", twice).post(),
					try("neighbour", pod("team-a-b"), model, port, "/", twice).post(),
					try("anonymous", bare(pod("team-a-b")), model, port, "/healthz", twice))
			}
			w.check(t,
				try("scrape", prometheus(), model, 8080, "/metrics", passes),
				try("neighbour scrapes", pod("team-a-b"), model, 8080, "/metrics", stopped))
		}
		for _, document := range w.documents {
			text := strings.ToLower(document.Object.MustString())
			if strings.Contains(text, "knative") || strings.Contains(text, "8012") ||
				mode == "None" && strings.Contains(text, "istio.io") {
				t.Errorf("mode %s emits\n%s", mode, text)
			}
		}
	}
}

func TestUnlabelledGraphInStandardMode(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar}
tenants:
  - name: team-a
    shares:
      - {name: public, operator: kserve, with: [{gateway: true}]}
      - {name: graph, operator: kserve, podLabels: {serving.kserve.io/inferencegraph: named}, with: [{gateway: true}]}
  - {name: team-a-b}`)
	named, other := graphPod("team-a", "named", "app=isvc.named"), graphPod("team-a", "other", "app=isvc.other")
	w.check(t,
		try("shared by name", ingressGateway(), named, 8080, "/", passes).post(),
		try("neighbour", pod("team-a-b"), named, 8080, "/", stoppedTwice).post(),
		try("neither named nor labelled", ingressGateway(), other, 8080, "/", stoppedTwice).post(),
		try("own pod", pod("team-a"), other, 8080, "/", passes).post())
}

func TestOtherPortsOfGuardedPods(t *testing.T) {
	// The cluster's own policies, like Kubeflow's: each namespace admits itself, and the ingress gateway takes HTTPS.
	own := parseYAML(t, `
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: own, namespace: knative-serving},
 spec: {ingress: [{from: [{podSelector: {}}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: own, namespace: istio-system},
 spec: {ingress: [{from: [{podSelector: {}}]}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: https, namespace: istio-system},
  spec: {podSelector: {matchLabels: {istio: ingressgateway}}, ingress: [{ports: [{port: 8443}]}]}}`)
	for _, test := range []struct {
		owner, setting     string
		activator, gateway fate
	}{
		{"TenantSet", "", passes, passes},
		{"TenantSet", "otherPorts: Closed", stopped, stopped},
		{"Kubeflow", "", stopped, stopped},
		{"Kubeflow", "otherPorts: Open", passes, passes},
		{"Kubeflow", "localGateway: {ports: [8081]}", stopped, passes}, // on the ingress gateway's pods
	} {
		t.Run(test.owner+" "+test.setting, func(t *testing.T) {
			w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar, knative: {localCalls: None, `+test.setting+`}}
tenants: [{name: team-a, namespaceOwner: `+test.owner+`}]`)
			w.documents = append(w.documents, own...)
			mode := knativeMode{
				meshed: true, kubeflow: test.owner == "Kubeflow" && !strings.HasPrefix(test.setting, "localGateway"),
			}
			w.check(t,
				try("profiling", pod("team-a"), mode.activator(), 8008, "/debug/pprof", test.activator),
				try("Envoy's statistics", pod("team-a"), mode.localGateway(), 15090, "/stats/prometheus", test.gateway),
				try("what the cluster opened", cluster.Pod{}, ingressGateway(), 8443, "/", passes),
				try("a prediction", mode.localGateway(), mode.activator(), 8012, "/", passes),
				try("the guarded port", pod("team-a"), mode.localGateway(), 8081, "/", stopped).plaintext())
			report, err := audit.Run(w.documents, audit.Options{})
			if err != nil {
				t.Fatal(err)
			}
			warned := slices.ContainsFunc(report.Findings, func(f audit.Finding) bool { return f.Rule == "network-reopened" })
			if warned != (test.gateway == passes) {
				t.Errorf("audit warns of reopened ports: %t", warned)
			}
		})
	}
}

// Before 26.03 Kubeflow has no NetworkPolicies on these pods, so ours alone decide.
func TestGuardedPodsOnKubeflowAreStillScraped(t *testing.T) {
	mode := knativeMode{meshed: true, kubeflow: true}
	for setting, scrape := range map[string]fate{"": passes, "otherPorts: Closed": stopped} {
		w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar, knative: {localCalls: None, `+setting+`}}
defaults: {namespaceOwner: Kubeflow, `+scrapedByPrometheus+`}
tenants: [{name: team-a, monitoring: [{namespace: team-a}]}]`)
		w.check(t,
			try("the activator's metrics", prometheus(), mode.activator(), 9090, "/metrics", scrape),
			try("its sidecar's", prometheus(), mode.activator(), 15020, "/stats/prometheus", scrape),
			try("the gateway's", prometheus(), mode.localGateway(), 15090, "/stats/prometheus", scrape),
			try("profiling", prometheus(), mode.activator(), 8008, "/debug/pprof", stopped),
			try("a prediction", prometheus(), mode.activator(), 8012, "/", stopped),
			try("another pod beside Prometheus", pod("monitoring"), mode.activator(), 9090, "/metrics", stopped),
			try("a tenant's own Prometheus", pod("team-a"), mode.activator(), 9090, "/metrics", stopped))
	}
}

func TestKnativeIsGuardedOnceANamespaceIsFenced(t *testing.T) {
	mode := knativeMode{meshed: true, kubeflow: true}
	for _, isolation := range []string{"Open", "Enforced"} {
		w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar, knative: {localCalls: OwnTenantBestEffort}}
defaults: {namespaceOwner: Kubeflow}
tenants: [{name: team-a, isolation: Open}, {name: team-b, isolation: `+isolation+`}]`)
		want := when(isolation == "Open", passes, stopped)
		w.check(t,
			try("a notebook calls its model", pod("team-a"), mode.localGateway(), 8080, "/", want).plaintext(),
			try("an event source", meshed(pod("knative-eventing"), ""), mode.activator(), 8012, "/", want))
	}
}
