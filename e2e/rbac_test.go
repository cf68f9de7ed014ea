package e2e

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/e2e/harness"
)

const rbacSpec = `
clusterID: test
operators:
  - {name: modelmesh}
  - {name: seldon, profile: seldon-core}
etcd:
  - name: main
    endpoints: [https://etcd.example.com:2379]
    prefix: tenants
    adminSecretRef: {name: etcd-admin}
    credentials: {certManager: {issuerRef: {name: rbac-etcd-clients}}}
    restart: None
  - {name: private, dedicated: {replicas: 1}}
defaults:
  operators: [{name: modelmesh}, {name: seldon}]
  etcd: {cluster: main}
tenants:
  - name: team-a
    namespaces: [{name: team-a}, {name: team-a-dev, etcd: {cluster: private}}]
    admins: [{kind: Group, name: a-admins}, {kind: ServiceAccount, name: deployer}]
    viewers: [{kind: User, name: a-viewer}]
    quota: {requests.cpu: "20"}
  - name: team-ab
    admins: [{kind: User, name: ab-admin}]
`

func TestTenantIdentitiesAreConfined(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	objects := suite.Render(t, tenantSetOf("rbac", rbacSpec))
	cluster.InstallCRDs(t, seldonGroup)
	cluster.Apply(t, objects...)

	admin, viewer := harness.User("ann", "a-admins"), harness.User("a-viewer")
	t.Run("at home", func(t *testing.T) {
		for _, home := range []string{"team-a", "team-a-dev"} {
			checkPeopleInOwnNamespace(t, cluster, home, admin, viewer)
			checkControllersInOwnNamespace(t, cluster, objects, home)
		}
	})

	everything, _ := cluster.Discover(t)
	for _, tenant := range []struct {
		homes  []string
		people []harness.Identity
		other  string
	}{
		{
			[]string{"team-a", "team-a-dev"},
			[]harness.Identity{admin, viewer, harness.ServiceAccount("team-a", "deployer")},
			"team-ab",
		},
		{[]string{"team-ab"}, []harness.Identity{harness.User("ab-admin")}, "team-a"},
	} {
		for _, who := range append(tenant.people, accountsIn(objects, tenant.homes...)...) {
			t.Run(who.Name+" elsewhere", func(t *testing.T) {
				if granted := cluster.Granted(t, who, harness.AllIn(everything, tenant.other)); len(granted) > 0 {
					t.Errorf("may %v", granted)
				}
				// The list of rules covers what no review thought to ask: named objects, other verbs, cluster scope.
				for _, namespace := range append(objects.Namespaces(), "default", "kube-system") {
					rules := rulesBeyondAnyones(t, cluster, who, namespace)
					if len(rules) > 0 && !slices.Contains(tenant.homes, namespace) {
						t.Errorf("in %s has the rules %v", namespace, rules)
					}
				}
			})
		}
	}
}

func checkPeopleInOwnNamespace(t *testing.T, cluster *harness.Cluster, home string, admin, viewer harness.Identity) {
	t.Helper()
	models := []string{
		seldonGroup + " seldondeployments",
		kserveGroup + " inferenceservices", kserveGroup + " predictors", kserveGroup + " servingruntimes",
	}
	read := accessTo(home, []string{"get", "list", "watch"}, append(models, " pods", "apps deployments")...)
	write := accessTo(home, []string{"create", "update", "patch", "delete"},
		append(models, " secrets", "apps deployments")...)
	secrets := accessTo(home, []string{"get", "list"}, " secrets")
	limits := accessTo(home, []string{"update", "patch", "delete"}, " namespaces", " resourcequotas")

	checkAccess(t, cluster, admin, slices.Concat(read, write, secrets), limits)
	checkAccess(t, cluster, viewer, read, slices.Concat(write, secrets, limits))
}

func checkControllersInOwnNamespace(t *testing.T, cluster *harness.Cluster, objects harness.Objects, home string) {
	t.Helper()
	never := slices.Concat(
		accessTo(home, []string{"create", "update", "patch", "delete"},
			" secrets", " serviceaccounts", rbacv1.GroupName+" roles", rbacv1.GroupName+" rolebindings"),
		accessTo(home, []string{"create"}, " pods/exec", " serviceaccounts/token"))
	both := slices.Concat(
		accessTo(home, []string{"list", "watch", "create", "update", "delete"},
			"apps deployments", " services", "autoscaling horizontalpodautoscalers"),
		accessTo(home, []string{"get", "list", "watch"}, " configmaps"))

	checkAccess(t, cluster, accountOf(t, objects.In(home), "modelmesh-controller"), slices.Concat(both,
		accessTo(home, []string{"list", "watch"}, " secrets", " endpoints",
			kserveGroup+" servingruntimes", kserveGroup+" inferenceservices", kserveGroup+" predictors"),
		accessTo(home, []string{"update"}, "apps deployments/finalizers",
			kserveGroup+" servingruntimes/finalizers", kserveGroup+" inferenceservices/status"),
	), never)
	checkAccess(t, cluster, accountOf(t, objects.In(home), "seldon-controller-manager"), slices.Concat(both,
		accessTo(home, []string{"list", "watch"}, seldonGroup+" seldondeployments", "policy poddisruptionbudgets"),
		accessTo(home, []string{"update"},
			seldonGroup+" seldondeployments/status", seldonGroup+" seldondeployments/finalizers"),
	), never)
}

func checkAccess(t *testing.T, cluster *harness.Cluster, who harness.Identity, allowed, denied []harness.Access) {
	t.Helper()
	harness.Eventually(t, who.Name+" has its rights", func() error {
		granted := cluster.Granted(t, who, allowed)
		if lacking := without(allowed, granted); len(lacking) > 0 {
			return fmt.Errorf("may not %v", lacking)
		}
		return nil
	})
	if granted := cluster.Granted(t, who, denied); len(granted) > 0 {
		t.Errorf("%s may %v", who.Name, granted)
	}
}

// accessTo returns each verb on each resource, which is given as "GROUP RESOURCE".
func accessTo(namespace string, verbs []string, resources ...string) []harness.Access {
	var accesses []harness.Access
	for _, text := range resources {
		group, resource, _ := strings.Cut(text, " ")
		for _, verb := range verbs {
			accesses = append(accesses, harness.Access{Verb: verb, Group: group, Resource: resource, Namespace: namespace})
		}
	}
	return accesses
}

func without[T comparable](all, some []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(some, item) })
}

// accountsIn returns the ServiceAccounts that the namespaces will have.
func accountsIn(objects harness.Objects, namespaces ...string) []harness.Identity {
	var accounts []harness.Identity
	for _, namespace := range namespaces {
		accounts = append(accounts, harness.ServiceAccount(namespace, "default"))
		for _, account := range objects.Kind("ServiceAccount").In(namespace) {
			accounts = append(accounts, harness.ServiceAccount(namespace, account.GetName()))
		}
	}
	return accounts
}

// accountOf returns the identity of a Deployment's pods.
func accountOf(t *testing.T, objects harness.Objects, deployment string) harness.Identity {
	t.Helper()
	found := harness.As[appsv1.Deployment](t, objects.Kind("Deployment").Named(deployment).One(t))
	return harness.ServiceAccount(found.Namespace, found.Spec.Template.Spec.ServiceAccountName)
}

// rulesBeyondAnyones returns the rules that apply to someone in a namespace, less those of every ServiceAccount.
func rulesBeyondAnyones(
	t *testing.T, cluster *harness.Cluster, who harness.Identity, namespace string,
) []authorizationv1.ResourceRule {
	t.Helper()
	anyones := cluster.Rules(t, harness.ServiceAccount("nowhere", "nobody"), "nowhere")
	return slices.DeleteFunc(cluster.Rules(t, who, namespace), func(rule authorizationv1.ResourceRule) bool {
		return slices.ContainsFunc(anyones, func(common authorizationv1.ResourceRule) bool {
			return reflect.DeepEqual(common, rule)
		})
	})
}
