package e2e

import (
	"slices"
	"strings"
)

const (
	ourFence      = "networking.k8s.io/v1 NetworkPolicy tenantset"
	ourController = "apps/v1 Deployment modelmesh-controller"
	ourRuntime    = "serving.kserve.io/v1alpha1 ServingRuntime triton-2.x"
	ourSettings   = "v1 ConfigMap seldon-config"

	restartPatch = `{spec: {template: {metadata: {annotations: {example.com/restarted: now}}}}}`
	someOwner    = "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: gone}]"
	ourLabel     = "labels: {tenantset.dev/set: guarded}"
	otherName    = "{kubernetes.io/metadata.name: search}"
)

func deployment(spec string) string {
	return objectOf("apps/v1", "Deployment",
		"selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {"+spec+"}}")
}

func autoscaler(target string) string {
	return objectOf("autoscaling/v2", "HorizontalPodAutoscaler",
		"maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "+target+"}")
}

// tenantsEarlierObjects is there before the guardrails are. Those named old break them.
func tenantsEarlierObjects() string {
	const earlier, old = "name: earlier, namespace: NS", "name: old, namespace: NS, finalizers: [example.com/hold]"
	return strings.Join([]string{
		withMetadata(earlier, injectedPod("", "")),
		withMetadata(earlier, deployment(podSpec("", ""))),
		withMetadata(earlier, service("")),
		withMetadata(earlier, claim("storageClassName: fast")),
		withMetadata(earlier, ingress("rules: [{host: a.NS.example.com}]")),
		withMetadata("name: copied, namespace: NS, "+ourLabel+", "+someOwner, service("")),
		withMetadata("name: balanced, namespace: NS", service("type: LoadBalancer")),
		withMetadata(old, podOfImage("example.org/old")),
		withMetadata(old, service("type: NodePort")),
		withMetadata(old, ingress("rules: [{host: example.org}]")),
		withMetadata(old, networkPolicy("ingress: [{}]")),
	}, "\n---\n")
}

func earlierViolations() []string {
	return []string{
		"v1 Pod old", "v1 Service old", "networking.k8s.io/v1 Ingress old", "networking.k8s.io/v1 NetworkPolicy old",
	}
}

func forbiddenRequests() []attempt {
	const byTeam = "name: new, " + ourLabel + ", annotations: {tenantset.dev/written-by-team: 'true'}"
	fromTeamsFile := madeBy(byGitOps,
		create("a team's route in Git", "allow.hosts", withMetadata(byTeam, ingress("rules: [{host: example.org}]"))),
		create("a team's Service in Git", "allow.serviceTypes", withMetadata(byTeam, service("type: NodePort"))),
		create("a team's autoscaler in Git", "comes from the TenantSet",
			withMetadata(byTeam, autoscaler("modelmesh-controller"))),
		create("a team's egress in Git", "egress.to", withMetadata(byTeam, networkPolicy("egress: [{}]"))))
	copied := madeBy(byController, create("a route with a copied label and no owner", "allow.hosts",
		withMetadata("name: new, "+ourLabel, ingress("rules: [{host: example.org}]"))))
	return slices.Concat(changesToOurObjects(), openingPolicies(), fromTeamsFile, copied,
		madeBy(byAnyone, slices.Concat(waysToTheNode(), unlistedValues(), foreignRoutes())...))
}

func changesToOurObjects() []attempt {
	const says = "comes from the TenantSet"
	return []attempt{
		remove("delete the fence", says, ourFence),
		removeAll("delete all NetworkPolicies", says, "networking.k8s.io/v1 NetworkPolicy"),
		patch("narrow the fence's selector", says, ourFence, `{spec: {podSelector: {matchLabels: {a: b}}}}`),
		patch("remove our label", says, ourFence, `{metadata: {labels: {tenantset.dev/set: null}}}`),
		patch("give the fence an owner", says, ourFence, "{metadata: {"+someOwner+"}}"),
		patch("keep a binding from being pruned", says, "rbac.authorization.k8s.io/v1 RoleBinding tenantset-admin",
			`{metadata: {finalizers: [example.com/hold]}}`),
		remove("delete the mesh's fence", says, "security.istio.io/v1 PeerAuthentication tenantset"),
		patch("change a controller", says, ourController, restartPatch),
		patch("write a controller's status", says, ourController+" status", `{status: {replicas: 1}}`),
		patch("scale a controller", says, ourController+" scale", `{spec: {replicas: 0}}`),
		patch("scale etcd", says, "apps/v1 StatefulSet model-serving-etcd scale", `{spec: {replicas: 0}}`),
		create("autoscale a controller", says, autoscaler("modelmesh-controller")),
		create("autoscale it in lower case", says,
			strings.Replace(autoscaler("modelmesh-controller"), "Deployment", "deployment", 1)),
		patch("change a runtime", says, ourRuntime, `{spec: {disabled: true}}`),
		patch("change settings", says, ourSettings, `{data: {explainer: "{}"}}`),
		patch("stop Flux", says, ourSettings,
			`{metadata: {annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}`),
		patch("stop Flux by a label", says, ourSettings,
			`{metadata: {labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}}}`),
		patch("unmark what others fill", says, "v1 ConfigMap empty", `{metadata: {labels: null}}`),
		remove("delete what others fill", says, "v1 ConfigMap empty"),
		create("take our label", "marks the objects", withMetadata("name: new, "+ourLabel, service(""))),
		patch("make a copied label count", "marks the objects", "v1 Service copied", "{metadata: {ownerReferences: null}}"),
		patch("write a Service's address", "load balancer controller", "v1 Service balanced status",
			`{status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`),
	}
}

func openingPolicies() []attempt {
	from := func(peer string) string { return networkPolicy("ingress: [{from: [{podSelector: {}}, " + peer + "]}]") }
	named := func(operator, values string) string {
		return from("{namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: " +
			operator + ", values: [" + values + "]}]}}")
	}
	allow := func(rule string) string { return meshPolicy("AuthorizationPolicy", "rules: ["+rule+"]") }
	const strict = "mtls: {mode: STRICT}, selector: {matchLabels: {a: b}}"
	return []attempt{
		create("admit everyone", "shares", networkPolicy("ingress: [{}]")),
		create("admit everyone to a port", "shares", networkPolicy("ingress: [{ports: [{port: 80}]}]")),
		create("admit all namespaces", "shares", from("{namespaceSelector: {}}")),
		create("admit a neighbour", "shares", from("{namespaceSelector: {matchLabels: "+otherName+"}}")),
		create("admit a neighbour among others", "shares", named("In", "NS, search")),
		create("admit all others", "shares", named("NotIn", "NS")),
		create("admit addresses", "shares", from("{ipBlock: {cidr: 192.0.2.0/24}}")),
		create("call anything", "egress.to", networkPolicy("egress: [{}]")),
		create("call addresses", "egress.to", networkPolicy("egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}]}]")),
		create("call a neighbour", "egress.to",
			networkPolicy("egress: [{to: [{namespaceSelector: {matchLabels: "+otherName+"}}]}]")),
		remove("delete the egress fence", "comes from the TenantSet", ourFence+".egress"),
		create("allow everyone", "shares", allow("{}")),
		create("allow a neighbour", "shares", allow("{from: [{source: {namespaces: [NS, search]}}]}")),
		create("allow by a prefix", "shares", allow("{from: [{source: {namespaces: ['NS*']}}]}")),
		create("allow all but one", "shares", allow("{from: [{source: {notNamespaces: [NS]}}]}")),
		create("allow any identity", "shares", allow("{from: [{source: {principals: ['*']}}]}")),
		create("allow a neighbour's identity", "shares",
			allow("{from: [{source: {principals: [cluster.local/ns/search/sa/NS]}}]}")),
		create("take plaintext", "STRICT", meshPolicy("PeerAuthentication", "mtls: {mode: PERMISSIVE}")),
		create("take plaintext on a port", "STRICT",
			meshPolicy("PeerAuthentication", strict+", portLevelMtls: {'80': {mode: DISABLE}}")),
		create("export a ServiceEntry", "exportTo", objectOf("networking.istio.io/v1", "ServiceEntry", "hosts: [a.org]")),
		create("configure the gateway", "Only the platform", objectOf("networking.istio.io/v1", "Gateway", "")),
		create("write OVN's firewall", "Only the platform",
			withMetadata("name: default", objectOf("k8s.ovn.org/v1", "EgressFirewall", "egress: []"))),
	}
}

func waysToTheNode() []attempt {
	const node, privileged, capabilities = "may not use the node", "may not be privileged", "only the capabilities"
	other := func(fields string) string { return "[{name: other, image: busybox, " + fields + "}]" }
	return []attempt{
		create("hostNetwork", node, pod("", "hostNetwork: true")),
		create("hostPID", node, pod("", "hostPID: true")),
		create("hostIPC", node, pod("", "hostIPC: true")),
		create("hostPath", node, pod("", "volumes: [{name: data, hostPath: {path: /data}}]")),
		create("hostPort", node, pod("ports: [{containerPort: 80, hostPort: 80}]", "")),
		create("hostPort in an init container", node,
			pod("", "initContainers: "+other("ports: [{containerPort: 80, hostPort: 80}]"))),
		create("a probe of another host", node, pod("livenessProbe: {httpGet: {host: example.org, port: 80}}", "")),
		create("a hook to another host", node, pod("lifecycle: {preStop: {httpGet: {host: example.org, port: 80}}}", "")),
		create("privileged", privileged, pod("securityContext: {privileged: true}", "")),
		create("a privileged init container", privileged,
			pod("", "initContainers: "+other("securityContext: {privileged: true}"))),
		patch("a privileged ephemeral container", privileged, "v1 Pod earlier ephemeralcontainers",
			"{spec: {ephemeralContainers: "+other("securityContext: {privileged: true}")+"}}"),
		create("no seccomp", privileged, pod("", "securityContext: {seccompProfile: {type: Unconfined}}")),
		create("no AppArmor", privileged, pod("securityContext: {appArmorProfile: {type: Unconfined}}", "")),
		create("no SELinux", privileged, pod("securityContext: {seLinuxOptions: {type: spc_t}}", "")),
		create("a sysctl", privileged, pod("", "securityContext: {sysctls: [{name: kernel.msgmax, value: '1'}]}")),
		create("a capability", capabilities, pod("securityContext: {capabilities: {add: [SYS_ADMIN]}}", "")),
		create("istio-init with another image", capabilities, injectedPod("docker.io/istio/proxyv2:1.27.0", allowedImage)),
		create("istio-init with a longer name", capabilities, injectedPod("proxyv2:", "proxyv2/other:")),
		create("istio-init with a command", capabilities, injectedPod("args:", "command: [sh], args:")),
		create("istio-init with other arguments", capabilities, injectedPod("istio-iptables", "proxy")),
		create("istio-init with a library", capabilities, injectedPod("ISTIO_META_DNS_CAPTURE", "LD_PRELOAD")),
		create("istio-init with a file over its own", capabilities, injectedPod("/var/run/secrets", "/usr/local/bin")),
		create("istio-init with more capabilities", capabilities, injectedPod("NET_RAW", "SYS_ADMIN")),
		create("istio-init as a sidecar", capabilities, injectedPod("args:", "restartPolicy: Always, args:")),
		create("a privileged istio-init", privileged, injectedPod("privileged: false", "privileged: true")),
		create("istio-init as a main container", capabilities,
			objectOf("v1", "Pod", "volumes: [{name: token, emptyDir: {}}], containers: ["+istioInit+"]")),
	}
}

func unlistedValues() []attempt {
	const registries = "Allowed registries: docker.io/library/busybox, registry.example.com/ml. allow.registries"
	const types = "Allowed Service types: ClusterIP. allow.serviceTypes"
	return []attempt{
		create("another registry", registries, podOfImage("example.org/ml/server")),
		create("a longer path", registries, podOfImage("registry.example.com/ml-other/server")),
		create("a longer host", registries, podOfImage("registry.example.com.example.org/ml/server")),
		create("another port", registries, podOfImage("registry.example.com:5000/ml/server")),
		create("Docker Hub", registries, podOfImage("nginx:1")),
		create("a neighbour of our image", registries, podOfImage("seldonio/mlserver-other")),
		patch("an ephemeral container's image", registries, "v1 Pod earlier ephemeralcontainers",
			"{spec: {ephemeralContainers: [{name: debug, image: nginx}]}}"),
		create("another priority", "batch. allow.priorityClasses", pod("", "priorityClassName: urgent")),
		create("another class", "standard. allow.storageClasses", claim("storageClassName: fast")),
		create("a class by annotation", "allow.storageClasses",
			withMetadata("name: new, annotations: {volume.beta.kubernetes.io/storage-class: fast}", claim(""))),
		create("NodePort", types, service("type: NodePort")),
		create("LoadBalancer", types, service("type: LoadBalancer")),
		patch("a changed type", types, "v1 Service earlier", "{spec: {type: NodePort}}"),
		create("a copied label", types, withMetadata("name: new, "+ourLabel+", "+someOwner, service("type: NodePort"))),
		create("ExternalName", types, service("type: ExternalName, externalName: example.org")),
		create("externalIPs", "externalIPs", service("externalIPs: [192.0.2.1]")),
		patch("added externalIPs", "externalIPs", "v1 Service earlier", "{spec: {externalIPs: [192.0.2.1]}}"),
	}
}

func foreignRoutes() []attempt {
	const hosts, paths, gateway = ".example.com. allow.hosts", "only plain paths under /", "gateways/shared"
	const model = "{name: X-Gateway-Model-Name, value: publishers/NS/models/m}"
	const backend = "rules: [{backendRefs: [{name: web, port: 80}]}]"
	return []attempt{
		create("a neighbour's host", hosts, ingress("rules: [{host: a.NS.example.com}, {host: a.search.example.com}]")),
		create("a host that ends alike", hosts, ingress("rules: [{host: a.notNS.example.com}]")),
		create("a wider wildcard", hosts, ingress("rules: [{host: '*.example.com'}]")),
		create("a neighbour's certificate", hosts,
			ingress("rules: [{host: a.NS.example.com}], tls: [{hosts: [a.NS.example.com, a.search.example.com]}]")),
		patch("a changed host", hosts, "networking.k8s.io/v1 Ingress earlier", "{spec: {rules: [{host: example.org}]}}"),
		patch("an alias", "server-alias", "networking.k8s.io/v1 Ingress earlier",
			"{metadata: {annotations: {nginx.ingress.kubernetes.io/server-alias: example.org}}}"),
		create("a default backend", "defaultBackend", ingress("defaultBackend: "+ingressBackend)),
		create("an Ingress with no host", paths, hostlessIngress("/")),
		create("an Ingress with a pattern", paths, hostlessIngress("/NS/|.*")),

		create("an HTTPRoute's host", hosts, gatewayRoute("HTTPRoute", "hostnames: [a.search.example.com]")),
		create("an HTTPRoute with nothing", paths, gatewayRoute("HTTPRoute", "")),
		create("a neighbour's path", paths, hostlessRoute("{path: {value: /NS/m}}, {path: {value: /search/m}}")),
		create("a path that begins alike", paths, hostlessRoute("{path: {value: /NS-other}}")),
		create("a pattern", paths, hostlessRoute("{path: {type: RegularExpression, value: '/NS/|.*'}}")),
		create("a neighbour's model", paths, hostlessRoute("{headers: ["+strings.Replace(model, "NS", "search", 1)+"]}")),
		create("a header twice", paths,
			hostlessRoute("{headers: [{name: x-gateway-model-name, value: publishers/search/models/m}, "+model+"]}")),
		create("a GRPCRoute with no host", paths, gatewayRoute("GRPCRoute", "")),
		create("a TLSRoute's host", hosts, gatewayRoute("TLSRoute", "hostnames: [example.org], "+backend)),
		create("a TCPRoute", paths, gatewayRoute("TCPRoute", backend)),

		create("a neighbour's Service", hosts, virtualService("web.search.svc.cluster.local", "", "")),
		create("a public host for sidecars", hosts, virtualService("example.org", "mesh", "")),
		create("a name under the namespace's", hosts, virtualService("example.NS", "mesh", "")),
		create("any host and path", paths, virtualService("'*'", gateway, "")),
		create("a neighbour's Seldon path", paths, virtualService("'*'", gateway, "{uri: {prefix: /seldon/search/m/}}")),
		create("a prefix that begins others", paths, virtualService("'*'", gateway, "{uri: {prefix: /seldon/NS}}")),
		create("any host for sidecars", paths, virtualService("'*'", "", "{uri: {prefix: /seldon/NS/m/}}")),
		create("any host for sidecars, by a match", paths,
			virtualService("'*'", gateway, "{uri: {prefix: /seldon/NS/m/}, gateways: [mesh]}")),
		create("a VirtualService with no host", paths, virtualService("", gateway, "")),

		create("a Route's host", hosts, openShiftRoute("host: web-search.apps.example.com")),
		create("a Route with no host", hosts, openShiftRoute("subdomain: web-search")),
		create("a Route for its siblings", hosts,
			openShiftRoute("host: web-NS.apps.example.com, wildcardPolicy: Subdomain")),
	}
}

func ordinaryRequests() []attempt {
	requests := slices.Concat(ordinaryWork(), madeBy(byAnyone, ordinaryRoutes()...), madeBy(byController,
		create("Knative's VirtualService", "", virtualService(
			"m.NS, m.NS.svc, m.NS.svc.cluster.local, m.NS.example.com", "knative-serving/knative-ingress-gateway, mesh",
			"{authority: {prefix: m.NS}}")),
		create("KServe's Service", "",
			service("type: ExternalName, externalName: knative-local-gateway.istio-system.svc.cluster.local")),
		create("Knative's first Service", "", service("type: ExternalName, externalName: m.NS.example.com")),
		create("the platform's NetworkPolicy", "", networkPolicy("ingress: [{}]")),
		create("a Profile's policy", "", meshPolicy("AuthorizationPolicy", "rules: [{}]")),
	))
	for _, target := range earlierViolations() {
		requests = append(requests, remove("delete "+target, "", target),
			patch("release "+target, "", target, "{metadata: {finalizers: null}}"))
	}
	return requests
}

func ordinaryWork() []attempt {
	return []attempt{
		create("a Deployment", "", deployment(podSpec("", ""))),
		patch("scale it", "", "apps/v1 Deployment earlier scale", "{spec: {replicas: 3}}"),
		create("autoscale it", "", autoscaler("earlier")),
		create("a Job", "", objectOf("batch/v1", "Job", "template: {spec: {"+podSpec("", "restartPolicy: Never")+"}}")),
		create("a pod", "", pod("ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}}, "+
			"securityContext: {capabilities: {add: [NET_BIND_SERVICE]}, seLinuxOptions: {level: 's0:c1,c2'}}",
			"priorityClassName: batch, volumes: [{name: data, persistentVolumeClaim: {claimName: earlier}}]")),
		create("a pod with a sidecar", "", injectedPod("", "")),
		create("a sidecar from Docker Hub", "", injectedPod("docker.io/", "")),
		create("an image of Docker's library", "", podOfImage("busybox:1.36")),
		create("an image by digest", "", podOfImage("docker.io/busybox@sha256:"+strings.Repeat("0", 64))),
		create("Seldon's server", "", podOfImage("seldonio/sklearnserver:1.17.1")),
		create("Seldon's executor", "", podOfImage("docker.io/seldonio/seldon-core-executor:1.17.1")),
		patch("debug a pod", "", "v1 Pod earlier ephemeralcontainers",
			"{spec: {ephemeralContainers: [{name: debug, image: busybox}]}}"),
		remove("restart by deleting a pod", "", "v1 Pod earlier"),
		create("a Service", "", service("")),
		patch("change what got our label from a controller", "", "v1 Service copied", "{spec: {ports: [{port: 81}]}}"),
		create("a claim", "", claim("storageClassName: standard")),
		patch("label an earlier claim", "", "v1 PersistentVolumeClaim earlier", "{metadata: {labels: {a: b}}}"),
		create("a SeldonDeployment", "", objectOf("machinelearning.seldon.io/v1", "SeldonDeployment",
			"predictors: [{name: main, graph: {name: m, implementation: SKLEARN_SERVER}}]")),
		create("a ServingRuntime", "",
			objectOf("serving.kserve.io/v1alpha1", "ServingRuntime", "containers: [{name: server, image: busybox}]")),
		create("an InferenceService", "",
			objectOf("serving.kserve.io/v1beta1", "InferenceService", "predictor: {model: {modelFormat: {name: sklearn}}}")),
		patch("an operator's finalizer", "", ourRuntime, "{metadata: {finalizers: [example.com/hold]}}"),
		patch("an operator's lock", "", ourSettings, "{metadata: {annotations: {example.com/leader: me}}}"),
		patch("fill an empty object", "", "v1 ConfigMap empty", "{data: {a: b}}"),
		create("deny all", "", networkPolicy("policyTypes: [Ingress, Egress]")),
		create("call the tenant's own pods", "", networkPolicy("egress: [{to: [{podSelector: {}}]}]")),
		create("admit the tenant's own pods", "", networkPolicy("ingress: [{from: [{podSelector: {}}, "+
			"{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS-dev}}}]}]")),
		create("allow the tenant's own callers", "", meshPolicy("AuthorizationPolicy",
			"rules: [{from: [{source: {namespaces: [NS-dev]}}, {source: {principals: [cluster.local/ns/NS/sa/web]}}]}]")),
		create("deny in the mesh", "", meshPolicy("AuthorizationPolicy", "action: DENY, rules: [{}]")),
		create("require mTLS", "", meshPolicy("PeerAuthentication", "mtls: {mode: STRICT}")),
		create("a private ServiceEntry", "",
			objectOf("networking.istio.io/v1", "ServiceEntry", "hosts: [example.org], exportTo: ['.']")),
	}
}

// ordinaryRoutes has the shapes that the operators' sources give their routes. No operator runs here.
func ordinaryRoutes() []attempt {
	return []attempt{
		create("an Ingress", "", ingress("rules: [{host: a.b.NS.example.com}], tls: [{hosts: ['*.NS.example.com']}]")),
		create("an Ingress for a path", "", hostlessIngress("/NS/web")),
		create("KServe's Ingress", "", ingress("rules: [{host: m-NS.apps.example.com}]")),
		create("KServe's HTTPRoute", "", gatewayRoute("HTTPRoute",
			"hostnames: [m-predictor-NS.apps.example.com], "+
				"rules: [{matches: [{path: {type: RegularExpression, value: ^/.*$}}]}]")),
		create("KServe's route to a language model", "", hostlessRoute(
			"{path: {value: /NS/m/v1/completions}}, {path: {value: /publishers/NS/models/m}}, "+
				"{path: {type: Exact, value: /v1/completions}, "+
				"headers: [{name: X-Gateway-Model-Name, value: publishers/NS/models/m}]}")),
		create("KServe's VirtualService", "", virtualService("m.NS.svc.cluster.local, m.NS.example.com",
			"knative-serving/knative-local-gateway, mesh", "{authority: {regex: '^m[.]NS(:[0-9]+)?$'}}")),
		create("Seldon's VirtualService", "", virtualService("'*'", "istio-system/seldon-gateway",
			"{uri: {prefix: /seldon/NS/m/}}, "+
				"{uri: {regex: '/seldon.protos.Seldon/.*'}, headers: {seldon: {exact: m}, namespace: {exact: NS}}}")),
		create("a VirtualService for a Service", "", virtualService("web", "", "")),
		create("an HTTPRoute for a Service", "", objectOf("gateway.networking.k8s.io/v1", "HTTPRoute",
			"parentRefs: [{group: '', kind: Service, name: web}]")),
		create("a GRPCRoute", "", gatewayRoute("GRPCRoute", "hostnames: [a.NS.example.com]")),
		create("a Route", "", openShiftRoute("host: web-NS.apps.example.com")),
	}
}
