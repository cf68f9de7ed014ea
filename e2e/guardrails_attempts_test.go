package e2e

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"tenantset.dev/tenantset/e2e/harness"
)

// writers is who makes a request of TestGuardrails.
type writers int

const (
	byTenant writers = iota
	// byAnyone adds a cluster-wide controller, which might be copying a tenant's spec.
	byAnyone
	byController
	byGitOps
)

// attempt is one request in a dry run. In its texts, NS stands for the namespace.
type attempt struct {
	name string
	// says is a part of the refusal.
	says string
	by   writers
	send func(t *testing.T, c client.Client, namespace string) error
}

func inNamespace(text, namespace string) string {
	return strings.NewReplacer("DNS", "DNS", "NS", namespace).Replace(text)
}

func madeBy(by writers, attempts ...attempt) []attempt {
	for i := range attempts {
		attempts[i].by = by
	}
	return attempts
}

func create(name, says, text string) attempt {
	return attempt{name: name, says: says, send: func(t *testing.T, c client.Client, namespace string) error {
		t.Helper()
		object := harness.ParseOne(t, inNamespace(text, namespace))
		object.SetNamespace(namespace)
		return c.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
	}}
}

// objectAt reads "APIVERSION KIND [NAME [SUBRESOURCE]]".
func objectAt(target, namespace string) (object *harness.Object, subresource string) {
	words := append(strings.Fields(target), "", "")
	object = &harness.Object{}
	object.SetAPIVersion(words[0])
	object.SetKind(words[1])
	object.SetNamespace(namespace)
	object.SetName(words[2])
	return object, words[3]
}

func patch(name, says, target, text string) attempt {
	return attempt{name: name, says: says, send: func(t *testing.T, c client.Client, namespace string) error {
		t.Helper()
		data, err := yaml.YAMLToJSON([]byte(inNamespace(text, namespace)))
		harness.Must(t, err)
		object, subresource := objectAt(target, namespace)
		if subresource != "" {
			return c.SubResource(subresource).Patch(t.Context(), object, client.RawPatch(types.MergePatchType, data),
				client.DryRunAll)
		}
		return c.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, data), client.DryRunAll)
	}}
}

// rewriteStatus is an update, for a writer that may not patch.
func rewriteStatus(target string) attempt {
	return attempt{send: func(t *testing.T, c client.Client, namespace string) error {
		t.Helper()
		object, _ := objectAt(target, namespace)
		harness.Must(t, c.Get(t.Context(), client.ObjectKeyFromObject(object), object))
		return c.Status().Update(t.Context(), object, client.DryRunAll)
	}}
}

func remove(name, says, target string) attempt {
	return attempt{name: name, says: says, send: func(t *testing.T, c client.Client, namespace string) error {
		t.Helper()
		object, _ := objectAt(target, namespace)
		return c.Delete(t.Context(), object, client.DryRunAll)
	}}
}

func removeAll(name, says, target string) attempt {
	return attempt{name: name, says: says, send: func(t *testing.T, c client.Client, namespace string) error {
		t.Helper()
		object, _ := objectAt(target, namespace)
		return c.DeleteAllOf(t.Context(), object, client.InNamespace(namespace), client.DryRunAll)
	}}
}

// objectOf returns an object named new, with the fields of its spec.
func objectOf(apiVersion, kind, spec string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: new}, spec: {" + spec + "}}"
}

func withMetadata(fields, object string) string {
	return strings.Replace(object, "metadata: {name: new}", "metadata: {"+fields+"}", 1)
}

const allowedImage = "registry.example.com/ml/server:1"

func podSpec(container, spec string) string {
	return "containers: [{name: main, image: '" + allowedImage + "', " + container + "}], " + spec
}

func pod(container, spec string) string { return objectOf("v1", "Pod", podSpec(container, spec)) }

func podOfImage(image string) string { return strings.Replace(pod("", ""), allowedImage, image, 1) }

// istioInit has the fields that Istio's injector and the ServiceAccount plugin give it.
const istioInit = `{name: istio-init, image: "docker.io/istio/proxyv2:1.27.0", args: [istio-iptables, -p, "15001"],
  env: [{name: ISTIO_META_DNS_CAPTURE, value: "true"}],
  volumeMounts: [{name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}],
  securityContext: {runAsUser: 0, privileged: false, capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}}}`

// injectedPod returns a pod with Istio's containers, after replacing a text in the init container.
func injectedPod(old, replacement string) string {
	const proxy = `{name: istio-proxy, image: "docker.io/istio/proxyv2:1.27.0", restartPolicy: Always}`
	return pod("", "volumes: [{name: token, emptyDir: {}}], initContainers: ["+
		strings.Replace(istioInit, old, replacement, 1)+", "+proxy+"]")
}

func service(spec string) string { return objectOf("v1", "Service", "ports: [{port: 80}], "+spec) }

func claim(spec string) string {
	return objectOf("v1", "PersistentVolumeClaim",
		"accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, "+spec)
}

func networkPolicy(spec string) string {
	return objectOf("networking.k8s.io/v1", "NetworkPolicy", "podSelector: {}, "+spec)
}

func meshPolicy(kind, spec string) string { return objectOf("security.istio.io/v1", kind, spec) }

const ingressBackend = "{service: {name: web, port: {number: 80}}}"

func ingress(spec string) string { return objectOf("networking.k8s.io/v1", "Ingress", spec) }

func hostlessIngress(path string) string {
	return ingress("rules: [{http: {paths: [{path: '" + path + "', pathType: ImplementationSpecific, backend: " +
		ingressBackend + "}]}}]")
}

func gatewayRoute(kind, spec string) string {
	return objectOf("gateway.networking.k8s.io/v1", kind, "parentRefs: [{name: shared, namespace: gateways}], "+spec)
}

func hostlessRoute(matches string) string {
	return gatewayRoute("HTTPRoute", "rules: [{matches: ["+matches+"]}]")
}

func virtualService(hosts, gateways, matches string) string {
	return objectOf("networking.istio.io/v1beta1", "VirtualService", "hosts: ["+hosts+"], gateways: ["+gateways+"], "+
		"http: [{match: ["+matches+"], route: [{destination: {host: web}}]}]")
}

func openShiftRoute(spec string) string { return objectOf("route.openshift.io/v1", "Route", spec) }
