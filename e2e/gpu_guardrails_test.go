package e2e

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
)

// This test only asks the API server whether it admits a request. Kueue does not run, so a pod brings what Kueue's
// webhook would give it.

const pooledSet = `
gpuPools:
  - {name: h100, nodeLabels: {gpu: h100, tier: ""}}
  - {name: l4, nodeLabels: {gpu: l4}}
  - {name: mi300, resource: amd.com/gpu}
defaults:
  admins: [{kind: User, name: pooled-admin}, {kind: ServiceAccount, name: operator}]
tenants:
  - {name: pooled, gpus: [{pool: h100, guaranteed: 8}]}
  - {name: pooled-none}
`

// pooledRights lets the admin write queues, as one of Kueue's roles would, and has an account stand for Kueue.
const pooledRights = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: queues, namespace: pooled},
 rules: [{apiGroups: [kueue.x-k8s.io], resources: [localqueues], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: queues, namespace: pooled},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: queues},
 subjects: [{kind: User, name: pooled-admin}, {kind: ServiceAccount, name: operator, namespace: pooled}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: pooled-kueue},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
 subjects: [{kind: ServiceAccount, name: pooled-kueue, namespace: kueue-system}]}
`

const (
	oneGPU      = "resources: {limits: {nvidia.com/gpu: 1}}"
	kueuesGate  = "schedulingGates: [{name: kueue.x-k8s.io/admission}], "
	onOwnPool   = `nodeSelector: {gpu: h100, tier: ""}, `
	inQueue     = "labels: {kueue.x-k8s.io/queue-name: gpus, kueue.x-k8s.io/managed: 'true'}, "
	admittedJob = "labels: {kueue.x-k8s.io/local-queue-name: gpus, job: a}, "

	saysQueue, saysPool, saysStay = "must wait in its namespace's queue", "only from a pool", "Only Kueue may take a pod"
	saysJob                       = "Only Kueue may start a Job"
)

func ownedBy(apiVersion, kind string) string {
	return "ownerReferences: [{apiVersion: " + apiVersion + ", kind: " + kind + ", name: a, uid: a, controller: true}], "
}

func gpuPod(name, metadata, spec string) string {
	return withMetadata(metadata+"name: "+name, pod(oneGPU, spec))
}

func gpuJob(name, templateMetadata, spec string) string {
	return withMetadata(inQueue+"name: "+name, objectOf("batch/v1", "Job", spec+
		"template: {metadata: {"+templateMetadata+"}, spec: {"+podSpec(oneGPU, "restartPolicy: Never")+"}}"))
}

func earlierGPUObjects() []string {
	return []string{
		gpuPod("waiting", inQueue, kueuesGate), gpuPod("running", inQueue, onOwnPool), gpuPod("older", "", ""),
		gpuPod("of-a-job", admittedJob+ownedBy("batch/v1", "Job"), onOwnPool),
		gpuJob("admitted", admittedJob, "parallelism: 2, "), gpuJob("stopped", admittedJob, "suspend: true, "),
		gpuJob("queued", "", "suspend: true, "),
	}
}

// openGate is the patch by which Kueue starts a pod.
func openGate(metadata, spec string) string {
	return "{metadata: {" + metadata + "}, spec: {" + spec + "schedulingGates: null}}"
}

func deleteJob(name, says string, options ...client.DeleteOption) attempt {
	return attempt{name: name, says: says, send: func(t *testing.T, c client.Client, namespace string) error {
		t.Helper()
		job, _ := objectAt("batch/v1 Job admitted", namespace)
		return c.Delete(t.Context(), job, append(options, client.DryRunAll)...)
	}}
}

// gpuPair is a request that goes round a queue or a pool, and one much like it that does not.
type gpuPair struct{ refused, admitted attempt }

func newPodPairs() []gpuPair {
	pair := func(name, says, refused, admitted string) gpuPair {
		return gpuPair{create(name, says, refused), create(name, "", admitted)}
	}
	queued := gpuPod("new", inQueue, kueuesGate)
	const ofParent = "annotations: {kueue.x-k8s.io/pod-suspending-parent: statefulset}, "
	inInit := func(limit string) string {
		return pod("", "initContainers: [{name: init, image: a, resources: {limits: {nvidia.com/gpu: "+limit+"}}}]")
	}
	return []gpuPair{
		pair("no queue", saysQueue, gpuPod("new", "", onOwnPool), pod("", "")),
		pair("a label that Kueue has not acted on", saysQueue, gpuPod("new", inQueue, onOwnPool), queued),
		pair("another queue", saysQueue, strings.Replace(queued, ": gpus", ": other", 1), queued),
		pair("no queue's name", saysQueue, gpuPod("new", "", kueuesGate), gpuPod("new", ofParent, kueuesGate)),
		pair("a waiting pod that claims to be admitted", saysQueue, gpuPod("new", admittedJob+ofParent, kueuesGate), queued),
		pair("an init container", "", inInit("1"), inInit("0")),
		pair("a claim to be an admitted Job's", saysQueue, gpuPod("new", admittedJob+ownedBy("batch/v1", "Job"), onOwnPool),
			gpuPod("new", inQueue+ownedBy("ray.io/v1", "RayCluster"), kueuesGate)),
		pair("another pool", saysPool, gpuPod("new", inQueue, kueuesGate+"nodeSelector: {gpu: l4}"),
			gpuPod("new", inQueue, kueuesGate+"nodeSelector: {gpu: h100, zone: a}")),
		pair("another vendor", saysPool, strings.Replace(queued, "nvidia.com", "amd.com", 1),
			pod("resources: {limits: {example.com/other: 1}}", "")),
		pair("a Job that claims to be admitted", saysJob, gpuJob("new", admittedJob, ""), gpuJob("new", "", "")),
		pair("a queue of one's own", "Only the platform may write Kueue's",
			withMetadata("name: default", objectOf(kueueVersion, "LocalQueue", "clusterQueue: other")), queued),
	}
}

func changePairs() []gpuPair {
	pair := func(name, says, target, refused, admitted string) gpuPair {
		return gpuPair{patch(name, says, target, refused), patch(name, "", target, admitted)}
	}
	const label, job = "{metadata: {labels: {team: a}}}", "batch/v1 Job "
	return []gpuPair{
		pair("opening the gate", saysStay, "v1 Pod waiting", openGate(admittedJob, onOwnPool), label),
		pair("hiding a pod from Kueue", saysStay, "v1 Pod running",
			"{metadata: {labels: {kueue.x-k8s.io/managed: null}}}", label),
		pair("joining a group", saysStay, "v1 Pod older",
			"{metadata: {annotations: {kueue.x-k8s.io/pod-group-name: a}}}", label),
		pair("leaving a Job by label", saysStay, "v1 Pod of-a-job", "{metadata: {labels: {job: b}}}", label),
		pair("leaving a Job by owner", saysStay, "v1 Pod of-a-job", "{metadata: {ownerReferences: null}}", label),
		pair("admitting a Job", saysJob, job+"queued", "{spec: {template: {metadata: {"+admittedJob+"}}}}", label),
		pair("starting a stopped Job", saysJob, job+"stopped", "{spec: {suspend: false}}", label),
		pair("more pods", saysJob, job+"admitted", "{spec: {parallelism: 3}}", "{spec: {parallelism: 1, suspend: true}}"),
		pair("hiding a Job from Kueue", saysJob, job+"stopped",
			"{metadata: {labels: {kueue.x-k8s.io/queue-name: null}}}", label),
		{
			deleteJob("leaving a Job's pods behind", "would keep their GPUs"),
			deleteJob("deleting a Job", "", client.PropagationPolicy(metav1.DeletePropagationBackground)),
		},
	}
}

// controllerPairs is made by a cluster-wide controller, which is Kueue or copies a tenant's template.
func controllerPairs() []gpuPair {
	ofAJob := admittedJob + ownedBy("batch/v1", "Job")
	admitted := create("an admitted Job's pod", "", gpuPod("new", ofAJob, onOwnPool))
	opened := patch("opening the gate", "", "v1 Pod waiting", openGate(admittedJob, onOwnPool))
	return []gpuPair{
		{create("a Job's pod outside the queue", saysQueue, gpuPod("new", ownedBy("batch/v1", "Job"), onOwnPool)), admitted},
		{create("a Job's pod on any pool", saysPool, gpuPod("new", ofAJob, "")), admitted},
		{
			create("a ReplicaSet's pod with a Job's label", saysQueue,
				gpuPod("new", admittedJob+ownedBy("apps/v1", "ReplicaSet"), onOwnPool)),
			create("a ReplicaSet's pod", "", gpuPod("new", inQueue+ownedBy("apps/v1", "ReplicaSet"), kueuesGate)),
		},
		{
			create("a CronJob's Job that claims to be admitted", saysJob, gpuJob("new", admittedJob, "")),
			patch("admitting a Job", "", "batch/v1 Job queued",
				"{spec: {suspend: false, template: {metadata: {"+admittedJob+"}}}}"),
		},
		{patch("opening the gate to any pool", saysPool, "v1 Pod waiting", openGate(admittedJob, "")), opened},
		{patch("opening the gate too early", "until Kueue has admitted", "v1 Pod waiting", openGate("", onOwnPool)), opened},
	}
}

func TestGPUGuardrails(t *testing.T) {
	t.Parallel()
	cluster := suite.Cluster(t)
	cluster.Apply(t, suite.Render(t, tenantSetOf("pooled", pooledSet))...)
	cluster.Apply(t, harness.Parse(t, pooledRights)...)
	for _, text := range earlierGPUObjects() {
		object := harness.ParseOne(t, text)
		object.SetNamespace("pooled")
		cluster.Apply(t, object)
	}
	mustKubectl(t, cluster, "", "patch", "-n", "pooled", "job/admitted", "--subresource=status", "--type=merge",
		`--patch={"status":{"active":2}}`)
	admin, kueue := harness.User("pooled-admin"), harness.ServiceAccount("kueue-system", "pooled-kueue")
	awaitAllowed(t, cluster, kueue, harness.Access{Verb: "patch", Resource: "pods"}, true)
	each := func(check func(pair gpuPair, as client.Client, who string)) {
		for _, who := range []harness.Identity{admin, harness.ServiceAccount("pooled", "operator"), kueue} {
			pairs, as := append(newPodPairs(), changePairs()...), cluster.As(t, who)
			if who.Name == kueue.Name {
				pairs = controllerPairs()
			}
			for _, pair := range pairs {
				check(pair, as, who.Name)
			}
		}
	}
	each(func(pair gpuPair, as client.Client, who string) {
		if err := pair.refused.send(t, as, "pooled"); err != nil {
			t.Errorf("without guardrails, %s as %s: %v", pair.refused.name, who, err)
		}
	})

	cluster.Apply(t, suite.Render(t, tenantSetOf("pooled", pooledSet+"guardrails: {mode: Enforce}"))...)
	// This request meets the last of the three policies.
	last := newPodPairs()[len(newPodPairs())-1].refused
	harness.Eventually(t, "the guardrails hold", func() error {
		return refusedForGPUs(last, last.send(t, cluster.As(t, admin), "pooled"))
	})
	each(func(pair gpuPair, as client.Client, who string) {
		if err := refusedForGPUs(pair.refused, pair.refused.send(t, as, "pooled")); err != nil {
			t.Errorf("%s as %s: %v", pair.refused.name, who, err)
		}
		if err := pair.admitted.send(t, as, "pooled"); err != nil {
			t.Errorf("the allowed half of %s as %s: %v", pair.refused.name, who, err)
		}
	})
	none := create("a tenant without gpus", "labels: none", gpuPod("new", inQueue, kueuesGate))
	harness.Must(t, refusedForGPUs(none, none.send(t, cluster.As(t, admin), "pooled-none")))
	checkQueueRights(t, cluster, admin)
}

func refusedForGPUs(a attempt, err error) error {
	if text := fmt.Sprint(err); !strings.Contains(text, "'tenantset-pooled.guardrail-gpu-") ||
		!strings.Contains(text, a.says) {
		return fmt.Errorf("want a guardrail to say %q, got %w", a.says, err)
	}
	return nil
}

func checkQueueRights(t *testing.T, cluster *harness.Cluster, admin harness.Identity) {
	t.Helper()
	for _, resource := range []string{"localqueues", "workloads"} {
		read := harness.Access{Verb: "list", Group: "kueue.x-k8s.io", Resource: resource, Namespace: "pooled-none"}
		write := read
		write.Verb = "create"
		if !cluster.Allowed(t, admin, read) || cluster.Allowed(t, admin, write) ||
			cluster.Allowed(t, harness.ServiceAccount("pooled", "operator"), read) {
			t.Errorf("want an admin to read %s in its own namespaces, and no more", resource)
		}
	}
}
