package e2e

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"tenantset.dev/tenantset/e2e/harness"
)

// The stand-in of cmd/standin fills the pod of ModelMesh's controller. All else is real.
func TestStatusOfAHealthySet(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	node.InstallCRDs(t, kserveGroup)
	name, dir := node.FreshName("healthy"), t.TempDir()
	path := harness.WriteFile(t, dir, "tenantset.yaml", tenantSetOf(name, `
guardrails: {mode: Enforce}
operators: [{name: modelmesh}]
tenants: [{name: `+name+`, quota: {pods: "10", requests.cpu: "2000m"}, admins: [{kind: User, name: alice}]}]`))
	r, objects := newReader(t, node.Cluster, name, "tenantset-status"), suite.RenderPath(t, path)
	r.awaitStatus(t, []string{path}, 1, "cannot check", "NetworkPolicy", "not applied", "all checked prerequisites met")

	node.Deploy(t, objects...)
	shell := harness.Command{Dir: dir, Env: []string{"KUBECONFIG=" + r.kubeconfig}}
	blocks := blocksRunBy(t, t.Name(), "status.md", 2)
	if result := runBlock(t, shell, blocks[0]); result.Code != 0 || strings.Count(result.Stdout, "\n") != 1 {
		t.Fatalf("want one line and exit 0, got %+v", result)
	}
	harness.Must(t, runBlock(t, shell, blocks[1]).Err())

	for _, test := range []struct {
		plant, undo string
		want        []string
	}{
		{"delete role tenantset-admin", "", []string{"missing Role NS/tenantset-admin"}},
		{`patch quota tenantset -p {"spec":{"hard":{"pods":"99"}}}`, "",
			[]string{`changed ResourceQuota NS/tenantset: spec.hard.pods is "99", and should be "10"`}},
		{`patch networkpolicy tenantset --type=json -p [{"op":"add","path":"/spec/ingress/-","value":{}}]`, "",
			[]string{`changed NetworkPolicy NS/tenantset: spec.ingress has \{\}`}},
		{"label configmap kube-root-ca.crt tenantset.dev/set=NS tenantset.dev/tenant=NS",
			"label configmap kube-root-ca.crt tenantset.dev/set-", []string{"left over ConfigMap NS/kube-root-ca.crt"}},
		{`patch secret model-serving-etcd --type=json -p [{"op":"remove","path":"/data/root_prefix"}]`, "",
			[]string{"changed Secret NS/model-serving-etcd: data.root_prefix is absent"}},
		{"scale deployment modelmesh-controller --replicas=0", "", []string{
			"spec.replicas is 0, and should be 1", "not ready ValidatingWebhookConfiguration", "has no endpoint",
			"Service NS/modelmesh-webhook-server-service: (selects no pod|has no ready pod)",
		}},
	} {
		fill := strings.NewReplacer("NS", name)
		run := func(command string) {
			harness.Must(t, node.Kubectl(t, strings.Fields(fill.Replace(command+" --namespace NS"))...).Err())
		}
		run(test.plant)
		patterns := strings.Split(fill.Replace(strings.Join(test.want, "\n")), "\n")
		r.awaitStatus(t, []string{filepath.Join(dir, "out")}, 1, patterns...)
		if test.undo != "" {
			run(test.undo)
		}
		node.Apply(t, objects.Kind("Role", "ResourceQuota", "NetworkPolicy", "Secret", "Deployment")...)
		r.awaitStatus(t, []string{path, "--wait=3m"}, 0, "is ready: 1 tenant")
	}
	r.checkOnlyReads(t)
}

// troubledTenants has one trouble each, apart from the first and the last.
const troubledTenants = `
guardrails: {mode: Enforce}
clusterID: live
operators: [{name: modelmesh}]
etcd:
  - name: main
    endpoints: ["https://etcd.SET.invalid:2379"]
    adminSecretRef: {name: etcd-admin}
    credentials: {certManager: {issuerRef: {name: SET}}}
    restart: None
defaults: {operators: []}
tenants:
  - {name: SET-sound, objects: [DEPLOYMENT(busybox:1), CLAIM(1Gi)]}
  - {name: SET-quota, quota: {pods: "0"}, objects: [DEPLOYMENT(busybox:1)]}
  - {name: SET-quota-job, quota: {pods: "0"}, objects: [JOB]}
  - {name: SET-image-a, objects: [DEPLOYMENT(absent:1)]}
  - {name: SET-image-b, objects: [DEPLOYMENT(absent:1)]}
  - {name: SET-volume, objects: [MOUNTING, CLAIM(1Pi)]}
  - {name: SET-job, objects: [JOB]}
  - {name: SET-etcd, state: Staged, operators: [{name: modelmesh}], etcd: {cluster: main}}
  - name: SET-issuer
    objects:
      - {apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ca}, spec: {ca: {secretName: ca}}}
      - apiVersion: cert-manager.io/v1
        kind: Certificate
        metadata: {name: web}
        spec: {secretName: web, commonName: web, issuerRef: {name: ca}}
  - {name: SET-retired, state: Retired}`

func troubledSet(name string) string {
	deployment := func(image, volumes string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, ` +
			`template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "localhost/` + image + `"}], ` +
			`volumes: [` + volumes + `]}}}}`
	}
	claim := func(size string) string {
		return `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, ` +
			`spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: ` + size + `}}}}`
	}
	return strings.NewReplacer(
		"SET", name, "registry.example.com/tenantset:v0.1.0", harness.TenantsetImage,
		"DEPLOYMENT(busybox:1)", deployment("busybox:1", ""), "DEPLOYMENT(absent:1)", deployment("absent:1", ""),
		"MOUNTING", deployment("busybox:1", "{name: data, persistentVolumeClaim: {claimName: data}}"),
		"CLAIM(1Gi)", claim("1Gi"), "CLAIM(1Pi)", claim("1Pi"),
		"JOB", `{apiVersion: batch/v1, kind: Job, metadata: {name: load}, spec: {backoffLimit: 0, template: {spec: {`+
			`restartPolicy: Never, containers: [{name: load, image: "localhost/busybox:1", `+
			`terminationMessagePolicy: FallbackToLogsOnError, command: [sh, -c, "echo the bucket is empty; exit 3"]}]}}}}`,
	).Replace(tenantSetOf(name, troubledTenants))
}

func TestStatusNamesTheCauseOfEachTrouble(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	node.InstallCRDs(t, kserveGroup)
	set := node.FreshName("troubled")
	path := harness.WriteFile(t, t.TempDir(), "tenantset.yaml", troubledSet(set))
	r, objects := newReader(t, node.Cluster, set, "tenantset-status"), suite.RenderPath(t, path)
	node.ImportImages(t, objects.In("tenantset-"+set)...)
	node.RemoveAtEnd(t, objects...)
	node.Apply(t, objects.Kind("Namespace", "ResourceQuota")...)
	// A quota admits everything until its controller has counted.
	for _, quota := range objects.Kind("ResourceQuota") {
		harness.Eventually(t, "the quota counts", func() error {
			counted, err := liveObject(t, node.Cluster, quota)
			if err != nil || textAt(counted.Object, "status", "used", "pods") == "" {
				return errors.Join(err, errors.New("it has no status"))
			}
			return nil
		})
	}
	node.Apply(t, objects...)
	own := strings.ReplaceAll(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: own, namespace: SET-retired},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}, subjects: [{kind: User, name: bob}]}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: models, namespace: SET-retired},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: etcd-admin, namespace: tenantset-SET}, stringData: {tls.crt: hunter2}}
`, "SET", set)
	// A plain apply copies a Secret's data into an annotation.
	mustKubectl(t, node.Cluster, own, "apply", "--filename=-")
	node.StartPod(t, harness.BusyboxPod(set+"-retired", "model", nil))

	for _, test := range []struct {
		tenant string
		code   int
		want   []string
	}{
		{"sound", 0, []string{"is ready: 1 tenant"}},
		{"quota", 1, []string{"not ready Deployment", "cannot create a pod: .*exceeded quota: tenantset, requested: pods=1"}},
		{"quota-job", 1, []string{"not ready Job", "exceeded quota: tenantset"}},
		{"image-a", 1, []string{"not ready Deployment", "Pod ", "the image localhost/absent:1 cannot be pulled"}},
		{"volume", 1, []string{
			"not ready Deployment", "didn't find available persistent volumes", "/data: is Pending, and asks for 1Pi",
		}},
		{"job", 1, []string{"not ready Job", "has failed", "ended with exit code 3: the bucket is empty"}},
		{"etcd", 1, []string{"not ready Job .*/etcd-apply-", "ended with exit code 2: error: "}},
		{"issuer", 1, []string{"not ready Certificate", "Issuer .*/ca: ", "Secret .*/ca: does not exist"}},
		{"retired", 0, []string{
			"access RoleBinding .*/own: gives the ClusterRole edit to User bob", "workload Pod .*/model: is Running",
			"volume PersistentVolumeClaim .*/models: 1Gi",
		}},
	} {
		t.Run(test.tenant, func(t *testing.T) {
			r.awaitStatus(t, []string{path, "--only", set + "-" + test.tenant}, test.code, test.want...)
		})
	}
	r.awaitStatus(t, []string{path}, 1, "Tenants "+set+"-image-a and "+set+"-image-b", "2 of 10 tenants ready")
	if all := r.run(t, "status", path, "--format=json"); strings.Contains(all.Stdout+all.Stderr, "hunter2") {
		t.Errorf("status prints a Secret's data: %+v", all)
	}
	checkNoChange(t, r.kubeconfig, path)
	r.checkOnlyReads(t)
}
