package generators_test

import (
	"slices"
	"testing"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

const llmSet = `
guardrails: {mode: Enforce}
operators: [{name: kserve-llm}]
network: {apiServer: [10.0.0.0/28]}
`

// llmPods has a pod of each kind that KServe makes of an LLMInferenceService.
type llmPods struct{ single, decode, prefill, leader, worker, scheduler, tokenizer cluster.Pod }

func llmPodsIn(namespace string) llmPods {
	of := func(component string, labels ...string) cluster.Pod {
		return pod(namespace, append(labels, "app.kubernetes.io/part-of=llminferenceservice",
			"app.kubernetes.io/name=llama", "app.kubernetes.io/component="+component)...)
	}
	const workload, inPool = "llminferenceservice-workload", "kserve.io/component=workload"
	return llmPods{
		single:    of(workload, inPool, "llm-d.ai/role=both"),
		decode:    of(workload, inPool, "llm-d.ai/role=decode"),
		prefill:   of(workload+"-prefill", inPool, "llm-d.ai/role=prefill"),
		leader:    of(workload+"-leader", inPool, "llm-d.ai/role=both"),
		worker:    of(workload + "-worker"),
		scheduler: of("llminferenceservice-router-scheduler"),
		tokenizer: of("tokenizer"),
	}
}

func (p llmPods) inPool() []cluster.Pod {
	return []cluster.Pod{p.single, p.decode, p.prefill, p.leader}
}

func (p llmPods) all() []cluster.Pod { return append(p.inPool(), p.worker, p.scheduler, p.tokenizer) }

// innerPorts is those that only a service's own pods call. The last stands for one that NCCL chooses.
func innerPorts() []int { return []int{8001, 5555, 5557, 5600, 8082, 9003, 29500, 41234} }

// amongThemselves is the calls within a service. They go to a pod's IP, and so have no identity even from a sidecar.
func (p llmPods) amongThemselves() []trial {
	trials := []trial{
		try("prompt", p.decode, p.prefill, 8000, "/v1/completions", passes).post(),
		try("KV cache", p.decode, p.prefill, 5600, "", passes).tcp(),
		try("KV events", p.single, p.scheduler, 5557, "", passes).tcp(),
		try("tokens", p.scheduler, p.tokenizer, 8000, "/tokenize", passes).post(),
	}
	for _, model := range p.inPool() {
		trials = append(trials, try("load", p.scheduler, model, 8000, "/metrics", passes))
	}
	for _, port := range innerPorts() {
		trials = append(trials, try("to the leader", p.worker, p.leader, port, "", passes).tcp(),
			try("to a worker", p.leader, p.worker, port, "", passes).tcp())
	}
	for i := range trials {
		trials[i] = trials[i].plaintext()
	}
	return trials
}

func TestLanguageModelsWorkInsideTheirFences(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string, twice fate) {
		t.Helper()
		w := renderCluster(t, llmSet+`mesh: {mode: `+mode+`}
defaults: {`+scrapedByPrometheus+`}
tenants:
  - {name: chat, egress: {default: Deny}, shares: [{name: public, operator: kserve-llm, with: [{gateway: true}]}]}
  - {name: code}`)
		p, gateway := llmPodsIn("chat"), ingressGateway()
		w.check(t, p.amongThemselves()...)
		w.check(t,
			try("picks a pod", gateway, p.scheduler, 9002, "/", passes).post(),
			try("with TLS of its own", gateway, p.scheduler, 9002, "", passes).tcp().plaintext(),
			try("scheduler's metrics", prometheus(), p.scheduler, 9090, "/metrics", passes),
			try("monitoring picks a pod", prometheus(), p.scheduler, 9002, "/", stopped),
			try("gateway scrapes", gateway, p.scheduler, 9090, "/metrics", stopped),
			try("gateway to a worker", gateway, p.worker, 8000, "/", twice),
			try("gateway to the tokenizer", gateway, p.tokenizer, 8000, "/", stopped),
			try("monitoring a worker", prometheus(), p.worker, 8000, "/metrics", twice),
			try("monitoring pauses", prometheus(), p.single, 8000, "/pause", when(mode == "None", passes, stoppedByMesh)).post(),
			try("neighbour's prompt", pod("code"), p.single, 8000, "/v1/completions", twice).post(),
			try("not shared", gateway, llmPodsIn("code").single, 8000, "/v1/completions", twice).post(),
			try("other pods keep mTLS", bare(p.worker), pod("chat"), 5555, "/", when(mode == "None", passes, stoppedByMesh)))
		for _, model := range p.inPool() {
			w.check(t, try("prompt", gateway, model, 8000, "/v1/completions", passes).post(),
				try("scrape", prometheus(), model, 8000, "/metrics", passes))
		}
		var closed []trial
		for _, to := range p.all() {
			for _, port := range innerPorts() {
				closed = append(closed, try("gateway", gateway, to, port, "/", stopped),
					try("monitoring", prometheus(), to, port, "/metrics", stopped))
			}
			for _, port := range append(innerPorts(), 8000, 9002, 9090) {
				closed = append(closed, try("neighbour", pod("code"), to, port, "/metrics", stopped),
					try("neighbour's scheduler", bare(llmPodsIn("code").scheduler), to, port, "/metrics", stopped))
			}
		}
		w.check(t, closed...)
	})
}

func TestOnlyTheGatewayIsGivenTheScheduler(t *testing.T) {
	for _, selection := range []string{"", "podLabels: {app.kubernetes.io/name: llama},"} {
		w := renderCluster(t, llmSet+`mesh: {mode: Sidecar}
tenants:
  - {name: chat, shares: [{name: s, operator: kserve-llm, `+selection+` with: [{tenant: code}, {gateway: true}]}]}
  - {name: code}`)
		p := llmPodsIn("chat")
		w.check(t,
			try("tenant", pod("code"), p.single, 8000, "/v1/completions", passes).post(),
			try("tenant to the scheduler", pod("code"), p.scheduler, 9002, "/", stopped),
			try("gateway", ingressGateway(), p.scheduler, 9002, "/", passes))
	}
}

// Istio applies only the oldest PeerAuthentication that selects a pod, and a sync may make them in any order.
func TestAnyPeerAuthenticationLetsAServicesPodsMeet(t *testing.T) {
	w := renderCluster(t, llmSet+`mesh: {mode: Sidecar}
tenants:
  - name: chat
    shares:
      - name: one
        operator: kserve-llm
        podLabels: {app.kubernetes.io/name: llama}
        with: [{gateway: true, meshed: false}]`)
	selective := 0
	for _, oldest := range w.ofKind("PeerAuthentication") {
		if manifest.IDOf(oldest.Object).Name == "tenantset" {
			continue
		}
		selective++
		alone := w
		alone.documents = slices.DeleteFunc(slices.Clone(w.documents), func(other manifest.Document) bool {
			id := manifest.IDOf(other.Object)
			return id.Kind == "PeerAuthentication" && id.Name != "tenantset" && other.Object != oldest.Object
		})
		alone.check(t, llmPodsIn("chat").amongThemselves()...)
	}
	if selective != 2 {
		t.Errorf("want a policy for the profile and one for the share, got %d", selective)
	}
}

func TestLanguageModelsInAKubeflowProfile(t *testing.T) {
	w := renderCluster(t, llmSet+`mesh: {mode: Sidecar}
tenants: [{name: team-a, namespaceOwner: Kubeflow}]`)
	w.documents = append(w.documents, profileObjects(t, "team-b")...)
	p, notebook := llmPodsIn("team-a"), pod("team-a", "notebook-name=lab")
	w.check(t, p.amongThemselves()...)
	w.check(t,
		try("Kubeflow's pods", bare(pod("kubeflow")), p.leader, 5555, "", stopped).tcp(),
		try("gateway", ingressGateway(), p.leader, 5555, "", stopped).tcp(),
		try("a notebook's metrics", bare(pod("kubeflow")), notebook, 8888, "/metrics", stoppedByMesh),
		try("neighbour", pod("team-b"), notebook, 8888, "/metrics", stoppedTwice))
}
