package status_test

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/status"
	"tenantset.dev/tenantset/internal/testenv"
)

// These are the causes that the live node of the end-to-end tests cannot show, or only slowly.
func TestCauses(t *testing.T) {
	const (
		pod         = "Pod fraud/modelmesh-controller-7d9c6bd8f4-x2x9z"
		certificate = "Certificate fraud/modelmesh-webhook-server-cert"
		notReady    = `status: {conditions: [{type: Ready, status: "False", message: not issued}]}`
	)
	withPod := func(c *cluster, fields string) {
		c.edit("apps/v1", controller, "status: {readyReplicas: 0}")
		c.edit("v1", pod, "metadata: {labels: {control-plane: modelmesh-controller}}, "+fields)
	}
	for name, test := range map[string]struct {
		plant func(*cluster)
		want  []string
	}{
		"out of memory": {func(c *cluster) {
			withPod(c, `status: {containerStatuses: [{name: manager, state: {waiting: {reason: CrashLoopBackOff}},
  lastState: {terminated: {exitCode: 137, reason: OOMKilled, message: "starting\nloading models\n"}}}]}`)
		}, []string{": Ready: 0/1", pod + ": the container manager ended with exit code 137 (OOMKilled): loading"}},
		"a failing probe": {func(c *cluster) {
			withPod(c, "status: {phase: Running}")
			for name, fields := range map[string]string{
				"a": "type: Warning, lastTimestamp: '2026-01-02', message: probe failed",
				"b": "type: Warning, lastTimestamp: '2026-01-01', message: earlier",
				"c": "type: Normal, lastTimestamp: '2026-01-03', message: started",
			} {
				c.edit("v1", "Event fraud/"+name, "involvedObject: {uid: "+pod+"}, "+fields)
			}
		}, []string{pod + ": probe failed"}},
		"no provisioner": {func(c *cluster) {
			withPod(c, `spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]},
  status: {conditions: [{type: PodScheduled, status: "False", message: pod has unbound claims}]}`)
			c.edit("v1", "PersistentVolumeClaim fraud/data", "spec: {storageClassName: standard}, status: {phase: Pending}")
			c.edit("v1", "Event fraud/a", `type: Normal, message: Waiting for the external provisioner,
  involvedObject: {kind: PersistentVolumeClaim, uid: PersistentVolumeClaim fraud/data}`)
		}, []string{"cannot be scheduled: pod has", "PersistentVolumeClaim fraud/data: is Pending Waiting for"}},
		"a denied request": {func(c *cluster) {
			c.edit(certManagerV1, certificate, notReady)
			c.edit(certManagerV1, "CertificateRequest fraud/one", "metadata: {ownerReferences: [{uid: "+certificate+`}]},
  status: {conditions: [{type: Denied, status: "True", message: by policy}]}`)
		}, []string{certificate + ": not issued CertificateRequest fraud/one: is denied: by policy"}},
		"cert-manager has not looked": {func(c *cluster) { c.edit(certManagerV1, certificate, "status: null") },
			[]string{certificate + ": has no status yet"}},
		"an issuer and its CA wait for each other": {func(c *cluster) {
			c.edit(certManagerV1, "Issuer fraud/model-serving-etcd-ca", notReady)
			c.edit(certManagerV1, "Certificate fraud/model-serving-etcd-ca",
				"spec: {issuerRef: {name: model-serving-etcd-ca}}, "+notReady)
		}, []string{"Issuer fraud/model-serving-etcd-ca: not issued Secret fraud/model-serving-etcd-ca: does not exist " +
			"Certificate fraud/model-serving-etcd-ca: not issued"}},
		"a finalizer": {func(c *cluster) {
			c.edit("v1", "ConfigMap fraud/model-serving-config-defaults",
				"metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: [example.com/hold]}")
		}, []string{"is being deleted, and waits for the finalizer example.com/hold"}},
		"a Secret that lost a key": {func(c *cluster) {
			c.edit("v1", "Secret fraud/model-serving-etcd",
				`metadata: {managedFields: [{fieldsV1: {"f:data": {"f:endpoints": {}, "f:root_prefix": {}}}}]}`)
		}, []string{"changed Secret fraud/model-serving-etcd: data.etcd_connection is absent", "!endpoints"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := healthy(t, twoTenants)
			test.plant(c)
			want(t, c.check(), status.NotReady, append(test.want, "1 of 2 tenants ready")...)
		})
	}
}

func TestATenantThatItsGitOpsToolCannotSync(t *testing.T) {
	c := healthy(t, byArgoCD)
	c.edit("v1", "Namespace argocd", "")
	c.edit("argoproj.io/v1alpha1", "Application argocd/ml.fraud", "metadata: {"+ofFraud+`, ownerReferences: [{name: a}]},
  status: {operationState: {phase: Running, retryCount: 2, message: admission webhook denied the request}}`)
	want(t, c.check("fraud"), status.NotReady, "Application argocd/ml.fraud: cannot sync: admission webhook denied")

	c = healthy(t, `
delivery: {flux: {sourceRef: {kind: GitRepository, name: fleet}, path: out}}
operators: [{name: modelmesh}]
tenants: [{name: fraud}]`)
	c.edit("v1", "Namespace flux-system", "")
	c.edit("source.toolkit.fluxcd.io/v1", "GitRepository flux-system/fleet", isReady)
	want(t, c.check(), status.Ready)
	for name, message := range map[string]string{"fraud": "a dependency is not ready", "shared": "dry run failed"} {
		c.edit("kustomize.toolkit.fluxcd.io/v1", "Kustomization flux-system/ml."+name,
			`status: {conditions: [{type: Ready, status: "False", message: `+message+`}]}`)
	}
	want(t, c.check("fraud"), status.NotReady, "Tenant fraud", "ml.fraud: a dependency", "ml.shared: dry run failed")
}

func TestATeamsAppIsReadyOnlyWhenItsToolSaysSo(t *testing.T) {
	const app = "apps: [{name: models, repoURL: 'https://git.example.com/fraud.git', path: deploy}]"
	const tenants = "operators: [{name: modelmesh}]\ntenants: [{name: fraud, " + app + "}]"
	nameOf := func(c *cluster, unitName, kind string) string {
		plans, err := render.PrepareAt(c.path, nil, render.Input{})
		testenv.Must(t, err)
		unit, err := plans[0].Unit(unitName)
		testenv.Must(t, err)
		isIt := func(object *yaml.RNode) bool {
			return object.GetKind() == kind && manifest.Label(object, manifest.TenantLabel) == "fraud"
		}
		return manifest.IDOf(unit.Objects()[slices.IndexFunc(unit.Objects(), isIt)]).String()
	}
	c := healthy(t, "delivery: {argocd: {repoURL: 'https://git.example.com/fleet.git', path: out}}\n"+tenants)
	c.edit("v1", "Namespace argocd", "")
	application := nameOf(c, "delivery", "Application")
	want(t, c.check("fraud"), status.NotReady, application+": has no status yet")
	c.edit("argoproj.io/v1alpha1", application, "status: {sync: {status: Synced}, health: {status: Degraded}}")
	want(t, c.check("fraud"), status.NotReady, application+": is Synced and Degraded")
	c.edit("argoproj.io/v1alpha1", application, "status: {health: {status: Healthy}}")
	if text := c.check("fraud").Text(false, plain); strings.Contains(text, application) {
		t.Errorf("a healthy app is reported:\n%s", text)
	}

	c = healthy(t, "delivery: {flux: {sourceRef: {kind: GitRepository, name: fleet}, path: out}}\n"+tenants)
	c.edit("v1", "Namespace flux-system", "")
	c.edit("source.toolkit.fluxcd.io/v1", "GitRepository flux-system/fleet", isReady)
	want(t, c.check(), status.Ready)
	kustomization := nameOf(c, "fraud", "Kustomization")
	c.edit("kustomize.toolkit.fluxcd.io/v1", kustomization, "spec: {suspend: true}")
	want(t, c.check(), status.NotReady, kustomization+": is suspended")
}

func TestTenantsAreGroupedOnlyByTheSameTrouble(t *testing.T) {
	c := healthy(t, "operators: [{name: modelmesh}]\ntenants: [{name: a}, {name: b-prod}, {name: c}]")
	for namespace, pod := range map[string][2]string{
		"a":      {"7d9c6bd8f4-x2x9z", "{reason: ErrImagePull, message: 'dial 10.0.0.1:4431: refused'}"},
		"b-prod": {"66f5c48b9-lq7wm", "{reason: ImagePullBackOff, message: 'No: ErrImagePull: dial 10.0.0.2:9: refused'}"},
		"c":      {"7d9c6bd8f4-bbbbb", "{reason: ErrImagePull, message: unauthorized}"},
	} {
		c.edit("apps/v1", "Deployment "+namespace+"/modelmesh-controller", "status: {readyReplicas: 0}")
		c.edit("v1", "Pod "+namespace+"/modelmesh-controller-"+pod[0],
			"metadata: {labels: {control-plane: modelmesh-controller}}, "+
				"status: {containerStatuses: [{image: 'controller:1', state: {waiting: "+pod[1]+"}}]}")
	}
	want(t, c.check(), status.NotReady, "Tenants a and b-prod (shown for a)",
		"the image controller:1 cannot be pulled: dial", "Tenant c", "unauthorized")
}
