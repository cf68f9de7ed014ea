package e2e

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// The fixtures have names in common, so they share no cluster with other tests, and each is applied over the last.
// Before them, the same cluster shows the prerequisites.
func TestStatusFindsNoChangeInAnyFixture(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{Audit: true})
	r := newReader(t, cluster, "reader", "tenantset-status")
	t.Run("prerequisites", func(t *testing.T) { plantPrerequisites(t, r) })
	goldens, err := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", "*", "expected*.yaml"))
	harness.Must(t, err)
	for _, golden := range goldens {
		args := []string{filepath.Join(filepath.Dir(golden), "tenantset.yaml")}
		if name, isOfCluster := strings.CutPrefix(filepath.Base(golden), "expected-"); isOfCluster {
			args = append(args, "--cluster="+strings.TrimSuffix(name, ".yaml"))
		}
		t.Run(filepath.Base(filepath.Dir(golden)), func(t *testing.T) {
			objects := suite.RenderPath(t, args[0], args[1:]...)
			if strings.Contains(harness.ReadFile(t, args[0]), "\n  delivery:") {
				objects = append(objects, suite.RenderPath(t, args[0], append(args[1:], "--only=delivery")...)...)
			}
			applyOver(t, cluster, objects)
			checkNoChange(t, r.kubeconfig, args...)
		})
	}
	r.checkOnlyReads(t)

	t.Run("a forbidden list", func(t *testing.T) {
		path := filepath.Join(testenv.Root(t), "fixtures", "smallest")
		mustKubectl(t, cluster, "", "patch", "clusterrole", r.name, "--type=json",
			`--patch=[{"op": "replace", "path": "/rules", "value": []}]`)
		result := r.awaitStatus(t, []string{path, "--wait=1ms"}, 2, "Cannot tell", "forbidden to list .*deployments.apps")
		if regexp.MustCompile("missing|not applied|not met").MatchString(result.Stdout) {
			t.Errorf("status concludes from lists that it was refused:\n%s", result.Stdout)
		}
	})
}

const demandingSet = `
clusterID: live
delivery: {argocd: {repoURL: "https://git.example.com/fleet.git", path: out}}
mesh: {mode: Sidecar}
operators: [{name: modelmesh}]
etcd:
  - {name: own, dedicated: {}}
  - name: main
    endpoints: ["https://etcd.etcd.svc:2379"]
    adminSecretRef: {name: etcd-admin}
    credentials: {certManager: {issuerRef: {name: absent}}}
    restart: Reloader
tenants: [{name: first, etcd: {cluster: main}}, {name: second, etcd: {cluster: own}}]`

// plantPrerequisites begins on a new cluster, and sees each prerequisite named until it is provided.
// Argo CD and Reloader are only objects here, whose status is written by the test.
func plantPrerequisites(t *testing.T, r *reader) {
	path := harness.WriteFile(t, t.TempDir(), "tenantset.yaml", tenantSetOf("demanding", demandingSet))
	unmet := func() string {
		result := r.run(t, "status", path)
		text, _, _ := strings.Cut(result.Stdout, "\n\n")
		if result.Code != 1 {
			t.Fatalf("want exit 1, got %+v", result)
		}
		return text
	}
	run := func(name, image string) {
		r.cluster.Apply(t, harness.ParseOne(t, `{apiVersion: apps/v1, kind: Deployment,
metadata: {name: `+name+`, namespace: argocd}, spec: {selector: {matchLabels: {app: a}},
template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: "`+image+`"}]}}}}`))
		mustKubectl(t, r.cluster, "", "patch", "deployment", name, "--namespace=argocd", "--subresource=status",
			`--patch={"status": {"replicas": 1, "readyReplicas": 1, "availableReplicas": 1}}`)
	}
	apply := func(text string) func() { return func() { r.cluster.Apply(t, harness.Parse(t, text)...) } }
	rival := harness.Upstream(t, upstreamInstall("modelmesh")...).Kind("Deployment").Named("modelmesh-controller").One(t)
	r.cluster.CreateNamespaces(t, "argocd", "tenantset-demanding", rival.GetNamespace())
	r.cluster.Apply(t, rival)
	run("argocd-application-controller", "quay.io/argoproj/argocd:v3.1.9")
	before := unmet()
	for _, step := range []struct {
		says    string
		provide func()
	}{
		{"the CRDs of cert-manager.io: the cluster lacks", func() { r.cluster.InstallCRDs(t, "cert-manager.io") }},
		{"lacks inferenceservices, predictors, servingruntimes", func() { r.cluster.InstallCRDs(t, kserveGroup) }},
		{"Istio's istiod: is not installed", func() { r.cluster.InstallCRDs(t, "security.istio.io") }},
		{"Stakater Reloader: no Deployment", func() { run("reloader", "ghcr.io/stakater/reloader:v1.4.21") }},
		{"Argo CD 3.2 or later: the cluster has v3.1.9",
			func() { run("argocd-application-controller", "quay.io/argoproj/argocd:v3.2.0") }},
		{"a default StorageClass: the cluster has none", apply(`{apiVersion: storage.k8s.io/v1, kind: StorageClass,
provisioner: example.com/none,
metadata: {name: usual, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}`)},
		{"the Secret tenantset-demanding/etcd-admin: does not exist",
			apply("{apiVersion: v1, kind: Secret, metadata: {name: etcd-admin, namespace: tenantset-demanding}}")},
		{"the ClusterIssuer absent: does not exist",
			apply("{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: absent}, spec: {selfSigned: {}}}")},
		{"modelmesh-controller would fight the set's own operator (for first and second)",
			func() { r.cluster.Delete(t, rival) }},
	} {
		if !strings.Contains(before, step.says) {
			t.Errorf("status does not say %q:\n%s", step.says, before)
		}
		step.provide()
		if before = unmet(); strings.Contains(before, step.says) {
			t.Errorf("status still says %q:\n%s", step.says, before)
		}
	}
}

// applyOver makes anew an object that is there with another value in a field that cannot change.
func applyOver(t testing.TB, cluster *harness.Cluster, objects harness.Objects) {
	t.Helper()
	cluster.Apply(t, objects.Kind("Namespace", "CustomResourceDefinition")...)
	cluster.CreateNamespaces(t, objects.Namespaces()...)
	// The first object of a kind may install its CRD, which ends the test if it fails, and so needs this goroutine.
	seen := map[string]bool{}
	var applying errgroup.Group
	applying.SetLimit(8)
	for _, object := range objects.Except("Namespace", "CustomResourceDefinition") {
		if kind := object.GetAPIVersion() + object.GetKind(); !seen[kind] {
			seen[kind] = true
			_ = cluster.TryApply(t, object, client.DryRunAll) // The real apply reports an error.
		}
		applying.Go(func() error {
			err := cluster.TryApply(t, object)
			if !apierrors.IsInvalid(err) && !apierrors.IsForbidden(err) {
				return err
			}
			background := client.PropagationPolicy(metav1.DeletePropagationBackground)
			_ = cluster.Client.Delete(t.Context(), object.DeepCopy(), background) // As above.
			return cluster.TryApply(t, object)
		})
	}
	harness.Must(t, applying.Wait())
}

// The cluster has a set, upstream's cluster-scope ModelMesh with a tenant of its own, and gaps that audit reports.
func TestLiveGivesWhatACompleteDumpGives(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{Audit: true})
	r := newReader(t, cluster, "reader", "tenantset-live")
	cluster.InstallCRDs(t, kserveGroup, "kubeflow.org", "machinelearning.seldon.io", "cilium.io")
	applyOver(t, cluster, suite.RenderPath(t, filepath.Join(testenv.Root(t), "fixtures", "mesh-sidecar")))
	gaps := harness.ReadFile(t, "testdata/live/gaps.yaml")
	cluster.Apply(t, harness.Parse(t, gaps).Kind("CustomResourceDefinition")...)
	mustKubectl(t, cluster, gaps, "apply", "--filename=-")

	kinds := strings.Fields(kubectl(t, cluster, "", "api-resources", "--verbs=list", "--output=name").Stdout)
	// That one would have the server call a scheduler and a controller manager at their usual ports.
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == "componentstatuses" })
	dumped := kubectl(t, cluster, "", "get", "--all-namespaces", "--output=json", strings.Join(kinds, ","))
	harness.Must(t, dumped.Err())
	onDump := func(args ...string) harness.Result {
		return harness.Command{Stdin: dumped.Stdout}.Run(t, suite.Binary(t), append(args, "-")...)
	}
	places := regexp.MustCompile(`<(stdin|cluster)>(:\d+)?`)
	compare := func(what string, want, got harness.Result, code int, says string) {
		t.Helper()
		diff := cmp.Diff(places.ReplaceAllString(want.Stdout, ""), places.ReplaceAllString(got.Stdout, ""))
		if diff != "" || want.Code != code || got.Code != code || !strings.Contains(got.Stdout, says) {
			t.Errorf("%s: exit %d on the dump and %d live, want %d and %q (-dump +live):\n%s\n%s%s\n%.3000s",
				what, want.Code, got.Code, code, says, diff, want.Stderr, got.Stderr, got.Stdout)
		}
	}
	for _, says := range []string{"etcd-root-credentials", "controller-cluster-scope", "network-unjudged", "pod-"} {
		if fromDump := findingsOf(t, onDump("audit", "--format=json")); !strings.Contains(fromDump.Stdout, says) {
			t.Errorf("the dump has no finding of %s:\n%s", says, fromDump.Stdout)
		}
	}
	compare("audit", findingsOf(t, onDump("audit", "--format=json")),
		findingsOf(t, r.run(t, "audit", "--format=json", "--live")), 1, "etcd-root-credentials")
	compare("import", onDump("import"), r.run(t, "import", "--live"), 0, "https://etcd.legacy.svc:2379")
	for code, from := range []string{"legacy-a", "fraud"} {
		question := []string{"reach", "--from", from, "--to", "legacy-a", "--port", "8033", "--protocol", "TCP"}
		compare("reach", onDump(question...), r.run(t, append(question, "--live")...), code, "legacy-a")
	}

	for _, command := range []string{"audit", "import"} {
		if result := r.run(t, command, "--live"); strings.Contains(result.Stdout+result.Stderr, "hunter2") {
			t.Errorf("%s prints a password: %+v", command, result)
		}
	}
	r.checkOnlyReads(t)
	for _, block := range blocksRunBy(t, t.Name(), "live.md", 1) {
		shell := harness.Command{Dir: t.TempDir(), Env: []string{"KUBECONFIG=" + cluster.Kubeconfig}}
		if result := runBlock(t, shell, "set +e\n"+block); result.Code > 1 || strings.Contains(result.Stderr, "error:") {
			t.Errorf("%s: %+v", block, result)
		}
	}
}

// findingsOf leaves of audit's JSON a sorted line for each finding, without its place in the input.
func findingsOf(t *testing.T, result harness.Result) harness.Result {
	t.Helper()
	type finding struct{ Rule, Object, Message string }
	var report struct {
		Findings []struct {
			finding
			Severity string
			Others   []finding
		}
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, result)
	}
	var lines []string
	for _, group := range report.Findings {
		for _, f := range append(group.Others, group.finding) {
			lines = append(lines, strings.Join([]string{f.Rule, group.Severity, f.Object, f.Message}, " "))
		}
	}
	slices.Sort(lines)
	result.Stdout = strings.Join(lines, "\n")
	return result
}
