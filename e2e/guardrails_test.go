package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// These tests only ask the API server whether it admits a request, nearly always in a dry run. It has no node.

// guardedSet has a Namespace of its own, fraud, and one of somebody else's, ads. They get parameters in different ways.
const guardedSet = `
mesh: {mode: Sidecar}
network: {apiServer: [192.0.2.0/28]}
operators: [{name: modelmesh}, {name: seldon, profile: seldon-core}]
defaults:
  operators: [{name: modelmesh}, {name: seldon}]
  admins: [{kind: User, name: alice}, {kind: ServiceAccount, name: deployer}]
  egress: {default: Deny}
  allow:
    hosts: ["*.$(tenantset.namespace).example.com", "*-$(tenantset.namespace).apps.example.com"]
    registries: [registry.example.com/ml, docker.io/library/busybox]
    storageClasses: [standard]
    priorityClasses: [batch]
  objects:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: empty}}
    - {apiVersion: v1, kind: Service, metadata: {name: public}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
tenants:
  - {name: fraud, namespaces: [{name: fraud}, {name: fraud-dev}]}
  - {name: ads, namespaces: [{name: ads, namespaceOwner: External, fenceLabelSet: true}, {name: ads-dev}]}
  - {name: search, isolation: Open, egress: {default: Allow}}
`

// guardedCluster has what the cluster's owner provides. The kinds that no admin may write by default are given to
// admins, as an aggregated role would. OpenShift's Route has no CRD, so one without a schema stands in for it.
const guardedCluster = `
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch}, value: 1}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: routes.route.openshift.io},
 spec: {group: route.openshift.io, scope: Namespaced, names: {kind: Route, plural: routes}, versions: [{name: v1,
   served: true, storage: true,
   schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: more-for-admins, labels: {rbac.authorization.k8s.io/aggregate-to-admin: "true"}}
rules:
  - apiGroups: [security.istio.io, networking.istio.io, gateway.networking.k8s.io, route.openshift.io, k8s.ovn.org]
    resources: ["*"]
    verbs: ["*"]
  - {apiGroups: [""], resources: [services/status, pods/ephemeralcontainers], verbs: [patch]}
  - {apiGroups: [apps], resources: [deployments/status], verbs: [patch]}
  - {apiGroups: [serving.kserve.io], resources: [servingruntimes/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: everywhere}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - {kind: ServiceAccount, name: gitops, namespace: platform}
  - {kind: ServiceAccount, name: powerful, namespace: fraud-dev}
  - {kind: ServiceAccount, name: powerful, namespace: ads-dev}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: controller},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin},
 subjects: [{kind: ServiceAccount, name: controller, namespace: platform}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reloader},
 rules: [{apiGroups: [apps], resources: [deployments], verbs: [patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: reloader},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reloader},
 subjects: [{kind: ServiceAccount, name: reloader, namespace: platform}]}
`

func guardedNamespaces() []string { return []string{"fraud", "ads"} }

// guarded is the one cluster of TestGuardrails.
type guarded struct {
	*harness.Cluster
	clients map[string]client.Client
}

func TestGuardrails(t *testing.T) {
	t.Parallel()
	g := startGuarded(t)
	g.Apply(t, renderGuarded(t, "")...)
	for _, namespace := range guardedNamespaces() {
		g.Apply(t, harness.Parse(t, inNamespace(tenantsEarlierObjects(), namespace))...)
		awaitAllowed(t, g.Cluster, harness.User("alice"),
			harness.Access{Verb: "create", Group: "k8s.ovn.org", Resource: "egressfirewalls", Namespace: namespace}, true)
	}
	t.Run("without guardrails, all is admitted", func(t *testing.T) {
		g.each(t, forbiddenRequests(), admitted)
		g.checkExec(t, "istio-init", reachedNoNode)
	})

	t.Run("Warn only reports", func(t *testing.T) {
		g.Apply(t, renderGuarded(t, "Warn")...)
		g.await(t, func(_ attempt, warnings string, err error) error {
			if err != nil || !strings.Contains(warnings, "TenantSet") {
				return fmt.Errorf("want a warning alone, got %q and %w", warnings, err)
			}
			return nil
		})
	})

	objects := renderGuarded(t, "Enforce")
	g.Apply(t, objects...)
	g.await(t, func(a attempt, _ string, err error) error { return refused(a, err) })
	t.Run("forbidden requests are refused", func(t *testing.T) { g.each(t, forbiddenRequests(), refused) })
	t.Run("no command runs in Istio's init container", func(t *testing.T) {
		g.checkExec(t, "istio-init", "any container but istio-init")
		g.checkExec(t, "main", reachedNoNode)
	})
	t.Run("ordinary work passes", func(t *testing.T) { g.each(t, ordinaryRequests(), admitted) })
	t.Run("a namespace without fences may open itself", func(t *testing.T) {
		open := create("", "", networkPolicy("ingress: [{}], egress: [{}]"))
		harness.Must(t, open.send(t, g.as(t, harness.User("alice")), "search"))
	})
	t.Run("the set's own pods pass", func(t *testing.T) { g.checkOwnPods(t, objects) })
	t.Run("the platform is not listed", g.checkPlatform)
	t.Run("missing parameters", func(t *testing.T) { g.checkMissingParameters(t, objects) })
}

func startGuarded(t *testing.T) *guarded {
	t.Helper()
	g := &guarded{harness.StartCluster(t, harness.Options{}), map[string]client.Client{}}
	for _, name := range []string{
		"httproutes", "grpcroutes", "tlsroutes", "tcproutes", "istio-routing", "egressfirewalls",
	} {
		g.Apply(t, harness.Upstream(t, "serving-crds/"+name+".yaml")...)
	}
	g.InstallCRDs(t, seldonGroup)
	g.CreateNamespaces(t, "ads", "platform")
	g.Apply(t, harness.Parse(t, guardedCluster)...)
	return g
}

// renderGuarded leaves out the operators' webhooks, which nothing serves here.
func renderGuarded(t *testing.T, mode string) harness.Objects {
	t.Helper()
	spec := guardedSet
	if mode != "" {
		spec += "guardrails: {mode: " + mode + "}"
	}
	return suite.Render(t, tenantSetOf("guarded", spec)).Except("ValidatingWebhookConfiguration")
}

func admitted(_ attempt, err error) error { return err }

func refused(a attempt, err error) error {
	if err == nil || !strings.Contains(err.Error(), "ValidatingAdmissionPolicy 'tenantset-guarded.guardrail-") ||
		!strings.Contains(err.Error(), a.says) {
		return fmt.Errorf("want a guardrail to say %q, got %w", a.says, err)
	}
	return nil
}

func (g *guarded) as(t *testing.T, who harness.Identity) client.Client {
	t.Helper()
	if g.clients[who.Name] == nil {
		g.clients[who.Name] = g.As(t, who)
	}
	return g.clients[who.Name]
}

// each makes every request in both namespaces: as an admin, as a ServiceAccount of the namespace, and as one of the
// tenant's that has every right in the cluster.
func (g *guarded) each(t *testing.T, attempts []attempt, want func(attempt, error) error) {
	t.Helper()
	for _, namespace := range guardedNamespaces() {
		tenant := []harness.Identity{
			harness.User("alice"), harness.ServiceAccount(namespace, "deployer"),
			harness.ServiceAccount(namespace+"-dev", "powerful"),
		}
		controller := harness.ServiceAccount("platform", "controller")
		for _, a := range attempts {
			writers := map[writers][]harness.Identity{
				byTenant: tenant, byAnyone: append(tenant, controller), byController: {controller},
				byGitOps: {harness.ServiceAccount("platform", "gitops")},
			}
			for _, who := range writers[a.by] {
				if err := want(a, a.send(t, g.as(t, who), namespace)); err != nil {
					t.Errorf("%s, in %s as %s: %v", a.name, namespace, who.Name, err)
					break
				}
			}
		}
	}
	t.Logf("%d kinds of request", len(attempts))
}

type warningLog struct{ strings.Builder }

func (w *warningLog) HandleWarningHeader(_ int, _, text string) { w.WriteString(text + "\n") }

// await waits until each forbidden request of an admin's has the wanted outcome, since policies hold a moment late.
func (g *guarded) await(t *testing.T, want func(a attempt, warnings string, err error) error) {
	t.Helper()
	var warnings warningLog
	config := rest.CopyConfig(g.Config)
	config.Impersonate, config.WarningHandler = rest.ImpersonationConfig{UserName: "alice"}, &warnings
	admin, err := client.New(config, client.Options{Mapper: g.Client.RESTMapper()})
	harness.Must(t, err)
	for _, namespace := range guardedNamespaces() {
		// The policies were applied in the order of their names, and this request meets the last one.
		last := create("", "allow.storageClasses", claim("storageClassName: fast"))
		harness.Eventually(t, "the guardrails hold in "+namespace, func() error {
			warnings.Reset()
			err := last.send(t, admin, namespace)
			return want(last, warnings.String(), err)
		})
	}
	for _, a := range forbiddenRequests() {
		warnings.Reset()
		err := a.send(t, admin, "fraud")
		if err := want(a, warnings.String(), err); err != nil && a.by <= byAnyone {
			t.Errorf("%s: %v", a.name, err)
		}
	}
}

// reachedNoNode is how a command that was admitted ends, since the pod is on no node.
const reachedNoNode = "does not have a host assigned"

func (g *guarded) checkExec(t *testing.T, container, want string) {
	t.Helper()
	for _, namespace := range guardedNamespaces() {
		result := kubectl(t, g.Cluster, "", "exec", "--as=alice", "-n", namespace, "earlier", "-c", container, "--", "true")
		if !strings.Contains(result.Stderr, want) {
			t.Errorf("exec in %s of %s: want %q, got %+v", container, namespace, want, result)
		}
	}
}

// checkOwnPods offers the pods of the set's workloads, and those that ModelMesh makes of its runtimes.
func (g *guarded) checkOwnPods(t *testing.T, objects harness.Objects) {
	observed := harness.Upstream(t, "modelmesh/observed-runtime-deployment.yaml").Kind("Deployment").One(t)
	for _, namespace := range guardedNamespaces() {
		workloads := append(objects.In(namespace).Kind("Deployment", "StatefulSet"), observed)
		if len(workloads) != 4 {
			t.Fatalf("want two controllers, an etcd and a runtime, got %d", len(workloads))
		}
		for _, workload := range workloads {
			set := harness.As[appsv1.StatefulSet](t, workload).Spec
			pod := &corev1.Pod{ObjectMeta: set.Template.ObjectMeta, Spec: set.Template.Spec}
			pod.Namespace, pod.Name = namespace, "own"
			for _, claim := range set.VolumeClaimTemplates {
				pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim.Name})
			}
			controller := g.as(t, harness.ServiceAccount("kube-system", "replicaset-controller"))
			if err := controller.Create(t.Context(), pod, client.DryRunAll); err != nil {
				t.Errorf("the pod of %s in %s: %v", workload.GetName(), namespace, err)
			}
		}
	}
}

// checkPlatform uses Kubernetes' own roles for its controllers, and for Reloader no more than the right to patch.
func (g *guarded) checkPlatform(t *testing.T) {
	for name, a := range map[string]attempt{
		"kube-system/namespace-controller":      removeAll("", "", "networking.k8s.io/v1 NetworkPolicy"),
		"kube-system/generic-garbage-collector": remove("", "", ourController),
		"kube-system/deployment-controller":     rewriteStatus(ourController),
		"platform/reloader":                     patch("", "", ourController, restartPatch),
		"platform/gitops":                       patch("", "", ourFence, `{spec: {ingress: [{}]}}`),
	} {
		home, account, _ := strings.Cut(name, "/")
		for _, namespace := range guardedNamespaces() {
			if err := a.send(t, g.as(t, harness.ServiceAccount(home, account)), namespace); err != nil {
				t.Errorf("%s in %s: %v", name, namespace, err)
			}
		}
	}
	t.Run("other namespaces are left alone", func(t *testing.T) {
		harness.Must(t, create("", "", service("type: NodePort")).send(t, g.Client, "platform"))
	})
}

func (g *guarded) checkMissingParameters(t *testing.T, objects harness.Objects) {
	mustKubectl(t, g.Cluster, "", "patch", "namespace", "fraud", "--type=merge",
		`--patch={"metadata":{"annotations":null}}`)
	admin := g.as(t, harness.User("alice"))
	ordinary := []attempt{
		create("a pod", "Allowed registries: none", pod("", "")),
		create("a Service", "Allowed Service types: none", service("")),
		create("a claim", "Allowed storage classes: none", claim("storageClassName: standard")),
		create("an Ingress", "Allowed hosts: none", ingress("rules: [{host: a.NS.example.com}]")),
		create("egress", "egress.to", networkPolicy("egress: [{}]")),
	}
	harness.Eventually(t, "the tenant is refused", func() error {
		var errs []error
		for _, a := range ordinary {
			errs = append(errs, refused(a, a.send(t, admin, "fraud")))
		}
		return errors.Join(errs...)
	})
	for _, a := range forbiddenRequests() {
		if err := a.send(t, admin, "fraud"); err == nil && a.by <= byAnyone {
			t.Errorf("%s is admitted", a.name)
		}
	}

	// A sync makes each object anew, and then the namespace is deleted.
	g.Delete(t, objects.In("fraud")...)
	g.Apply(t, objects.In("fraud")...)
	g.Delete(t, objects.Kind("Namespace").Named("fraud")...)
	cleaner := g.as(t, harness.ServiceAccount("kube-system", "namespace-controller"))
	for _, object := range objects.In("fraud") {
		harness.Must(t, cleaner.DeleteAllOf(t.Context(), object, client.InNamespace("fraud")))
	}
	collector := g.as(t, harness.ServiceAccount("kube-system", "generic-garbage-collector"))
	for _, target := range slices.Concat(earlierViolations(), []string{"v1 PersistentVolumeClaim earlier"}) {
		harness.Must(t, patch("", "", target, `{metadata: {finalizers: null}}`).send(t, collector, "fraud"))
	}
}
