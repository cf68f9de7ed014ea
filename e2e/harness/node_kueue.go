package harness

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/sandbox"
)

const (
	// KueueLabel marks, with the value "true", the Namespaces whose objects go to Kueue's webhooks.
	KueueLabel = "e2e.example.com/kueue"
	kueuePort  = "9443"
)

const kueueBinding = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kueue}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kueue}
subjects: [{kind: ServiceAccount, name: kueue, namespace: kueue-system}]
`

// StartKueue starts Kueue's controllers, scheduler and webhooks, unless they run. Its CRDs, its rights and its webhook
// configurations are those in its Go module.
func (n *Node) StartKueue(t testing.TB) {
	t.Helper()
	n.kueue.get(t, "Kueue", func() bool {
		program := goCommand(t, "e2e/addons", "tool", "-n", "kueue")
		module := goCommand(t, "e2e/addons", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/kueue")
		read := func(pattern string) (objects Objects) {
			files, err := filepath.Glob(filepath.Join(module, "config", "components", pattern))
			Must(t, err)
			for _, file := range files {
				objects = append(objects, Parse(t, ReadFile(t, file))...)
			}
			return objects
		}
		role := read("rbac/role.yaml").Kind("ClusterRole").One(t)
		role.SetName("kueue")
		n.Apply(t, append(read("crd/bases/*.yaml"), role, ParseOne(t, kueueBinding))...)

		certificate, _ := n.writeKeyPair(t, "kueue/tls", n.CA.Issue(t, "kueue", sandbox.ControlPlaneAddress))
		account := ServiceAccount("kueue-system", "kueue")
		n.startDaemon(t, sandbox.ControlPlane, "kueue", program, n.kubeconfigOf(t, account.Name, account.Groups...),
			filepath.Dir(certificate), net.JoinHostPort(sandbox.ControlPlaneAddress, kueuePort))
		for _, configuration := range read("webhook/manifests.yaml") {
			n.Apply(t, n.kueueWebhooks(t, configuration))
		}
		n.awaitKueue(t)
		return true
	})
}

// kueueWebhooks points a configuration at the daemon, and keeps it from other tests' namespaces.
func (n *Node) kueueWebhooks(t testing.TB, object *Object) *Object {
	t.Helper()
	// The two kinds have the same fields, as far as Kueue sets them.
	configuration := As[admissionv1.MutatingWebhookConfiguration](t, object)
	configuration.Name = "kueue"
	configuration.Webhooks = slices.DeleteFunc(configuration.Webhooks, func(webhook admissionv1.MutatingWebhook) bool {
		return !slices.Contains([]string{"", "apps", "batch", "kueue.x-k8s.io"}, webhook.Rules[0].APIGroups[0])
	})
	for i := range configuration.Webhooks {
		webhook := &configuration.Webhooks[i]
		url := "https://" + net.JoinHostPort(sandbox.ControlPlaneAddress, kueuePort) + *webhook.ClientConfig.Service.Path
		webhook.ClientConfig = admissionv1.WebhookClientConfig{URL: &url, CABundle: n.CA.PEM}
		webhook.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{KueueLabel: "true"}}
		webhook.TimeoutSeconds = new(int32(30))
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(configuration)
	Must(t, err)
	return &Object{Object: fields}
}

func (n *Node) awaitKueue(t testing.TB) {
	t.Helper()
	n.eventually(t, "Kueue's webhook answers", func() error {
		flavor := ParseOne(t, "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: probe}}")
		if err := n.Client.Create(t.Context(), flavor, client.DryRunAll); err != nil {
			return err
		}
		if !strings.Contains(fmt.Sprint(flavor.GetFinalizers()), "kueue") {
			return fmt.Errorf("a flavor gets the finalizers %q", flavor.GetFinalizers())
		}
		return nil
	})
}

// OfferResource gives the node some of a made-up extended resource, and a label. The scheduler and the kubelet count
// such a resource as they do a GPU.
func (n *Node) OfferResource(t testing.TB, name string, count int, labelKey, labelValue string) {
	t.Helper()
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"metadata": {"labels": {%q: %q}}, "status": {"capacity": {%q: "%d"}, "allocatable": {%[3]q: "%[4]d"}}}`,
		labelKey, labelValue, name, count))
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: sandbox.Hostname}}
	Must(t, n.Client.Status().Patch(t.Context(), node, patch))
}
