package operator_test

import "testing"

const (
	controller = "Deployment a/widgets-controller"
	arguments  = "args: [--leader-elect, --lock-namespace, widgets-system]"
)

func TestWatchSwitch(t *testing.T) {
	runAll(t, map[string]scenario{
		"a variable": {want: wants{controller: {"{name:WATCH_NAMESPACE,value:a}"}}},
		"a variable that came from elsewhere": {
			edits: []string{arguments, "env: [{name: WATCH_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"},
			want:  wants{controller: {"env:[{name:WATCH_NAMESPACE,value:a}]"}},
		},
		"a boolean flag": {
			edits: []string{arguments, "args: [--namespaced=false, serve]"}, watch: "{booleanFlag: --namespaced}",
			want: wants{controller: {"args:[--namespaced,serve]"}},
		},
		"24 flags in both forms": {
			edits: []string{
				arguments,
				`args: [--watch, all, '--watch=""', --kubelet, kube-system/kubelet, --config=x, --lock-namespace=widgets-system]`,
			},
			watch: "{flag: --watch}", profile: "removeFlags: [--kubelet, --config]",
			want: wants{controller: {"args:[--watch=a,--lock-namespace=a]"}},
		},
		"24 a flag inside a script is refused": {
			edits: []string{arguments, "command: [sh, -c, manager]"}, watch: "{flag: --watch}", refusal: "runs a shell script",
		},
		"25 a line in each file of a ConfigMap": {
			more:  configMap(`a.yaml: "x: 1\nwatched: all\n", b.properties: "x=1"`),
			watch: "{configMap: {name: config, setting: watched, files: [a.yaml, b.properties]}}",
			want:  wants{"ConfigMap a/config": {`a.yaml:x: 1\nwatched: a\n`, `b.properties:x=1\nwatched=a\n`}},
		},
		"25 a line keeps its file's syntax and its value's shape": {
			more: configMap(`a.json: '{"x": 1, "watched": null}', new.json: '{"x": 1}', a.toml: "[x]\ny = 1\n",
  list.yaml: "watched:\n  - p\n  - q\nx: 1\n",
				top.yaml: "watched: '' # all\nx:\n  watched: 1\n", again.yaml: "watched: []\nimage: &i a/b:1\ninitImage: *i\n"`),
			spec: "images: {mirrors: [{from: docker.io, to: m.example.com}]}, tenants: [{name: t, namespaces: [{name: a}, " +
				"{name: b}]}], operators: [{name: widgets, source: install, " +
				"controllerPer: Tenant, watch: {list: true, configMap: {name: config, setting: watched, files: [a.json, " +
				"new.json, a.toml, list.yaml, top.yaml, again.yaml]}}}]",
			want: wants{"ConfigMap a/config": {
				`a.json:{"x": 1, "watched": "a,b"}`, `new.json:{"watched": "a,b","x": 1}`, `a.toml:watched = "a,b"\n[x]`,
				`list.yaml:watched: ["a", "b"]\nx: 1`,
				`top.yaml:watched: "a,b" # all\nx:\n  watched: 1`, `again.yaml:watched:\n- "a"\n- "b"\n`,
			}},
		},
		"25 a nested setting is found by its path": {
			more:  configMap(`a.yaml: "lock:\n  in: x\nwatch:\n  in: y\nlog:\n  in: z\n"`),
			watch: "{configMap: {name: config, setting: watch.in, files: [a.yaml]}}",
			want:  wants{"ConfigMap a/config": {`lock:\n  in: x\nwatch:\n  in: a\nlog:\n  in: z\n`}},
		},
		"25 and is not guessed": {
			more:    configMap(`a.yaml: "lock:\n  in: x\nwatch:\n  in: y\n"`),
			watch:   "{configMap: {name: config, setting: in, files: [a.yaml]}}",
			refusal: "is the name of several settings",
		},
		"25 a name stays a string in YAML": {
			more: configMap(`a.yaml: "x: 1", b.yaml: "x: 1"`),
			spec: "operators: [{name: widgets, source: install, watch: {configMap: {name: config, setting: w, " +
				"files: [a.yaml, b.yaml], unquoted: [b.yaml]}}}], tenants: [{name: '1e3'}]",
			want: wants{"ConfigMap 1e3/config": {`a.yaml:x: 1\nw: "1e3"\n`, `b.yaml:x: 1\nw: 1e3\n`}},
		},
		"25 a key of a ConfigMap": {
			more: configMap(`watched_namespace: "*"`), watch: "{configMap: {name: config, setting: watched_namespace}}",
			want: wants{"ConfigMap b/config": {"watched_namespace:b"}},
		},
		"no switch is refused": {
			spec: "operators: [{name: widgets, source: install}], tenants: [{name: a}]", refusal: "has no watch field",
		},
		"a tenant cannot set it": {
			spec: "operators: [{name: widgets, source: install, watch: {env: W}}], tenants: [{name: a, " +
				"operators: [{name: widgets, env: {W: b}}]}]",
			refusal: "is set by the profile",
		},
	})
}

func TestReferences(t *testing.T) {
	runAll(t, map[string]scenario{
		"25 a Service's host moves, and other text is reported": {
			more:    configMap(`url: "https://widgets-webhook.widgets-system.svc/x", json: '{"home": "widgets-system"}'`),
			want:    wants{"ConfigMap a/config": {"https://widgets-webhook.a.svc/x", `{"home": "widgets-system"}`}},
			warning: "still mentions widgets-system",
		},
		"25 so is a short host name": {
			edits:   []string{arguments, `args: ["--cache=redis.widgets-system:6379"]`},
			warning: `still mentions widgets-system: "--cache=redis`,
		},
		"24 an object in kube-system is reported": {
			edits:   []string{arguments, "args: [--kubelet-service=kube-system/kubelet]"},
			warning: "a copy has no rights in kube-system",
		},
		"25 a host with a port is reported where the namespace is also a word": {
			edits:   []string{"widgets-system", "default", "--leader-elect", `"--cache=redis.default:6379"`},
			warning: "still mentions default",
		},
		"25 a shared object's mention is reported": {
			more: []string{
				object("flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "name: f",
					"spec: {rules: [{subjects: [{serviceAccount: {namespace: widgets-system}}]}]}"),
			},
			warning: "still mentions widgets-system: \"namespace: widgets-system",
		},
		"25 and a mention in any other field": {
			more: []string{
				object("example.com/v1", "Widget", "name: w, namespace: widgets-system", "spec: {peers: [widgets-system/other]}"),
			},
			warning: `still mentions widgets-system: "peers: widgets-system/other"`,
		},
		"25 acceptedWarnings silences that under a built-in profile too": {
			more: configMap("home: widgets-system"),
			spec: "operators: [{name: kuberay, source: install, " +
				"acceptedWarnings: [mentions widgets-system in ConfigMap config]}], tenants: [{name: a}]",
		},
		"a misspelt placeholder is refused": {
			profile: "setEnv: [{name: HOME, value: $(tenantset.namespce)}]", refusal: "has an unknown placeholder",
		},
		"so is one in a shared object": {
			more:    []string{object("example.com/v1", "WidgetClass", "name: big", "spec: {home: $(tenantset.namespace)}")},
			refusal: "WidgetClass big",
		},
		"26 a namespace that is also a word": {
			edits: []string{
				"widgets-system", "example", "registry.example.com/widgets", "example/example",
				"{control-plane: controller-manager}", "{app: example}",
			},
			want: wants{
				controller:               {"image:example/example:v1.0.0", "app:example", "--lock-namespace,a"},
				"Role a/widgets-manager": {"apiGroups:[example.com]"},
			},
		},
		"27 namespaces missing, or where none belongs": {
			edits: []string{
				", namespace: widgets-system}\n---", "}\n---", ", namespace: widgets-system}\nspec", "}\nspec",
				"kind: ClusterRole\nmetadata: {name: widgets-manager}",
				"kind: ClusterRole\nmetadata: {name: widgets-manager, namespace: widgets-system}",
				"name: widgets, namespace: widgets-system}]", "name: widgets, namespace: myproject}]",
			},
			want: wants{
				controller: {"--lock-namespace,a"}, "RoleBinding a/widgets-manager": {"name:widgets,namespace:a"},
				"ServiceAccount b/widgets": {"widgets"},
			},
		},
		"28 other cluster-scoped objects are shared": {
			more: []string{
				object("scheduling.k8s.io/v1", "PriorityClass", "name: high", "value: 10"),
				object("example.com/v1", "WidgetClass", "name: big, namespace: widgets-system", "spec: {}"),
			},
			want: wants{"PriorityClass high": {"value:10"}, "WidgetClass big": {"!namespace"}},
		},
		"28 a kind of unknown scope is refused": {
			more: []string{object("example.org/v1", "Thing", "name: x", "spec: {}")}, refusal: "Thing x",
		},
		"28 a pod on the node is refused": {
			edits: []string{"serviceAccountName: widgets", "hostNetwork: true"}, refusal: "uses hostNetwork",
		},
		"limits that are sized for the operator are dropped": {
			more: []string{
				object("v1", "LimitRange", "name: small", "spec: {}"),
				object("v1", "ResourceQuota", "name: small", "spec: {hard: {pods: 2}}"),
			},
			want: wants{"LimitRange a/small": nil, "ResourceQuota a/small": nil},
		},
		"a host that every copy would claim is dropped": {
			more: []string{
				object("networking.k8s.io/v1", "Ingress", "name: ui", "spec: {rules: [{host: ui.example.com}]}"),
				object("networking.k8s.io/v1", "Ingress", "name: own",
					"spec: {rules: [{host: $(tenantset.namespace).example.com}]}"),
			},
			want: wants{"Ingress a/ui": nil, "Ingress a/own": {"host:a.example.com"}}, warning: "Ingress ui",
		},
		"a hook of the install is an ordinary object": {
			more: []string{
				object("v1", "ConfigMap",
					"name: early, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}", "data: {}"),
				object("v1", "ConfigMap", "name: test, annotations: {helm.sh/hook: test}", "data: {}"),
				object("v1", "ConfigMap",
					"name: argo, annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/sync-wave: '9'}", "data: {}"),
			},
			want: wants{
				"ConfigMap a/early": {"!helm.sh"}, "ConfigMap a/test": nil,
				"ConfigMap a/argo": {"!argoproj.io/hook", "!sync-wave"},
			},
		},
		"30 a profile supplies the CRDs": {
			profile: "setEnv: [{name: REGISTER_CRDS, value: 'false'}], objects: [" +
				object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: gears.example.com",
					"spec: {group: example.com, scope: Namespaced, names: {kind: Gear, plural: gears}}") + "]",
			want: wants{
				"CustomResourceDefinition gears.example.com": {"plural:gears"}, controller: {"{name:REGISTER_CRDS,value:false}"},
			},
		},
		"31 a misspelt kind is refused": {
			edits: []string{"kind: Namespace", "kind: NAMESPACE"}, refusal: `install:2 has the kind "NAMESPACE"`,
		},
		"31 so is a key in the wrong case": {
			edits: []string{"\nwebhooks:", "\nWebhooks:"}, refusal: "has the key Webhooks in the wrong case",
		},
		"31 oddities of YAML pass through": {
			edits: []string{
				"kind: Deployment", `"kind": "Deployment"`, "{type: object, x-kubernetes",
				"{enum: [=, '!=', 'no'], type: object, x-kubernetes",
			},
			want: wants{"CustomResourceDefinition widgets.example.com": {"enum:[=,!=,no]"}, controller: {"WATCH_NAMESPACE"}},
		},
	})
}

func TestSeveralReleases(t *testing.T) {
	const (
		both     = "], tenants: [{name: a, operators: [{name: widgets}, {name: gadgets}]}]"
		apart    = "], tenants: [{name: a, operators: [{name: widgets}]}, {name: b, operators: [{name: next}]}]"
		first    = "operators: [{name: widgets, source: unchanged, watch: {env: W}}, "
		gadgets  = first + "{name: gadgets, source: install, watch: {env: W}"
		next     = first + "{name: next, profile: widgets, source: install, watch: {env: W}"
		servesV1 = "{name: v1, served: true, storage: true,"
	)
	runAll(t, map[string]scenario{
		"29 two operators' scaffolding does not collide": {
			edits: []string{"widget", "gadget", "Widget", "Gadget"}, spec: gadgets + "}" + both,
			want: wants{
				"Certificate a/gadgets-serving-cert": {"secretName:gadgets-webhook-server-cert"},
				"Certificate a/widgets-serving-cert": {"secretName:widgets-webhook-server-cert"},
				"Deployment a/gadgets-controller": {
					"secretName:gadgets-webhook-server-cert",
					"matchLabels:{control-plane:controller-manager,tenantset.dev/operator:gadgets}",
				},
				"Service a/widgets-webhook": {"selector:{control-plane:controller-manager,tenantset.dev/operator:widgets}"},
			},
		},
		"29 other collisions are refused": {spec: gadgets + "}" + both, refusal: "both make"},
		"29 until a prefix resolves them": {
			spec: gadgets + ", namePrefix: x-}" + both,
			want: wants{
				"Deployment a/x-widgets-controller":          {"serviceAccountName:x-widgets", "secretName:x-webhook-server-cert"},
				"RoleBinding a/x-widgets-manager":            {"name:x-widgets,namespace:a", "kind:Role,name:x-widgets-manager"},
				"Certificate a/x-serving-cert":               {"x-widgets-webhook.a.svc"},
				"ValidatingWebhookConfiguration x-widgets-a": {"name:x-widgets-webhook", "inject-ca-from:a/x-serving-cert"},
			},
		},
		"names do not depend on the release": {
			spec: next + "}" + apart, want: wants{"Deployment b/widgets-controller": {"tenantset.dev/operator:widgets"}},
		},
		"different CRDs need an owner": {
			edits: []string{oneVersion, oneVersion + secondVersion}, spec: next + "}" + apart, refusal: "set ownsCRDs: true",
		},
		"the owner's CRDs are installed": {
			edits: []string{oneVersion, oneVersion + secondVersion}, spec: next + ", ownsCRDs: true}" + apart,
			want: wants{"CustomResourceDefinition widgets.example.com": {"name:v2"}},
		},
		"a version that they do not serve is refused": {
			edits: []string{servesV1, "{name: v2, served: true, storage: true,"}, spec: next + ", ownsCRDs: true}" + apart,
			refusal: "widgets needs version v1 of widgets.example.com, and the CRD of next serves only v2",
		},
	})
}

func TestTuning(t *testing.T) {
	oneReplica := []string{"  selector:\n    matchLabels", "  replicas: 1\n  selector:\n    matchLabels"}
	autoscaler := []string{object("autoscaling/v2", "HorizontalPodAutoscaler", "name: scale, namespace: widgets-system",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: widgets-controller}, maxReplicas: 5}")}
	const tenant = "operators: [{name: widgets, source: install, watch: {env: W}}], tenants: [{name: b}, {name: a, "
	runAll(t, map[string]scenario{
		"a tenant's tuning is its own": {
			spec: tenant + "operators: [{name: widgets, version: '1.1', replicas: 2, scheduling: {nodeSelector: {pool: x}}}]}]",
			want: wants{
				controller:                        {"widgets:v1.1", "replicas:2", "pool:x"},
				"Deployment b/widgets-controller": {"widgets:v1.0.0", "!replicas", "!pool"},
			},
		},
		"a setting that is no key": {
			spec:    "operators: [{name: seldon-core, settings: {'a b': x}}], tenants: [{name: a}]",
			refusal: "cannot be a key of a ConfigMap",
		},
		"text where the operator reads JSON": {
			spec:    "operators: [{name: seldon-core, settings: {predictor_servers: x}}], tenants: [{name: a}]",
			refusal: "settings.predictor_servers: is not JSON",
		},
		"the label that webhooks select on": {
			spec: tenant + "namespaceLabels: {kubernetes.io/metadata.name: b}}]", refusal: "is set by the API server",
		},
		"a runtime on the node": {
			spec: "operators: [{name: modelmesh}], tenants: [{name: a, operators: [{name: modelmesh, " +
				"runtimes: [{name: x, spec: {volumes: [{name: v, hostPath: {path: /}}]}}]}]}]",
			refusal: "runtimes[0].spec: would give the tenant access to the node",
		},
		"a request above its limit": {
			spec: tenant + "operators: [{name: widgets, resources: {limits: {cpu: 1m}}}]}]", refusal: "above its limit",
		},
		"a patch that matches nothing": {
			profile: "patches: [{target: {kind: Deployment, name: x}, patch: 'spec: {replicas: 1}'}]",
			refusal: "it can reach Deployment widgets-controller",
		},
		"a patch that moves an object": {
			spec: tenant +
				"patches: [{target: {kind: Service}, patch: '[{op: replace, path: /metadata/namespace, value: b}]'}]}]",
			refusal: "changes the kind, name or namespace",
		},
		"a tenant's patch on its webhook": {
			spec:    tenant + "patches: [{target: {kind: ValidatingWebhookConfiguration}, patch: 'webhooks: []'}]}]",
			refusal: "matches no object",
		},
		"a release's patch is scoped with the install": {
			profile: `patches: [{target: {kind: ClusterRole}, patch: '[{op: add, path: /rules/-, value: {apiGroups: [""], ` +
				`resources: [secrets, nodes], verbs: [delete]}}]'}]`,
			want: wants{"Role a/widgets-manager": {"verbs:[delete],apiGroups:[],resources:[secrets]"}},
		},
		"an autoscaler owns the install's replicas": {
			edits: oneReplica, more: autoscaler, want: wants{"Deployment a/widgets-controller": {"!replicas"}},
		},
		"but not those of a patch": {
			edits: oneReplica, more: autoscaler, profile: patchOf("Deployment", "spec: {replicas: 3}"),
			want: wants{"Deployment a/widgets-controller": {"replicas:3"}},
		},
		"nor the release's": {
			edits: oneReplica, more: autoscaler, profile: "replicas: 3",
			want: wants{"Deployment a/widgets-controller": {"replicas:3"}},
		},
		"nor any once it is dropped": {
			edits: oneReplica, more: autoscaler, profile: "drop: [{kind: HorizontalPodAutoscaler, name: scale}]",
			want: wants{"Deployment a/widgets-controller": {"replicas:1"}},
		},
		"mirrors leave the rest of a file as it was written": {
			more: configMap(`a.yaml: "# Sidecars\nwait: 15 s\non: yes\nimages: [busybox:1, 'busybox:1']\n", ` +
				`alias.yaml: "image: &i busybox:1\nsidecarImage: *i\nfast: yes\n"`),
			spec: "images: {mirrors: [{from: docker.io, to: m.io}]}, " + tenant + "}]",
			want: wants{"ConfigMap a/config": {
				`a.yaml:# Sidecars\nwait: 15 s\non: yes\nimages: [m.io/library/busybox:1, 'm.io/library/busybox:1']\n`,
				`alias.yaml:image: m.io/library/busybox:1\nsidecarImage: m.io/library/busybox:1\nfast: yes\n`,
			}},
		},
		"mirrors reach images in settings": {
			more: configMap(`image: busybox:1, conf.yaml: "sidecar:\n  image: docker.io/example/sidecar:2\n"`),
			spec: "images: {mirrors: [{from: docker.io, to: m.example.com/hub}]}, " + tenant + "}]",
			want: wants{
				"ConfigMap a/config": {"m.example.com/hub/library/busybox:1", "m.example.com/hub/example/sidecar:2"},
				controller:           {"image:registry.example.com/widgets"},
			},
		},
	})
}
