package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/e2e/harness"
)

// clustersSpec has a cluster whose name YAML 1.1 takes for a boolean, and a null that a host might drop.
const clustersSpec = `spec:
  mesh: {mode: Sidecar}
  operators:
    - {name: seldon, profile: seldon-core}
    - {name: seldon-next, profile: seldon-core, version: 1.17.2}
  clusters:
    - name: prod
    - name: "on"
      mesh: null
      classes: [{name: small, quota: {pods: "20"}}]
  classes: [{name: small, quota: {pods: "50"}}]
  rollouts: [{from: seldon, to: seldon-next, clusters: ["on"]}]
  defaults: {class: small, operators: [{name: seldon}]}
  tenants:
    - name: fraud
    - {name: lab, clusters: [{name: "on"}]}
`

func TestHostsRenderAChosenCluster(t *testing.T) {
	build := func(w workdir, flags ...string) harness.Objects {
		return harness.Parse(w.t, w.Output(w.t, "kustomize", kustomizeBuild(flags...)...))
	}
	annotate := func(w workdir, cluster string) {
		w.replace("tenantset.yaml", "  annotations:\n", "  annotations:\n    tenantset.dev/cluster: \""+cluster+"\"\n")
	}
	t.Run("kustomize", func(t *testing.T) {
		w := copyExample(t, "exec", clustersSpec)
		w.mustFail("has several clusters: on, prod", "kustomize", kustomizeBuild("--enable-exec")...)
		annotate(w, "on")
		checkSameObjects(t, w.rendered("--cluster=on"), build(w, "--enable-exec"))

		w = copyExample(t, "legacy", clustersSpec)
		w.Env = append(w.Env, "TENANTSET_CLUSTER=prod")
		checkSameObjects(t, w.rendered("--cluster=prod"), build(w))
	})
	t.Run("kpt", func(t *testing.T) {
		w := copyExample(t, "kpt-exec", clustersSpec)
		w.mustFail("has several clusters: on, prod", "kpt", "fn", "render", "--allow-exec")
		annotate(w, "on")
		w.Output(t, "kpt", "fn", "render", "--allow-exec")
		checkSameObjects(t, w.rendered("--cluster=on"), w.packageObjects())

		w.replace("tenantset.yaml", `{name: lab, clusters: [{name: "on"}]}`, "{name: lab, clusters: [{name: prod}]}")
		w.mustFail("tenant lab (namespace lab) is gone from the cluster", "kpt", "fn", "render", "--allow-exec")
	})
}

// TestArgoCDPluginFollowsOneOfSeveralClusters takes the steps of docs/how-to/clusters.md from one cluster to several.
func TestArgoCDPluginFollowsOneOfSeveralClusters(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	fleet := newArgoFleet(t, suite.StartArgoCD(t, cluster), "several", withPlugin)
	set := func(clusters, tenants string) string {
		return `{apiVersion: tenantset.dev/v1alpha1, kind: TenantSet, metadata: {name: ml}, spec: {` + clusters + `,
operators: [{name: kserve}], delivery: ` + fleet.delivery() + `, defaults: {quota: {pods: "50"}},
tenants: [{name: fraud}` + tenants + `]}}`
	}
	fraudsObjects := func() map[string]string {
		uids := map[string]string{}
		for _, kind := range [][2]string{
			{"v1", "ResourceQuota"}, {"networking.k8s.io/v1", "NetworkPolicy"}, {"rbac.authorization.k8s.io/v1", "RoleBinding"},
		} {
			for _, object := range cluster.List(t, kind[0], kind[1], "fraud") {
				uids[harness.Describe(object)] = string(object.GetUID())
			}
		}
		return uids
	}
	applications := func() harness.Objects { return cluster.List(t, "argoproj.io/v1alpha1", "Application", "argocd") }

	fleet.sync(set("clusterID: prod", ""), "fraud")
	before := fraudsObjects()

	fleet.cluster, fleet.started = "prod", false
	fleet.sync(set("clusters: [{name: prod}]", ""), "fraud")
	fleet.sync(set(`clusters: [{name: dev, defaults: {quota: {pods: "5"}}}, {name: prod}]`,
		", {name: lab, clusters: [{name: dev}]}, {name: search, clusters: [{name: prod}]}"), "fraud", "search")

	if diff := cmp.Diff(before, fraudsObjects()); diff != "" || len(before) == 0 {
		t.Errorf("of %d objects, some were deleted or made anew:\n%s", len(before), diff)
	}
	quota := cluster.List(t, "v1", "ResourceQuota", "search").One(t)
	if pods := textAt(quota.Object, "spec", "hard", "pods"); pods != "50" {
		t.Errorf("search may have %s pods, want the 50 of prod", pods)
	}
	if len(applications().Where(func(o *harness.Object) bool { return strings.HasSuffix(o.GetName(), ".lab") })) > 0 {
		t.Error("lab has an Application, and is only on dev")
	}
}
