package audit_test

import (
	"io"
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit"
	"tenantset.dev/tenantset/internal/audit/format"
	"tenantset.dev/tenantset/internal/manifest"
)

func meshed(namespace string) string {
	return object("Namespace", namespace+", labels: {istio-injection: enabled}", "") +
		allow(namespace+"/own", "{rules: [{from: [{source: {namespaces: ["+namespace+"]}}]}]}") +
		deployment(namespace+"/model", "component: predictor", "containers: [{name: m, ports: [{containerPort: 9000}]}]")
}

func isolated(namespace string) string {
	return object("Namespace", namespace, "") + networkPolicy(namespace+"/own",
		"{ingress: [{from: [{podSelector: {}}]}]}") + deployment(namespace+"/web", "app: web", "")
}

var (
	// networkPair relies on NetworkPolicy alone, and meshedPair on Istio alone.
	networkPair = isolated("a") + isolated("b")
	meshedPair  = meshed("a") + meshed("b")

	knativeModel = allow("a/model",
		`{selector: {matchLabels: {component: predictor}}, rules: [{to: [{operation: {ports: ["8012"]}}],
		from: [{source: {principals: [cluster.local/ns/knative-serving/sa/activator]}}]}]}`) +
		object("ConfigMap", "knative-serving/config-network", "data: {mesh-compatibility-mode: enabled}")
	platformOnly = onActivator(`{from: [{source: {notNamespaces: [knative-serving, istio-system]}}]}`)
)

func onActivator(rule string) string {
	return allow("knative-serving/guard", "{selector: {matchLabels: {app: activator}}, action: DENY, rules: ["+rule+"]}")
}

// operator writes a cluster-wide controller of custom resources.
func operator(name, image string) string {
	role := "widgets-" + strings.ReplaceAll(name, "/", "-")
	return deployment(name, "", "containers: [{image: '"+image+"'}]") +
		object("ClusterRole", role, "rules: [{apiGroups: [example.com], resources: [widgets], verbs: [update]}]") +
		object("ClusterRoleBinding", role,
			"roleRef: {kind: ClusterRole, name: "+role+"}, subjects: [{kind: ServiceAccount, name: default, namespace: ops}]")
}

func login(namespace, fields string) string {
	return object("Secret", namespace+"/model-serving-etcd", "stringData: "+connection(fields))
}

func fetchedLogin(namespace, key string) string {
	return object("ExternalSecret", namespace+"/model-serving-etcd",
		`spec: {secretStoreRef: {kind: ClusterSecretStore, name: s},
		data: [{secretKey: pw, remoteRef: {key: `+key+`}}], target: {template: {data: `+
			connection(`"root_prefix": "`+namespace+`", "userid": "`+namespace+`", "password": {{ .pw | toJson }}`)+`}}}`)
}

func sealed(namespace, encrypted, template string) string {
	return object("SealedSecret", namespace+"/model-serving-etcd",
		"spec: {encryptedData: {"+encrypted+"}, template: {"+template+"}}")
}

func sealedLogin(namespace, encrypted, fields string) string {
	return sealed(namespace, encrypted,
		"data: "+connection(`"root_prefix": "`+namespace+`", "password": "{{ index . "pw" }}", `+fields))
}

// TestOtherPeoplesClusters wants exactly the rules given, with "|" between them, or with "" no finding at all.
func TestOtherPeoplesClusters(t *testing.T) {
	const gateway = "cluster.local/ns/istio-system/sa/istio-ingressgateway-service-account"
	byGateway := allow("a/in",
		`{rules: [{from: [{source: {principals: [`+gateway+`]}}], to: [{operation: {ports: ["8012"]}}]}]}`)
	staff := func(namespace string) string { return binding(namespace, "view", "{kind: Group, name: sre}") }
	denyBut := func(port string) string {
		return allow("a/d",
			"{action: DENY, rules: [{from: [{source: {notNamespaces: [a]}}], to: [{operation: {notPorts: ['"+port+"']}}]}]}")
	}
	admits := func(source, port string) string {
		return meshedPair +
			object("ConfigMap", "knative-serving/config-network", "data: {mesh-compatibility-mode: enabled}") +
			allow("a/in", "{rules: [{from: [{source: {"+source+"}}], to: [{operation: {ports: ['"+port+"']}}]}]}")
	}
	const byOddName, byLocalGateway = "principals: [cluster.local/ns/knative-serving/sa/buffer]", "principals: " +
		"[cluster.local/ns/istio-system/sa/knative-local-gateway]"
	onGateway := func(rule string) string {
		return allow("istio-system/g", "{selector: {matchLabels: {app: my-local-gateway}}, rules: ["+rule+"]}")
	}
	replica := func(name string) string {
		return object("Pod", "ops/"+name+", ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: seldon-"+name+
			"}]", "spec: {containers: [{image: seldon-core-operator}]}")
	}
	strict := object("PeerAuthentication", "istio-system/default", "spec: {mtls: {mode: STRICT}}")
	const patched = "annotations: {sealedsecrets.bitnami.com/patch: 'true'}"
	certificate := object("Certificate", "a/c", "spec: {secretName: model-serving-etcd}")
	team := func(namespace, name string) string {
		return object("Namespace", namespace+", labels: {team: "+name+"}", "") + networkPolicy(namespace+"/own", "{}")
	}
	var many, elsewhere strings.Builder
	for _, digit := range "0123456789" {
		many.WriteString(meshed("a" + string(digit)))
		elsewhere.WriteString("corp.example/ns/a" + string(digit) + "/sa/x, ")
	}
	for name, test := range map[string]struct{ objects, want string }{
		"all of many but some": {meshedPair + many.String() + allow("b/p",
			"{rules: [{from: [{source: {namespaces: [a*], notNamespaces: [a0, a1, a2, a3, a4, a5, a6, a7, a8]}}]}]}") +
			allow("b/d", "{action: DENY, rules: [{from: [{source: {namespaces: [a]}}]}]}"),
			"error mesh-other-tenant: a pod in a9"},
		"one of many in this mesh": {meshedPair + many.String() +
			object("ConfigMap", "istio-system/istio", "data: {mesh: 'trustDomain: cluster.local'}") +
			allow("a/p", "{rules: [{from: [{source: {principals: ["+elsewhere.String()+"cluster.local/ns/b/sa/x]}}]}]}"),
			"error mesh-other-tenant: a pod in b"},
		"any account but the default": {meshedPair +
			allow("a/p", "{rules: [{from: [{source: {namespaces: [b], notPrincipals: [cluster.local/ns/b/sa/default]}}]}]}"),
			"error mesh-other-tenant: ServiceAccount any-other"},
		"all but the present tenants": {meshedPair + strict + allow("a/p",
			"{rules: [{from: [{source: {notNamespaces: [b]}}]}]}"), "error mesh-other-tenant: a pod in a new namespace"},
		"the same, without mTLS": {meshedPair + allow("a/p", "{rules: [{from: [{source: {notNamespaces: [b]}}]}]}"),
			"error mesh-anonymous: a pod in b"},
		"all but their accounts": {meshedPair + strict +
			allow("a/p", "{rules: [{from: [{source: {notPrincipals: [cluster.local/ns/b/*]}}]}]}"),
			"error mesh-other-tenant: a new namespace"},
		"a DENY for the present ones": {meshedPair + strict +
			allow("a/p", "{rules: [{from: [{source: {principals: ['*']}}]}]}") + allow("a/d",
			"{action: DENY, rules: [{from: [{source: {namespaces: [b]}}]}]}"), "error mesh-other-tenant: a new namespace"},
		"a pattern but for them": {meshedPair + meshed("a-b") +
			allow("b/p", "{rules: [{from: [{source: {namespaces: [a-*], notNamespaces: [a-b]}}]}]}"),
			"error mesh-other-tenant: such as a-new"},
		"a pattern of one's own": {meshedPair + allow("b/p", "{rules: [{from: [{source: {namespaces: [b*]}}]}]}"),
			"warning mesh-other-tenant: such as bnew"},
		"a pattern of accounts": {meshedPair + allow("a/p",
			"{rules: [{from: [{source: {principals: ['*-runner']}}]}]}"), "error mesh-other-tenant: ServiceAccount any-runner"},
		"accounts but one": {meshedPair +
			allow("a/p",
				"{rules: [{from: [{source: {principals: [cluster.local/ns/b/sa/web*], "+
					"notPrincipals: [cluster.local/ns/b/sa/web]}}]}]}"), "error mesh-other-tenant: ServiceAccount webany"},
		"accounts but d*": {meshedPair +
			allow("a/p", "{rules: [{from: [{source: {namespaces: [b], notPrincipals: [cluster.local/ns/b/sa/d*]}}]}]}"),
			"error mesh-other-tenant: ServiceAccount any-other"},
		"all paths but /a*": {meshedPair + allow("a/p", "{rules: [{to: [{operation: {notPaths: [/, /a*]}}]}]}"),
			"error mesh-anonymous: :8888/z"},
		"a prefix but a part of it": {meshedPair +
			allow("a/p", "{rules: [{to: [{operation: {paths: [/v1/*], notPaths: [/v1/a*]}}]}]}"), "error mesh-anonymous: /v1/z"},
		"all hosts but a domain": {meshedPair +
			allow("a/p", "{rules: [{to: [{operation: {notHosts: ['*.example']}}]}]}"), "error mesh-anonymous: Host z"},
		"the platform's pattern": {meshedPair + allow("b/p", "{rules: [{from: [{source: {namespaces: [ops-*]}}]}]}"),
			""},
		"the network for all but them": {networkPair +
			networkPolicy("a/p",
				"{ingress: [{from: [{namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, "+
					"values: [b, istio-system, knative-serving]}]}}]}]}"), "error network-other-tenant: a new namespace"},
		"all that are no team's": {team("a", "red") + team("b", "blue") + networkPolicy("a/p",
			"{ingress: [{from: [{namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}]}]}"), ""},
		"all teams but the present": {team("a", "red") + team("b", "blue") +
			networkPolicy("a/p",
				"{ingress: [{from: [{namespaceSelector: {matchExpressions: [{key: team, operator: Exists}, {key: team, "+
					"operator: NotIn, values: [blue]}]}}]}]}"), "error network-other-tenant: a new namespace"},
		"the first one's labels unknown": {networkPolicy("a/own", "{}") + team("b", "red") + team("c", "blue") +
			networkPolicy("b/p",
				"{ingress: [{from: [{namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}]}]}"),
			"warning network-unjudged: a pod in a"},
		"a label of one's own": {isolated("b") + object("Namespace", "a, labels: {example.com/team: red}", "") +
			networkPolicy("a/own", "{ingress: [{from: [{namespaceSelector: {matchLabels: {example.com/team: red}}}]}]}"), ""},
		"an activator for all but them": {meshedPair + knativeModel +
			onActivator("{from: [{source: {namespaces: [a, b]}}, {source: {notPrincipals: ['*']}}]}"),
			"error mesh-deputy: a new namespace"},
		"one caller's labels unknown": {networkPair + networkPolicy("c/own", "{}") + networkPolicy("a/p",
			"{ingress: [{from: [{namespaceSelector: {matchLabels: {role: ops}}}]}]}"), "warning network-unjudged: a pod in c"},
		"network alone": {networkPair, ""},
		"mesh alone":    {meshedPair, ""},
		"DENY alone": {meshed("b") + object("Namespace", "a, labels: {istio.io/rev: x}", "") +
			allow("a/d", "{action: DENY, rules: [{from: [{source: {notNamespaces: [a]}}]}]}"), ""},
		"platform's callers": {networkPair + networkPolicy("a/p",
			"{ingress: [{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]}]}"), ""},
		"public addresses": {networkPair +
			networkPolicy("a/p", "{ingress: [{from: [{ipBlock: {cidr: 203.0.113.0/24}}]}]}"), ""},
		"a few addresses": {networkPair +
			networkPolicy("a/p", "{ingress: [{from: [{ipBlock: {cidr: 10.0.3.0/24}}]}]}"), "warning network-unjudged"},
		"all private ones": {networkPair +
			networkPolicy("a/p", "{ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}"), "error network-unjudged"},
		"a plugin's policy": {networkPair + object("CiliumNetworkPolicy", "a/c", ""), "warning network-unjudged"},
		"only Namespaces": {object("Namespace", "a", "") + object("Namespace", "b", ""),
			"warning network-unfenced"},
		"a pod and no policy": {isolated("b") + deployment("a/web", "", ""), "error network-unfenced"},
		"prefix of a name": {meshedPair + meshed("a-b") +
			allow("a/p", "{rules: [{from: [{source: {namespaces: [a*]}}]}]}"), "error mesh-other-tenant: a pod in a-b"},
		"some trust domain": {meshedPair +
			allow("a/p", "{rules: [{from: [{source: {principals: [corp.example/ns/b/sa/x]}}]}]}"), "error mesh-other-tenant"},
		"another mesh's": {meshedPair +
			allow("a/p", "{rules: [{from: [{source: {principals: [corp.example/ns/b/sa/x]}}]}]}") +
			object("ConfigMap", "istio-system/istio", "data: {mesh: 'trustDomain: cluster.local'}"), ""},
		"a header as the key": {meshedPair + allow("a/p",
			"{rules: [{when: [{key: 'request.headers[x-key]', values: [hunter2]}]}]}"), "error mesh-anonymous: x-key"},
		"mesh-wide, for models": {meshedPair + allow("istio-system/p",
			"{selector: {matchLabels: {component: transformer}}, rules: [{}]}"), "error mesh-anonymous: component=transformer"},
		"mesh-wide, for a gateway": {meshedPair +
			allow("istio-system/p", "{selector: {matchLabels: {istio: ingressgateway}}, rules: [{}]}"), ""},
		"any token": {meshedPair + allow("a/p", "{rules: [{from: [{source: {requestPrincipals: ['*']}}]}]}"),
			"error mesh-anonymous: token"},
		"some tokens": {meshedPair +
			allow("a/p", "{rules: [{from: [{source: {requestPrincipals: ['idp/*']}}]}]}"), "error mesh-unjudged"},
		"DENY by host": {meshedPair + allow("a/p", "{rules: [{}]}") +
			allow("a/d", "{action: DENY, rules: [{to: [{operation: {hosts: [m.a]}}]}]}"), "error mesh-anonymous"},
		"DENY but for a port": {meshedPair + allow("a/p", "{rules: [{}]}") + denyBut("9443"),
			"warning mesh-anonymous: :9443"},
		"DENY but for the model's": {meshedPair + allow("a/p", "{rules: [{}]}") + denyBut("9000"),
			"error mesh-anonymous: :9000"},
		"CUSTOM decides": {meshedPair + allow("a/p", "{rules: [{}]}") +
			allow("a/c", "{action: CUSTOM, provider: {name: p}, rules: [{}]}"), "error mesh-unjudged: external service"},
		"waypoint": {meshedPair + allow("a/w", "{targetRefs: [{kind: Service, name: s}]}"),
			"warning mesh-unjudged"},
		"no Namespace": {meshed("b") + allow("a/own", "{}"), "warning mesh-unjudged: lacks the Namespace"},
		"a model without a sidecar": {meshedPair +
			object("InferenceService", "a/m, annotations: {sidecar.istio.io/inject: 'false'}", "spec: {predictor: {}}"),
			"error mesh-no-sidecar: InferenceService a/m|error network-unfenced"},
		"a model with one":  {meshedPair + object("InferenceService", "a/m", "spec: {predictor: {}}"), ""},
		"policy for nobody": {networkPair + allow("a/own", "{}"), "warning mesh-no-sidecar"},
		"ingress gateway":   {meshedPair + allow("a/in", `{rules: [{from: [{source: {principals: [`+gateway+`]}}]}]}`), ""},
		"open activator":    {meshedPair + knativeModel, "error mesh-deputy: the activator"},
		"closed activator":  {meshedPair + knativeModel + platformOnly, ""},
		"header check alone": {meshedPair + knativeModel +
			onActivator("{when: [{key: 'request.headers[Knative-Serving-Namespace]', values: [a]}]}"),
			"error mesh-deputy: for Host"},
		"host check alone": {meshedPair + knativeModel + onActivator("{to: [{operation: {notHosts: ['*.b']}}]}"),
			"error mesh-deputy: with the header"},
		"pruned egress": {meshedPair + knativeModel + platformOnly + object("Sidecar", "istio-system/default",
			"spec: {egress: [{hosts: [./*]}]}"), "warning mesh-knative-setting: Sidecar"},
		"open local gateway": {meshedPair + byGateway, "error mesh-deputy: the local gateway"},
		"closed gateway": {meshedPair + byGateway + networkPolicy("istio-system/g",
			"{podSelector: {matchLabels: {istio: ingressgateway}}, ingress: [{ports: [{port: 8443}]}]}"), ""},
		"an activator by its image": {admits(byOddName, "8012") + deployment("knative-serving/buffer", "",
			"serviceAccountName: buffer, containers: [{image: knative.dev/serving/cmd/activator}]"),
			"error mesh-deputy: the activator"},
		"perhaps an activator":   {admits(byOddName, "8012"), "warning mesh-unjudged: knative-serving/buffer"},
		"an activator by a star": {admits("namespaces: [knative-*]", "8012"), "error mesh-deputy: the activator"},
		"an activator by a label": {networkPair + object("Namespace", "knative-serving, labels: {role: serving}", "") +
			networkPolicy("a/p", "{ingress: [{from: [{namespaceSelector: {matchLabels: {role: serving}}}]}]}"),
			"error mesh-deputy: the activator"},
		"a gateway to a plain model": {admits(byLocalGateway, "9000"), "error mesh-deputy: the local gateway"},
		"that gateway closed": {admits(byLocalGateway, "9000") +
			onGateway("{from: [{source: {namespaces: [ops]}}]}"), ""},
		"that gateway for one host": {admits(byLocalGateway, "9000") +
			onGateway("{from: [{source: {namespaces: [b]}}], to: [{operation: {hosts: [iris.a]}}]}"),
			"error mesh-deputy: for Host iris.a"},
		"that gateway for one account": {admits(byLocalGateway, "9000") +
			onGateway("{from: [{source: {principals: [cluster.local/ns/b/sa/x]}}]}"), "error mesh-deputy: a pod in b"},
		"an activator behind addresses": {meshedPair + knativeModel + networkPolicy("knative-serving/p",
			"{ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}"), "warning mesh-unjudged: perhaps"},
		"said to be meant": {meshedPair + allow("a/in, annotations: {tenantset.dev/intended: public}",
			`{rules: [{from: [{source: {principals: [`+gateway+`]}}]}]}`),
			"warning mesh-intended"},

		"a dump that agrees": {networkPair + networkPolicy("a/own, uid: x", "{ingress: [{from: [{podSelector: {}}]}]}"),
			""},
		"a dump that has drifted": {networkPair +
			networkPolicy("a/own, uid: x", "{ingress: [{from: [{podSelector: {}, namespaceSelector: {}}]}]}"),
			"error network-other-tenant: until the files are applied"},

		"discovery for all": {networkPair + binding("", "system:discovery", "{kind: Group, name: 'system:authenticated'}"),
			""},
		"platform's account": {networkPair + binding("a", "admin", "{kind: ServiceAccount, name: argo, namespace: argocd}") +
			binding("", "cluster-admin", "{kind: Group, name: ops}"), ""},
		"staff":           {networkPair + isolated("c") + staff("a") + staff("b") + staff("c"), "warning rbac-shared-person"},
		"not quite staff": {networkPair + isolated("c") + staff("a") + staff("b"), "error rbac-other-tenant"},

		"two programs, one name": {networkPair + operator("ops/one", "example.com/one/controller:1") +
			operator("ops/two", "example.com/two/controller:1"), ""},
		"no roles": {networkPair + deployment("ops/one", "", "containers: [{image: widget-operator}]") +
			deployment("a/own", "", "containers: [{image: widget-operator, args: [--watch-namespace=a]}]"),
			"error controller-conflict: a is reconciled"},
		"no roles and no setting": {networkPair + deployment("ops/one", "", "containers: [{image: ingress-controller}]") +
			deployment("ops/two", "", "containers: [{image: ingress-controller}]") +
			deployment("a/own", "", "containers: [{image: ingress-controller}]"), ""},
		"two replicas in a dump": {object("Namespace", "a", "") + networkPolicy("a/own", "{}") + replica("one") +
			replica("two"), ""},
		"one program twice": {networkPair + operator("ops/one", "example.com/widget-operator:1") +
			operator("ops/two", "mirror/widget-operator:2"), "warning controller-conflict"},
		"beside a tenant's": {networkPair + operator("ops/one", "widget-operator") +
			deployment("a/own", "", "containers: [{image: widget-operator, args: [--watch-namespace, a]}]") +
			binding("a", "widgets-ops-one", accountOfA), "error controller-conflict: a is reconciled"},

		"similar prefixes": {networkPair + login("a", `"root_prefix": "team-1", "userid": "a", "password": "x"`) +
			login("b", `"root_prefix": "team-10", "userid": "b", "password": "z"`), ""},
		"one user": {networkPair + login("a", `"root_prefix": "a", "userid": "mm", "password": "hunter2"`) +
			login("b", `"root_prefix": "b", "userid": "mm", "password": "hunter2"`), "error etcd-shared-credentials"},
		"key in a key's place": {networkPair + login("a", `"userid": "a", "password": "x", "client_key_file": "hunter2"`),
			"error secret-missing-key"},
		"a certificate alone": {networkPair +
			object("Certificate", "a/c", "spec: {secretName: model-serving-etcd, issuerRef: {kind: ClusterIssuer, name: ca}}"),
			"error etcd-unguarded-issuer"},
		"an issuer alone": {networkPair + object("ClusterIssuer", "etcd", "spec: {ca: {secretName: ca}}"),
			"warning etcd-unguarded-issuer"},
		"one etcd under an alias": {networkPair +
			object("Service", "a/etcd", "spec: {type: ExternalName, externalName: etcd-1.etcd.svc}") +
			strings.Replace(login("a", `"userid": "root", "password": "x"`), "etcd-1.etcd.svc.cluster.local", "etcd", 1),
			"error etcd-root-credentials"},
		"sealed apart": {networkPair + sealedLogin("a", "pw: AgA", `"userid": "a"`) +
			sealedLogin("b", "pw: AgB", `"userid": "b"`), ""},
		"one sealed password": {networkPair + sealedLogin("a", "pw: hunter2", `"userid": "a"`) +
			sealedLogin("b", "pw: hunter2", `"userid": "b"`), "error etcd-shared-credentials: password"},
		"root's sealed password": {networkPair + sealedLogin("a", "pw: AgA", `"userid": "root"`),
			"error etcd-root-credentials"},
		"a sealed CA": {networkPair +
			sealedLogin("a", "pw: AgA, ca.crt: AgB", `"userid": "a", "certificate_file": "ca.crt"`), ""},
		"a CA that is not sealed": {networkPair + sealedLogin("a", "pw: AgA", `"userid": "a", "certificate_file": "ca.crt"`),
			"error secret-missing-key: ca.crt"},
		"a sealed connection": {networkPair + sealed("a", "etcd_connection: AgA", ""), "warning etcd-unjudged"},
		"a sealed connection twice": {networkPair + sealed("ops", "etcd_connection: hunter2", "") +
			sealed("a", "etcd_connection: hunter2", ""),
			"error etcd-shared-credentials: a/model-serving-etcd has the same|warning etcd-unjudged"},
		"sealed and issued": {networkPair + sealed("a", "x: AgA", "") + certificate,
			"error collision-secret: SealedSecret"},
		"sealed and fetched": {networkPair + sealed("a", "x: AgA", "metadata: {"+patched+"}") +
			object("ExternalSecret", "a/model-serving-etcd", "spec: {}"), "error collision-secret"},
		"sealed and declared": {networkPair + sealed("a", "x: AgA", "") + object("Secret", "a/model-serving-etcd", ""),
			"error collision-secret"},
		"sealed and dumped": {networkPair + sealed("a", "x: AgA", "") +
			object("Secret", "a/model-serving-etcd, uid: u", "data: {x: eA==}"), ""},
		"sealed as a patch": {networkPair + sealed("a", "x: AgA", "") + certificate +
			object("Secret", "a/model-serving-etcd, "+patched, "stringData: {z: z}"), ""},
		"a patch of the same key": {networkPair + sealed("a", "ca.crt: AgA", "metadata: {"+patched+"}") + certificate,
			"error collision-secret"},
		"fetched apart": {networkPair + fetchedLogin("a", "a") + fetchedLogin("b", "b"), ""},
		"fetched together": {networkPair + fetchedLogin("a", "k") + fetchedLogin("b", "k"),
			"error etcd-shared-credentials"},
		"an etcd each": {networkPair + strings.ReplaceAll(login("a", `"userid": "root", "password": "x"`)+
			login("b", `"userid": "root", "password": "x"`), "etcd-1.etcd.svc.cluster.local", "etcd"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			report := apartFromGuardrails(run(t, parse(t, test.objects), "[abc]", "a*"))
			if test.want != "" {
				expect(t, report, strings.Split(test.want, "|")...)
			}
			for _, finding := range report.Findings {
				if !strings.Contains(test.want, finding.Rule) || strings.Contains(finding.Message, "hunter2") {
					t.Errorf("unwanted: %s %s: %s", finding.Severity, finding.Rule, finding.Message)
				}
			}
		})
	}
}

func TestLabelsMarkTenants(t *testing.T) {
	namespace := func(name, label string) string { return object("Namespace", name+", labels: {"+label+"}", "") }
	report := run(t, parse(t,
		namespace("oil-1", "capsule.clastix.io/tenant: oil")+namespace("oil-2", "capsule.clastix.io/tenant: oil")+
			namespace("kf", "app.kubernetes.io/part-of: kubeflow-profile")+namespace("ours", "tenantset.dev/tenant: t")+
			namespace("platform", "")+
			binding("oil-1", "view", "{kind: ServiceAccount, name: x, namespace: oil-2}")))
	if report.Tenants != 3 || len(report.Errors()) > 0 {
		t.Errorf("want 3 tenants, of which one trusts its own second namespace:\n%s", textOf(report))
	}
}

func TestInputWithoutTenantsSuggestsWherePeopleWork(t *testing.T) {
	documents, err := manifest.Parse("input.yaml", []byte(
		binding("maps", "edit", "{kind: User, name: ana}")+binding("ads", "admin", "{kind: Group, name: ads}")+
			binding("read", "view", "{kind: Group, name: ads}")+binding("robot", "admin", "{kind: ServiceAccount, name: a}")+
			binding("kube-system", "admin", "{kind: Group, name: platform}")+
			binding("system", "admin", "{kind: Group, name: 'system:serviceaccounts:ci'}")))
	if err != nil {
		t.Fatal(err)
	}
	_, alone := audit.Run(documents, audit.Options{})
	report, _ := audit.Run(documents, audit.Options{OneOfSeveral: true})
	_, joined := audit.JoinClusters(map[string]audit.Report{"dev": report, "prod": report})
	for _, err := range []error{alone, joined} {
		if err == nil || !strings.HasSuffix(err.Error(), "use --tenants ads,maps") {
			t.Errorf("want ads and maps suggested, got %v", err)
		}
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for objects, want := range map[string]string{
		object("ConfigMap", "x/y", ""):                                                "no tenant found",
		networkPair + object("NAMESPACE", "c", ""):                                    "correct apiVersion and kind",
		networkPair + "---\n{apiVersion: v1, kind: RoleBinding, metadata: {name: r}}": "correct apiVersion and kind",
		networkPair + "---\njust words":                                               "not a Kubernetes object",
		networkPair + "---\n{kind: Role, metadata: {name: r}}":                        "lacks apiVersion",
		networkPair + object("Role", "a/r", "Rules: []"):                              "wrong case",
		networkPair + object("Role", "a/r", "rules: all"):                             "wrong type",
		networkPair + object("Role", "a/r", "kind: ConfigMap"):                        "twice",
		networkPair + binding("a", "view", "{kind: Robot}"):                           "unknown kind",
		networkPair + object("ValidatingWebhookConfiguration", "w", "webhooks: {}"):   "not a list",
	} {
		if _, err := audit.Run(parse(t, objects), audit.Options{Tenants: []string{"a"}}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzAudit requires an answer or a refusal for any text, and the same one twice.
func FuzzAudit(f *testing.F) {
	f.Add(networkPair + binding("", "view", accountOfA) + login("a", `"userid": "root"`) + fetchedLogin("b", "k"))
	f.Add(meshedPair + knativeModel + platformOnly +
		networkPolicy("a/p", "{ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: web}]}]}"))
	f.Add(networkPair + object("Service", "a/s", "spec: {selector: {app: web}, ports: [{port: 443}]}") +
		object("MutatingWebhookConfiguration", "w",
			"webhooks: [{clientConfig: {service: {namespace: a, name: s}}, rules: [{operations: ['*'], apiGroups: ['*'], "+
				"apiVersions: [v1], resources: ['*/*']}]}]"))
	f.Fuzz(func(t *testing.T, text string) {
		documents, err := manifest.Parse("in.yaml", []byte(text))
		if err != nil {
			return
		}
		options := audit.Options{Tenants: []string{"a", "b"}}
		report, err := audit.Run(documents, options)
		again, errAgain := audit.Run(documents, options)
		if (err == nil) != (errAgain == nil) || textOf(report) != textOf(again) {
			t.Errorf("two runs differ:\n%s\n%s", textOf(report), textOf(again))
		}
		if err := format.SARIF(io.Discard, report); err != nil {
			t.Error(err)
		}
	})
}
