package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/testenv"
)

const rbacVersion = "rbac.authorization.k8s.io/v1"

// listed writes an entry of a list. The name may be followed by more of the metadata.
func listed(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name, fields)
}

func binding(kind, name, roleKind, role, subject string) string {
	return listed(rbacVersion, kind, name,
		fmt.Sprintf("roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}, subjects: [%s]",
			roleKind, role, subject))
}

func role(group, resource, verb string) string {
	return listed(rbacVersion, "Role", "own",
		fmt.Sprintf("rules: [{apiGroups: [%q], resources: [%s], verbs: [%s]}]", group, resource, verb))
}

func networkPolicy(name, spec string) string {
	return listed("networking.k8s.io/v1", "NetworkPolicy", name, "spec: {podSelector: {}, "+spec+"}")
}

func limitRange(storage string) string {
	return listed("v1", "LimitRange", "limits",
		"spec: {limits: [{type: PersistentVolumeClaim, max: {storage: "+storage+"}}]}")
}

func claim() string {
	return listed("v1", "PersistentVolumeClaim", "data",
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
}

func twoTenants(defaults, red string) string {
	return "  operators: [{name: seldon-core}]\n  delegate: [objects, patches]\n  defaults: {" + defaults +
		"}\n  tenants: [{name: blue}, {name: red, " + red + "}]\n"
}

func withTeam(defaults, team string) string {
	return twoTenants(defaults, "") +
		"---\n{apiVersion: tenantset.dev/v1alpha1, kind: Tenant, metadata: {name: red}, spec: {" + team + "}}\n"
}

func TestTheNearerLayersObjectWins(t *testing.T) {
	output := outputOf(t, twoTenants("objects: ["+limitRange("1Gi")+", "+claim()+"]",
		"objects: ["+limitRange("2Gi")+"], namespaces: [{name: red}, {name: dev, objects: ["+limitRange("3Gi")+"]}]"))
	for want, count := range map[string]int{
		"\nkind: LimitRange": 3, "\nkind: PersistentVolumeClaim": 3,
		`storage: "1Gi"`: 4, `storage: "2Gi"`: 1, `storage: "3Gi"`: 1,
	} {
		if got := strings.Count(output, want); got != count {
			t.Errorf("%s is there %d times, want %d", want, got, count)
		}
	}
}

func TestListedObjectsAreRefused(t *testing.T) {
	const pod = "spec: {hostPID: true, containers: [{name: a, image: a}]}"
	account := func(namespace string) string { return "{kind: ServiceAccount, name: a, namespace: " + namespace + "}" }
	configMap := func(name string) string { return listed("v1", "ConfigMap", name, "") }
	fetching := func(name, secret string) string {
		return listed("external-secrets.io/v1", "ExternalSecret", name, "spec: {target: {name: "+secret+"}}")
	}
	certificate := listed("cert-manager.io/v1", "Certificate", "own", "spec: {secretName: seldon-webhook-server-cert}")
	for _, test := range []struct{ field, entry, want string }{
		{"objects", "{kind: ConfigMap}", "objects[0]: the entry lacks an apiVersion"},
		{"objects", "{source: a.yaml, optional: true}", "has other fields beside source"},
		{"objects", "{source: 'https://example.com/a'}", "is not a path inside the repository"},
		{"objects", listed("v1", "Configmap", "a", ""), `did you mean "ConfigMap"?`},
		{"objects", listed("v1", "$(tenantset.tenant)", "a", ""), "which no cluster serves"},
		{"objects", configMap("$(tenantset.name)"), "is not a known placeholder"},
		{"objects", configMap("a") + ", " + configMap("a"), "objects[1]: ConfigMap a is already listed at"},
		{"objects", configMap("a, labels: {tenantset.dev/tenant: blue}"), "are reserved"},
		{"objects", listed("cert-manager.io/v1", "ISSUER", "a", ""), "has no kind ISSUER"},
		{"objects", configMap("a, labels: x"), "are not a mapping"},
		{"objects", listed("tenantset.dev/v1alpha1", "TenantSet", "a", ""), "is not for a cluster"},
		{"objects", fetching("own", "seldon-webhook-server-cert"), "(collision-secret)"},
		{"objects", fetching("a", "same") + ", " + fetching("b", "same"), "(collision-secret)"},
		{"objects", configMap("a, namespace: blue"), "names the namespace blue, so it would land outside"},
		{"objects", listed("example.com/v1", "ClusterQueue", "a", ""), "seems to be cluster-scoped"},
		{"objects", listed("kueue.x-k8s.io/v1beta2", "ResourceFlavor", "a", ""), "a is cluster-scoped"},
		{"objects", listed("kueue.x-k8s.io/v1beta2", "WorkloadPriorityClass", "a", ""), "a is cluster-scoped"},
		{"objects", listed("cilium.io/v2", "CiliumCIDRGroup", "a", ""), "a is cluster-scoped"},
		{"objects", listed("k8s.ovn.org/v1", "EgressIP", "a", ""), "a is cluster-scoped"},
		{"objects", listed("kubeflow.org/v1", "Profile", "a", ""), "a is cluster-scoped"},
		{"clusterObjects", listed("kueue.x-k8s.io/v1beta2", "LocalQueue", "a", ""), "names no namespace"},
		{"objects", listed(rbacVersion, "ClusterRole", "a", ""), "is cluster-scoped"},
		{"objects", listed("v1", "Secret", "a", "data: {a: YQ==}"), "holds secret data"},
		{"objects", listed("v1", "Pod", "a", pod), "would give the tenant access to the node, through hostPID"},
		{"objects", role("rbac.authorization.k8s.io", "roles", "escalate"), "through escalate or bind"},
		{"objects", networkPolicy("tenantset", ""), "collides with the NetworkPolicy tenantset that tenantset makes"},
		{"objects", certificate, "Certificate own collides with the Secret"},
		{"objects", networkPolicy("all", "ingress: [{}]"), "objects[0]: NetworkPolicy all breaks isolation (network-"},
		{"objects", binding("RoleBinding", "a", "ClusterRole", "view", account("blue")), "(rbac-other-tenant)"},
		{"objects", binding("RoleBinding", "a", "ClusterRole", "cluster-admin", account("red")), "(rbac-namespace-labels)"},
		{"clusterObjects", binding("ClusterRoleBinding", "a", "ClusterRole", "view", account("red")), "(rbac-cluster)"},
		{"clusterObjects", configMap("a"), "names no namespace"},
		{"clusterObjects", configMap("a, namespace: blue"), "a namespace of tenant blue"},
		{"clusterObjects", configMap("a, namespace: tenantset-ml"), "beside etcd's admin credentials"},
		{"clusterObjects", configMap("$(tenantset.namespace), namespace: a"), "is made once for the tenant"},
		{"clusterObjects", listed("v1", "Namespace", "more", ""), "with no isolation policies"},
		{"clusterObjects", listed("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
			"seldon-validating-webhook-configuration-blue", ""), "collides with that of the release seldon-core in blue"},
	} {
		checkRefused(t, twoTenants("", test.field+": ["+test.entry+"]"), test.want)
	}
	checkRefused(t, twoTenants("clusterObjects: ["+configMap("a, namespace: dashboards")+"]", ""),
		"ConfigMap dashboards/a of tenant red collides with that of tenant blue")
	const all = "{kind: Group, name: all}"
	checkRefused(t, twoTenants("viewers: ["+all+"], clusterObjects: ["+
		binding("ClusterRoleBinding", "$(tenantset.tenant)", "ClusterRole", "view", all)+"]", ""), "rights outside it")
}

func TestATeamGetsOnlyItsAdminsRights(t *testing.T) {
	const person = "{kind: User, name: a}"
	platform := "objects: [" + limitRange("1Gi") + ", " + claim() + "]"
	outputOf(t, withTeam(platform, "objects: ["+strings.Join([]string{
		listed("v1", "ConfigMap", "a", ""), role("apps", "deployments", "patch"),
		binding("RoleBinding", "a", "Role", "own", person), binding("RoleBinding", "b", "ClusterRole", "edit", person),
		listed("machinelearning.seldon.io/v1", "SeldonDeployment", "a", "spec: {}"),
	}, ", ")+"]"))

	patch := func(kind, name, text string) string {
		return "patches: [{target: {kind: " + kind + ", name: " + name + "}, patch: '" + text + "'}]"
	}
	for team, want := range map[string]string{
		limitRange("9Ti"): "does not cover the kind LimitRange",
		listed("external-secrets.io/v1", "ExternalSecret", "a", ""): "does not cover the kind ExternalSecret",
		listed("v1", "Pod", "a", ""):                                "with the GitOps tool's rights",
		role("", "resourcequotas", "delete"):                        "grants rights that an admin may lack",
		binding("RoleBinding", "a", "ClusterRole", "other", person): "ClusterRole other may have rights",
		binding("RoleBinding", "a", "Role", "absent", person):       "Role absent may have rights",
		"{source: a.yaml}": "cannot read other files",
		listed("v1", "ConfigMap", "a, annotations: {argocd.argoproj.io/hook: PreSync}", ""): "controls the platform's",
	} {
		checkRefused(t, withTeam(platform, "objects: ["+team+"]"), want)
	}
	for _, team := range []string{
		patch("LimitRange", "limits", "$patch: delete"),
		patch("LimitRange", "limits", "spec: {limits: []}"),
		"objects: [" + binding("RoleBinding", "a", "ClusterRole", "view", person) + "], " +
			patch("RoleBinding", "a", "roleRef: {name: other}"),
	} {
		checkRefused(t, withTeam(platform, team), "spec.patches[0]: ")
	}
	checkRefused(t, withTeam("", "clusterObjects: []"), "cannot be delegated")
}

func TestATeamsObjectsCannotEvadeGuardrails(t *testing.T) {
	guarded := func(team string) string {
		return "  guardrails: {mode: Enforce}\n" +
			withTeam("allow: {storageClasses: [standard]}, objects: ["+limitRange("1Gi")+"]", team)
	}
	service := func(kind string) string {
		return listed("v1", "Service", "a", "spec: {type: "+kind+", ports: [{port: 80}]}")
	}
	outputOf(t, guarded("objects: ["+service("ClusterIP")+", "+
		strings.Replace(claim(), "spec: {", "spec: {storageClassName: standard, ", 1)+
		"], patches: [{target: {}, patch: 'metadata: {labels: {cost: a}}'}]"))
	for _, test := range [][2]string{
		{service("NodePort"), "allow.serviceTypes lacks NodePort"},
		{claim(), "names no class that allow.storageClasses lists"},
		{networkPolicy("out", "egress: [{}]"), "the guardrails would not check it"},
		{listed("machinelearning.seldon.io/v1", "SeldonDeployment", "a", ""), "the guardrails would not check it"},
	} {
		checkRefused(t, guarded("objects: ["+test[0]+"]"), test[1])
	}
}

func TestRetirementKeepsDataAndLimitsAndEndsAccess(t *testing.T) {
	defaults := "objects: [" + strings.Join([]string{
		claim(), limitRange("1Gi"), listed("v1", "ConfigMap", "plain", "data: {a: b}"),
		listed(rbacVersion, "Role", "marked, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}", ""),
		listed("external-secrets.io/v1", "ExternalSecret", "s3", "spec: {}"),
		listed("postgresql.cnpg.io/v1", "Cluster", "db", "spec: {}"),
		networkPolicy("out", "policyTypes: [Egress]"), networkPolicy("in", "ingress: [{from: [{podSelector: {}}]}]"),
		binding("RoleBinding", "ci", "ClusterRole", "edit", "{kind: ServiceAccount, name: a, namespace: ci}"),
	}, ", ") + "], clusterObjects: [" + listed(rbacVersion, "Role", "$(tenantset.tenant), namespace: dashboards", "") + "]"
	plan, err := prepareSpec(t, twoTenants(defaults, "state: Retired"))
	testenv.Must(t, err)
	for tenant, want := range map[string][]string{
		"blue": {"blue", "ci for 1", "data kept", "db", "in", "limits", "marked", "out", "plain", "s3"},
		"red":  {"ci", "data kept", "db kept", "limits kept", "marked kept", "out kept", "plain kept"},
	} {
		unit, err := plan.Unit(tenant)
		testenv.Must(t, err)
		var got []string
		for _, component := range unit.Components {
			for _, object := range component.Objects {
				text := manifest.IDOf(object).Name
				if subjects := len(manifest.Items(object.YNode(), "subjects")); subjects > 0 {
					text += fmt.Sprint(" for ", subjects)
				}
				if manifest.Annotation(object, manifest.FluxPruneAnnotation) == "disabled" &&
					strings.Contains(manifest.Annotation(object, "argocd.argoproj.io/sync-options"), "Prune=false") {
					text += " kept"
				}
				if strings.HasSuffix(component.Name, "objects") {
					got = append(got, text)
				}
			}
		}
		if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s:\n%s", tenant, diff)
		}
	}
}

func TestGuardrailsKeepATeamFromThePlatformsObjects(t *testing.T) {
	const enforce = "  guardrails: {mode: Enforce}\n"
	policy := func(name, value string) string { return listed("v1", "ConfigMap", name, "data: {audit: "+value+"}") }
	patch := func(name, text string) string {
		return "patches: [{target: {name: " + name + "}, patch: '" + text + "'}]"
	}
	platform := "objects: [" + policy("policy", "all") + ", " +
		binding("RoleBinding", "sec", "ClusterRole", "view", "{kind: Group, name: security}") + "]"
	for _, team := range []string{
		"objects: [" + policy("policy", "none") + "]",
		"objects: [" + binding("RoleBinding", "sec", "ClusterRole", "view", "") + "]",
		patch("policy", "data: {audit: none}"),
		patch("sec", "subjects: []"),
		patch("sec", "$patch: delete"),
	} {
		checkRefused(t, enforce+withTeam(platform, team), "since the TenantSet lists it at spec.defaults.objects[")
		// Where guardrails only warn, its admins can do the same in the cluster.
		outputOf(t, "  guardrails: {mode: Warn}\n"+withTeam(platform, team))
	}
	outputOf(t, enforce+withTeam(platform, patch("policy", "metadata: {labels: {cost: a}}")))
	outputOf(t, enforce+withTeam(platform, "objects: ["+policy("own", "all")+"], "+patch("own", "data: {audit: none}")))
}
