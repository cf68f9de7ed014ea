package operator_test

import (
	"strings"
	"testing"
)

// wantWarnings checks that a scenario has one warning for each text, and no other.
func wantWarnings(t *testing.T, s scenario, texts ...string) {
	t.Helper()
	plan, err := prepare(s.wholeSpec(), s.sources(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if !strings.Contains(plan.Warnings.Error(), text) {
			t.Errorf("no warning has %q:\n%v", text, plan.Warnings)
		}
	}
	if len(plan.Warnings) != len(texts) {
		t.Errorf("want %d warnings:\n%v", len(texts), plan.Warnings)
	}
}

const acceptsLosses = "acceptedWarnings: [without nodes, without widgetclasses.example.com, "

func TestOnlyTheReviewedWarningIsSilenced(t *testing.T) {
	escalates := granted("{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [escalate]}")
	wantWarnings(t, scenario{profile: "reviewed: true"})
	wantWarnings(t, scenario{profile: "reviewed: true", more: escalates}, `add "escalation by ClusterRole extra" to`)
	wantWarnings(t, scenario{profile: acceptsLosses + "escalation by ClusterRole extra]", more: escalates})
	wantWarnings(t, scenario{
		profile: acceptsLosses + "]", more: granted(`{apiGroups: [""], resources: [persistentvolumes], verbs: [get]}`),
	}, "widgets runs without persistentvolumes;")
	wantWarnings(t, scenario{profile: "reviewed: true, acceptedWarnings: [without node]"}, `did you mean "without nodes"?`)
}

func TestNothingIsDiscardedInSilence(t *testing.T) {
	const named, reviewed = "name: mine, namespace: widgets-system", "reviewed: true, "
	for _, discarded := range []string{
		object("v1", "LimitRange", named, "spec: {}"),
		object("v1", "ResourceQuota", named, "spec: {}"),
		object("networking.k8s.io/v1", "NetworkPolicy", named, "spec: {podSelector: {}}"),
		binding("RoleBinding", named, "ClusterRole", "view", "{kind: Group, name: people}"),
	} {
		wantWarnings(t, scenario{profile: reviewed + "objects: [" + discarded + "]"}, "`objects` in spec.defaults")
		wantWarnings(t, scenario{profile: reviewed, more: []string{discarded}}, "mine (install:")
	}
	wantWarnings(t, scenario{
		profile: reviewed + "drop: [{kind: LimitRange, name: mine}]", more: []string{object("v1", "LimitRange", named, "")},
	})
	wantWarnings(t, scenario{profile: reviewed, more: []string{
		binding("RoleBinding", named, "Role", "any", operatorAccount+", {kind: Group, name: people}"),
	}}, "loses the subject Group people")
	wantWarnings(t, scenario{profile: reviewed, more: configMap("a: b, a: c, same: x, same: x")}, "has the key a twice")
	wantWarnings(t, scenario{
		spec: "operators: [{name: kserve, setEnv: [{name: A}], objects: [" + configMap("")[0] + "]}], tenants: [{name: a}]",
	}, "objects: is not used: kserve is External", "setEnv: is not used")
	t.Run("two objects without a separator", scenario{
		more:    []string{"kind: Secret\nmetadata: {name: a}\napiVersion: v1\nkind: Secret\nmetadata: {name: b}"},
		refusal: "holds two objects",
	}.run)
}

func TestASwitchForAllNamespacesIsFound(t *testing.T) {
	with := func(flags string) []string { return []string{"args: [", "args: [" + flags + ", "} }
	for _, flags := range []string{
		"--all-namespaces", "--watch-all-namespaces=true", "--cluster-wide, 'true'", "--namespaced=false", "--scope, cluster",
	} {
		wantWarnings(t, scenario{profile: "reviewed: true", edits: with(flags)}, "take it out with removeFlags")
	}
	for _, flags := range []string{"--all-namespaces=false", "--disable-cluster-wide", "--cluster-name=all"} {
		wantWarnings(t, scenario{profile: "reviewed: true", edits: with(flags)})
	}
	wantWarnings(t, scenario{profile: "reviewed: true, removeFlags: [--all-namespaces]", edits: with("--all-namespaces")})
	variable := []string{"args: [", "env: [{name: CLUSTERWIDE, value: 'true'}]\n          args: ["}
	wantWarnings(t, scenario{profile: "reviewed: true", edits: variable}, "CLUSTERWIDE in setEnv")
	wantWarnings(t, scenario{profile: "reviewed: true, setEnv: [{name: CLUSTERWIDE, value: 'false'}]", edits: variable})
	wantWarnings(t, scenario{profile: "reviewed: true", more: configMap(`config.yaml: "a: b\nclusterScoped: true\n"`)},
		"clusterScoped=true")
}

func TestAnOperatorThatWritesItsWebhookHasAWarningOfItsOwn(t *testing.T) {
	s := scenario{
		edits: []string{"cert-manager.io/inject-ca-from: widgets-system/serving-cert", "a: b"},
		more: granted(
			"{apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], verbs: [update]}"),
		profile: "webhookCertificate: {secretName: own}, reviewed: true",
	}
	wantWarnings(t, s, "expects to write its webhook configuration")
	s.profile = "webhookCertificate: {secretName: own}, " +
		acceptsLosses + "writes webhook configurations]"
	wantWarnings(t, s)
}

func TestASourcesCRDsReplaceNoOneElses(t *testing.T) {
	crd := func(plural, group string) []string {
		return []string{object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: "+plural+"."+group,
			"spec: {group: "+group+", scope: Namespaced, names: {kind: Some, plural: "+plural+"}}")}
	}
	beside := func(fields string) string {
		return "operators: [{name: kserve}, {name: widgets, source: install, watch: {env: W}, " + fields +
			"}], tenants: [{name: a, operators: [{name: widgets}]}]"
	}
	const name = "CustomResourceDefinition servingruntimes.serving.kserve.io"
	runtimes := crd("servingruntimes", "serving.kserve.io")
	runAll(t, map[string]scenario{
		"an External release's": {more: runtimes, spec: beside(""), refusal: "ownsCRDs: widgets brings the CRD serving"},
		"left out":              {more: runtimes, spec: beside("ownsCRDs: false"), want: wants{name: nil}},
		"on purpose":            {more: runtimes, spec: beside("ownsCRDs: true"), want: wants{name: {"Some"}}},
		"cert-manager's":        {more: crd("issuers", "cert-manager.io"), refusal: "replace that of cert-manager"},
	})
}

func TestNullsThatAnApplyWouldRefuseAreLeftOut(t *testing.T) {
	crd := object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: parts.example.com",
		`spec: {group: example.com, scope: Namespaced, names: {kind: Part, plural: parts}, versions: [{name: v1, schema:
		{openAPIV3Schema: {properties: {spec: {properties: {
			list: {items: {properties: {labels: {type: object}}}}, maybe: {nullable: true},
			values: {x-kubernetes-preserve-unknown-fields: true}}}}}}}]}`)
	part := object("example.com/v1", "Part", "name: one, namespace: widgets-system",
		"spec: {list: [{name: x, labels: null}], maybe: null, values: {unset: null}}")
	scenario{
		more: []string{strings.ReplaceAll(crd, "\t", " "), part},
		want: wants{"Part a/one": {"list:[{name:x}]", "maybe:null", "unset:null"}},
	}.run(t)
}
