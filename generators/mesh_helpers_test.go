package generators_test

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/source"
)

// testCluster is a cluster in which calls are judged by audit's evaluator, which shares no code with the generators.
type testCluster struct {
	documents []manifest.Document
	mesh      reach.Mesh
}

func parseYAML(t *testing.T, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

// renderCluster renders a TenantSet with the given spec. Its sources are in testdata/mesh.
func renderCluster(t *testing.T, spec string) testCluster {
	t.Helper()
	return renderClusterFrom(t, "testdata/mesh", spec)
}

func renderClusterFrom(t *testing.T, sources, spec string) testCluster {
	t.Helper()
	set := "apiVersion: tenantset.dev/v1alpha1\nkind: TenantSet\nmetadata: {name: ml}\nspec:" +
		strings.ReplaceAll(spec, "\n", "\n  ")
	plan, err := render.Prepare(render.Input{Documents: parseYAML(t, set), Sources: source.Folder(sources)})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := plan.Write(&out); err != nil {
		t.Fatal(err)
	}
	w := testCluster{
		documents: parseYAML(t, out.String()), mesh: reach.Mesh{TrustDomain: plan.Fleet.Spec.Mesh.TrustDomain},
	}
	w.checkNothingIsEmpty(t)
	report, err := audit.Run(w.documents, audit.Options{Mesh: w.mesh})
	if err != nil {
		t.Fatal(err)
	}
	for _, finding := range report.Errors() {
		t.Errorf("audit finds %s: %s", finding.Rule, finding.Message)
	}
	return w
}

// checkNothingIsEmpty finds an empty list or mapping, which in an Istio policy matches more than was meant.
func (w testCluster) checkNothingIsEmpty(t *testing.T) {
	t.Helper()
	for _, policy := range w.ofKind("AuthorizationPolicy", "PeerAuthentication") {
		manifest.Walk(manifest.Get(policy.Object.YNode(), "spec"), func(node *yaml.Node) {
			if node.Value == "" && len(node.Content) == 0 {
				t.Errorf("%s has an empty value", manifest.IDOf(policy.Object))
			}
		})
	}
}

func (w testCluster) ofKind(kinds ...string) []manifest.Document {
	return slices.DeleteFunc(slices.Clone(w.documents), func(document manifest.Document) bool {
		return !slices.Contains(kinds, manifest.IDOf(document.Object).Kind)
	})
}

func (w testCluster) evaluator(t *testing.T) *reach.Evaluator {
	t.Helper()
	evaluator, err := reach.Load(w.documents, w.mesh)
	if err != nil {
		t.Fatal(err)
	}
	return evaluator
}

// podOf returns the pod of a rendered workload, or of the ModelMesh runtime of that name.
func (w testCluster) podOf(t *testing.T, namespace, name string) cluster.Pod {
	t.Helper()
	for _, pod := range w.evaluator(t).Index().Namespace(namespace).Pods {
		if pod.Object.Name == name {
			return pod
		}
	}
	t.Fatalf("nothing named %s makes a pod in %s", name, namespace)
	return cluster.Pod{}
}

// fate is what must become of a call.
type fate int

const (
	passes fate = iota
	stopped
	// stoppedByMesh and stoppedTwice hold even if the network plugin ignores NetworkPolicy.
	stoppedByMesh
	stoppedTwice
)

type trial struct {
	name string
	reach.Call
	want fate
}

func try(name string, from, to cluster.Pod, port int, path string, want fate) trial {
	return trial{name, reach.Call{From: from, To: to, Port: port, Path: path}, want}
}

func (c trial) post() trial      { c.Method = "POST"; return c }
func (c trial) tcp() trial       { c.Protocol = reach.TCP; return c }
func (c trial) plaintext() trial { c.Plaintext = true; return c }

func (c trial) with(header, value string) trial {
	c.Headers = map[string]string{header: value}
	return c
}

func (w testCluster) check(t *testing.T, trials ...trial) {
	t.Helper()
	evaluator := w.evaluator(t)
	for _, trial := range trials {
		verdict := evaluator.Evaluate(trial.Call)
		network, mesh := verdict.Layer(reach.Ingress).Outcome, verdict.Mesh()
		held := [...]bool{
			passes:        verdict.Allowed(),
			stopped:       verdict.Outcome == reach.Denied,
			stoppedByMesh: mesh == reach.Denied,
			stoppedTwice:  mesh == reach.Denied && network == reach.Denied,
		}[trial.want]
		if !held {
			t.Errorf("%s: %s from %s to %s: network %s, mesh %s; %s", trial.name, trial.Call, trial.From, trial.To, network,
				mesh, verdict)
		}
	}
}

func when(condition bool, then, otherwise fate) fate {
	if condition {
		return then
	}
	return otherwise
}

// pod imagines a pod with labels written as key=value. Its namespace decides whether it has a sidecar.
func pod(namespace string, labels ...string) cluster.Pod {
	p := cluster.Pod{Namespace: namespace, Labels: map[string]string{}}
	for _, label := range labels {
		key, value, _ := strings.Cut(label, "=")
		p.Labels[key] = value
	}
	return p
}

func meshed(p cluster.Pod, account string) cluster.Pod {
	p.Sidecar, p.ServiceAccount = cluster.SidecarPresent, cmp.Or(account, p.ServiceAccount)
	return p
}

func bare(p cluster.Pod) cluster.Pod {
	p.Sidecar = cluster.SidecarAbsent
	return p
}

func moved(p cluster.Pod, namespace string) cluster.Pod {
	p.Namespace = namespace
	return p
}

func ingressGateway() cluster.Pod {
	return meshed(pod("istio-system", "istio=ingressgateway"), "istio-ingressgateway-service-account")
}

func prometheus() cluster.Pod { return bare(pod("monitoring", "app=prometheus")) }

// apiServer is no pod, and has no identity.
func apiServer() cluster.Pod { return cluster.Pod{} }

const scrapedByPrometheus = "monitoring: [{namespace: monitoring, podLabels: {app: prometheus}}]"
