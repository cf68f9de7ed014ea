package e2e

import (
	"encoding/json"
	"flag"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/validate/apirules"
)

var (
	differentialSets    = flag.Int("differential.sets", 400, "how many TenantSets to put to validate and the API server")
	differentialObjects = flag.Int("differential.objects", 600, "how many single objects to put to both")
	differentialSeed    = flag.Uint64("differential.seed", 2, "the seed from which they are drawn")
)

func TestValidateAgreesWithTheAPIServer(t *testing.T) {
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{
		Controllers: []string{"resourcequota", "deployment", "replicaset", "statefulset", "serviceaccount"},
	})
	d := newDifferential(t, cluster)
	t.Run("sets", func(t *testing.T) { d.run(t, *differentialSets, d.trySet) })
	t.Run("objects", func(t *testing.T) { d.run(t, *differentialObjects, d.tryObject) })
	t.Run("a GPU quota", func(t *testing.T) { checkGPUQuotaWarning(t, cluster) })
	t.Run("a starved quota", func(t *testing.T) { checkStarvedQuotaWarnings(t, cluster) })
}

const differentialSet = `
apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: differential}
spec:
  operators: [{name: modelmesh, runtimes: [{name: ovms-1.x}]}]
  etcd: [{name: own, dedicated: {}}]
  defaults: {etcd: {cluster: own}}
  tenants: [{name: differential, quota: {secrets: "50"}}]
`

// differential puts the same input to validate and to a real API server.
type differential struct {
	cluster *harness.Cluster
	// rendered is the output of differentialSet, and samples is valid objects of the other kinds.
	rendered, samples harness.Objects
}

func newDifferential(t *testing.T, cluster *harness.Cluster) *differential {
	d := &differential{cluster: cluster}
	d.samples = harness.Parse(t, harness.ReadFile(t, "testdata/differential/objects.yaml"))
	var problems diag.Problems
	if d.rendered, problems = renderSet(t, harness.ParseOne(t, differentialSet)); len(problems) > 0 {
		t.Fatal(problems)
	}
	checkAccepted(t, cluster, d.rendered)
	for _, sample := range d.samples {
		if !strings.HasSuffix(sample.GetKind(), "Class") && !strings.HasSuffix(sample.GetKind(), "Configuration") {
			sample.SetNamespace("differential")
		}
		harness.Must(t, cluster.TryApply(t, sample, client.DryRunAll))
		harness.Must(t, apirules.Check(nil, parseObject(t, sample).Object).Err())
	}
	return d
}

func parseObject(t *testing.T, object *harness.Object) manifest.Document {
	text, err := json.Marshal(object.Object)
	harness.Must(t, err)
	documents, err := manifest.Parse("tenantset.json", text)
	harness.Must(t, err)
	return documents[0]
}

// renderSet takes the path that validate takes. It returns no objects if there is an error.
func renderSet(t *testing.T, set *harness.Object) (harness.Objects, diag.Problems) {
	plan, err := render.Prepare(render.Input{Documents: []manifest.Document{parseObject(t, set)}})
	if err != nil {
		return nil, diag.ProblemsOf(err)
	}
	var output strings.Builder
	harness.Must(t, plan.Write(&output))
	return harness.Parse(t, output.String()), plan.Warnings
}

// verdicts is what validate said, and the objects that the server must then say the same of.
// There are none where validate refused for a reason of its own, such as isolation.
type verdicts struct {
	refusal error
	objects harness.Objects
}

func (d *differential) run(t *testing.T, cases int, try func(*testing.T, *mutator) verdicts) {
	var accepted, refused, own int
	for i := range cases {
		m := &mutator{Rand: rand.New(rand.NewPCG(*differentialSeed, uint64(i)))}
		got := try(t, m)
		var answer error
		for _, object := range got.objects {
			if err := d.cluster.TryApply(t, object, client.DryRunAll); err != nil {
				answer = err
			}
		}
		switch {
		case got.refusal != nil && len(got.objects) == 0:
			own++
		case got.refusal == nil && answer == nil:
			accepted++
		case got.refusal != nil && answer != nil:
			refused++
		default:
			t.Errorf("case %d: %.300s\nvalidate: %.400v\nserver: %.400v", i, strings.Join(m.done, "; "), got.refusal, answer)
		}
	}
	t.Logf("%d cases: both accept %d, both refuse %d, validate refuses %d for reasons of its own",
		cases, accepted, refused, own)
	if accepted < cases/10 || refused < cases/10 {
		t.Error("too few cases fall on one side to show anything")
	}
}

func (d *differential) tryObject(t *testing.T, m *mutator) verdicts {
	// The first sample has half of all fields.
	sample := pick(m, d.samples[0], pick(m, d.samples...), pick(m, d.samples...))
	m.done = append(m.done, sample.GetKind())
	object := &harness.Object{Object: m.mutated(sample.Object, ".apiVersion", ".kind", ".metadata", ".metadata.namespace")}
	return verdicts{apirules.Check(nil, parseObject(t, object).Object).Err(), harness.Objects{object}}
}

// forKubernetes matches the errors by which validate says that a patched object is invalid.
var forKubernetes = regexp.MustCompile(`API server would refuse|which is not a known field|to what is not`)

// trySet draws a set. If validate refuses it there is no output, so the test makes the object that it would hold.
func (d *differential) trySet(t *testing.T, m *mutator) verdicts {
	set := harness.ParseOne(t, differentialSet)
	draw := pick(m, d.drawScheduling, d.drawResources, d.drawNamespace, d.drawQuota, d.drawRuntime,
		d.drawOperations, d.drawOperations, d.drawMerge)
	expected := draw(t, m, set)
	objects, problems := renderSet(t, set)
	if problems.Err() == nil {
		return verdicts{nil, objects.Where(func(object *harness.Object) bool {
			return !slices.ContainsFunc(d.rendered, func(old *harness.Object) bool { return reflect.DeepEqual(old, object) })
		})}
	}
	isInvalid := func(problem diag.Problem) bool {
		// Kubernetes' published schema requires a preference, and the server takes none for an empty one.
		return !problem.Warning && !strings.HasSuffix(problem.Field, ".preference") &&
			(!strings.Contains(problem.Field, "patches") || forKubernetes.MatchString(problem.Message))
	}
	if expected == nil || !slices.ContainsFunc(problems, isInvalid) {
		return verdicts{problems, nil}
	}
	return verdicts{problems, harness.Objects{expected}}
}

// mappingAt follows keys, and takes the first entry of each list on the way.
func mappingAt(object map[string]any, path ...string) map[string]any {
	for _, key := range path {
		inner := object[key]
		if list, isList := inner.([]any); isList {
			inner = list[0]
		}
		object = inner.(map[string]any)
	}
	return object
}

func (d *differential) copyOf(kind string) *harness.Object {
	return d.rendered.Kind(kind).In("differential")[0].DeepCopy()
}

func (d *differential) samplePod() map[string]any {
	return mappingAt(d.samples[0].DeepCopy().Object, "spec", "template", "spec")
}

// tuningOf returns the release, or the tenant's choice of it.
func tuningOf(m *mutator, set *harness.Object) map[string]any {
	if m.IntN(2) == 0 {
		return mappingAt(set.Object, "spec", "operators")
	}
	choice := map[string]any{"name": "modelmesh"}
	mappingAt(set.Object, "spec", "tenants")["operators"] = []any{choice}
	return choice
}

func (d *differential) drawScheduling(_ *testing.T, m *mutator, set *harness.Object) *harness.Object {
	scheduling := d.samplePod()
	maps.DeleteFunc(scheduling, func(key string, _ any) bool {
		return !slices.Contains([]string{"tolerations", "affinity", "nodeSelector", "priorityClassName"}, key)
	})
	scheduling = m.mutated(scheduling)
	tuningOf(m, set)["scheduling"] = scheduling
	expected := d.copyOf("Deployment")
	maps.Copy(mappingAt(expected.Object, "spec", "template", "spec"), scheduling)
	return expected
}

func drawAmounts(m *mutator, names ...string) map[string]any {
	amounts := map[string]any{}
	for range pick(m, 1, 1, 2) {
		name, amount := pick(m, names...), pick(m, "0", "1", "1", "2", "4Mi", "8Gi", "0.5", "1500m", "1e3", "1u", "-1", "1GB")
		amounts[name], m.done = amount, append(m.done, name+": "+amount)
	}
	return amounts
}

func (d *differential) drawResources(_ *testing.T, m *mutator, set *harness.Object) *harness.Object {
	resources := map[string]any{}
	for _, side := range pick(m, []string{"requests"}, []string{"limits"}, []string{"requests", "limits"}) {
		m.done = append(m.done, side)
		resources[side] = drawAmounts(m, "cpu", "cpu", "memory", "memory", "ephemeral-storage", "nvidia.com/gpu",
			"nvidia.com/gpu", "hugepages-2Mi", "hugepages-x", "gpu", "pods", "storage", "requests.cpu",
			"requests.nvidia.com/gpu", "kubernetes.io/other", "a/b/c")
	}
	if m.IntN(3) == 0 {
		mappingAt(set.Object, "spec", "etcd", "dedicated")["resources"] = resources
		expected := d.copyOf("StatefulSet")
		mappingAt(expected.Object, "spec", "template", "spec", "containers")["resources"] = resources
		return expected
	}
	tuningOf(m, set)["resources"] = resources
	expected := d.copyOf("Deployment")
	for side, amounts := range resources {
		maps.Copy(mappingAt(expected.Object, "spec", "template", "spec", "containers", "resources", side),
			amounts.(map[string]any))
	}
	return expected
}

func (d *differential) drawQuota(_ *testing.T, m *mutator, set *harness.Object) *harness.Object {
	quota := drawAmounts(m, "cpu", "requests.cpu", "limits.memory", "requests.storage", "limits.storage", "storage",
		"pods", "Pods", "services.nodeports", "count/pods", "count/deployments.apps", "nvidia.com/gpu",
		"requests.nvidia.com/gpu",
		"limits.nvidia.com/gpu", "requests.gpu", "hugepages-2Mi", "requests.hugepages-1Gi", "limits.hugepages-2Mi",
		"fast.storageclass.storage.k8s.io/requests.storage", "a/b/c", "a b/c", "kubernetes.io/other")
	mappingAt(set.Object, "spec", "tenants")["quota"] = quota
	expected := d.copyOf("ResourceQuota")
	mappingAt(expected.Object, "spec")["hard"] = quota
	return expected
}

func (d *differential) drawNamespace(t *testing.T, m *mutator, set *harness.Object) *harness.Object {
	expected := d.rendered.Kind("Namespace").Named("differential").One(t).DeepCopy()
	const podSecurity = "pod-security.kubernetes.io/"
	key, value := pick(m, "team", "example.com/Team", "Example.com/team", "a b", "a/b/c", "-a", strings.Repeat("k", 63),
		strings.Repeat("k", 64)), m.text("value")
	field, section := "namespaceLabels", "labels"
	switch m.IntN(5) {
	case 0, 1:
		key = podSecurity + pick(m, "enforce", "audit", "warn", "enforce-version", "warn-version", "enforced")
		value = pick(m, "baseline", "restricted", "Baseline", "", "latest", "v1.30", "1.30", "v1.030", "v2.0", "v1.30.1")
	case 2:
		field, section = "namespaceAnnotations", "annotations"
	case 3:
		// Together with the first, and with ours, this one is near the limit of 256 KiB.
		field, section, key = "namespaceAnnotations", "annotations", "second"
		value = strings.Repeat("a", 128<<10-m.IntN(600))
		first := map[string]any{"first": strings.Repeat("a", 128<<10)}
		mappingAt(set.Object, "spec", "defaults")[field] = first
		maps.Copy(mappingAt(expected.Object, "metadata", section), first)
	}
	m.done = append(m.done, field, key, value)
	mappingAt(set.Object, "spec", "tenants")[field] = map[string]any{key: value}
	mappingAt(expected.Object, "metadata", section)[key] = value
	return expected
}

func (d *differential) drawRuntime(_ *testing.T, m *mutator, set *harness.Object) *harness.Object {
	expected := d.copyOf("ServingRuntime")
	spec := mappingAt(expected.Object, "spec")
	spec["replicas"], spec["tolerations"] = int64(2), d.samplePod()["tolerations"]
	expected.Object["spec"] = m.mutated(spec)
	tuningOf(m, set)["runtimes"] = []any{map[string]any{"name": "own", "spec": expected.Object["spec"]}}
	return expected
}

func addPatch(t *testing.T, m *mutator, set, target *harness.Object, patch any, places ...map[string]any) {
	text, err := json.Marshal(patch)
	harness.Must(t, err)
	places = append(places, mappingAt(set.Object, "spec", "defaults"), mappingAt(set.Object, "spec", "tenants"))
	pick(m, places...)["patches"] = []any{map[string]any{
		"target": map[string]any{"kind": target.GetKind(), "name": target.GetName()}, "patch": string(text),
	}}
}

// drawOperations changes any one value of a rendered object of a kind that validate knows, with a JSON 6902 patch.
func (d *differential) drawOperations(t *testing.T, m *mutator, set *harness.Object) *harness.Object {
	target := pick(m, d.rendered.In("differential").Kind("Deployment", "StatefulSet", "Service", "ConfigMap", "Role",
		"NetworkPolicy", "PodDisruptionBudget", "ResourceQuota", "ServingRuntime")...)
	m.done = append(m.done, "patch "+target.GetKind())
	changed := m.mutated(target.Object, ".apiVersion", ".kind", ".metadata", ".metadata.name", ".metadata.namespace")
	var operations []map[string]any
	for _, key := range slices.Sorted(maps.Keys(target.Object)) {
		operations = append(operations, map[string]any{"op": "remove", "path": "/" + key})
	}
	for _, key := range slices.Sorted(maps.Keys(changed)) {
		operations = append(operations,
			map[string]any{"op": "add", "path": "/" + strings.ReplaceAll(key, "/", "~1"), "value": changed[key]})
	}
	addPatch(t, m, set, target, operations)
	return &harness.Object{Object: changed}
}

// drawMerge merges a few fields of the sample pod into the controller's.
func (d *differential) drawMerge(t *testing.T, m *mutator, set *harness.Object) *harness.Object {
	sample, target := d.samplePod(), d.copyOf("Deployment")
	// The pause before a stop is added after the patches, and only where they set no hook.
	delete(mappingAt(target.Object, "spec", "template", "spec", "containers"), "lifecycle")
	container, key := mappingAt(sample, "containers"), pick(m, slices.Sorted(maps.Keys(sample))...)
	pod := map[string]any{key: sample[key]}
	if m.IntN(2) == 0 {
		key = pick(m, slices.Sorted(maps.Keys(container))...)
		pod = map[string]any{"containers": []any{map[string]any{"name": "manager", key: container[key]}}}
	}
	patch := map[string]any{}
	harness.Must(t, unstructured.SetNestedField(patch, m.mutated(pod), "spec", "template", "spec"))
	addPatch(t, m, set, target, patch, mappingAt(set.Object, "spec", "operators"))
	merged, err := strategicpatch.StrategicMergeMapPatch(target.Object, runtime.DeepCopyJSON(patch), appsv1.Deployment{})
	if err != nil {
		return nil
	}
	return &harness.Object{Object: merged}
}
