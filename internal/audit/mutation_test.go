package audit_test

import (
	"strings"
	"testing"

	"tenantset.dev/tenantset/internal/audit"
)

const (
	seldonHook    = "ValidatingWebhookConfiguration seldon-validating-webhook-configuration-a"
	modelMeshHook = "ValidatingWebhookConfiguration modelmesh-servingruntime.serving.kserve.io-a"
	seldonPods    = "Deployment a/seldon-controller-manager"
	modelMeshPods = "Deployment a/modelmesh-controller"
	firstOfPods   = "spec template spec containers 0 "
	etcdSecret    = "Secret a/model-serving-etcd"
	etcdIdentity  = "Certificate a/model-serving-etcd"
	guard         = "ValidatingAdmissionPolicy tenantset-etcd-issuer-etcd-clients"
	guardBinding  = "ValidatingAdmissionPolicyBinding tenantset-etcd-issuer-etcd-clients"
	meshPolicy    = "AuthorizationPolicy a/tenantset"
	predictorMesh = "AuthorizationPolicy a/tenantset.pods.kserve.predictor"
	tenantPolicy  = "NetworkPolicy a/tenantset"
	accountOfA    = "{kind: ServiceAccount, name: default, namespace: a}"
	ownTLS        = `"certificate_file": "ca.crt", "client_certificate_file": "tls.crt", "client_key_file": "tls.key"`
	secondSet     = ", labels: {tenantset.dev/set: other}"
)

type mutationCase struct {
	name, want string
	mutate     mutation
}

func webhookMutations() []mutationCase {
	return []mutationCase{
		{"no selector", "error webhook-other-tenant: in b", set(seldonHook, "webhooks 0 namespaceSelector", "null")},
		{"selects a neighbour too", "error webhook-other-tenant: in c", set(seldonHook, "webhooks 0 namespaceSelector",
			"{matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [a, c]}]}")},
		{"only excludes", "error webhook-other-tenant", set(seldonHook, "webhooks 0 namespaceSelector",
			"{matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [b, c]}]}")},
		{"served by a neighbour", "error webhook-other-tenant: tenant b",
			set(seldonHook, "webhooks 0 clientConfig service namespace", "b")},
		{"editable label", "error webhook-editable-label: seldon.io/controller-id",
			set(seldonHook, "webhooks 0 namespaceSelector", "{matchLabels: {seldon.io/controller-id: a}}")},
		{"label that no namespace has", "error webhook-matches-nothing",
			set(seldonHook, "webhooks 0 namespaceSelector", "{matchLabels: {kubernetes.io/metadata.name: a, nope: x}}")},
		{"no rules", "error webhook-matches-nothing", set(seldonHook, "webhooks 0 rules", "[]")},
		{"cluster-scoped kind", "error webhook-cluster-scoped: clusterservingruntimes",
			all(set(modelMeshHook, "webhooks 0 rules 0 scope", "null"),
				set(modelMeshHook, "webhooks 0 rules 0 resources +", "clusterservingruntimes"))},
		{"wildcard rule", "error webhook-cluster-scoped", set(modelMeshHook, "webhooks 0 rules +",
			`{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}`)},
		{"kind of unknown scope", "error webhook-unjudged: widgets", set(modelMeshHook, "webhooks 0 rules +",
			"{operations: [CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [widgets]}")},
		{"confined by CEL", "error webhook-unjudged: CEL", all(set(seldonHook, "webhooks 0 namespaceSelector", "null"),
			set(seldonHook, "webhooks 0 matchConditions +", `{name: n, expression: "request.namespace.startsWith('a')"}`))},
		{"Service gone", "error webhook-service-missing", remove("Service a/seldon-webhook-service")},
		{"Service's port changed", "error webhook-service-missing: no such port",
			set("Service a/seldon-webhook-service", "spec ports 0 port", "8443")},
		{"operator gone", "error webhook-service-missing: no pod", remove(seldonPods)},
		{"self-registered", "error webhook-self-registered",
			set(seldonPods, firstOfPods+"args +", "--create-resources=true")},
		{"conversion in a tenant", "error webhook-shared-into-tenant", add(object("CustomResourceDefinition",
			"ws.example.com", "spec: {conversion: {webhook: {clientConfig: {service: {namespace: a, name: s}}}}}"))},
		{"APIService in a tenant", "error webhook-shared-into-tenant",
			add(object("APIService", "v1.example.com", "spec: {service: {namespace: a, name: s}}"))},
		{"certificate for another name", "error secret-certificate-name",
			set("Certificate a/seldon-serving-cert", "spec dnsNames", "[seldon-webhook-service.b.svc]")},
		{"neighbour's CA", "error secret-ca-injection",
			set(seldonHook, "metadata annotations cert-manager.io/inject-ca-from", "b/seldon-serving-cert")},
		{"no CA", "error secret-ca-injection", set(seldonHook, "metadata annotations", "null")},
		{"certificate not mounted", "error secret-ca-injection: do not mount",
			set("Certificate a/seldon-serving-cert", "spec secretName", "elsewhere")},
	}
}

func accessMutations() []mutationCase {
	return []mutationCase{
		{"neighbour's account", "error rbac-other-tenant: ServiceAccount b/default",
			set("RoleBinding a/seldon-manager-rolebinding", "subjects +",
				"{kind: ServiceAccount, name: default, namespace: b}")},
		{"account as a user", "error rbac-other-tenant",
			add(binding("b", "view", "{kind: User, name: 'system:serviceaccount:a:default'}"))},
		{"a namespace's accounts", "error rbac-other-tenant",
			add(binding("b", "view", "{kind: Group, name: 'system:serviceaccounts:a'}"))},
		{"all accounts", "error rbac-other-tenant: every tenant",
			set("RoleBinding a/tenantset-admin", "subjects +", "{kind: Group, name: 'system:serviceaccounts'}")},
		{"neighbour's people", "error rbac-other-tenant: Group a-team",
			add(binding("b", "edit", "{kind: Group, name: a-team}"))},
		{"everyone, everywhere", "error rbac-cluster",
			add(binding("", "view", "{kind: Group, name: 'system:authenticated'}"))},
		{"cluster-admin", "error rbac-cluster: do anything", add(binding("", "cluster-admin", accountOfA))},
		{"people over the cluster", "error rbac-cluster", add(binding("", "view", "{kind: Group, name: a-team}"))},
		{"by aggregation", "error rbac-cluster: get secrets", add(binding("", "sum", accountOfA) +
			object("ClusterRole", "sum", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: of}}]}") +
			object("ClusterRole", "part, labels: {part: of}",
				"rules: [{apiGroups: [''], resources: [secrets], verbs: [get]}]"))},
		{"admin namespace", "error rbac-outside-namespace", add(binding("tenantset-ml", "edit", accountOfA))},
		{"unknown role", "error rbac-unknown-role", add(binding("", "mystery", accountOfA))},
		{"own Namespace", "error rbac-namespace-labels",
			set("RoleBinding a/tenantset-admin", "roleRef name", "cluster-admin")},
		{"may escalate", "warning rbac-namespace-labels: may escalate", set("Role a/tenantset-admin", "rules +",
			"{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [update, escalate]}")},
		{"may bind", "warning rbac-namespace-labels: may bind", set("Role a/tenantset-admin", "rules +",
			"{apiGroups: [rbac.authorization.k8s.io], resources: ['*'], verbs: [create, bind]}")},
		{"member of two tenants", "warning rbac-shared-person",
			set("RoleBinding b/tenantset-admin", "subjects +", "{kind: Group, name: a-team}")},

		{"ModelMesh loses its scope", "error controller-cluster-scope",
			set(modelMeshPods, firstOfPods+"env 1 value", "'True'")},
		{"Seldon watches all", "error controller-watch-scope: every namespace",
			set(seldonPods, firstOfPods+"env +", "{name: WATCH_NAMESPACE, value: ''}")},
		{"Seldon watches a neighbour", "error controller-conflict: b is reconciled",
			set(seldonPods, firstOfPods+"env +", "{name: WATCH_NAMESPACE, value: b}")},
		{"no Seldon fence", "error controller-unfenced",
			set("Namespace a", "metadata labels seldon.io/controller-id", "null")},
		{"empty Seldon label", "error controller-conflict: cluster-wide",
			all(set("Namespace a", "metadata labels seldon.io/controller-id", "''"),
				add(deployment("seldon-system/central", "", "containers: [{image: 'seldonio/seldon-core-operator:1.17.1'}]")))},
		{"cluster-scope ModelMesh", "error controller-conflict",
			add(deployment("mm/central", "", "containers: [{image: kserve/modelmesh-controller}]"))},
	}
}

func etcdMutations() []mutationCase {
	connect := func(fields string) mutation { return set(etcdSecret, "stringData", connection(fields)) }
	return []mutationCase{
		{"root's password", "error etcd-root-credentials",
			connect(`"root_prefix": "tenants/a", "userid": "root", "password": "x"`)},
		{"root's certificate", "error etcd-root-credentials", set(etcdIdentity, "spec commonName", "root")},
		{"root by literalSubject", "error etcd-root-credentials", set(etcdIdentity, "spec literalSubject", "O=x,CN=root")},
		{"neighbour's user", "error etcd-shared-credentials", set(etcdIdentity, "spec commonName", "_b")},
		{"no user", "error etcd-no-credentials", connect(`"root_prefix": "tenants/a"`)},
		{"equal prefixes", "error etcd-prefix-overlap: equals", connect(`"root_prefix": "tenants/b", ` + ownTLS)},
		{"nested prefixes", "error etcd-prefix-overlap: lies inside", connect(`"root_prefix": "tenants", ` + ownTLS)},
		{"broken JSON", "error etcd-unjudged", connect(`oops`)},
		{"no guard", "error etcd-unguarded-issuer", remove(guard)},
		{"guard not bound", "error etcd-unguarded-issuer: no binding", remove(guardBinding)},
		{"guard only warns", "error etcd-unguarded-issuer", set(guardBinding, "spec validationActions", "[Warn]")},
		{"guard fails open", "error etcd-unguarded-issuer", set(guard, "spec failurePolicy", "Ignore")},
		{"guard misses updates", "error etcd-unguarded-issuer: UPDATE",
			set(guard, "spec matchConstraints resourceRules 0 operations", "[CREATE]")},
		{"guard misses requests", "error etcd-unguarded-issuer: certificaterequests",
			set(guard, "spec matchConstraints resourceRules 0 resources", "[certificates]")},
		{"guard exempts a tenant", "error etcd-unguarded-issuer: namespace b",
			set(guard, "spec matchConditions +", `{name: n, expression: "!(request.namespace in ['x', 'b'])"}`)},
		{"guard checks no name", "error etcd-unguarded-issuer: commonName",
			set(guard, "spec validations 1 expression", "'true'")},
		{"issuer at home", "error etcd-unguarded-issuer", set(etcdIdentity, "spec issuerRef kind", "Issuer")},
		{"no certificate", "error secret-missing-key: tls.key", remove(etcdIdentity)},
		{"certificate in a Secret of its own", "error secret-missing-key", set(etcdIdentity, "spec secretName", "other")},
		{"no etcd_connection", "error secret-missing-key", remove(etcdSecret)},

		{"object twice", "error collision-object", add(object("Service", "a/seldon-webhook-service", ""))},
		{"two certificates, one Secret", "error collision-secret",
			set("Certificate a/seldon-serving-cert", "spec secretName", "modelmesh-webhook-server-cert")},
		{"ExternalSecret beside the certificate", "error collision-secret",
			add(object("ExternalSecret", "a/model-serving-etcd", "spec: {}"))},
		{"two tenants, one namespace", "error collision-namespace",
			set("Role a/tenantset-viewer", "metadata labels tenantset.dev/tenant", "b")},
		{"two sets, one issuer", "error collision-issuer",
			set("Certificate b/model-serving-etcd", "metadata labels tenantset.dev/set", "other")},
		{"two sets, one Knative", "error collision-knative",
			add(allow("knative-serving/theirs"+secondSet, "{selector: {matchLabels: {app: activator}}, action: DENY}"))},
		{"cluster differs from the file", "warning collision-live",
			add(networkPolicy("a/tenantset, uid: u", "{ingress: [{}]}"))},
		{"no namespace", "warning collision-no-namespace", add(object("ConfigMap", "lost", ""))},
	}
}

func trafficMutations() []mutationCase {
	const noSidecar = "sidecar.istio.io/inject: 'false'"
	openNetwork := add(networkPolicy("a/extra", "{podSelector: {matchLabels: {app: web}}, ingress: [{}]}"))
	return []mutationCase{
		{"neighbour's namespace", "error mesh-other-tenant: a pod in c",
			set(meshPolicy, "spec rules 0 from 0 source namespaces +", "c")},
		{"every namespace", "error mesh-other-tenant", set(meshPolicy, "spec rules 0 from 0 source namespaces", "['*']")},
		{"neighbour's principal", "error mesh-other-tenant: ServiceAccount x",
			set(predictorMesh, "spec rules 0 from 0 source principals +", "cluster.local/ns/b/sa/x")},
		{"principal of any namespace", "error mesh-other-tenant: ServiceAccount activator",
			set(predictorMesh, "spec rules 0 from 0 source principals +", "'*/sa/activator'")},
		{"negated source", "error mesh-other-tenant: a pod in c",
			set(meshPolicy, "spec rules 0 from 0 source", "{notNamespaces: [b]}")},
		{"emptied source", "error mesh-anonymous", set(meshPolicy, "spec rules 0 from 0 source namespaces", "[]")},
		{"source dropped", "error mesh-anonymous: GET :9090/metrics", set(predictorMesh, "spec rules 1 from", "null")},
		{"open path", "error mesh-anonymous: /metrics",
			set(meshPolicy, "spec rules +", "{to: [{operation: {paths: [/metrics]}}]}")},
		{"allow-all for the mesh", "error mesh-anonymous", add(allow("istio-system/all", "{rules: [{}]}"))},
		{"no mesh policy", "error mesh-no-policy", remove(meshPolicy)},
		{"mesh policy in dry run", "error mesh-no-policy",
			set(meshPolicy, "metadata annotations istio.io/dry-run", "'true'")},
		{"no injection", "error mesh-no-sidecar", set("Namespace a", "metadata labels istio-injection", "null")},
		{"pod opts out", "error mesh-no-sidecar", all(openNetwork, add(deployment("a/web", "app: web, "+noSidecar, "")))},
		{"ambient", "error mesh-unjudged: ambient", set("Namespace a", "metadata labels",
			"{istio.io/dataplane-mode: ambient, tenantset.dev/set: ml, tenantset.dev/tenant: a, seldon.io/controller-id: a}")},
		{"CUSTOM", "warning mesh-unjudged", add(allow("a/custom", "{action: CUSTOM, provider: {name: x}, rules: [{}]}"))},
		{"no route on the activator", "error mesh-deputy: a pod in c",
			remove("AuthorizationPolicy knative-serving/tenantset.activator.c")},
		{"activator checks no host", "error mesh-deputy: for Host model.a",
			set("AuthorizationPolicy knative-serving/tenantset.activator.c", "spec rules 1 to 0 operation notHosts +",
				"'*.local'")},
		{"activator takes plaintext", "error mesh-deputy: the activator",
			remove("AuthorizationPolicy knative-serving/tenantset.activator")},
		{"local gateway unguarded", "error mesh-deputy: the local gateway",
			remove("NetworkPolicy istio-system/tenantset.local-gateway")},
		{"local gateway admits a tenant", "error mesh-deputy: a pod in c",
			set("NetworkPolicy istio-system/tenantset.local-gateway", "spec ingress 0 from +",
				"{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: c}}}")},

		{"no network fence", "error network-unfenced", remove(tenantPolicy)},
		{"network fence for egress only", "error network-unfenced", set(tenantPolicy, "spec policyTypes", "[Egress]")},
		{"network fence for some pods", "error network-unfenced",
			set(tenantPolicy, "spec podSelector", "{matchLabels: {app: x}}")},
		{"every namespace on the network", "error network-other-tenant",
			set(tenantPolicy, "spec ingress 0 from 0 namespaceSelector", "{}")},
		{"the set's label", "error network-other-tenant",
			set(tenantPolicy, "spec ingress 0 from 0 namespaceSelector", "{matchLabels: {tenantset.dev/set: ml}}")},
		{"a pod's label in any namespace", "error network-other-tenant",
			set(tenantPolicy, "spec ingress 0 from +", "{namespaceSelector: {}, podSelector: {matchLabels: {trusted: 'yes'}}}")},
		{"every address", "error network-other-tenant",
			set(tenantPolicy, "spec ingress 0 from +", "{ipBlock: {cidr: 0.0.0.0/0}}")},
		{"private addresses", "error network-unjudged",
			set(tenantPolicy, "spec ingress 0 from +", "{ipBlock: {cidr: 10.1.0.0/16}}")},
		{"all of the operator's ports", "error network-other-tenant: :8080",
			set("NetworkPolicy a/tenantset.webhook.seldon-controller-manager", "spec ingress 0 ports", "null")},
		{"upstream's open gRPC port", "error network-other-tenant: :8033", add(networkPolicy("a/runtimes",
			"{podSelector: {matchLabels: {modelmesh-service: modelmesh-serving}}, ingress: [{ports: [{port: 8033}]}]}"))},
		{"UDP past the sidecar", "error network-other-tenant: UDP", add(networkPolicy("a/udp",
			"{podSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: 53, protocol: UDP}]}]}"))},
		{"the cluster's own policy undone", "warning network-reopened: knative-serving/own",
			add(networkPolicy("knative-serving/own", "{ingress: [{from: [{podSelector: {}}]}]}"))},
		{"host network", "error network-host", set(seldonPods, "spec template spec hostNetwork", "true")},
	}
}

func TestEachMutationIsCaughtByItsRule(t *testing.T) {
	fleet := isolatedFleet(t)
	if report := run(t, parse(t, fleet)); len(report.Errors()) > 0 {
		t.Fatalf("the fleet is not isolated to begin with:\n%s", textOf(report))
	}
	// Other tests produce these, which no breakage does.
	covered := map[string]bool{
		"mesh-deputy-best-effort": true, "mesh-knative-setting": true, "mesh-intended": true, "network-intended": true,
	}
	for _, group := range [][]mutationCase{
		webhookMutations(), accessMutations(), etcdMutations(), trafficMutations(), egressMutations(), podMutations(),
		routeMutations(), guardrailMutations(),
	} {
		for _, test := range group {
			covered[strings.TrimSuffix(strings.Fields(test.want)[1], ":")] = true
			t.Run(test.name, func(t *testing.T) {
				report := run(t, test.mutate(t, parse(t, fleet)))
				expect(t, report, test.want)
				for _, finding := range report.Findings {
					if finding.File == "" || finding.Line == 0 || finding.Remedy == "" || strings.Contains(finding.Message, "%!") {
						t.Errorf("a finding is incomplete: %+v", finding)
					}
				}
			})
		}
	}
	for _, rule := range audit.Rules() {
		if !covered[rule.ID] {
			t.Errorf("no mutation tests %s", rule.ID)
		}
	}
}
