package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ssautils "github.com/fluxcd/pkg/ssa/utils"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// Values of spec.delivery, for fluxController and argoController.
const (
	byFlux       = "{flux: {sourceRef: {name: flux-system}, path: out}}"
	byArgoPlugin = "{argocd: {repoURL: git.example.com/fleet, path: ., plugin: true}}"
)

// sickFleet has a tenant whose namespace its owner never made, one whose
// controller cannot be applied, and a well one. The shared unit's policies name all three.
const sickFleet = `
delivery: DELIVERY
mesh: {mode: Sidecar, knative: {meshed: true, localCalls: OwnTenantBestEffort}}
operators: [{name: seldon, profile: seldon-core, version: VERSION}, {name: kserve}]
defaults: {operators: [{name: seldon}, {name: kserve}]}
tenants:
  - {name: TOOL-absent, namespaceOwner: External, fenceLabelSet: true}
  - {name: TOOL-blocked}
  - {name: TOOL-well}
`

// inTheWay has a selector that cannot be changed to the controller's.
const inTheWay = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: seldon-controller-manager, namespace: TOOL-blocked},
 spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`

func TestOneSickTenantDelaysNoOther(t *testing.T) {
	flux := startFlux(t)
	flux.CreateNamespaces(t, "knative-serving", "istio-system")
	// check onboards the fleet, and then in one commit upgrades it and adds a tenant. deliver returns what failed.
	check := func(tool, delivery, more string, deliver func(tenantSet string) map[string]error, sick ...string) {
		flux.CreateNamespaces(t, tool+"-blocked")
		flux.Apply(t, harness.ParseOne(t, strings.ReplaceAll(inTheWay, "TOOL", tool)))
		for _, commit := range [][2]string{{"1.17.1", ""}, {"1.18.2", "  - {name: TOOL-new}\n"}} {
			fill := strings.NewReplacer("TOOL", tool, "DELIVERY", delivery, "VERSION", commit[0])
			failed := deliver(tenantSetOf(tool, fill.Replace(sickFleet+more+commit[1])))
			if !slices.Equal(slices.Sorted(maps.Keys(failed)), sick) {
				t.Errorf("want only %q to fail, got %v", sick, failed)
			}
		}
		for _, namespace := range []string{tool + "-well", tool + "-new"} {
			controller := harness.As[appsv1.Deployment](t, flux.List(t, "apps/v1", "Deployment", namespace).One(t))
			if image := controller.Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":1.18.2") {
				t.Errorf("%s still runs %s", namespace, image)
			}
		}
	}

	check("flux", byFlux, "", func(tenantSet string) map[string]error {
		flux.commit(tenantSet)
		return flux.tryAll()
	}, "flux.flux-absent", "flux.flux-blocked")

	// Argo CD also waits for health, and the plugin can fail on one tenant's patch.
	argo := startArgoCD(t, flux.Cluster)
	argo.unhealthy = func(o *harness.Object) bool {
		return o.GetKind() == "Deployment" && o.GetNamespace() == "argo-crashing"
	}
	const more = "  - {name: TOOL-crashing}\n  - {name: TOOL-mispatched, patches: [{target: {kind: Absent}, patch: '{spec: {}}'}]}\n"
	check("argo", byArgoPlugin, more, func(tenantSet string) map[string]error {
		failed := map[string]error{}
		for _, application := range argo.commit(tenantSet) {
			if err := argo.autoSync(application); err != nil {
				failed[application.GetName()] = err
			}
		}
		return failed
	}, "argo.argo-absent", "argo.argo-blocked", "argo.argo-crashing", "argo.argo-mispatched")
}

// freshName is for a test that watches objects being created on the shared cluster, which keeps those of its last run.
func freshName(prefix string) string { return prefix + "-" + rand.String(6) }

// fluxDeployment has the parts of kustomize-controller's Deployment that the component relies on.
const fluxDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller},
 spec: {template: {spec: {containers: [{name: manager, args: [--watch-all-namespaces]}]}}}}`

func TestFluxComponentPutsFencesFirst(t *testing.T) {
	dir := t.TempDir()
	harness.Must(t, os.CopyFS(filepath.Join(dir, "tenantset"), os.DirFS(filepath.Join(testenv.Root(t), "kustomize-plugin/flux"))))
	harness.WriteFile(t, dir, "gotk-components.yaml", fluxDeployment)
	harness.WriteFile(t, dir, "kustomization.yaml", "resources: [gotk-components.yaml]\ncomponents: [tenantset]\n")
	args := harness.As[appsv1.Deployment](t, harness.ParseOne(t, harness.Command{Dir: dir}.Output(t, "kustomize", "build"))).Spec.Template.Spec.Containers[0].Args

	flux := fluxOn(t, suite.Cluster(t))
	flux.InstallCRDs(t, "cert-manager.io", "security.istio.io")
	var err error
	flux.customStage, err = ssautils.ParseGroupKindSet(strings.TrimPrefix(args[len(args)-1], "--custom-apply-stage-kinds="))
	harness.Must(t, err)
	name := freshName("fences")
	flux.commit(tenantSetOf(name, "delivery: "+byFlux+"\nmesh: {mode: Sidecar}\noperators: [{name: modelmesh, runtimes: []}]\ntenants: [{name: "+name+"}]"))
	harness.Must(t, flux.reconcile(suite.RenderPath(t, flux.repository, "--only=delivery").Named(name+"."+name).One(t)))
	workload, fences := "", 0
	for _, change := range flux.changes {
		switch change.ObjMetadata.GroupKind.Kind {
		case "Deployment", "StatefulSet":
			workload = change.Subject
		case "NetworkPolicy", "AuthorizationPolicy", "PeerAuthentication":
			if fences++; workload != "" {
				t.Errorf("%s came before %s", workload, change.Subject)
			}
		}
	}
	if workload == "" || fences == 0 {
		t.Errorf("want workloads and fences, got %q", flux.changed())
	}
}

// A Job runs when it is created, so each change of state must create the one for that state.
func TestEachStateRunsItsJobWithoutPruning(t *testing.T) {
	cluster := suite.Cluster(t)
	check := func(t *testing.T, name, delivery string, deliver func(tenantSet string)) {
		seen := map[types.UID]bool{}
		for _, step := range [][2]string{{"Active", "apply"}, {"Retired", "revoke"}, {"Active", "apply"}, {"Active", ""}, {"Retired", "revoke"}} {
			deliver(tenantSetOf(name, delivery+`
clusterID: prod-eu
operators: [{name: modelmesh, runtimes: []}]
etcd:
  - {name: main, endpoints: ["https://etcd.etcd.svc:2379"], adminSecretRef: {name: admin}, restart: None, credentials: {existingSecret: {}}}
tenants: [{name: `+name+`, etcd: {cluster: main}, state: `+step[0]+`}]`))
			ran := ""
			for _, job := range cluster.List(t, "batch/v1", "Job", "tenantset-"+name) {
				if !seen[job.GetUID()] {
					seen[job.GetUID()], ran = true, ran+strings.Split(job.GetName(), "-")[1]
				}
			}
			if ran != step[1] {
				t.Errorf("%s ran %q, want %q", step[0], ran, step[1])
			}
		}
	}
	t.Run("Argo CD", func(t *testing.T) {
		argo := startArgoCD(t, cluster)
		check(t, freshName("unpruned-argo"), "delivery: "+byArgoPlugin, func(tenantSet string) { argo.sync(tenantSet) })
	})
	block := blocksRunBy(t, t.Name(), "etcd.md", 1)[0]
	t.Run("kubectl", func(t *testing.T) {
		name := freshName("unpruned-kubectl")
		cluster.InstallCRDs(t, "cert-manager.io")
		shell := harness.Command{Dir: t.TempDir(), Env: []string{"KUBECONFIG=" + cluster.Kubeconfig, "KUBECACHEDIR=" + t.TempDir()}}
		check(t, name, "", func(tenantSet string) {
			harness.WriteFile(t, shell.Dir, "tenantset.yaml", tenantSet)
			if result := runBlock(t, shell, strings.ReplaceAll(block, "set=ml", "set="+name)); result.Code != 0 {
				t.Fatalf("%+v", result)
			}
		})
		if len(cluster.List(t, "apps/v1", "Deployment", name)) == 0 {
			t.Error("more than Jobs was pruned")
		}
	})
}
