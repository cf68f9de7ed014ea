package validate_test

import (
	"fmt"
	"strings"
	"testing"
)

const onePool = "gpuPools: [{name: h100, size: 16}]"

func TestGPUQuotaIsChecked(t *testing.T) {
	given := func(fields string) string { return "gpus: [{pool: h100, " + fields + "}]" }
	const eight, key = "gpus: [{pool: h100, guaranteed: 8, max: 12}], ", "requests.nvidia.com/gpu"
	checkExamples(t, map[string]example{
		"a quota":           {spec: onePool, tenant: eight},
		"a count in quotes": {spec: onePool, tenant: given(`guaranteed: "8"`)},
		"only borrowing":    {spec: onePool, tenant: given("max: 4")},
		"no pools":          {tenant: eight, refusal: "gpus[0].pool: no GPU pool...declare it in spec.gpuPools"},
		"an unknown pool":   {spec: onePool, tenant: "gpus: [{pool: h10, max: 1}]", refusal: `did you mean "h100"?`},
		"an unknown pool in a class that nobody has": {
			spec: onePool + ", classes: [{name: big, gpus: [{pool: a100, max: 1}]}]", refusal: "classes[0].gpus[0].pool",
		},
		"max below guaranteed": {spec: onePool, tenant: given("guaranteed: 8, max: 4"), refusal: "max: 4...use 8 or more"},
		"a fraction":           {spec: onePool, tenant: given("guaranteed: 0.5"), refusal: "0.5 is a fraction...MIG"},
		"thousandths":          {spec: onePool, tenant: given("max: 1500m"), refusal: "max: 1.5 is a fraction"},
		"a negative count":     {spec: onePool, tenant: given("guaranteed: -1"), refusal: "-1; write a whole number"},
		"a misspelt count on two clusters": {
			spec: onePool + ", clusters: [{name: a}, {name: b}]", refusal: `did you mean "guaranteed"?`,
			tenant: "quota: {" + key + ": 8}, " + given("guarantee: 8"),
		},
		"a huge count":        {spec: onePool, tenant: given("max: 1e30"), refusal: "is not a number of GPUs"},
		"no count":            {spec: onePool, tenant: given(""), refusal: "gives no GPUs"},
		"more than the pool":  {spec: onePool, tenant: given("guaranteed: 17"), refusal: "size: is 16...guaranteed 17"},
		"a retired guarantee": {spec: onePool, tenant: "state: Retired, " + given("guaranteed: 17")},
		"nothing to borrow": {
			spec: "gpuPools: [{name: h100}]", tenant: eight, warning: "max: 12 cannot be reached...its size",
		},

		"a rename": {
			spec: onePool, tenant: eight + "renamedFrom: pink", warning: "renamedFrom: ...delete localqueue gpus` in red",
		},
		"a rename without gpus": {spec: onePool, tenant: "renamedFrom: pink"},
		"a rename under Flux": {
			spec: onePool + ", delivery: {flux: {sourceRef: {name: git}, path: out}}", tenant: eight + "renamedFrom: pink",
		},

		"a quota that agrees":   {spec: onePool, tenant: eight + "quota: {" + key + ": 12}"},
		"a quota above max":     {spec: onePool, tenant: eight + "quota: {" + key + ": 13}", refusal: "is 13...up to 12"},
		"a quota below max":     {spec: onePool, tenant: eight + "quota: {" + key + ": 8}", refusal: "to 8...up to 12"},
		"a quota without gpus":  {spec: onePool, tenant: "quota: {" + key + ": 1}", refusal: "gives tenant red none"},
		"a quota of other GPUs": {spec: onePool, tenant: "quota: {requests.amd.com/gpu: 1}"},
		"one namespace held lower": {
			spec: onePool, tenant: eight + "namespaces: [{name: a}, {name: b, quota: {" + key + ": 2}}]",
		},
		"a team's quota": {
			spec: onePool + ", delegate: [quota]", team: "quota: {" + key + ": 1}", refusal: "gives tenant red none",
		},
		"a team's gpus": {spec: onePool, team: given("max: 1"), refusal: "cannot be delegated"},
		"a team's patch of the ceiling": {
			spec: onePool + ", delegate: [quota, patches]", team: patchOf("ResourceQuota", "spec: {hard: {"+key+": 9}}"),
			refusal: "GPU quota is not delegated",
		},
	})
}

func TestGPUPoolsAreChecked(t *testing.T) {
	two := func(first, second string) string {
		return "gpuPools: [{name: a, " + first + "}, {name: b, " + second + "}]"
	}
	many := func(count int, format string) string {
		entries := make([]string, count)
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(entries, ", ")
	}
	const onlyOnProd = "clusters: [{name: dev}, {name: prod, " + onePool + "}]"
	checkExamples(t, map[string]example{
		"one key":       {spec: two("nodeLabels: {gpu: a}", "nodeLabels: {gpu: b}")},
		"two resources": {spec: two("", "resource: amd.com/gpu")},
		"no labels":     {spec: two("nodeLabels: {gpu: a}", ""), refusal: "gpuPools[1].nodeLabels: does not tell"},
		"a pool inside another": {
			spec: two("nodeLabels: {gpu: a}", "nodeLabels: {gpu: a, zone: b}"), refusal: "does not tell the pool from a",
		},
		"two keys": {spec: two("nodeLabels: {a: a}", "nodeLabels: {b: b}"), warning: "Kueue cannot tell"},
		"Kueue's namespace": {
			spec: onePool, tenant: "namespaces: [{name: kueue-system}]", refusal: "gpuPools: kueue-system belongs to tenant red",
		},
		"and no pools":   {tenant: "namespaces: [{name: kueue-system}]"},
		"one name twice": {spec: "gpuPools: [{name: a}, {name: a}]", refusal: "already declared"},
		"a quota's key":  {spec: "gpuPools: [{name: a, resource: requests.nvidia.com/gpu}]", refusal: "extended resource"},
		"nine labels":    {spec: "gpuPools: [{name: a, nodeLabels: {" + many(9, "k%d: a") + "}}]", refusal: "Kueue takes 8"},
		"too many resources": {
			spec: "gpuPools: [" + many(16, "{name: p%d, resource: example.com/r%[1]d}") + "]", refusal: "Kueue takes 15",
		},
		"a pool that one cluster lacks": {
			spec: onlyOnProd, tenant: "gpus: [{pool: h100, max: 1}]", refusal: "no GPU pool...entry for the cluster",
		},
		"no gpus on that cluster": {
			spec: onlyOnProd, tenant: "gpus: [{pool: h100, max: 1}], clusters: [{name: dev, gpus: []}, {name: prod}]",
		},
	})
}

func TestWorkloadsAndQueues(t *testing.T) {
	const given, inQueue = "gpus: [{pool: h100, guaranteed: 1}], ", "labels: {kueue.x-k8s.io/queue-name: gpus}"
	job := func(metadata string) string {
		return "objects: [{apiVersion: batch/v1, kind: Job, metadata: {name: train, " + metadata + "}, spec: {template: " +
			"{spec: {restartPolicy: Never, containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]}}}}]"
	}
	const containers = "containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]"
	cronJob := func(own, ofJobs string) string {
		return "objects: [{apiVersion: batch/v1, kind: CronJob, metadata: {name: train, " + own + "}, " +
			"spec: {schedule: '0 * * * *', jobTemplate: {metadata: {" + ofJobs + "}, " +
			"spec: {template: {spec: {restartPolicy: Never, " + containers + "}}}}}}]"
	}
	checkExamples(t, map[string]example{
		"a CronJob's Jobs in the queue": {spec: onePool, tenant: given + cronJob("", inQueue)},
		"a CronJob's own label": {
			spec: onePool, tenant: given + cronJob(inQueue, ""), warning: "gpus in spec.jobTemplate.metadata.labels",
		},
		"a DaemonSet's own label": {
			spec: onePool, warning: "gpus in spec.template.metadata.labels",
			tenant: given + "objects: [{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a, " + inQueue + "}, spec: " +
				"{selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {" + containers + "}}}}]",
		},
		"a Job in the queue": {spec: onePool, tenant: given + job(inQueue)},
		"a Job outside it":   {spec: onePool, tenant: given + job(""), warning: "objects[0]: ...queue-name: gpus"},
		"a Job without gpus": {spec: onePool, tenant: job(inQueue), warning: "of which tenant red has none"},
		"a controller in the queue": {
			spec: onePool, tenant: patchOf("Deployment", "metadata: {"+inQueue+"}"), refusal: "patches[0]...would wait",
		},
		"a queue named default": {
			spec: onePool, refusal: "objects[0]: ...every pod",
			tenant: "objects: [{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default}}]",
		},
		"another tenant's ClusterQueue": {
			spec: onePool, refusal: "a name like those of tenantset's own",
			tenant: "clusterObjects: [{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, " +
				"metadata: {name: tenantset-ml.blue}}]",
		},
	})
}
