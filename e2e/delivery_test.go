package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ssautils "github.com/fluxcd/pkg/ssa/utils"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// byFlux is the value of spec.delivery for a fluxController.
const byFlux = "{flux: {sourceRef: {name: flux-system}, path: out}}"

// unhealthyFleet has a tenant whose namespace its owner never made, one whose
// controller cannot be applied, and a well one. The shared unit's policies name all three.
const unhealthyFleet = `
delivery: DELIVERY
mesh: {mode: Sidecar, knative: {meshed: true, localCalls: OwnTenantBestEffort}}
operators: [{name: seldon, profile: seldon-core, version: VERSION}, {name: kserve}]
defaults: {operators: [{name: seldon}, {name: kserve}]}
tenants:
  - {name: TOOL-absent, namespaceOwner: External, fenceLabelSet: true}
  - {name: TOOL-blocked, admins: []}
  - {name: TOOL-well}
`

// conflictingDeployment has a selector that cannot be changed to the controller's.
const conflictingDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: seldon-controller-manager, namespace: TOOL-blocked}
spec:
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec: {containers: [{name: a, image: a}]}
`

func TestOneUnhealthyTenantDelaysNoOther(t *testing.T) {
	t.Parallel()
	flux := startFlux(t)
	flux.CreateNamespaces(t, "knative-serving", "istio-system")
	// check onboards the fleet, and then in one commit upgrades it and adds a tenant.
	check := func(tool, delivery, more string, deliver func(tenantSet string, well ...string)) {
		flux.CreateNamespaces(t, tool+"-blocked")
		flux.Apply(t, harness.ParseOne(t, strings.ReplaceAll(conflictingDeployment, "TOOL", tool)))
		fleet := func(version, tenants string) string {
			fill := strings.NewReplacer("TOOL", tool, "DELIVERY", delivery, "VERSION", version)
			return tenantSetOf(tool, fill.Replace(unhealthyFleet+more+tenants))
		}
		well := []string{tool + "-well", tool + "-new"}
		deliver(fleet("1.17.1", ""), well[0])
		deliver(fleet("1.18.2", "  - {name: TOOL-new}\n"), well...)
		for _, namespace := range well {
			controller := harness.As[appsv1.Deployment](t, flux.List(t, "apps/v1", "Deployment", namespace).One(t))
			if image := controller.Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":1.18.2") {
				t.Errorf("%s still runs %s", namespace, image)
			}
		}
	}

	check("flux", byFlux, "", func(tenantSet string, _ ...string) {
		flux.commit(tenantSet)
		failed, unhealthy := flux.tryAll(), []string{"flux.flux-absent", "flux.flux-blocked"}
		if !slices.Equal(slices.Sorted(maps.Keys(failed)), unhealthy) {
			t.Errorf("want only %q to fail, got %v", unhealthy, failed)
		}
	})

	removeAdminFromBlockedTenant(t, flux)

	// The plugin can also fail on one tenant's patch.
	fleet := newArgoFleet(t, suite.StartArgoCD(t, flux.Cluster), "argo", withPlugin)
	const mispatched = "  - {name: TOOL-mispatched, patches: [{target: {kind: Absent}, patch: '{spec: {}}'}]}\n"
	check("argo", fleet.delivery(), mispatched, func(tenantSet string, well ...string) {
		fleet.sync(tenantSet, well...)
	})
	for _, unhealthy := range []string{"argo-absent", "argo-blocked", "argo-mispatched"} {
		fleet.awaitError(unhealthy)
	}
}

// removeAdminFromBlockedTenant goes on from the last commit of unhealthyFleet, and shows the limits in
// docs/how-to/flux.md.
func removeAdminFromBlockedTenant(t *testing.T, flux *fluxController) {
	t.Helper()
	nobody, component := flux.committed, stageKindsOfComponent(t)
	step := func(tenantSet string, allowed bool) {
		t.Helper()
		flux.commit(tenantSet)
		if flux.tryAll()["flux.flux-blocked"] == nil {
			t.Fatal("the tenant is not blocked")
		}
		bindings := flux.List(t, "rbac.authorization.k8s.io/v1", "RoleBinding", "flux-blocked")
		if subjects := listAt(bindings.Named("tenantset-admin").One(t).Object, "subjects"); len(subjects) > 0 != allowed {
			t.Fatalf("the admins are %v", subjects)
		}
		awaitAllowed(t, flux.Cluster, harness.User("alice"), readSecrets("flux-blocked"), allowed)
	}
	flux.customStage = component
	step(strings.Replace(nobody, "admins: []", "admins: "+users("alice"), 1), true)

	flux.customStage = nil
	step(nobody, true)

	// The shared unit fails, since it now has a policy for a namespace that does not exist.
	flux.customStage = component
	step(strings.Replace(nobody, "meshed: true", "meshed: true, activator: {namespace: absent}", 1), true)

	step(nobody, false)
}

// fewReplicas is a rule of the cluster's own, which validate cannot know.
const fewReplicas = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [serving.kserve.io], apiVersions: ["*"], resources: [servingruntimes], operations: [CREATE]}
  validations: [{expression: "object.spec.?replicas.orValue(0) < 10"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec: {policyName: few-replicas, validationActions: [Deny]}
`

// No pod runs on this cluster, so no Deployment, StatefulSet or Certificate of the tenant ever becomes healthy.
func TestArgoCDTakesCommitsWhileAnApplyFails(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.InstallCRDs(t, "cert-manager.io", "serving.kserve.io")
	cluster.Apply(t, harness.Parse(t, fewReplicas)...)
	harness.Eventually(t, "the cluster's policy holds", func() error {
		runtime := harness.ParseOne(t, `{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime,
  metadata: {name: probe, namespace: default}, spec: {replicas: 99, containers: [{name: a}]}}`)
		err := cluster.Client.Create(t.Context(), runtime, client.DryRunAll)
		if err == nil || !strings.Contains(err.Error(), "few-replicas") {
			return fmt.Errorf("a runtime with 99 replicas gives %w", err)
		}
		return nil
	})
	fleet := newArgoFleet(t, suite.StartArgoCD(t, cluster), "failing", withTree)
	set := func(admins, replicas string) string {
		return tenantSetOf("failing", "delivery: "+fleet.delivery()+`
operators: [{name: modelmesh}]
tenants:
  - name: fraud
    admins: [`+admins+`]
    patches: [{target: {kind: ServingRuntime, name: triton-2.x}, patch: '{spec: {replicas: `+replicas+`}}'}]`)
	}
	alice, secrets := harness.User("alice"), harness.Access{Verb: "get", Resource: "secrets", Namespace: "fraud"}

	fleet.commit(set("{kind: User, name: alice}", "99"))
	fleet.awaitError("fraud")
	awaitAllowed(t, cluster, alice, secrets, true)

	fleet.commit(set("", "99"))
	awaitAllowed(t, cluster, alice, secrets, false)

	fleet.sync(set("", "3"), "fraud")
	if len(cluster.List(t, "serving.kserve.io/v1alpha1", "ServingRuntime", "fraud").Named("triton-2.x")) == 0 {
		t.Error("the fix was not applied")
	}
}

func TestControllersLoseTheirRightsWithoutPruning(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.InstallCRDs(t, "cert-manager.io")
	fleet := newArgoFleet(t, suite.StartArgoCD(t, cluster), "revoked", withPlugin)
	install := harness.ReadFile(t, filepath.Join(testenv.Root(t), "fixtures/any-operator/vendor/widgets.yaml"))
	harness.WriteFile(t, fleet.Dir, "widgets.yaml", install)
	step := func(tenants string, units []string, allowed map[string]bool) {
		t.Helper()
		fleet.sync(tenantSetOf("revoked", "delivery: "+fleet.delivery()+`
operators:
  - {name: widgets, source: widgets.yaml, watch: {flag: --watch-namespaces, list: true},
     clusterReads: [widgetclasses.example.com], controllerPer: Tenant}
tenants: [`+tenants+`]`), units...)
		for namespace, want := range allowed {
			access := harness.Access{Verb: "list", Resource: "pods", Namespace: namespace}
			if namespace == "" {
				access.Group, access.Resource = "example.com", "widgetclasses"
			}
			awaitAllowed(t, cluster, harness.ServiceAccount("a", "widgets"), access, want)
		}
	}
	const b = "{name: b, operators: [], namespaces: [{name: b}, {name: r"
	step("{name: a, namespaces: [{name: a}, {name: r}]}", []string{"a"}, map[string]bool{"a": true, "r": true, "": true})
	step("{name: a}, "+b+", movingFrom: a}]}", []string{"a", "b"}, map[string]bool{"a": true, "r": false, "": true})
	step("{name: a, state: Retired, operators: []}, "+b+"}]}", []string{"a", "b"},
		map[string]bool{"a": false, "r": false, "": false})
}

// freshName is for a test that watches objects being created on the shared cluster, which keeps those of its last run.
func freshName(prefix string) string { return prefix + "-" + rand.String(6) }

// fluxDeployment has the parts of kustomize-controller's Deployment that the component relies on.
const fluxDeployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: kustomize-controller},
 spec: {template: {spec: {containers: [{name: manager, args: [--watch-all-namespaces]}]}}}}`

// stageKindsOfComponent builds kustomize-plugin/flux, and reads the flag that it sets.
func stageKindsOfComponent(t *testing.T) map[schema.GroupKind]struct{} {
	t.Helper()
	dir := t.TempDir()
	component := os.DirFS(filepath.Join(testenv.Root(t), "kustomize-plugin/flux"))
	harness.Must(t, os.CopyFS(filepath.Join(dir, "tenantset"), component))
	harness.WriteFile(t, dir, "gotk-components.yaml", fluxDeployment)
	harness.WriteFile(t, dir, "kustomization.yaml", "resources: [gotk-components.yaml]\ncomponents: [tenantset]\n")
	built := harness.ParseOne(t, harness.Command{Dir: dir}.Output(t, "kustomize", "build"))
	args := harness.As[appsv1.Deployment](t, built).Spec.Template.Spec.Containers[0].Args
	kinds, err := ssautils.ParseGroupKindSet(strings.TrimPrefix(args[len(args)-1], "--custom-apply-stage-kinds="))
	harness.Must(t, err)
	return kinds
}

func TestFluxComponentPutsFencesFirst(t *testing.T) {
	flux := fluxOn(t, suite.Cluster(t))
	flux.InstallCRDs(t, "cert-manager.io", "security.istio.io")
	flux.customStage = stageKindsOfComponent(t)
	name := freshName("fences")
	flux.commit(tenantSetOf(name, "delivery: "+byFlux+`
mesh: {mode: Sidecar}
operators: [{name: modelmesh, runtimes: []}]
tenants: [{name: `+name+`}]`))
	kustomization := suite.RenderPath(t, flux.repository, "--only=delivery").Named(name + "." + name).One(t)
	harness.Must(t, flux.reconcile(kustomization))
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
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.InstallCRDs(t, "cert-manager.io")
	check := func(t *testing.T, name, delivery string, deliver func(tenantSet string)) {
		seen := map[types.UID]bool{}
		for _, step := range [][2]string{
			{"Active", "apply"}, {"Retired", "revoke"}, {"Active", "apply"}, {"Active", ""}, {"Retired", "revoke"},
		} {
			deliver(tenantSetOf(name, delivery+`
clusterID: prod-eu
operators: [{name: modelmesh, runtimes: []}]
etcd:
  - name: main
    endpoints: ["https://etcd.etcd.svc:2379"]
    adminSecretRef: {name: admin}
    restart: None
    credentials: {existingSecret: {}}
tenants: [{name: `+name+`, etcd: {cluster: main}, state: `+step[0]+`}]`))
			ran := ""
			for _, job := range cluster.List(t, "batch/v1", "Job", "tenantset-"+name) {
				if suspended, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend"); !suspended && !seen[job.GetUID()] {
					seen[job.GetUID()], ran = true, ran+strings.Split(job.GetName(), "-")[1]
				}
			}
			if ran != step[1] {
				t.Errorf("%s ran %q, want %q", step[0], ran, step[1])
			}
		}
	}
	t.Run("Argo CD", func(t *testing.T) {
		const name = "unpruned-argo"
		fleet := newArgoFleet(t, suite.StartArgoCD(t, cluster), name, withPlugin)
		check(t, name, "delivery: "+fleet.delivery(), func(tenantSet string) { fleet.sync(tenantSet, name) })
		// No Job ends here. The one that would make the user again must not run beside the one that revokes it.
		for _, job := range cluster.List(t, "batch/v1", "Job", "tenantset-"+name) {
			suspended, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend")
			if suspended != strings.HasPrefix(job.GetName(), "etcd-apply-") {
				t.Errorf("%s has suspend: %v", job.GetName(), suspended)
			}
		}
	})
	block := blocksRunBy(t, t.Name(), "etcd.md", 1)[0]
	t.Run("kubectl", func(t *testing.T) {
		const name = "unpruned-kubectl"
		shell := harness.Command{
			Dir: t.TempDir(),
			Env: []string{"KUBECONFIG=" + cluster.Kubeconfig, "KUBECACHEDIR=" + t.TempDir()},
		}
		theirs := &manualEdits{cluster: cluster}
		theirs.apply(t, adoptedNamespace(name))
		commands := strings.NewReplacer("set=ml", "set="+name, "tenantset-ml", "tenantset-"+name).Replace(block)
		check(t, name, "", func(tenantSet string) {
			harness.WriteFile(t, shell.Dir, "tenantset.yaml", tenantSet)
			if result := runBlock(t, shell, commands); result.Code != 0 {
				t.Fatalf("%+v", result)
			}
			theirs.check(t, "the manual's commands")
		})
		if len(cluster.List(t, "apps/v1", "Deployment", name)) == 0 {
			t.Error("more than Jobs was pruned")
		}
	})
}
