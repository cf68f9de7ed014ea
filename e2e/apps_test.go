package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/objects"
)

const (
	appsSet = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: %s}
spec:
  operators: [{name: kserve}]
  delivery: %s
  defaults: {quota: {pods: "5"}}
  tenants:
    - name: %[1]s-red
      state: %[3]s
      admins: [{kind: Group, name: red-team}]
      apps: [%[4]s]
    - name: %[1]s-blue
`

	// impersonation is what docs/how-to/apps.md asks for, and the rights that Argo CD's install gives its controller.
	impersonation = `
{apiVersion: v1, kind: ConfigMap, data: {application.sync.impersonation.enabled: "true"},
 metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}}
---
{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd},
 spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], destinationServiceAccounts: [
   {server: "*", namespace: "*", defaultServiceAccount: "argocd:argocd-application-controller"}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: argocd},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
 subjects: [{kind: ServiceAccount, namespace: argocd, name: argocd-application-controller}]}
`

	teamsBinding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %s},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}, subjects: [{kind: User, name: guest}]}`
)

// Impersonation holds for a whole Argo CD, so this test has one of its own.
func TestApps(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.InstallCRDs(t, kserveGroup)
	t.Run("Flux", func(t *testing.T) { checkFluxAccount(t, cluster) })
	t.Run("what a team may list", func(t *testing.T) { checkAdminResources(t, cluster) })
	t.Run("Argo CD", func(t *testing.T) { checkArgoApps(t, cluster) })
}

func checkFluxAccount(t *testing.T, cluster *harness.Cluster) {
	apply := func(state string) {
		cluster.Apply(t, suite.Render(t, fmt.Sprintf(appsSet, "flux", "{flux: {sourceRef: {name: fleet}, path: out}}", state,
			"{name: models, repoURL: 'https://git.example.com/red.git'}"))...)
	}
	apply("Active")
	kustomization := func() map[string]any {
		return cluster.List(t, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-red").One(t).Object
	}
	account := harness.ServiceAccount("flux-red", textAt(kustomization(), "spec", "serviceAccountName"))
	deploy := harness.Access{Verb: "create", Group: "apps", Resource: "deployments", Namespace: "flux-red"}
	awaitAllowed(t, cluster, account, deploy, true)

	namespaced, clusterScoped := cluster.Discover(t)
	home := harness.AllIn(namespaced, "flux-red")
	ofAdmin := cluster.Granted(t, harness.User("ann", "red-team"), home)
	if diff := cmp.Diff(ofAdmin, cluster.Granted(t, account, home)); diff != "" || len(ofAdmin) == len(home) {
		t.Errorf("an admin has %d of %d rights, and the ServiceAccount differs:\n%s", len(ofAdmin), len(home), diff)
	}
	granted := cluster.Granted(t, account, slices.Concat(clusterScoped, harness.AllIn(namespaced, "flux-blue")))
	ofAnyone := cluster.Granted(t, harness.ServiceAccount("flux-red", "default"), granted)
	if len(ofAnyone) < len(granted) {
		t.Errorf("outside its tenant it may %v, and any ServiceAccount only %v", granted, ofAnyone)
	}

	apply("Retired")
	awaitAllowed(t, cluster, account, deploy, false)
	if spec, _ := kustomization()["spec"].(map[string]any); spec["suspend"] != true || spec["deletionPolicy"] != "Orphan" {
		t.Errorf("the retired Kustomization has %v", spec)
	}
}

// checkAdminResources holds the table by which a team's objects are allowed against the real admin role.
func checkAdminResources(t *testing.T, cluster *harness.Cluster) {
	cluster.CreateNamespaces(t, "listed")
	binding := harness.ParseOne(t, fmt.Sprintf(teamsBinding, "admin, namespace: listed", "admin"))
	cluster.Apply(t, binding)
	for group, resources := range objects.AdminResources() {
		for _, resource := range resources {
			for _, verb := range objects.AdminVerbs() {
				access := harness.Access{Verb: verb, Group: group, Resource: resource, Namespace: "listed"}
				awaitAllowed(t, cluster, harness.User("guest"), access, true)
			}
		}
	}
}

func checkArgoApps(t *testing.T, cluster *harness.Cluster) {
	argo := suite.StartArgoCD(t, cluster)
	cluster.Apply(t, harness.Parse(t, impersonation)...)
	// The names of the team's Applications begin with that of its repository.
	fleet, team := newArgoFleet(t, argo, "argo", withTree), argo.NewRepository(t, "argo.argo-red")

	refused := map[string]struct{ manifest, message string }{
		"cluster": {"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: refused}}",
			"ClusterRole is not permitted in project"},
		"neighbour": {"{apiVersion: v1, kind: ConfigMap, metadata: {name: refused, namespace: argo-blue}}",
			"argo-blue is not permitted in project"},
		"quota": {"{apiVersion: v1, kind: ResourceQuota, metadata: {name: refused}}",
			"ResourceQuota is not permitted in project"},
		"binding": {fmt.Sprintf(teamsBinding, "refused", "cluster-admin"),
			"RoleBinding is not permitted in project"},
		// The project allows this kind and an admin may not write it, so only impersonation refuses it.
		"template": {"{apiVersion: v1, kind: PodTemplate, metadata: {name: refused}, " +
			"template: {spec: {containers: [{name: a, image: a}]}}}", `tenantset-apps" cannot`},
	}
	apps := []string{fmt.Sprintf("{name: models, path: models, repoURL: %q}", team.URL)}
	for name, attempt := range refused {
		harness.WriteFile(t, team.Dir, name+"/object.yaml", "---\n"+attempt.manifest)
		apps = append(apps, fmt.Sprintf("{name: %s, path: %[1]s, repoURL: %q}", name, team.URL))
	}
	configMap := func(name string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}\n"
	}
	harness.WriteFile(t, team.Dir, "models/all.yaml", configMap("first"))
	team.Commit(t, "Deploy")
	set := func(state string) string {
		return fmt.Sprintf(appsSet, "argo", fleet.delivery(), state, strings.Join(apps, ", "))
	}
	has := func(apiVersion, kind, name string) bool {
		return len(cluster.List(t, apiVersion, kind, "").Named(name)) > 0
	}

	fleet.sync(set("Active"), "argo-red", "argo-blue")
	team.AwaitSynced(t, "models")
	cluster.List(t, "v1", "ConfigMap", "argo-red").Named("first").One(t)
	for name, attempt := range refused {
		team.Await(t, name, "is refused with "+attempt.message, func(a *harness.Application) bool {
			return strings.Contains(fmt.Sprint(a.Status.OperationState), attempt.message)
		})
		if object := harness.ParseOne(t, attempt.manifest); has(object.GetAPIVersion(), object.GetKind(), "refused") {
			t.Errorf("the app %s made its %s", name, object.GetKind())
		}
	}

	fleet.sync(set("Retired"), "argo-red")
	write := harness.Access{Verb: "delete", Resource: "configmaps", Namespace: "argo-red"}
	awaitAllowed(t, cluster, harness.ServiceAccount("argo-red", "tenantset-apps"), write, false)
	harness.WriteFile(t, team.Dir, "models/all.yaml", configMap("second"))
	team.Commit(t, "Replace all")
	harness.Eventually(t, "Argo CD has looked at the retired app", func() error {
		application := harness.As[harness.Application](t,
			cluster.List(t, "argoproj.io/v1alpha1", "Application", harness.ArgoNamespace).Named(team.Name+".models").One(t))
		_, refreshing := application.Metadata.Annotations["argocd.argoproj.io/refresh"]
		if refreshing || application.Operation != nil || len(application.Status.Conditions) == 0 {
			return fmt.Errorf("%s", application)
		}
		return nil
	})
	if !has("v1", "ConfigMap", "first") || has("v1", "ConfigMap", "second") {
		t.Error("a retired tenant's app still syncs")
	}

	fleet.sync(set("Active"), "argo-red")
	team.AwaitSynced(t, "models")
	if has("v1", "ConfigMap", "first") || !has("v1", "ConfigMap", "second") {
		t.Error("a restored tenant's app does not sync")
	}
}
