package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Deploy imports the objects' images and applies the objects. When the test ends it removes them, as RemoveAtEnd does.
func (n *Node) Deploy(t testing.TB, objects ...*Object) {
	t.Helper()
	n.ImportImages(t, objects...)
	for _, namespace := range Objects(objects).Kind("Namespace") {
		n.eventually(t, "an earlier test's "+Describe(namespace)+" is gone", func() error {
			live := namespace.DeepCopy()
			Must(t, client.IgnoreNotFound(n.Client.Get(t.Context(), client.ObjectKeyFromObject(live), live)))
			if live.GetDeletionTimestamp() != nil {
				return fmt.Errorf("its status is %v", live.Object["status"])
			}
			return nil
		})
	}
	n.RemoveAtEnd(t, objects...)
	n.Apply(t, objects...)
}

// RemoveAtEnd deletes the Namespaces and other cluster-scoped objects among the objects when the test ends, except
// CRDs. If the test has failed, it first logs the warnings in those Namespaces.
func (n *Node) RemoveAtEnd(t testing.TB, objects ...*Object) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context())
	t.Cleanup(func() {
		for _, object := range slices.Backward(Objects(objects).In("").Except(crdKind)) {
			if t.Failed() && object.GetKind() == "Namespace" {
				n.logWarnings(ctx, t, object.GetName())
			}
			if err := client.IgnoreNotFound(n.Client.Delete(ctx, object.DeepCopy())); err != nil {
				t.Errorf("deleting %s: %v", Describe(object), err)
			}
		}
	})
}

func (n *Node) logWarnings(ctx context.Context, t testing.TB, namespace string) {
	t.Helper()
	var events corev1.EventList
	Must(t, n.Client.List(ctx, &events, client.InNamespace(namespace), client.MatchingFields{"type": "Warning"}))
	for _, event := range events.Items {
		about := event.InvolvedObject
		t.Logf("%s %s/%s: %s: %s", about.Kind, namespace, about.Name, event.Reason, event.Message)
	}
}

// AwaitReady waits until those of the objects that have a status are done: a workload is rolled out and ready,
// a Job has succeeded, and a Pod, Certificate or issuer is Ready.
func (n *Node) AwaitReady(t testing.TB, objects ...*Object) {
	t.Helper()
	conditions := map[string]string{
		"Deployment": "", "StatefulSet": "", "Job": "Complete",
		"Pod": "Ready", "Certificate": "Ready", "Issuer": "Ready", "ClusterIssuer": "Ready",
	}
	for _, object := range objects {
		condition, hasStatus := conditions[object.GetKind()]
		if !hasStatus {
			continue
		}
		n.eventually(t, Describe(object)+" is ready", func() error {
			live := &Object{}
			live.SetGroupVersionKind(object.GroupVersionKind())
			if err := n.Client.Get(t.Context(), client.ObjectKeyFromObject(object), live); err != nil {
				return err
			}
			if condition == "" {
				return checkRolledOut(live)
			}
			return checkCondition(t, live, condition)
		})
	}
}

func checkRolledOut(workload *Object) error {
	result, err := status.Compute(workload)
	if err == nil && result.Status != status.CurrentStatus {
		return errors.New(result.Message)
	}
	return err
}

func checkCondition(t testing.TB, object *Object, name string) error {
	t.Helper()
	fields, _, err := unstructured.NestedMap(object.Object, "status")
	Must(t, err)
	conditions := As[struct {
		Conditions []metav1.Condition `json:"conditions"`
	}](t, &Object{Object: fields}).Conditions
	for _, c := range conditions {
		current := c.ObservedGeneration == 0 || c.ObservedGeneration == object.GetGeneration()
		if c.Type == name && c.Status == metav1.ConditionTrue && current {
			return nil
		}
	}
	return fmt.Errorf("its status is %v", fields)
}

// StartPod creates a pod, and returns it with its address once it is Ready.
func (n *Node) StartPod(t testing.TB, pod *corev1.Pod) *corev1.Pod {
	t.Helper()
	return n.StartPods(t, pod)[0]
}

// StartPods is StartPod for several pods at once.
func (n *Node) StartPods(t testing.TB, pods ...*corev1.Pod) []*corev1.Pod {
	t.Helper()
	for _, pod := range pods {
		n.eventually(t, "the namespace "+pod.Namespace+" has its ServiceAccount", func() error {
			key := client.ObjectKey{Namespace: pod.Namespace, Name: "default"}
			return n.Client.Get(t.Context(), key, &corev1.ServiceAccount{})
		})
		Must(t, n.Client.Create(t.Context(), pod))
	}
	for _, pod := range pods {
		object := &Object{}
		object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
		object.SetNamespace(pod.Namespace)
		object.SetName(pod.Name)
		n.AwaitReady(t, object)
		Must(t, n.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod))
	}
	return pods
}

// BusyboxPod returns a pod of BusyboxImage that Pod Security's level restricted admits, and that accepts
// TCP connections on the given ports.
func BusyboxPod(namespace, name string, labels map[string]string, ports ...int) *corev1.Pod {
	var script strings.Builder
	script.WriteString("trap exit TERM; ")
	for _, port := range ports {
		fmt.Fprintf(&script, "httpd -p %d -h /tmp; ", port)
	}
	script.WriteString("sleep 2147483647 & wait")
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels},
		Spec: corev1.PodSpec{
			AutomountServiceAccountToken: new(false),
			Containers: []corev1.Container{{
				Name: "busybox", Image: BusyboxImage, Command: []string{"sh", "-c", script.String()},
				SecurityContext: &corev1.SecurityContext{
					RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false),
					Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
					SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
				},
			}},
		},
	}
}

// Exec runs a command in a pod's first container, whatever its exit code turns out to be.
func (n *Node) Exec(t testing.TB, namespace, pod string, command ...string) Result {
	t.Helper()
	return n.Kubectl(t, append([]string{"exec", "--namespace", namespace, pod, "--"}, command...)...)
}

// Kubectl runs kubectl as an administrator, whatever its exit code turns out to be.
func (n *Node) Kubectl(t testing.TB, args ...string) Result {
	t.Helper()
	env := []string{"KUBECONFIG=" + n.Kubeconfig, "KUBECACHEDIR=" + filepath.Join(n.dir, "kubectl-cache")}
	return Command{Env: env}.Run(t, "kubectl", args...)
}
