package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	fluxerrors "github.com/fluxcd/pkg/ssa/errors"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

const (
	madeUpGPU    = "example.com/gpu"
	queueLabel   = "kueue.x-k8s.io/queue-name"
	kueueVersion = "kueue.x-k8s.io/v1beta2"
	searchsGPUs  = "gpus: [{pool: h100, guaranteed: 3, max: 6}]"
)

// sharingSet has six GPUs. In it and in the names below, SET stands for the set's name.
const sharingSet = `
guardrails: {mode: Enforce}
operators: [{name: modelmesh}]
gpuPools:
  - name: h100
    resource: ` + madeUpGPU + `
    size: 6
    nodeLabels: {example.com/pool: h100}
    tolerations: [{key: example.com/pool, value: h100, effect: NoSchedule}]
  # No node has these two, so their pods are admitted and never run.
  - {name: first, resource: example.com/absent, size: 4, nodeLabels: {example.com/pool: first}}
  - {name: second, resource: example.com/absent, nodeLabels: {example.com/pool: second}}
defaults:
  operators: []
  admins: [{kind: User, name: SET-admin}]
  namespaceLabels: {` + harness.KueueLabel + `: "true"}
tenants:
  - {namespaces: [{name: SET-fraud}, {name: SET-fraud-dev}], FRAUD}
  - {name: search, namespaces: [{name: SET-search}], SEARCH}
  - {name: docs, namespaces: [{name: SET-docs}]}
  - name: ads
    namespaces: [{name: SET-ads}]
    operators: [{name: modelmesh}]
    gpus: [{pool: first, max: 4}, {pool: second, guaranteed: 1}]
`

// sharing is the state of TestKueueLendsAndReclaims. Each of its pods asks for one GPU.
type sharing struct {
	*harness.Node
	set   string
	admin client.Client
}

func TestKueueLendsAndReclaims(t *testing.T) {
	t.Parallel()
	node := suite.Node(t)
	node.StartKueue(t)
	node.OfferResource(t, madeUpGPU, 6, "example.com/pool", "h100")
	s := sharing{Node: node, set: node.FreshName("gpu")}
	s.admin = node.As(t, harness.User(s.set+"-admin"))
	objects := s.render(t, "name: fraud, gpus: [{pool: h100, guaranteed: 2, max: 4}]", searchsGPUs)
	node.Deploy(t, objects...)

	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"a tenant without gpus gets none", s.checkNoneWithoutGPUs},
		{"a tenant borrows idle GPUs", s.checkBorrowing},
		{"their owner gets its guarantee back, across two namespaces", s.checkGuarantee},
		{"it borrows up to max and no further", s.checkMax},
		{"it gives back what it borrowed", s.checkGivingBack},
		{"the set's own pods wait in no queue", func(t *testing.T) { s.checkOwnPods(t, objects) }},
		{"of two pools, the guarantee is used first", s.checkChoiceOfPool},
		{"a retired tenant's GPUs go to another", s.checkRetirement},
		{"restored, it gets them back", s.checkRestoring},
		{"GPUs that were taken out of gpus are reclaimed", s.checkRemovedGPUs},
		{"a renamed tenant keeps its pods and its label", s.checkRename},
	} {
		if !t.Run(step.name, step.run) {
			s.logWorkloads(t)
			break
		}
	}
}

func (s sharing) render(t *testing.T, fraud, search string) harness.Objects {
	t.Helper()
	spec := strings.NewReplacer("SET", s.set, "FRAUD", fraud, "SEARCH", search).Replace(sharingSet)
	return suite.Render(t, tenantSetOf(s.set, spec))
}

func (s sharing) checkNoneWithoutGPUs(t *testing.T) {
	s.awaitRefusal(t, s.pod("docs", "one"), "only from a pool of its tenant")
	outside := s.pod("search", "outside")
	outside.Labels = nil
	s.awaitRefusal(t, outside, "must wait in its namespace's queue")
}

func (s sharing) checkBorrowing(t *testing.T) {
	s.create(t, s.deployment("search", 6))
	s.await(t, map[string]int{"search": 6})
	for _, pod := range s.podsIn(t, "search") {
		tolerates := strings.Contains(fmt.Sprint(pod.Spec.Tolerations), "h100")
		if pod.Spec.NodeSelector["example.com/pool"] != "h100" || !tolerates {
			t.Errorf("%s is not placed on the pool: %v, %v", pod.Name, pod.Spec.NodeSelector, pod.Spec.Tolerations)
		}
	}
	s.awaitRefusal(t, s.pod("search", "seventh"), "exceeded quota: tenantset.gpus")
}

func (s sharing) checkGuarantee(t *testing.T) {
	job := &batchv1.Job{ObjectMeta: s.pod("fraud-dev", "train").ObjectMeta}
	job.Spec.Template = s.template("train")
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	s.create(t, s.deployment("fraud", 1), job)
	s.await(t, map[string]int{"fraud": 1, "fraud-dev": 1, "search": 4})

	// Beyond its guarantee, it takes nothing from another borrower.
	s.create(t, s.deployment("fraud-dev", 1))
	s.awaitWaiting(t, "fraud-dev")
	s.await(t, map[string]int{"fraud": 1, "fraud-dev": 1, "search": 4})
}

// checkMax keeps each namespace below its ResourceQuota and leaves two GPUs idle, so that only max can stop a pod.
func (s sharing) checkMax(t *testing.T) {
	harness.Must(t, s.admin.Delete(t.Context(), s.deployment("search", 0)))
	s.await(t, map[string]int{"fraud": 1, "fraud-dev": 2})
	s.scale(t, "fraud", 3)
	s.await(t, map[string]int{"fraud": 2, "fraud-dev": 2})
	s.awaitWaiting(t, "fraud")
	s.await(t, map[string]int{"fraud": 2, "fraud-dev": 2})
}

func (s sharing) checkGivingBack(t *testing.T) {
	server := s.deployment("search", 3)
	s.create(t, &appsv1.StatefulSet{ObjectMeta: server.ObjectMeta, Spec: appsv1.StatefulSetSpec{
		Replicas: server.Spec.Replicas, Selector: server.Spec.Selector, Template: server.Spec.Template,
		PodManagementPolicy: appsv1.ParallelPodManagement,
	}})
	s.awaitTenants(t, 3, 3)
}

func (s sharing) checkOwnPods(t *testing.T, objects harness.Objects) {
	own := objects.In(s.set+"-ads").Kind("Deployment", "StatefulSet")
	if len(own) != 2 {
		t.Fatalf("want a controller and an etcd, got %d workloads", len(own))
	}
	s.AwaitReady(t, own...)
	if queued := s.List(t, kueueVersion, "Workload", s.set+"-ads"); len(queued) > 0 {
		t.Errorf("Kueue has queued %s", queued[0].GetName())
	}
}

func (s sharing) checkChoiceOfPool(t *testing.T) {
	for _, want := range []string{"second", "first"} {
		pod := s.pod("ads", "on-"+want)
		pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{"example.com/absent": resource.MustParse("1")}
		s.create(t, pod)
		harness.Eventually(t, "Kueue has put a pod on the pool "+want, func() error {
			harness.Must(t, s.admin.Get(t.Context(), client.ObjectKeyFromObject(pod), pod))
			if pod.Spec.NodeSelector["example.com/pool"] != want {
				return fmt.Errorf("its nodeSelector is %v", pod.Spec.NodeSelector)
			}
			return nil
		})
	}
}

// checkRetirement begins with the StatefulSet running, whose pods Kueue will never see again.
func (s sharing) checkRetirement(t *testing.T) {
	s.Apply(t, s.render(t, "name: fraud, gpus: [{pool: h100, guaranteed: 5}]", "state: Retired")...)
	s.await(t, map[string]int{"fraud": 3, "fraud-dev": 2})
}

func (s sharing) checkRestoring(t *testing.T) {
	s.Apply(t, s.render(t, "name: fraud, gpus: [{pool: h100, guaranteed: 3, max: 4}]", searchsGPUs)...)
	s.awaitTenants(t, 3, 3)
}

func (s sharing) checkRemovedGPUs(t *testing.T) {
	harness.Must(t, s.admin.Delete(t.Context(), &appsv1.StatefulSet{ObjectMeta: s.deployment("search", 0).ObjectMeta}))
	s.awaitTenants(t, 4, 0)
	s.create(t, s.deployment("search", 2))
	s.awaitTenants(t, 4, 2)

	// A sync prunes the LocalQueue. Of the two pods, only the one whose GPU is needed stops.
	s.Delete(t, s.List(t, kueueVersion, "LocalQueue", s.set+"-search").One(t))
	s.Apply(t, s.render(t, "name: fraud, gpus: [{pool: h100, guaranteed: 5}]", "")...)
	s.await(t, map[string]int{"fraud": 3, "fraud-dev": 2, "search": 1})
}

// checkRename replaces the LocalQueues, as Flux does and the manual says.
func (s sharing) checkRename(t *testing.T) {
	harness.Must(t, s.admin.Delete(t.Context(), s.deployment("search", 0)))
	s.awaitTenants(t, 5, 0)
	before := s.podsIn(t, "fraud")
	objects := s.render(t, "name: risk, renamedFrom: fraud, gpus: [{pool: h100, guaranteed: 6}]", "")
	s.RemoveAtEnd(t, objects.Kind("ClusterQueue").Named("tenantset-"+s.set+".risk")...)
	for _, namespace := range []string{"fraud", "fraud-dev"} {
		queue := objects.Kind("LocalQueue").In(s.set + "-" + namespace).One(t)
		if err := s.TryApply(t, queue); !fluxerrors.IsImmutableError(errors.Unwrap(err)) {
			t.Errorf("want an error on which Flux replaces the queue, got %v", err)
		}
		s.Delete(t, queue)
	}
	s.Apply(t, objects...)
	s.scale(t, "fraud", 4)
	s.await(t, map[string]int{"fraud": 4, "fraud-dev": 2})
	after := s.podsIn(t, "fraud")
	for _, pod := range before {
		isSame := func(other corev1.Pod) bool { return other.UID == pod.UID }
		if pod.Status.Phase == corev1.PodRunning && !slices.ContainsFunc(after, isSame) {
			t.Errorf("the rename stopped %s", pod.Name)
		}
	}
}

func (s sharing) logWorkloads(t *testing.T) {
	t.Helper()
	t.Log(s.Kubectl(t, "get", "workloads,pods", "--all-namespaces").Stdout)
}

func (s sharing) template(name string) corev1.PodTemplateSpec {
	spec := harness.BusyboxPod("", "", nil).Spec
	spec.Containers[0].Resources = corev1.ResourceRequirements{
		Limits: corev1.ResourceList{madeUpGPU: resource.MustParse("1")},
		// Kueue would hold the pod for ever if its queue lacked one of these.
		Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("5m"), corev1.ResourceMemory: resource.MustParse("8Mi"),
			corev1.ResourceEphemeralStorage: resource.MustParse("1Mi"),
		},
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}}, Spec: spec}
}

func (s sharing) pod(namespace, name string) *corev1.Pod {
	meta := metav1.ObjectMeta{Namespace: s.set + "-" + namespace, Name: name}
	meta.Labels = map[string]string{queueLabel: "gpus"}
	return &corev1.Pod{ObjectMeta: meta, Spec: s.template(name).Spec}
}

func (s sharing) deployment(namespace string, replicas int32) *appsv1.Deployment {
	template := s.template("server")
	return &appsv1.Deployment{ObjectMeta: s.pod(namespace, "server").ObjectMeta, Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template,
	}}
}

func (s sharing) create(t *testing.T, objects ...client.Object) {
	t.Helper()
	for _, object := range objects {
		harness.Must(t, s.admin.Create(t.Context(), object))
	}
}

func (s sharing) scale(t *testing.T, namespace string, replicas int) {
	t.Helper()
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas))
	harness.Must(t, s.admin.Patch(t.Context(), s.deployment(namespace, 0), patch))
}

func (s sharing) awaitRefusal(t *testing.T, pod *corev1.Pod, want string) {
	t.Helper()
	harness.Eventually(t, "the pod "+pod.Name+" is refused", func() error {
		if err := s.admin.Create(t.Context(), pod.DeepCopy(), client.DryRunAll); !strings.Contains(fmt.Sprint(err), want) {
			return fmt.Errorf("want %q, got %w", want, err)
		}
		return nil
	})
}

func (s sharing) podsIn(t *testing.T, namespace string) []corev1.Pod {
	t.Helper()
	var pods corev1.PodList
	harness.Must(t, s.admin.List(t.Context(), &pods, client.InNamespace(s.set+"-"+namespace)))
	return pods.Items
}

// running counts the GPUs in use by namespace. It fails while a pod that Kueue has let through starts or stops.
func (s sharing) running(t *testing.T) (map[string]int, error) {
	t.Helper()
	counts := map[string]int{}
	for _, namespace := range []string{"fraud", "fraud-dev", "search"} {
		var pods corev1.PodList
		harness.Must(t, s.Client.List(t.Context(), &pods, client.InNamespace(s.set+"-"+namespace)))
		for _, pod := range pods.Items {
			switch phase := pod.Status.Phase; {
			case len(pod.Spec.SchedulingGates) > 0 || phase == corev1.PodSucceeded || phase == corev1.PodFailed:
			case phase != corev1.PodRunning || pod.DeletionTimestamp != nil:
				return nil, fmt.Errorf("%s/%s is starting or stopping: %v", namespace, pod.Name, pod.Status.Conditions)
			default:
				counts[namespace]++
			}
		}
	}
	return counts, nil
}

func (s sharing) await(t *testing.T, want map[string]int) {
	t.Helper()
	s.awaitCounts(t, fmt.Sprint(want), func(got map[string]int) bool { return maps.Equal(got, want) })
}

func (s sharing) awaitTenants(t *testing.T, fraud, search int) {
	t.Helper()
	s.awaitCounts(t, fmt.Sprint(fraud, " of fraud and ", search, " of search"), func(got map[string]int) bool {
		return got["fraud"]+got["fraud-dev"] == fraud && got["search"] == search
	})
}

func (s sharing) awaitCounts(t *testing.T, want string, matches func(map[string]int) bool) {
	t.Helper()
	harness.Eventually(t, "the pods with GPUs are "+want, func() error {
		got, err := s.running(t)
		if err == nil && !matches(got) {
			err = fmt.Errorf("they are %v", got)
		}
		return err
	})
}

// awaitWaiting waits for Kueue's own verdict that a workload does not fit, which it lets the tenant's admin read.
func (s sharing) awaitWaiting(t *testing.T, namespace string) {
	t.Helper()
	harness.Eventually(t, "Kueue holds a workload of "+namespace+" back", func() error {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion(kueueVersion)
		list.SetKind("WorkloadList")
		harness.Must(t, s.admin.List(t.Context(), list, client.InNamespace(s.set+"-"+namespace)))
		if !strings.Contains(fmt.Sprint(list.Items), "insufficient unused quota for "+madeUpGPU) {
			return errors.New("no Workload says so")
		}
		return nil
	})
}
