package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

const webhookKind = "ValidatingWebhookConfiguration"

// One tenant's webhook server going down must stop that tenant alone
// (SeldonIO/seldon-core#3963). With upstream's configuration it stops everyone.
func TestWebhookOutageStaysInItsNamespace(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.InstallCRDs(t, seldonGroup, kserveGroup)
	// A ClusterServingRuntime has no namespace, and no namespaceSelector exempts it.
	seldon := outage{"seldon-webhook-service", "seldon/install-clusterwide.yaml", sampleSeldonDeployment, false}
	modelMesh := outage{
		"modelmesh-webhook-server-service", "modelmesh/namespace-scope/20-crds-controller-webhook.yaml",
		sampleRuntime, true,
	}

	for _, c := range []struct {
		name, release string
		outage
	}{
		{"seldon", "{name: seldon, profile: seldon-core}", seldon},
		{"seldon-source", "{name: seldon, profile: seldon-core, source: vendor/seldon.yaml, ownsCRDs: false}", seldon},
		{"modelmesh", "{name: modelmesh}", modelMesh},
		{"modelmesh-source", "{name: modelmesh, source: vendor/modelmesh.yaml, ownsCRDs: false}", modelMesh},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := c.name+"-a", c.name+"-b"
			spec := fmt.Sprintf("operators: [%s]\ntenants: [{name: %s}, {name: %s}]", c.release, a, b)
			objects := renderWithUpstream(t, tenantSetOf(c.name, spec), "seldon", "modelmesh")
			cluster.Apply(t, objects...)
			c.checkOurs(t, cluster, a, b)
			// A GitOps tool must be able to land a fix while the controller is down.
			cluster.Apply(t, objects...)
			c.checkUpstreams(t, cluster, a, b)
		})
	}
}

// outage is an operator whose webhook server goes down in namespace a.
type outage struct {
	service      string
	upstreamFile string
	sample       func(t *testing.T, namespace, name string) *harness.Object
	// hasClusterKind says that sample gives a cluster-scoped object for the namespace "".
	hasClusterKind bool
}

func (o outage) bystanders(t *testing.T, b string) harness.Objects {
	t.Helper()
	objects := harness.Objects{o.sample(t, b, "model"), o.sample(t, "default", "model")}
	if o.hasClusterKind {
		objects = append(objects, o.sample(t, "", "model"))
	}
	return objects
}

func (o outage) checkOurs(t *testing.T, cluster *harness.Cluster, a, b string) {
	t.Helper()
	servers := webhookServers{a: cluster.ServeWebhook(t, a, o.service), b: cluster.ServeWebhook(t, b, o.service)}
	servers.await(t, cluster, o.sample(t, a, "model"), a)
	servers.await(t, cluster, o.sample(t, b, "model"), b)
	for _, object := range o.bystanders(t, b)[1:] {
		servers.check(t, cluster, object)
	}

	servers[a].Stop()
	checkBlockedBy(t, cluster, o.sample(t, a, "model"), a)
	for _, object := range o.bystanders(t, b) {
		harness.Must(t, offer(t, cluster, object))
	}
	for namespace, server := range servers {
		forAnother := func(call harness.Call) bool { return call.Namespace != namespace }
		if i := slices.IndexFunc(server.Calls(), forAnother); i >= 0 {
			t.Errorf("the server in %s was called for %v", namespace, server.Calls()[i])
		}
	}
}

// checkUpstreams adds the configuration that upstream's own namespaced install makes in a.
func (o outage) checkUpstreams(t *testing.T, cluster *harness.Cluster, a, b string) {
	t.Helper()
	upstream := harness.Upstream(t, o.upstreamFile).Kind(webhookKind).One(t)
	configuration := harness.As[admissionv1.ValidatingWebhookConfiguration](t, upstream)
	configuration.Name = "upstream-" + a
	webhook := &configuration.Webhooks[0]
	webhook.ClientConfig.Service.Namespace, webhook.ClientConfig.CABundle = a, nil
	// ModelMesh's has none, and a Seldon operator that watches one namespace removes its own.
	webhook.NamespaceSelector = nil
	harness.Must(t, cluster.Client.Create(t.Context(), configuration))

	servers := webhookServers{a: cluster.ServeWebhook(t, a, o.service)}
	for _, object := range o.bystanders(t, b) {
		servers.await(t, cluster, object, a)
	}
	servers[a].Stop()
	for _, object := range o.bystanders(t, b) {
		checkBlockedBy(t, cluster, object, a)
	}

	harness.Must(t, cluster.Client.Delete(t.Context(), configuration))
	harness.Eventually(t, "upstream's webhook is gone", func() error { return offer(t, cluster, o.sample(t, b, "model")) })
}

const fenceSpec = `
operators:
  - {name: central, profile: seldon-core, install: External}
  - {name: stable, profile: seldon-core}
  - {name: next, profile: seldon-core, version: 1.18.2}
tenants:
  - name: search
    namespaces:
      - {name: search-old, operators: [{name: central}]}
      - {name: search-prod, operators: [{name: stable}]}
      - {name: search-dev, operators: [{name: next}]}
      - {name: search-lab, operators: [{name: next}], namespaceOwner: External, fenceLabelSet: %t}
`

func TestOwnSeldonIsFencedFromTheClusterWideOne(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	cluster.CreateNamespaces(t, "seldon-system", "search-lab")
	cluster.Apply(t, harness.Upstream(t, "seldon/install-clusterwide.yaml")...)
	servers := webhookServers{"central": cluster.ServeWebhook(t, "seldon-system", "seldon-webhook-service")}
	servers.await(t, cluster, sampleSeldonDeployment(t, "search-lab", "model"), "central")

	refusedSet := tenantSetOf("fence", fmt.Sprintf(fenceSpec, false))
	refusal := harness.Command{Stdin: refusedSet}.Run(t, suite.Binary(t), "render", "-")
	command := strings.Fields(regexp.MustCompile(`kubectl label [\w ./=-]*\w`).FindString(refusal.Stderr))
	if refusal.Code != 2 || refusal.Stdout != "" || len(command) == 0 {
		t.Fatalf("want a refusal with the command that fences search-lab, got %+v", refusal)
	}
	harness.Command{Env: []string{"KUBECONFIG=" + cluster.Kubeconfig}}.Output(t, command[0], command[1:]...)
	cluster.Apply(t, suite.Render(t, tenantSetOf("fence", fmt.Sprintf(fenceSpec, true)))...)

	versions := map[string]string{"search-prod": "1.17.1", "search-dev": "1.18.2", "search-lab": "1.18.2"}
	for namespace, version := range versions {
		operator := harness.As[appsv1.Deployment](t, cluster.List(t, "apps/v1", "Deployment", namespace).One(t))
		if image := operator.Spec.Template.Spec.Containers[0].Image; !strings.HasSuffix(image, ":"+version) {
			t.Errorf("%s runs %s, want version %s", namespace, image, version)
		}
		servers[namespace] = cluster.ServeWebhook(t, namespace, "seldon-webhook-service")
		servers.await(t, cluster, sampleSeldonDeployment(t, namespace, "model"), namespace)
	}
	servers.check(t, cluster, sampleSeldonDeployment(t, "search-old", "model"), "central")

	servers["central"].Stop()
	checkBlockedBy(t, cluster, sampleSeldonDeployment(t, "search-old", "model"), "seldon-system")
	for namespace := range versions {
		servers.check(t, cluster, sampleSeldonDeployment(t, namespace, "model"), namespace)
	}
}

// instancesSpec takes more fields for both releases.
const instancesSpec = `
operators:
  - {name: seldon, profile: seldon-core%[2]s}
  - {name: canary, profile: seldon-core, instanceID: canary%[2]s}
tenants: [{name: %[1]s, operators: [{name: seldon}, {name: canary}]}]
`

// seldonInstalls returns the fields of a release for each way to get Seldon's install.
func seldonInstalls() map[string]string {
	return map[string]string{"builtin": "", "source": ", source: vendor/seldon.yaml, ownsCRDs: false"}
}

func TestEachObjectGoesToOneInstancesWebhook(t *testing.T) {
	cluster := suite.Cluster(t)
	for name, fields := range seldonInstalls() {
		t.Run(name, func(t *testing.T) {
			namespace := "instances-" + name
			set := tenantSetOf(namespace, fmt.Sprintf(instancesSpec, namespace, fields))
			cluster.Apply(t, renderWithUpstream(t, set, "seldon")...)
			servers := webhookServers{
				"default": cluster.ServeWebhook(t, namespace, "seldon-webhook-service"),
				"canary":  cluster.ServeWebhook(t, namespace, "seldon-webhook-service-canary"),
			}
			labelled := func(id string) *harness.Object {
				object := sampleSeldonDeployment(t, namespace, "model")
				object.SetLabels(map[string]string{seldonIDLabel: id})
				return object
			}
			servers.await(t, cluster, sampleSeldonDeployment(t, namespace, "model"), "default")
			servers.await(t, cluster, labelled("canary"), "canary")
			// The default operator reconciles an empty id, which upstream's own selector lets through unchecked.
			servers.check(t, cluster, labelled(""), "default")
			servers.check(t, cluster, labelled("nobodys"), "default")

			servers["canary"].Stop()
			checkBlockedBy(t, cluster, labelled("canary"), namespace)
			servers.check(t, cluster, sampleSeldonDeployment(t, namespace, "model"), "default")
		})
	}
}

// offer passes an object through admission without storing it.
func offer(t *testing.T, cluster *harness.Cluster, object *harness.Object) error {
	t.Helper()
	return cluster.TryApply(t, object, client.DryRunAll)
}

func checkBlockedBy(t *testing.T, cluster *harness.Cluster, object *harness.Object, namespace string) {
	t.Helper()
	err := offer(t, cluster, object)
	if err == nil || !strings.Contains(err.Error(), "failed calling webhook") ||
		!strings.Contains(err.Error(), "."+namespace+".svc:") {
		t.Errorf("%s: want it blocked by the webhook in %s, got %v", harness.Describe(object), namespace, err)
	}
}

// webhookServers are stand-in servers by a name of the test's choosing.
type webhookServers map[string]*harness.Webhook

// compare offers an object, which must be admitted after one call to each wanted server and none to the others.
func (servers webhookServers) compare(
	t *testing.T, cluster *harness.Cluster, object *harness.Object, want []string,
) error {
	t.Helper()
	before := map[string]int{}
	for name, server := range servers {
		before[name] = len(server.Calls())
	}
	errs := []error{offer(t, cluster, object)}
	for name, server := range servers {
		wanted := 0
		if slices.Contains(want, name) {
			wanted = 1
		}
		if calls := len(server.Calls()) - before[name]; calls != wanted {
			errs = append(errs, fmt.Errorf("%s %v: server %s got %d calls, want %d",
				harness.Describe(object), object.GetLabels(), name, calls, wanted))
		}
	}
	return errors.Join(errs...)
}

func (servers webhookServers) check(t *testing.T, cluster *harness.Cluster, object *harness.Object, want ...string) {
	t.Helper()
	if err := servers.compare(t, cluster, object, want); err != nil {
		t.Error(err)
	}
}

// await is check for a configuration that the API server may not have taken up yet.
func (servers webhookServers) await(t *testing.T, cluster *harness.Cluster, object *harness.Object, want ...string) {
	t.Helper()
	harness.Eventually(t, "the webhooks are in force", func() error { return servers.compare(t, cluster, object, want) })
}
