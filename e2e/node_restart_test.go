package e2e

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// In this file's tests the stand-in of cmd/standin fills the controllers' pods.

const modelMeshController = "modelmesh-controller"

// restartWhileCalling restarts ModelMesh's controller, and has the API server call its webhook without a pause
// until the old pods are gone.
func restartWhileCalling(t *testing.T, node *harness.Node, namespace string) (failures []error, calls int) {
	t.Helper()
	awaitDenied(t, node.Cluster, sampleRuntime(t, namespace, "invalid"))
	old := controllerPods(t, node, namespace)
	done, stopped, runtime := make(chan struct{}), make(chan struct{}), sampleRuntime(t, namespace, "valid")
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			default:
			}
			calls++
			if err := offer(t, node.Cluster, runtime); err != nil {
				failures = append(failures, err)
			}
		}
	}()
	defer func() {
		close(done)
		<-stopped
	}()

	mustKubectl(t, node.Cluster, "", "rollout", "restart", "--namespace", namespace, "deployment", modelMeshController)
	harness.Eventually(t, "the old pods are gone", func() error {
		now := controllerPods(t, node, namespace)
		for _, pod := range old {
			if len(now.Named(pod.GetName())) > 0 {
				return errors.New(pod.GetName() + " is there")
			}
		}
		return nil
	})
	node.AwaitReady(t, node.List(t, "apps/v1", "Deployment", namespace)...)
	awaitDenied(t, node.Cluster, sampleRuntime(t, namespace, "invalid"))
	return failures, calls
}

// closedConnection matches the failure of a call that the API server sends over a connection which it has kept open,
// just as the stopping pod closes that. No setting of the pod prevents it. These calls use one connection at a time,
// so each old pod can fail one. The wording depends on whether Go's client is reading or writing at that moment.
var closedConnection = regexp.MustCompile(`failed calling webhook .*` +
	`(EOF|connection reset by peer|broken pipe|server closed idle connection|use of closed network connection)$`)

func controllerPods(t *testing.T, node *harness.Node, namespace string) harness.Objects {
	t.Helper()
	return node.List(t, "v1", "Pod", namespace).Where(func(pod *harness.Object) bool {
		return pod.GetLabels()["control-plane"] == modelMeshController
	})
}

func TestNodeRestartsAController(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	// Each quota is full with the controller's pods and etcd's.
	for _, c := range []struct {
		name, quota string
		replicas    int
		mayFail     bool
	}{
		{name: "no quota", replicas: 1},
		{name: "a full quota and two replicas", quota: `pods: "3"`, replicas: 2},
		{name: "a full quota and one replica", quota: `pods: "2"`, replicas: 1, mayFail: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := node.FreshName("restart")
			objects := suite.Render(t, tenantSetOf(name, fmt.Sprintf(`
guardrails: {mode: Enforce}
operators: [{name: modelmesh, runtimes: [], replicas: %d}]
tenants: [{name: %s, quota: {%s}}]`, c.replicas, name, c.quota)))
			node.Deploy(t, objects...)
			node.AwaitReady(t, objects...)
			if c.quota != "" {
				awaitQuotaFull(t, node, name)
			}
			failures, calls := restartWhileCalling(t, node, name)
			t.Logf("%d of %d webhook calls failed", len(failures), calls)
			isAvoidable := func(err error) bool { return !closedConnection.MatchString(err.Error()) }
			if calls == 0 || !c.mayFail && (len(failures) > c.replicas || slices.ContainsFunc(failures, isAvoidable)) {
				t.Errorf("of %d webhook calls, these failed:\n%.2000v", calls, errors.Join(failures...))
			}
		})
	}
}

func awaitQuotaFull(t *testing.T, node *harness.Node, namespace string) {
	t.Helper()
	harness.Eventually(t, "the quota refuses one more pod", func() error {
		err := node.Client.Create(t.Context(), harness.BusyboxPod(namespace, "one-more", nil), client.DryRunAll)
		if err == nil || !strings.Contains(err.Error(), "exceeded quota") {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
}

// checkNoCertificateWarnings wants cert-manager to have reported on the namespace's Certificates, with no warning.
func checkNoCertificateWarnings(t *testing.T, node *harness.Node, namespace string) {
	t.Helper()
	var events corev1.EventList
	harness.Must(t, node.Client.List(t.Context(), &events, client.InNamespace(namespace)))
	reports := 0
	for _, event := range events.Items {
		if about := event.InvolvedObject; strings.HasPrefix(about.Kind, "Certificate") {
			if reports++; event.Type == corev1.EventTypeWarning {
				t.Errorf("%s %s/%s: %s: %s", about.Kind, namespace, about.Name, event.Reason, event.Message)
			}
		}
	}
	if reports == 0 {
		t.Errorf("cert-manager has written no event in %s", namespace)
	}
}
