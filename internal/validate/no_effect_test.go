package validate_test

import "testing"

func TestWhatCannotDoWhatItSaysGetsAWarning(t *testing.T) {
	mirror := func(from string) string { return "images: {mirrors: [{from: " + from + ", to: m.example.com/a}]}" }
	checkExamples(t, map[string]example{
		"a mirror of Docker Hub's other name": {spec: mirror("index.docker.io"), warning: "from: ...write it as docker.io"},
		"a mirror without its registry":       {spec: mirror("seldonio"), warning: "write it as docker.io/seldonio"},
		"a mirror of nothing":                 {spec: mirror("quay.io"), warning: "no image begins with quay.io"},
		"a mirror of an image in a ConfigMap": {spec: mirror("nvcr.io/nvidia")},
		"a mirror of the default etcd":        {operators: modelMesh, spec: mirror("gcr.io")},
		"a mirror of one tenant's image": {
			spec: mirror("quay.io"), tenant: `operators: [{name: seldon-core, env: {MY_IMAGE: "quay.io/a/b:1"}}]`,
		},
		"a misspelt setting": {
			operators: "{name: modelmesh, settings: {podPerRuntime: 1}}",
			warning:   `spec.operators[0].settings.podPerRuntime: ...did you mean "podsPerRuntime"?`,
		},
		"a setting inside another": {
			operators: "{name: modelmesh, settings: {tls: {secret: a}}}", warning: `"secretName"`,
		},
		"a setting without a default": {operators: "{name: modelmesh, settings: {allowAnyPVC: true}}"},
		"a misspelt Pod Security label": {
			tenant: "namespaceLabels: {pod-security.kubernetes.io/enforced: restricted}", warning: `did you mean "enforce"?`,
		},
		"a label that a fence replaces": {
			tenant: "namespaceLabels: {seldon.io/controller-id: mine}", warning: "has no effect in red",
		},
		"etcd without ModelMesh": {
			tenant: "etcd: {prefix: old}", warning: "spec.tenants[0].etcd: has no effect",
		},
		"adopting without a Job": {
			operators: modelMesh, tenant: "etcd: {adopt: true}", warning: "etcd.adopt: has no effect",
		},
		"a trust domain without a mesh": {spec: "mesh: {trustDomain: a.example.com}", warning: "mesh.mode: Sidecar"},
		"a patch of a status": {
			tenant: patchOf("Deployment", "status: {replicas: 3}"), warning: "sets status",
		},
		"a quota for no namespace": {
			operators: "{name: kserve}", spec: "mesh: {mode: Sidecar}, defaults: {namespaceOwner: Kubeflow, quota: {pods: 9}}",
			warning: "spec.defaults.quota: has no effect",
		},

		"Seldon Core 2":        {release: "version: 2.9.0", warning: "another product"},
		"Seldon's licence":     {release: "version: v1.18.2", warning: "Business Source License...licenseAccepted: true"},
		"a licensed Seldon":    {release: "version: 1.18.2, licenseAccepted: true"},
		"a tenant's version":   {tenant: `operators: [{name: seldon-core, version: "1.9"}]`, warning: "is for 1.17 to 1.19"},
		"a build of one's own": {release: "version: 1.17.1-patched"},

		"a bare etcd host": {
			operators: modelMesh, spec: onEtcd("https://etcd:2379"),
			warning: "spec.etcd[0].endpoints[0]: ...https://etcd.NAMESPACE.svc:2379",
		},
		"a member without a namespace": {
			operators: modelMesh, spec: onEtcd("https://etcd-0.etcd:2379"), warning: "https://etcd-0.etcd.NAMESPACE.svc:2379",
		},
		"loopback":              {operators: modelMesh, spec: onEtcd("https://127.0.0.1:2379"), warning: "connect to itself"},
		"a Service's full name": {operators: modelMesh, spec: onEtcd("https://etcd.storage:2379")},
	})
}
