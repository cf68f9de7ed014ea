package operator_test

import "testing"

// The numbers in the names of scenarios are those of the hard cases in docs/concepts/operators-engine.md.

func TestRBAC(t *testing.T) {
	runAll(t, map[string]scenario{
		"1 a mixed rule is split, and subresources follow their parent": {
			more: granted(`{apiGroups: [""], resources: [services, services/status, nodes/status], verbs: [get]}`),
			want: wants{
				"Role a/widgets-manager": {
					"resources:[widgets,widgets/status]", "resources:[pods]", "!widgetclasses", "!nodes",
				},
				"Role b/extra":                       {"resources:[services,services/status]", "!nodes"},
				"RoleBinding b/extra":                {"kind:Role,name:extra", "name:widgets,namespace:b"},
				"ClusterRole widgets-manager":        nil,
				"ClusterRoleBinding widgets-manager": nil,
			},
		},
		"1 an unknown scope is reported": {
			more:    granted(`{apiGroups: [other.example.com], resources: [things], verbs: [get]}`),
			want:    wants{"Role a/extra": {"things"}},
			warning: "things.other.example.com if cluster-scoped",
		},
		"2 cluster reads are dropped and reported": {
			want:    wants{"ClusterRole widgets-manager-reads-a": nil},
			warning: "runs without nodes, widgetclasses.example.com",
			reports: []string{"get, list, watch on nodes dropped a cluster read that clusterReads does not name"},
		},
		"2 named reads are kept, without their writes": {
			profile: "clusterReads: [widgetclasses.example.com]",
			want: wants{
				"ClusterRole widgets-manager-reads-a":        {"verbs:[get,list,watch]", "widgetclasses", "!update", "!nodes"},
				"ClusterRoleBinding widgets-manager-reads-b": {"name:widgets,namespace:b", "name:widgets-manager-reads-b"},
			},
		},
		"2 a namespaced resource is no cluster read": {profile: "clusterReads: [secrets]", refusal: "secrets is namespaced"},
		"2 a read that upstream lacks is not added": {
			profile: "clusterReads: [persistentvolumes]", refusal: "no cluster-wide read of persistentvolumes",
		},
		"2 a node's proxy is no read": {
			more: granted(`{apiGroups: [""], resources: [nodes/proxy], verbs: [get]}`), profile: "clusterReads: [nodes/proxy]",
			refusal: "is not one whole resource",
		},
		"3 cluster writes are never granted": {
			more:    granted(`{apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings], verbs: ["*"]}`),
			profile: "clusterReads: [clusterrolebindings.rbac.authorization.k8s.io]",
			want: wants{
				"Role a/extra": nil, "RoleBinding a/extra": nil, "ClusterRole extra-reads-a": {"verbs:[get,list,watch]"},
			},
			reports: []string{"its role has no namespaced rule"},
		},
		"4 a wildcard stays inside a Role": {
			more:    granted(`{apiGroups: ["*"], resources: ["*"], verbs: [get]}`),
			profile: "clusterReads: [nodes]",
			want: wants{
				"Role a/extra": {"resources:[*]"}, "ClusterRole extra": nil,
				"ClusterRole extra-reads-a": {"resources:[nodes]", "!*"},
			},
		},
		"4 a wildcard write does not reach the Namespace": {
			more: granted(`{apiGroups: ["", apps], resources: ["*"], verbs: [get, patch]}`),
			want: wants{
				"Role a/extra": {"pods/exec", "apiGroups:[apps],resources:[*]", "!apiGroups:[],resources:[*]", "!namespaces"},
			},
		},
		"4 nor does cluster-admin": {
			more: []string{binding("ClusterRoleBinding", "name: all", "ClusterRole", "cluster-admin", operatorAccount)},
			want: wants{
				"RoleBinding a/all": {"kind:Role,name:widgets-cluster-admin"}, "ClusterRole widgets-cluster-admin": nil,
				"Role a/widgets-cluster-admin": {
					"verbs:[get,list,watch,create,deletecollection],apiGroups:[*]", "verbs:[*],apiGroups:[example.com]",
					"!verbs:[*],apiGroups:[*]",
				},
			},
			warning: "writes to API groups that only its wildcard names",
		},
		"5 non-resource URLs are dropped": {
			more: granted(`{nonResourceURLs: [/metrics], verbs: [get]}, {apiGroups: [""], resources: [events], ` +
				`verbs: [create]}`),
			want:    wants{"Role a/extra": {"events", "!nonResourceURLs"}},
			reports: []string{"get on /metrics dropped"},
		},
		"6 a role that joins the built-in ones is shared": {
			more: []string{rbac("ClusterRole",
				`name: widgets-edit, labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}`,
				"rules: [{apiGroups: [example.com], resources: [widgets], verbs: [create]}]")},
			want: wants{"ClusterRole widgets-edit": {"aggregate-to-edit:true", "!tenantset.dev/tenant:"}},
		},
		"6 a bound role's aggregation is resolved": {
			more: []string{
				rbac("ClusterRole", "name: all",
					"aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: all}}]}, rules: []"),
				rbac("ClusterRole", "name: part, labels: {part-of: all}",
					"rules: [{apiGroups: [batch], resources: [jobs], verbs: [create]}]"),
				binding("ClusterRoleBinding", "name: all", "ClusterRole", "all", operatorAccount),
			},
			want: wants{
				"Role a/all": {"jobs"}, "ClusterRole all": {"aggregationRule", "!rules:"}, "ClusterRoleBinding all": nil,
			},
		},
		"7 a role that looks unused is kept once": {
			more: []string{
				rbac("ClusterRole", "name: viewer", "rules: [{apiGroups: [example.com], resources: [widgets], verbs: [get]}]"),
			},
			want: wants{"ClusterRole viewer": {"widgets"}, "Role a/viewer": nil},
		},
		"8 a role that code names keeps its name and kind": {
			more:    granted(`{apiGroups: [""], resources: [nodes, pods], verbs: [get]}`),
			profile: "keepClusterRoles: [extra]",
			want: wants{
				"ClusterRole extra": {"nodes"}, "RoleBinding a/extra": {"kind:ClusterRole,name:extra"},
				"ClusterRoleBinding extra": nil,
			},
		},
		"9 an operator that makes Roles keeps what it grants": {
			more: granted(`{apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create]}, ` +
				`{apiGroups: [""], resources: [pods/exec], verbs: [create]}`),
			want: wants{"Role a/extra": {"resources:[roles,rolebindings]", "pods/exec"}},
		},
		"8 a copy is not bound to one that changes Namespaces": {
			more:    granted(`{apiGroups: [""], resources: [namespaces, pods], verbs: [patch]}`),
			profile: "keepClusterRoles: [extra]",
			want: wants{
				"ClusterRole extra": {"namespaces"}, "RoleBinding a/extra": {"kind:Role,name:extra"},
				"Role a/extra": {"pods", "!namespaces"},
			},
		},
		"9 escalate and bind stay in a Role, and are reported": {
			more: granted(`{apiGroups: [rbac.authorization.k8s.io], resources: [roles, clusterroles], verbs: [create, ` +
				`escalate, bind]}`),
			want:    wants{"Role a/extra": {"escalate,bind", "resources:[roles]", "!clusterroles"}, "ClusterRole extra": nil},
			reports: []string{"escalate or bind narrowed kept, so the tenant can give itself any right in its namespaces"},
			warning: "has escalate or bind",
		},
		"9 also where a wildcard in a kept role gives them": {
			more:    granted(`{apiGroups: [rbac.authorization.k8s.io], resources: ["*"], verbs: ["*"]}`),
			profile: "keepClusterRoles: [extra]",
			reports: []string{"escalate or bind narrowed"},
			warning: "has escalate or bind",
		},
		"10 a RoleBinding to a ClusterRole stays within the tenant": {
			more: []string{
				binding("RoleBinding", "name: look, namespace: widgets-system", "ClusterRole", "view", operatorAccount),
			},
			want: wants{"RoleBinding a/look": {"kind:ClusterRole,name:view", "name:widgets,namespace:a"}},
		},
		"11 what is foreign is not moved": {
			more: []string{
				binding("RoleBinding", "name: reader, namespace: kube-system", "Role", "extension-apiserver-authentication-reader",
					operatorAccount),
				binding("ClusterRoleBinding", "name: hpa", "ClusterRole", "widgets-manager",
					"{kind: ServiceAccount, name: horizontal-pod-autoscaler, namespace: kube-system}"),
				binding("ClusterRoleBinding", "name: mixed", "ClusterRole", "widgets-manager",
					"{kind: Group, name: \"system:authenticated\"}, "+operatorAccount),
				binding("ClusterRoleBinding", "name: delegator", "ClusterRole", "system:auth-delegator", operatorAccount),
			},
			want: wants{
				"RoleBinding a/reader": nil, "RoleBinding kube-system/reader": nil, "RoleBinding a/hpa": nil,
				"RoleBinding a/delegator":      nil,
				"ClusterRoleBinding delegator": nil, "RoleBinding a/mixed": {"!system:authenticated"},
			},
			warning: "RoleBinding kube-system/reader",
		},
		"11 an install in kube-system leaves the cluster's accounts there": {
			edits: []string{"widgets-system", "kube-system"},
			more: []string{
				binding("ClusterRoleBinding", "name: hpa", "ClusterRole", "widgets-manager",
					"{kind: ServiceAccount, name: horizontal-pod-autoscaler, namespace: kube-system}"),
			},
			want: wants{"RoleBinding a/hpa": nil, "RoleBinding a/widgets-manager": {"name:widgets,namespace:a"}},
		},
		"27 an account that only a pod names is the install's": {
			edits: []string{
				"      serviceAccountName: widgets\n", "", "widgets-controller, namespace: widgets-system", "widgets-controller",
				operatorAccount, "{kind: ServiceAccount, name: default, namespace: operators}",
			},
			want: wants{"RoleBinding a/widgets-manager": {"name:default,namespace:a"}},
		},
		"27 an account may be given by its user name": {
			edits: []string{operatorAccount, `{kind: User, name: "system:serviceaccount:widgets-system:widgets"}`},
			want:  wants{"RoleBinding a/widgets-manager": {"kind:ServiceAccount,name:widgets,namespace:a"}},
		},
		"27 a controller that is left without rights is reported": {
			edits:   []string{operatorAccount, `{kind: Group, name: "system:serviceaccounts"}`},
			warning: "no binding is for the ServiceAccount widgets",
		},
		"an install with Roles alone has them in each watched namespace": {
			edits: []string{"ClusterRole", "Role"},
			spec: "operators: [{name: widgets, source: install, watch: {env: W, list: true}, controllerPer: Tenant}], " +
				"tenants: [{name: t, namespaces: [{name: a}, {name: b}]}]",
			want: wants{"Role b/widgets-manager": {"pods"}, "RoleBinding b/widgets-manager": {"name:widgets,namespace:a"}},
		},
		"12 reviews are granted only by name": {
			more: []string{
				binding("ClusterRoleBinding", "name: delegator", "ClusterRole", "system:auth-delegator", operatorAccount),
			},
			profile: "clusterReads: [tokenreviews.authentication.k8s.io]",
			want:    wants{"ClusterRole delegator-reads-a": {"verbs:[create]", "tokenreviews", "!subjectaccessreviews"}},
		},
		"13 a converted role does not take a namespaced one's name": {
			more: []string{
				rbac("Role", "name: widgets-manager, namespace: widgets-system",
					"rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get]}]"),
				binding("RoleBinding", "name: widgets-manager, namespace: widgets-system", "Role", "widgets-manager",
					operatorAccount),
			},
			want: wants{
				"Role a/widgets-manager": {"leases"}, "Role a/widgets-manager-from-cluster": {"pods"},
				"RoleBinding a/widgets-manager":              {"kind:Role,name:widgets-manager}"},
				"RoleBinding a/widgets-manager-from-cluster": {"kind:Role,name:widgets-manager-from-cluster"},
			},
		},
		"14 an operator may get its own Namespace": {
			more:    granted(`{apiGroups: [""], resources: [namespaces], verbs: [get, list, update]}`),
			want:    wants{"Role a/extra": {"verbs:[get]", "namespaces"}},
			warning: "other namespaces",
		},
		"14 also where the rule names the old one": {
			more: granted(`{apiGroups: [""], resources: [namespaces], resourceNames: [widgets-system], verbs: [get]}`),
			want: wants{"Role a/extra": {"resourceNames:[a]"}},
		},
		"one controller for a tenant has rights in each of its namespaces": {
			spec: "operators: [{name: widgets, source: install, watch: {flag: --watch, list: true}, controllerPer: Tenant}], " +
				"tenants: [{name: t, namespaces: [{name: a}, {name: b}]}, {name: c}]",
			want: wants{
				"Deployment a/widgets-controller": {"--watch=a,b"}, "Deployment b/widgets-controller": nil,
				"Deployment c/widgets-controller":          {"--watch=c]"},
				"RoleBinding b/widgets-manager":            {"name:widgets,namespace:a"},
				"ValidatingWebhookConfiguration widgets-a": {"values:[a,b]"}, "ValidatingWebhookConfiguration widgets-b": nil,
			},
		},
	})
}
