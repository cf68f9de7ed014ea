package validate_test

import "testing"

func TestQuotaKeysAndUnitsThatLimitNothing(t *testing.T) {
	const class = "fast.storageclass.storage.k8s.io/"
	examples := map[string]example{}
	for quota, warning := range map[string]string{
		"nvidia.com/gpu: 4":            "quota[nvidia.com/gpu]: limits nothing...use requests.nvidia.com/gpu",
		"limits.amd.com/gpu: 4":        "use requests.amd.com/gpu",
		"requests.nvidia.com/gpus: 4":  "use requests.nvidia.com/gpu",
		"nvidia.com/mig-1g.5gb: 4":     "use requests.nvidia.com/mig-1g.5gb",
		"requests/cpu: 4":              "use requests.cpu",
		"count/deployments: 9":         "use count/deployments.apps",
		"count/job.batch: 9":           "use count/jobs.batch",
		"count/Pods: 9":                "use count/pods",
		"count/seldondeployments: 9":   "use count/seldondeployments.machinelearning.seldon.io",
		"count/namespaces: 9":          "only objects inside its namespace",
		class + "storage: 1Ti":         "use " + class + "requests.storage",
		"fast/requests.storage: 1Ti":   "use " + class + "requests.storage",
		"requests.storage: 100":        "less than one megabyte",
		"requests.cpu: 500M":           "500000000 cores",
		"limits.cpu: 4Gi":              "cores",
		"requests.nvidia.com/gpu: 8Gi": "not a size",
		"requests.nvidia.com/gpu: 0.5": "admits no GPU",

		"requests.nvidia.com/gpu: 0, requests.nvidia.com/gpumem: 40000, hugepages-2Mi: 1Gi, cpu: 2000": "",
		"count/widgets.example.com: 1, count/cronjobs.batch: 0, count/leases.coordination.k8s.io: 5":   "",
		class + "requests.storage: 0, gpu.deviceclass.resource.k8s.io/devices: 2":                      "",
	} {
		examples[quota] = example{tenant: "quota: {" + quota + "}", warning: warning}
	}
	examples["a container's"] = example{release: "resources: {requests: {memory: 200m}}", warning: "with Mi or Gi"}
	checkExamples(t, examples)
}

func TestAQuotaThatStarvesOurOwnObjects(t *testing.T) {
	const three = "defaults: {etcd: {cluster: own}}, " +
		"etcd: [{name: own, dedicated: {replicas: 3, storage: {className: fast}}}]"
	const unsized = `spec: {template: {spec: {containers: [{name: log, image: log}]}}}`
	checkExamples(t, map[string]example{
		"CPU": {
			tenant:  "quota: {requests.cpu: 50m}",
			warning: "spec.tenants[0].quota[requests.cpu]: is 50m...needs 100m (Deployment seldon-controller-manager)",
		},
		"just enough": {tenant: "quota: {requests.cpu: 100m, limits.memory: 300Mi, pods: 1, services: 1}"},
		"in a class": {
			spec: "classes: [{name: tiny, quota: {limits.memory: 64Mi}}]", tenant: "class: tiny",
			warning: "spec.classes[0].quota[limits.memory]: is 64Mi...at least 300Mi",
		},
		"replicas":    {release: "replicas: 3", tenant: "quota: {count/pods: 2}", warning: "is 2...needs 3"},
		"no replicas": {release: "replicas: 0", tenant: "quota: {pods: 0}"},
		"retired":     {tenant: "state: Retired, quota: {pods: 0}"},
		"Services":    {tenant: "quota: {services: 0}", warning: "is 0...needs 1 (Service seldon-"},
		"Deployments": {tenant: "quota: {count/deployments.apps: 0}", warning: "is 0...needs 1"},
		"Secrets":     {tenant: "quota: {secrets: 0}", warning: "needs 1 (Certificate "},
		"volumes": {
			operators: modelMesh, spec: three, tenant: "quota: {requests.storage: 5Gi}", warning: "is 5Gi...needs 6Gi",
		},
		"a class of volumes": {
			operators: modelMesh, spec: three, tenant: "quota: {fast.storageclass.storage.k8s.io/persistentvolumeclaims: 2}",
			warning: "is 2...needs 3",
		},
		"after a patch": {
			tenant:  "quota: {memory: 250Mi}, " + patchOf("Deployment", inManager("resources: {requests: {memory: 280Mi}}")),
			warning: "is 250Mi...needs 280Mi",
		},
		"one in objects": {
			tenant:  "objects: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: more}, spec: {hard: {pods: 0}}}]",
			warning: "objects[0]: sets the quota's pods to 0",
		},
		"a LimitRange's default": {
			tenant: "quota: {limits.cpu: 1}, " + patchOf("Deployment", unsized) + ", objects: [{apiVersion: v1, " +
				"kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Container, default: {cpu: 2}}]}}]",
			warning: "is 1...needs 2500m",
		},
		"lowered by a patch": {
			tenant:  "quota: {pods: 9}, " + patchOf("ResourceQuota", "spec: {hard: {pods: 0}}"),
			warning: "patches[0]: sets the quota's pods to 0",
		},
		"a container without a limit": {
			tenant:  "quota: {limits.cpu: 9}, " + patchOf("Deployment", unsized),
			warning: "sets no limits.cpu...container log of Deployment",
		},
	})
}
