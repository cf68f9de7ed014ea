package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"tenantset.dev/tenantset/e2e/harness"
)

// lifecycleSet begins as testdata/released/tenantset.yaml does. The etcd unplaceable asks for volumes that never come.
const lifecycleSet = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: SET}
spec:
  clusterID: live
  guardrails: {mode: Enforce}
  images: {tenantset: "%s"}
  delivery: %s
  operators: [{name: modelmesh, version: %s, runtimes: [{name: triton-2.x}]}]
  etcd:
    - %s
    - {name: unplaceable, dedicated: {storage: {className: absent}}}
  defaults: {etcd: {cluster: main}, quota: {pods: "20"}, allow: {registries: [localhost]}}
  tenants:
    - %s
`

const (
	// absentImage is never imported, so its pods never start.
	absentImage = "localhost/absent:1"

	brokenPatches = `patches: [
        {target: {kind: Deployment}, patch: '[{op: replace, path: /spec/template/spec/containers/0/image, value: "` +
		absentImage + `"}]'},
        {target: {kind: Certificate, name: modelmesh-webhook-server-cert},
         patch: '{spec: {issuerRef: {name: absent}}}'}]`

	tenantsOwnObjects = `
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: models, namespace: NAMESPACE},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: model-serving-config, namespace: NAMESPACE}
data: {config.yaml: "{}"}
---
{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, metadata: {name: own, namespace: NAMESPACE},
 spec: {containers: [{name: server, image: "registry.example.com/server:1"}]}}
`
)

// TestArgoCDLifecycle runs on the live node, where a stand-in fills the pods of ModelMesh's controller.
// The run with the tree starts from what the first release rendered.
func TestArgoCDLifecycle(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	node.InstallCRDs(t, kserveGroup)
	argo := suite.StartArgoCD(t, node.Cluster)
	t.Run("tutorial", func(t *testing.T) {
		t.Parallel()
		followTutorial(t, node, argo)
	})
	for source, set := range map[argoSource]string{withTree: "released", withPlugin: "plugin"} {
		t.Run(string(source), func(t *testing.T) {
			t.Parallel()
			l := &lifecycle{
				argoFleet: newArgoFleet(t, argo, set, source), node: node, etcd: node.StartEtcd(t, set),
				theirs: &manualEdits{cluster: node.Cluster}, version: "v0.12.0",
				fraud: set + "-fraud", ranking: set + "-ranking", search: set + "-search",
			}
			l.onboard()
			l.upgrade()
			l.breakAndFix()
			l.move()
			l.retireAndRestore()
			l.remove()
		})
	}
}

// lifecycle is a fleet on the live node, with what its tenants have put there.
type lifecycle struct {
	*argoFleet
	node *harness.Node
	etcd *harness.SharedEtcd
	// fraud and search are tenants and their namespaces. ranking is a namespace that moves from one to the other.
	fraud, ranking, search string
	version, jobImage      string

	theirs       *manualEdits
	checkFences  func(step string)
	rankingLogin harness.EtcdCredentials
	rankingKey   string
}

func (l *lifecycle) onboard() {
	if l.source == withTree {
		l.onboardWithTheRelease()
	} else {
		l.theirs.apply(l.t, adoptedNamespace(l.fraud)+adoptedNamespace(l.ranking))
		l.awaitReady(l.deliver(l.fraudEntry("alice bob", "{name: SET-ranking}", "")))
	}
	for _, namespace := range []string{l.fraud, l.ranking} {
		awaitDenied(l.t, l.node.Cluster, sampleRuntime(l.t, namespace, "invalid"))
		l.theirs.apply(l.t, storageConfig(namespace)+strings.ReplaceAll(tenantsOwnObjects, "NAMESPACE", namespace))
	}
	secret := harness.As[corev1.Secret](l.t, l.node.List(l.t, "v1", "Secret", l.ranking).Named(etcdSecretName).One(l.t))
	l.rankingLogin, l.rankingKey = l.etcd.Credentials(l.t, l.ranking), string(secret.Data["root_prefix"])+"/model"
	harness.Must(l.t, l.etcd.Etcdctl(l.t, l.rankingLogin, "put", l.rankingKey, "planted").Err())
	l.checkFences = watchSurvivors(l.t, l.node.Cluster, slices.Concat(
		l.node.List(l.t, "v1", "ResourceQuota", l.ranking).Named("tenantset"),
		l.node.List(l.t, "networking.k8s.io/v1", "NetworkPolicy", l.ranking).Named("tenantset")))
	l.check("onboard", map[string]string{l.fraud: "alice bob", l.ranking: "alice bob"})
}

func (l *lifecycle) onboardWithTheRelease() {
	copyReleasedTree(l.t, l.Dir)
	var objects harness.Objects
	for _, unit := range []string{"shared", "tenants/" + l.fraud} {
		built := harness.Command{}.Output(l.t, "kustomize", "build", filepath.Join(l.Dir, "out", unit))
		objects = append(objects, harness.Parse(l.t, built)...)
	}
	l.node.ImportImages(l.t, objects...)
	l.node.RemoveAtEnd(l.t, objects...)
	l.push()
	l.AwaitSynced(l.t, "delivery", "shared", l.fraud)
	l.awaitReady(objects)
	l.theirs.apply(l.t, adoptedNamespace(l.fraud)+adoptedNamespace(l.ranking))
}

func (l *lifecycle) upgrade() {
	fraud := l.fraudEntry("alice bob", "{name: SET-ranking}", "")
	if l.source == withTree {
		l.upgradeFromTheRelease(fraud)
	}
	l.version = "v0.12.1"
	l.awaitReady(l.deliver(fraud))
	l.check("upgrade", map[string]string{l.fraud: "alice bob", l.ranking: "alice bob"})
}

// upgradeFromTheRelease takes the steps of docs/how-to/upgrading.md.
func (l *lifecycle) upgradeFromTheRelease(fraud string) {
	harness.Command{Dir: l.Dir}.Output(l.t, suite.Binary(l.t), "render", "tenantset.yaml", "--out=out", "--only=delivery")
	l.push()
	l.Await(l.t, l.fraud, "has the new sync option", func(a *harness.Application) bool {
		return slices.Contains(a.Spec.SyncPolicy.SyncOptions, "ClientSideApplyMigration=false")
	})
	l.deliver(fraud)
	block := strings.ReplaceAll(blocksRunBy(l.t, "TestArgoCDLifecycle", "upgrading.md", 1)[0], "set=ml", "set="+l.Name)
	result := runBlock(l.t, harness.Command{Env: []string{"KUBECONFIG=" + l.node.Kubeconfig}}, block)
	if strings.Count(result.Stdout, "storage-config annotated") != 2 {
		l.t.Fatalf("want the manual's command to reach both Secrets: %+v", result)
	}
	l.check("upgrade from the release", map[string]string{l.fraud: "alice bob", l.ranking: "alice bob"})
}

// breakAndFix makes a Deployment, a Certificate, a StatefulSet and every etcd Job unable to become healthy.
func (l *lifecycle) breakAndFix() {
	stuck := l.Name + "-stuck"
	stuckEntry := func(state string) string {
		return "{name: SET-stuck, state: " + state + ", admins: " + users("carol") +
			", namespaces: [{name: SET-stuck}, {name: SET-stuck-own, etcd: {cluster: unplaceable}}]}"
	}
	l.jobImage = absentImage
	l.deliver(l.fraudEntry("alice bob", "{name: SET-ranking}", brokenPatches), stuckEntry("Active"))
	l.awaitHealth("Progressing", l.fraud, stuck)
	l.check("break", map[string]string{l.fraud: "alice bob", stuck: "carol", stuck + "-own": "carol"})

	l.deliver(l.fraudEntry("alice", "{name: SET-ranking}", brokenPatches), stuckEntry("Retired"))
	l.check("end access while unhealthy",
		map[string]string{l.fraud: "alice", l.ranking: "alice", stuck: "", stuck + "-own": ""})
	l.awaitHealth("Progressing", l.fraud, stuck)

	l.jobImage = ""
	l.awaitReady(l.deliver(l.fraudEntry("alice", "{name: SET-ranking}", ""), stuckEntry("Retired")))
	l.prune(l.fraud)
	l.awaitHealth("Healthy", l.fraud)
	l.check("fix", map[string]string{l.fraud: "alice", l.ranking: "alice", stuck: ""})
}

func (l *lifecycle) move() {
	fraud := l.fraudEntry("alice", "", "")
	l.deliver(fraud, searchEntry("Active", "{name: SET-ranking, movingFrom: SET-fraud}"))
	l.check("begin the move", map[string]string{l.fraud: "alice", l.ranking: "dave", l.search: "dave"})
	l.awaitReady(l.deliver(fraud, searchEntry("Active", "{name: SET-ranking}")))
	l.prune(l.fraud)
	l.check("finish the move", map[string]string{l.fraud: "alice", l.ranking: "dave", l.search: "dave"})
	l.awaitEtcdLogin(true)
}

// Under the plugin, nothing is pruned here.
func (l *lifecycle) retireAndRestore() {
	fraud := l.fraudEntry("alice", "", "")
	l.deliver(fraud, searchEntry("Retired", "{name: SET-ranking}"))
	l.check("retire", map[string]string{l.fraud: "alice", l.ranking: "", l.search: ""})
	l.awaitEtcdLogin(false)
	controller := harness.ServiceAccount(l.ranking, "modelmesh-controller")
	awaitAllowed(l.t, l.node.Cluster, controller, readSecrets(l.ranking), false)

	l.awaitReady(l.deliver(fraud, searchEntry("Active", "{name: SET-ranking}")))
	l.check("restore", map[string]string{l.fraud: "alice", l.ranking: "dave", l.search: "dave"})
	l.awaitEtcdLogin(true)
	awaitAllowed(l.t, l.node.Cluster, controller, readSecrets(l.ranking), true)
	awaitDenied(l.t, l.node.Cluster, sampleRuntime(l.t, l.ranking, "invalid"))
}

// remove takes out first a namespace of a tenant that stays, whose Application then prunes, and later that tenant.
func (l *lifecycle) remove() {
	fraud := l.fraudEntry("alice", "", "")
	l.deliver(fraud, searchEntry("Active", "{name: SET-ranking, state: Retired}"))
	l.awaitEtcdLogin(false)
	l.deliver(fraud, searchEntry("Active", ""))
	l.prune(l.search)
	harness.Eventually(l.t, "the removed namespace's objects are pruned", func() error {
		if len(l.node.List(l.t, "rbac.authorization.k8s.io/v1", "RoleBinding", l.ranking)) > 0 {
			return errors.New("its RoleBindings are there")
		}
		return nil
	})
	l.check("remove a namespace", map[string]string{l.fraud: "alice", l.ranking: "", l.search: "dave"})

	l.deliver(fraud, searchEntry("Retired", ""))
	l.deliver(fraud)
	l.AwaitGone(l.t, l.search)
	l.check("remove a tenant", map[string]string{l.fraud: "alice", l.ranking: "", l.search: ""})
}

func users(names string) string {
	var subjects []string
	for name := range strings.FieldsSeq(names) {
		subjects = append(subjects, "{kind: User, name: "+name+"}")
	}
	return "[" + strings.Join(subjects, ", ") + "]"
}

func (l *lifecycle) fraudEntry(admins, otherNamespace, patches string) string {
	return fmt.Sprintf("{name: SET-fraud, admins: %s, namespaces: [{name: SET-fraud}, %s], %s}",
		users(admins), otherNamespace, patches)
}

func searchEntry(state, otherNamespace string) string {
	return fmt.Sprintf("{name: SET-search, state: %s, admins: %s, namespaces: [{name: SET-search}, %s]}",
		state, users("dave"), otherNamespace)
}

// deliver commits the fleet with the given tenants, waits until each is synced, and returns their objects.
func (l *lifecycle) deliver(tenants ...string) harness.Objects {
	l.t.Helper()
	set := strings.ReplaceAll(fmt.Sprintf(lifecycleSet, cmp.Or(l.jobImage, harness.TenantsetImage), l.delivery(),
		l.version, l.etcd.Entry, strings.Join(tenants, "\n    - ")), "SET", l.Name)
	objects := suite.Render(l.t, set)
	l.node.RemoveAtEnd(l.t, objects...)
	l.node.ImportImages(l.t, objects.Where(func(o *harness.Object) bool {
		return !strings.Contains(fmt.Sprint(o.Object), absentImage)
	})...)
	var units []string
	for _, namespace := range objects.Kind("Namespace") {
		if tenant := namespace.GetLabels()["tenantset.dev/tenant"]; tenant != "" {
			units = append(units, tenant)
		}
	}
	l.sync(set, units...)
	return objects
}

func (l *lifecycle) awaitReady(objects harness.Objects) {
	l.t.Helper()
	l.node.AwaitReady(l.t, objects.Where(func(o *harness.Object) bool {
		// A retired namespace's apply Job is suspended.
		return o.GetKind() != "Job" || o.Object["spec"].(map[string]any)["suspend"] != true
	})...)
}

// prune does by hand, under the plugin, what the Applications of a tree do unasked.
func (l *lifecycle) prune(unit string) {
	l.t.Helper()
	if l.source == withPlugin {
		l.SyncWithPruning(l.t, unit)
	}
}

func readSecrets(namespace string) harness.Access {
	return harness.Access{Verb: "get", Resource: "secrets", Namespace: namespace}
}

// check compares the tenants' data, and asks the API server who is an admin of each given namespace.
func (l *lifecycle) check(step string, admins map[string]string) {
	l.t.Helper()
	l.t.Log(step)
	for namespace, names := range admins {
		runtimes := harness.Access{Verb: "create", Group: kserveGroup, Resource: "servingruntimes", Namespace: namespace}
		for _, name := range []string{"alice", "bob", "carol", "dave"} {
			for _, access := range []harness.Access{readSecrets(namespace), runtimes} {
				awaitAllowed(l.t, l.node.Cluster, harness.User(name), access, slices.Contains(strings.Fields(names), name))
			}
		}
	}
	l.theirs.check(l.t, step)
	l.checkFences(step)
	if value := l.etcd.Etcdctl(l.t, l.etcd.Admin, "get", "--print-value-only", l.rankingKey); value.Stdout != "planted\n" {
		l.t.Errorf("%s: the key in etcd is %+v", step, value)
	}
}

func (l *lifecycle) awaitEtcdLogin(want bool) {
	l.t.Helper()
	harness.Eventually(l.t, fmt.Sprintf("writing to etcd as %s gives %v", l.ranking, want), func() error {
		if l.etcd.CanWrite(l.t, l.rankingLogin, l.rankingKey+"-probe") != want {
			return errors.New("it does not")
		}
		return nil
	})
}
