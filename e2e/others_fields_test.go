package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
)

// kubectl runs the real kubectl as a cluster administrator, with text as its input.
func kubectl(t *testing.T, cluster *harness.Cluster, input string, args ...string) harness.Result {
	t.Helper()
	cache := filepath.Join(filepath.Dir(cluster.Kubeconfig), "cache")
	env := []string{"KUBECONFIG=" + cluster.Kubeconfig, "KUBECACHEDIR=" + cache}
	return harness.Command{Stdin: input, Env: env}.Run(t, "kubectl", args...)
}

func mustKubectl(t *testing.T, cluster *harness.Cluster, input string, args ...string) {
	t.Helper()
	if result := kubectl(t, cluster, input, args...); result.Code != 0 {
		t.Fatalf("kubectl %s: %s", strings.Join(args, " "), result.Stderr)
	}
}

// manualEdits is what people have written with a client-side `kubectl apply`,
// whose fields appliers take over and drop.
type manualEdits struct {
	cluster *harness.Cluster
	objects harness.Objects
	// uids tells an object that stayed from one that was made again.
	uids map[*harness.Object]string
}

func (m *manualEdits) apply(t *testing.T, text string) {
	t.Helper()
	mustKubectl(t, m.cluster, text, "apply", "--filename=-")
	if m.uids == nil {
		m.uids = map[*harness.Object]string{}
	}
	for _, object := range harness.Parse(t, text) {
		live, err := liveObject(t, m.cluster, object)
		harness.Must(t, err)
		m.objects, m.uids[object] = append(m.objects, object), string(live.GetUID())
	}
}

// check compares every field that they wrote with the cluster.
func (m *manualEdits) check(t *testing.T, step string) {
	t.Helper()
	for _, object := range m.objects {
		live, err := liveObject(t, m.cluster, object)
		if err != nil || string(live.GetUID()) != m.uids[object] || live.GetDeletionTimestamp() != nil {
			t.Errorf("%s: %s was deleted (%v)", step, harness.Describe(object), err)
		} else if !contains(live.Object, object.Object) {
			live.SetManagedFields(nil)
			t.Errorf("%s: %s lost fields of %v, and is %v", step, harness.Describe(object), object.Object, live.Object)
		}
	}
}

// contains reports whether whole has every field of part.
func contains(whole, part any) bool {
	fields, isMap := part.(map[string]any)
	if !isMap {
		return fmt.Sprint(whole) == fmt.Sprint(part)
	}
	have, _ := whole.(map[string]any)
	for key, value := range fields {
		if !contains(have[key], value) {
			return false
		}
	}
	return true
}

func storageConfig(namespace string) string {
	return `---
apiVersion: v1
kind: Secret
metadata: {name: storage-config, namespace: ` + namespace + `}
data: {s3: e30=}
`
}

func adoptedNamespace(name string) string {
	return `---
apiVersion: v1
kind: Namespace
metadata: {name: ` + name + `, labels: {cost: a1}, annotations: {owner: ops}}
`
}

// additionsTo returns what people would add to each of our objects that is there to be added to.
func additionsTo(objects harness.Objects) string {
	var text strings.Builder
	for _, object := range objects {
		content, fits := map[string]string{
			"ServiceAccount": "imagePullSecrets: [{name: theirs}]", "ConfigMap": "data: {theirs: kept}",
			"Secret": "data: {theirs: a2VwdA==}", "PersistentVolumeClaim": "",
		}[object.GetKind()]
		// Only cert-manager and External Secrets write to the etcd Secret, which the drift test covers.
		if fits && object.GetName() != "model-serving-etcd" && object.GetName() != "storage-config" {
			fmt.Fprintf(&text,
				"---\n{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: %s, labels: {theirs: kept}}, %s}\n",
				object.GetKind(), object.GetName(), object.GetNamespace(), content)
		}
	}
	return text.String()
}

func TestNoSyncRemovesWhatOthersWrote(t *testing.T) {
	t.Parallel()
	flux := startFlux(t)
	cluster := flux.Cluster
	check := func(t *testing.T, name, dir, delivery string, deliver func(tenantSet string)) {
		harness.WriteFile(t, dir, "gauges.yaml", harness.ReadFile(t, "testdata/drift/gauges.yaml"))
		set := func(labels string) string {
			return tenantSetOf(name, delivery+`
operators: [{name: modelmesh, runtimes: []}, {name: seldon, profile: seldon-core},
  {name: gauges, source: gauges.yaml, watch: {env: WATCH_NAMESPACE}}]
tenants:
  - {name: `+name+`, namespaceLabels: {`+labels+`}, operators: [{name: modelmesh}, {name: seldon}, {name: gauges}]}`)
		}
		theirs := &manualEdits{cluster: cluster}
		theirs.apply(t, adoptedNamespace(name))
		deliver(set("ours: first"))
		theirs.check(t, "adoption")

		rendered := suite.RenderPath(t, filepath.Join(dir, "tenantset.yaml"), "--only="+name)
		theirs.apply(t, storageConfig(name)+additionsTo(rendered))
		if len(theirs.objects) < 8 {
			t.Fatalf("only %d objects were written to", len(theirs.objects))
		}
		for _, labels := range []string{"ours: second", ""} {
			deliver(set(labels))
			theirs.check(t, "the sync of "+labels)
		}
		if labels := cluster.List(t, "v1", "Namespace", "").Named(name).One(t).GetLabels(); labels["ours"] != "" {
			t.Errorf("a label that left Git is still among %v", labels)
		}
		deliver(strings.Replace(set(""), "namespaceLabels: {}", "state: Retired", 1))
		theirs.check(t, "retiring")
	}

	t.Run("Flux", func(t *testing.T) { check(t, "flux", flux.repository, "delivery: "+byFlux, flux.sync) })
	t.Run("Argo CD", func(t *testing.T) {
		fleet := newArgoFleet(t, suite.StartArgoCD(t, cluster), "argo", withTree)
		check(t, "argo", fleet.Dir, "delivery: "+fleet.delivery(), func(tenantSet string) { fleet.sync(tenantSet, "argo") })
	})
	t.Run("kubectl", func(t *testing.T) {
		cluster.CreateNamespaces(t, "fraud")
		shell := harness.Command{Env: []string{"KUBECONFIG=" + cluster.Kubeconfig}}
		block := blocksRunBy(t, "TestNoSyncRemovesWhatOthersWrote", "others-fields.md", 1)[0]
		if result := runBlock(t, shell, block); result.Code != 0 {
			t.Errorf("the manual's command failed: %+v", result)
		}
		dir := t.TempDir()
		check(t, "kubectl", dir, "", func(tenantSet string) {
			setFile := harness.WriteFile(t, dir, "tenantset.yaml", tenantSet)
			output := harness.Command{}.Output(t, suite.Binary(t), "render", setFile)
			// Without the flag, kubectl may report a conflict. It must lose nothing either way.
			kubectl(t, cluster, output, "apply", "--server-side", "--filename=-")
			mustKubectl(t, cluster, output, "apply", "--server-side", "--force-conflicts", "--filename=-")
		})
	})
}

// copyReleasedTree puts into dir a TenantSet and the tree that the first release rendered from it.
func copyReleasedTree(t *testing.T, dir string) {
	t.Helper()
	harness.Must(t, os.CopyFS(dir, os.DirFS("testdata/released")))
}

// The lifecycle test does the same under Argo CD.
func TestUpgradeFromTheReleaseKeepsTheTenantsSecret(t *testing.T) {
	t.Parallel()
	const namespace, unit = "released-fraud", "out/tenants/released-fraud"
	check := func(t *testing.T, cluster *harness.Cluster, dir string, apply func()) {
		copyReleasedTree(t, dir)
		cluster.CreateNamespaces(t, "tenantset-released")
		apply()
		if len(cluster.List(t, "v1", "Secret", namespace).Named("storage-config")) == 0 {
			t.Fatal("the released tree made no storage-config")
		}
		theirs := &manualEdits{cluster: cluster}
		theirs.apply(t, storageConfig(namespace)+adoptedNamespace(namespace))
		harness.Command{Dir: dir}.Output(t, suite.Binary(t), "render", "tenantset.yaml", "--out=out")
		apply()
		theirs.check(t, "the upgrade")
	}
	t.Run("Flux", func(t *testing.T) {
		flux := startFlux(t)
		kustomization := harness.ParseOne(t, strings.Replace(fluxRoot, "out/delivery", unit, 1))
		check(t, flux.Cluster, flux.repository, func() { harness.Must(t, flux.reconcile(kustomization)) })
	})
	t.Run("kubectl", func(t *testing.T) {
		cluster, dir := harness.StartCluster(t, harness.Options{}), t.TempDir()
		cluster.InstallCRDs(t, "cert-manager.io", "serving.kserve.io")
		check(t, cluster, dir, func() {
			mustKubectl(t, cluster, "", "apply", "--server-side", "--force-conflicts", "--kustomize="+filepath.Join(dir, unit))
		})
	})
}
