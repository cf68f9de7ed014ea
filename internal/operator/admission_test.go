package operator_test

import "testing"

const (
	widgetsWebhook = "ValidatingWebhookConfiguration widgets-a"
	injection      = "  annotations: {cert-manager.io/inject-ca-from: widgets-system/serving-cert}\nwebhooks:"
	sideEffects    = "    sideEffects: None\n"
	oneVersion     = "  names: {kind: Widget, plural: widgets}\n  versions:\n"
	conversion     = "  conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: widgets-webhook, " +
		"namespace: widgets-system}}}}\n"
	secondVersion = "    - {name: v2, served: true, storage: false}\n"
)

func TestAdmission(t *testing.T) {
	writesWebhooks := granted(
		"{apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [get, patch]}")
	withoutCertManager := "drop: [{kind: Certificate, name: serving-cert}, {kind: Issuer, name: selfsigned-issuer}], "
	runAll(t, map[string]scenario{
		"15 an operator that writes its own CA is refused": {
			more: writesWebhooks, profile: withoutCertManager,
			refusal: "ValidatingWebhookConfiguration widgets (install:91) gets its CA from the operator",
		},
		"15 unless cert-manager takes over": {
			more: writesWebhooks, profile: withoutCertManager + "webhookCertificate: {secretName: webhook-server-cert}",
			want: wants{
				"Certificate a/widgets-webhook": {"secretName:webhook-server-cert", "widgets-webhook.a.svc"},
				widgetsWebhook:                  {"inject-ca-from:a/widgets-webhook"}, "Role a/extra": nil,
			},
		},
		"15 a chart's own key is replaced by cert-manager's": {
			edits: []string{injection, "webhooks:", "    clientConfig:\n", "    clientConfig:\n      caBundle: Y2E=\n"},
			more: []string{
				object("v1", "Secret", "name: webhook-server-cert, namespace: widgets-system", "data: {tls.key: a2V5}"),
			},
			profile: withoutCertManager,
			want: wants{
				"Secret a/webhook-server-cert": nil, "Certificate a/widgets-webhook": {"secretName:webhook-server-cert"},
				"Deployment a/widgets-controller": {"secretName:webhook-server-cert"}, widgetsWebhook: {"!caBundle"},
			},
			warning: "cert-manager will put one into the Secret webhook-server-cert",
		},
		"15 the install's certificate is injected where it was not": {
			edits: []string{injection, "webhooks:"}, want: wants{widgetsWebhook: {"inject-ca-from:a/widgets-serving-cert"}},
		},
		"16 cluster-scoped kinds leave the webhook": {
			want: wants{
				widgetsWebhook: {
					"resources:[widgets],scope:Namespaced", "!widgetclasses", "name:widgets-webhook,namespace:a",
					"namespaceSelector:{matchExpressions:[{key:kubernetes.io/metadata.name,operator:In,values:[a]}]}",
				},
				"ValidatingWebhookConfiguration widgets": nil,
			},
		},
		"16 a webhook on nothing else is dropped": {
			edits: []string{"resources: [widgets, widgetclasses]", "resources: [widgetclasses]"},
			want:  wants{widgetsWebhook: nil}, reports: []string{"it checks nothing that is namespaced"},
		},
		"17 a webhook on pods keeps its selectors and spares the operator": {
			edits: []string{
				"{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [widgets, widgetclasses]}",
				`{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}`,
				sideEffects, sideEffects +
					"    objectSelector: {matchLabels: {inject: widget}}\n    namespaceSelector: {matchExpressions: [{key: skip, " +
					"operator: DoesNotExist}]}\n",
			},
			want: wants{widgetsWebhook: {
				"matchLabels:{inject:widget}", "{key:tenantset.dev/operator,operator:DoesNotExist}",
				"[{key:skip,operator:DoesNotExist},{key:kubernetes.io/metadata.name,operator:In,values:[a]}]",
			}},
		},
		"18 a selector that would skip the tenant is refused": {
			edits: []string{
				sideEffects, sideEffects +
					"    namespaceSelector: {matchExpressions: [{key: control-plane, operator: DoesNotExist}]}\n",
			},
			spec: "operators: [{name: widgets, source: install, watch: {env: W}}], tenants: [{name: a}, {name: b, " +
				"namespaceLabels: {control-plane: x}}]",
			refusal: "widgets would check nothing in b",
		},
		"19 a conversion webhook is refused": {
			edits:   []string{oneVersion, conversion + oneVersion + secondVersion},
			refusal: "CustomResourceDefinition widgets.example.com (install:6) has a conversion webhook",
		},
		"19 unless it has a shared owner": {
			edits:   []string{oneVersion, conversion + oneVersion + secondVersion},
			profile: "conversionService: {namespace: platform, name: converter, certificate: converter-cert}",
			want: wants{
				"CustomResourceDefinition widgets.example.com": {
					"name:converter,namespace:platform", "inject-ca-from:platform/converter-cert",
				},
			},
		},
		"19 which is no tenant": {
			edits:   []string{oneVersion, conversion + oneVersion + secondVersion},
			profile: "conversionService: {namespace: a, name: converter, certificate: converter-cert}",
			refusal: "conversionService.namespace",
		},
		"20 an APIService is refused": {
			more:    []string{object("apiregistration.k8s.io/v1", "APIService", "name: v1.example.org", "spec: {}")},
			refusal: "APIService v1.example.org",
		},
		"21 certificates follow the copy": {
			want: wants{
				"Certificate b/widgets-serving-cert": {
					"dnsNames:[widgets-webhook.b.svc,widgets-webhook.b.svc.cluster.local]", "!commonName:widgets-webhook",
					"name:widgets-selfsigned-issuer",
				},
				"ValidatingWebhookConfiguration widgets-b": {"inject-ca-from:b/widgets-serving-cert"},
			},
		},
		"22 no CRD points into a tenant": {
			edits: []string{oneVersion, conversion + oneVersion},
			want:  wants{"CustomResourceDefinition widgets.example.com": {"!inject-ca-from", "!conversion", "prune:disabled"}},
		},
		"23 an empty Secret stays empty": {
			more: []string{
				object("v1", "Secret", "name: filled-later, namespace: widgets-system",
					`type: kubernetes.io/tls, data: {tls.crt: ""}`),
			},
			want: wants{"Secret a/filled-later": {"!,data:", "!kubernetes.io/tls", "IfNotPresent"}},
		},
		"23 an empty one loses a type that needs keys": {
			more: []string{
				object("v1", "Secret", "name: login, namespace: widgets-system",
					`type: kubernetes.io/basic-auth, stringData: {password: ""}`),
			},
			want: wants{"Secret a/login": {"!basic-auth", "!password"}},
		},
		"23 a value that the profile brings is refused": {
			profile: "objects: [" + object("v1", "Secret", "name: token", "data: {token: eA==}") + "]",
			refusal: "Secret token holds a value",
		},
		"a misspelt webhook configuration is not shared unscoped": {
			more: []string{
				object("admissionregistration.k8s.io/v1", "ValidatingWebHookConfiguration", "name: slip", "webhooks: []"),
			},
			refusal: `did you mean "ValidatingWebhookConfiguration"`,
		},
		"a misspelt binding is not copied with its subjects": {
			more:    []string{object("rbac.authorization.k8s.io/v1", "ClustreRoleBinding", "name: slip", "subjects: []")},
			refusal: `did you mean "ClusterRoleBinding"`,
		},
		"23 a full one is refused": {
			more:    []string{object("v1", "Secret", "name: token, namespace: widgets-system", "stringData: {token: hunter2}")},
			refusal: "Secret token",
		},
	})
}
