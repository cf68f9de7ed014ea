package status_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/status"
	"tenantset.dev/tenantset/internal/testenv"
)

const (
	twoTenants = `
operators: [{name: modelmesh}]
defaults: {quota: {requests.cpu: "8"}}
tenants: [{name: fraud, admins: [{kind: User, name: alice}]}, {name: search}]`

	rbacV1     = "rbac.authorization.k8s.io/v1"
	ofFraud    = "labels: {tenantset.dev/set: ml, tenantset.dev/tenant: fraud}"
	controller = "Deployment fraud/modelmesh-controller"
)

func TestAHealthyFleetIsOneLine(t *testing.T) {
	report := healthy(t, twoTenants).check()
	want(t, report, status.Ready, "TenantSet ml is ready: 2 tenants", "2 notes", "whether NetworkPolicy is enforced")
	if text := report.Text(false, plain); strings.Count(text, "\n") != 1 {
		t.Errorf("want one line, got\n%s", text)
	}
	if all := report.Text(true, plain); !strings.Contains(all, "Secret fraud/storage-config: the tenant creates it") {
		t.Errorf("the full text lacks a note:\n%s", all)
	}
}

func TestRequestsDoNotGrowWithTheTenants(t *testing.T) {
	requestsFor := func(tenants int) int {
		var names []string
		for i := range tenants {
			names = append(names, fmt.Sprintf("{name: t%d}", i))
		}
		c := healthy(t, "operators: [{name: modelmesh}]\ntenants: ["+strings.Join(names, ", ")+"]")
		for i := range tenants {
			c.edit("apps/v1", fmt.Sprintf("Deployment t%d/modelmesh-controller", i), "status: {readyReplicas: 0}")
			c.Delete(fmt.Sprintf("Role t%d/tenantset-admin", i))
		}
		want(t, c.check(), status.NotReady, "Tenants t0", fmt.Sprintf("0 of %d tenants ready", tenants), "!Tenant t")
		requests := c.Requests()
		for _, request := range requests {
			if request.Method != http.MethodGet {
				t.Errorf("got a %s of %s", request.Method, request.URL)
			}
		}
		return len(requests)
	}
	if few, many := requestsFor(2), requestsFor(30); few != many {
		t.Errorf("2 tenants take %d requests, and 30 take %d", few, many)
	}
}

func TestObjectsThatAreMissingOrLeftOver(t *testing.T) {
	c := healthy(t, twoTenants)
	c.Delete("NetworkPolicy fraud/tenantset")
	c.edit("v1", "ServiceAccount fraud/modelmesh", "metadata: {labels: {tenantset.dev/set: null}}")
	c.edit("batch/v1", "Job tenantset-ml/etcd-apply-fraud-old", "metadata: {"+ofFraud+"}")
	c.edit("v1", "Secret fraud/copied", "metadata: {"+ofFraud+", ownerReferences: [{kind: Other, name: a}]}")
	c.edit("v1", "Secret fraud/others", "metadata: {labels: {tenantset.dev/set: other}}")
	c.edit("v1", "ConfigMap fraud/kept",
		"metadata: {"+ofFraud+", annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}")
	c.edit(rbacV1, "ClusterRole gone", "metadata: {labels: {tenantset.dev/set: ml, tenantset.dev/tenant: gone}}")
	c.edit("v1", "ConfigMap fraud/forged", "metadata: {labels: {tenantset.dev/set: ml, tenantset.dev/tenant: search}}")
	want(t, c.check(), status.NotReady, "Tenant fraud", "missing NetworkPolicy fraud/tenantset",
		`changed ServiceAccount fraud/modelmesh: metadata.labels[tenantset.dev/set] lacks "ml"`,
		"left over Job tenantset-ml/etcd-apply-fraud-old", "Tenant gone, no longer in the set left over ClusterRole gone",
		"objects left of 1 removed tenant, 1 of 2 tenants ready", "3 notes", "!copied", "!others", "!kept")
	want(t, c.check("search"), status.Ready, "is ready: 1 tenant")
}

func TestANamespaceThatIsMovingInIsNotLeftOver(t *testing.T) {
	c := healthy(t, `
operators: [{name: modelmesh}]
tenants: [{name: fraud}, {name: search, namespaces: [{name: search}, {name: ranking, movingFrom: fraud}]}]`)
	want(t, c.check("search"), status.Ready)
	want(t, c.check("fraud"), status.Ready)
}

func TestBeforeTheFirstApply(t *testing.T) {
	c := healthy(t, "operators: [{name: modelmesh}]\ntenants: [{name: earlier}]")
	c.path = writeSet(t, strings.TrimSuffix(twoTenants, "]")+", {name: earlier, quota: {}}]")
	c.edit("v1", "ResourceQuota other/any", "")
	want(t, c.check("fraud", "search"), status.NotReady, "Prerequisites that status cannot check",
		"a network plugin that enforces NetworkPolicy", "Tenants fraud and search not applied none of its objects exists",
		"all checked prerequisites met, 0 of 2 tenants ready", "!missing")
}

func TestAFailedListIsNeitherMissingNorFine(t *testing.T) {
	for _, ending := range []string{
		"/networkpolicies", "/secrets", "/storageclasses", "/endpointslices", "/deployments", "/cert-manager.io/v1", "/apis",
	} {
		for _, code := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError} {
			c := healthy(t, twoTenants)
			c.Fail(ending, code)
			report := c.check()
			want(t, report, status.CannotTell, "Cannot tell whether TenantSet ml is ready",
				"!missing", "!not met", "!not ready", "!not applied")
			if report.ReadyTenants > 0 || len(report.Failures) == 0 {
				t.Errorf("%s: got %d ready tenants and the failures %v", ending, report.ReadyTenants, report.Failures)
			}
		}
	}
}

func TestARetiredTenant(t *testing.T) {
	c := healthy(t, "operators: [{name: modelmesh}]\ntenants: [{name: fraud, state: Retired}]")
	want(t, c.check(), status.Ready, "!retired")
	c.edit(rbacV1, "RoleBinding fraud/system:image-pullers", `roleRef: {kind: ClusterRole, name: "system:image-puller"},
  subjects: [{kind: Group, name: "system:serviceaccounts:fraud"}]`)
	c.edit(rbacV1, "RoleBinding fraud/system:own", `roleRef: {kind: ClusterRole, name: edit},
  subjects: [{kind: User, name: "bob\e[2J"}, {kind: ServiceAccount, name: ci, namespace: search}]`)
	c.edit("apps/v1", "Deployment fraud/model", "status: {replicas: 2}")
	c.edit("v1", "Pod fraud/model-1", "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet}]}")
	c.edit("v1", "Pod fraud/ray", "metadata: {ownerReferences: [{apiVersion: ray.io/v1}]}, status: {phase: Running}")
	c.edit("v1", "Pod fraud/done", "status: {phase: Succeeded}")
	c.edit("v1", "PersistentVolumeClaim fraud/data", "status: {phase: Bound, capacity: {storage: 2Gi}}")
	want(t, c.check(), status.Ready, "Tenant fraud, retired",
		"access RoleBinding fraud/system:own: gives the ClusterRole edit to User bob [2J, ServiceAccount search/ci",
		"workload Deployment fraud/model: has 2 pods", "workload Pod fraud/ray: is Running",
		"volume PersistentVolumeClaim fraud/data: 2Gi, Bound", "!image-pullers", "!model-1", "!done", "!\x1b")
}

func TestTrees(t *testing.T) {
	c := healthy(t, twoTenants)
	c.Delete(controller)
	fromSet := c.check()
	plans, err := render.PrepareAt(writeSet(t, twoTenants+"\nclusters: [{name: dev}, {name: prod}]"), nil, render.Input{})
	testenv.Must(t, err)
	dir := t.TempDir()
	_, err = plans.WriteTrees(t.Context(), render.Out{Dir: dir})
	testenv.Must(t, err)
	c.path = filepath.Join(dir, "dev")
	if fromTree := c.check(); fromTree.Objects != fromSet.Objects {
		t.Errorf("the tree has %d objects, and its TenantSet %d", fromTree.Objects, fromSet.Objects)
	} else {
		want(t, fromTree, status.NotReady, "missing "+controller, "1 of 2 tenants ready")
	}
	for _, test := range []struct{ path, cluster, only, want string }{
		{dir, "prod", "fraud", ""},
		{c.path, "dev", "shared", ""},
		{dir, "", "fraud", "has the trees of the clusters dev"},
		{dir, "prd", "fraud", "has no tree of a cluster named prd"},
		{c.path, "prod", "fraud", "is one tree, and is not named prod"},
		{c.path, "", "frad", `has no unit "frad"`},
	} {
		_, err := status.Read(test.path, nil, fleet.Choice{Name: test.cluster, One: true}, []string{test.only})
		if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestWait(t *testing.T) {
	c := healthy(t, twoTenants)
	c.edit("apps/v1", controller, "status: {readyReplicas: 0}")
	client, expected := c.connect()
	never := func(*status.Report) { t.Error("it waits") }
	want(t, status.Wait(t.Context(), client, expected, 0, never), status.NotReady)
	want(t, status.Wait(t.Context(), client, expected, 10*time.Millisecond, func(*status.Report) {}), status.NotReady)
	var shown string
	want(t, status.Wait(t.Context(), client, expected, time.Hour, func(report *status.Report) {
		shown = report.Progress()
		c.edit("apps/v1", controller, rolledOut)
	}), status.Ready)
	if shown != "1 of 2 tenants ready" {
		t.Errorf("the progress was %q", shown)
	}
	c.Fail("/roles", http.StatusForbidden)
	want(t, status.Wait(t.Context(), client, expected, time.Minute, never), status.CannotTell)
}
