package generators_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

// profileObjects returns what Kubeflow makes for the Profiles team-a and team-b, with the second renamed.
func profileObjects(t *testing.T, second string) []manifest.Document {
	t.Helper()
	text, err := os.ReadFile(testenv.Upstream(t, "kubeflow/profile-controller-output.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return parseYAML(t, strings.ReplaceAll(string(text), "team-b", second))
}

// TestKubeflowProfiles replays kubeflow/dashboard#13 with the fixture's own output.
func TestKubeflowProfiles(t *testing.T) {
	profiles := profileObjects(t, "team-b")
	rendered, err := manifest.Read(filepath.Join(testenv.Root(t), "fixtures", "kubeflow", "expected.yaml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	mode := knativeMode{sidecars: true, meshed: true, kubeflow: true}
	model, notebook := pod("team-a", "component=predictor"), pod("team-a", "notebook-name=lab")
	calls := func(prediction, leak fate) []trial {
		asUser := func(from cluster.Pod, user string, want fate) trial {
			return try(user, from, notebook, 8888, "/notebook/team-a/lab/", want).with("kubeflow-userid", user)
		}
		trials := []trial{
			try("activator", mode.activator(), model, 8012, "/v1/models/m:predict", prediction).post(),
			try("local gateway", mode.localGateway(), model, 8012, "/v1/models/m:predict", prediction).post(),
			try("neighbour predicts", pod("team-b"), model, 8012, "/v1/models/m:predict", stoppedByMesh).post(),
			try("own pod", pod("team-a"), notebook, 8888, "/metrics", passes),
			try("culling", meshed(pod("kubeflow"), "notebook-controller-service-account"), notebook, 8888,
				"/notebook/team-a/lab/api/kernels", passes),
			try("a pipeline's step", bare(pod("team-a")), meshed(pod("kubeflow"), "ml-pipeline"), 8888, "/", passes),
			try("the owner's own /metrics", ingressGateway(), notebook, 8888, "/metrics", passes).with("kubeflow-userid",
				"alice@example.com"),
			asUser(ingressGateway(), "alice@example.com", passes),
			asUser(meshed(pod("kubeflow"), "ml-pipeline-ui"), "alice@example.com", passes),
			asUser(ingressGateway(), "bob@example.com", stoppedByMesh),
			asUser(pod("team-b"), "alice@example.com", stoppedByMesh),
		}
		for _, path := range []string{"/metrics", "/healthz", "/wait-for-drain", "/x/../metrics"} {
			trials = append(trials,
				try("neighbour", pod("team-b"), notebook, 8888, path, leak),
				try("anonymous", bare(pod("team-b")), notebook, 8888, path, leak))
		}
		return trials
	}
	t.Run("before", func(t *testing.T) { testCluster{documents: profiles}.check(t, calls(stoppedByMesh, passes)...) })
	t.Run("after", func(t *testing.T) {
		testCluster{documents: slices.Concat(profiles, rendered)}.check(t, calls(passes, stoppedTwice)...)
	})
}

func TestKubeflowKeepsWhatItOwns(t *testing.T) {
	profiles := profileObjects(t, "team-b")
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar, knative: {localCalls: None}}
defaults: {namespaceOwner: Kubeflow, quota: {cpu: "1"}, admins: [{kind: User, name: a}],
  viewers: [{kind: User, name: v}]}
tenants: [{name: team-a}, {name: team-b}]`)
	for _, ours := range w.documents {
		id := manifest.IDOf(ours.Object)
		taken := slices.ContainsFunc(profiles,
			func(theirs manifest.Document) bool { return manifest.IDOf(theirs.Object) == id })
		if taken || id.Kind == "ResourceQuota" {
			t.Errorf("%s is the Profile's to make", id)
		}
	}
}

func TestSharesSurviveTheClosingOfProfilePaths(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: kserve}]
mesh: {mode: Sidecar}
defaults: {namespaceOwner: Kubeflow}
tenants:
  - name: team-a
    monitoring: [{namespace: monitoring, serviceAccount: prometheus}]
    shares: [{name: db, podLabels: {app: db}, ports: [5432, 7000], with: [{tenant: team-b}]}]
  - name: team-b`)
	w.documents = append(w.documents, profileObjects(t, "team-b")...)
	db, scraper := pod("team-a", "app=db"), meshed(pod("monitoring"), "prometheus")
	w.check(t,
		// On TCP, Istio drops a DENY's paths and keeps the rest.
		try("TCP", pod("team-b"), db, 5432, "", passes).tcp(),
		try("shared port", pod("team-b"), db, 7000, "/healthz", passes),
		try("other port", pod("team-b"), db, 7001, "/healthz", stoppedTwice),
		try("not shared with", meshed(pod("elsewhere"), ""), db, 7000, "/healthz", stoppedTwice),
		try("scrape", scraper, pod("team-a", "component=predictor"), 8080, "/metrics", passes),
		try("scrape on the share's port", scraper, db, 7000, "/metrics", stoppedTwice))
}

func TestKubeflowIsKeptFromModelMesh(t *testing.T) {
	w := renderCluster(t, `
operators: [{name: modelmesh}]
mesh: {mode: Sidecar}
tenants: [{name: team-a, namespaceOwner: Kubeflow}]`)
	w.documents = append(w.documents, profileObjects(t, "team-b")...)
	runtime := w.podOf(t, "team-a", "mlserver-1.x")
	w.check(t,
		try("notebook", pod("team-a", "notebook-name=lab"), runtime, 8033, "/", passes),
		try("webhook", apiServer(), w.podOf(t, "team-a", "modelmesh-controller"), 9443, "", passes).tcp(),
		try("Katib's suggestions", bare(pod("kubeflow")), bare(pod("team-a")), 6789, "/", passes),
		try("gateway", ingressGateway(), runtime, 8033, "/", stopped),
		try("Kubeflow's pods", bare(pod("kubeflow")), runtime, 8033, "/", stopped))
}
