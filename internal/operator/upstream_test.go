package operator_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/internal/render"
	"tenantset.dev/tenantset/internal/source"
	"tenantset.dev/tenantset/internal/testenv"
)

func realOperators(t *testing.T) *render.Plan {
	input, err := render.Read("testdata/upstream-operators.yaml", nil)
	if err != nil {
		t.Fatal(err)
	}
	input.Sources = source.Folder(testenv.Upstream(t, "."))
	plan, err := render.Prepare(input)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func readUpstream(t *testing.T, name string) []*yaml.RNode {
	documents, err := manifest.Read(testenv.Upstream(t, name), nil)
	if err != nil {
		t.Fatal(err)
	}
	var objects []*yaml.RNode
	for _, document := range documents {
		objects = append(objects, document.Object)
	}
	return objects
}

// TestTheManualsProfilesAreTheTestedOnes ties the page to the file that these tests and those on a real API
// server render.
func TestTheManualsProfilesAreTheTestedOnes(t *testing.T) {
	_, block, _ := strings.Cut(readFile(t, filepath.Join(testenv.Root(t), "docs", "how-to", "operators.md")),
		"<!-- run by "+t.Name()+" -->\n```yaml\n")
	block, _, _ = strings.Cut(block, "```")
	indented := "    " + strings.ReplaceAll(strings.TrimSpace(block), "\n", "\n    ") + "\n  defaults:\n"
	if block == "" || !strings.Contains(readFile(t, "testdata/upstream-operators.yaml"), indented) {
		t.Errorf("testdata/upstream-operators.yaml does not end its operators with the page's:\n%s", block)
	}
}

func TestEveryObjectAndRuleOfARealInstallIsReported(t *testing.T) {
	plan := realOperators(t)
	if len(plan.Warnings) != 1 ||
		!strings.Contains(plan.Warnings.Error(), "flink needs the Secret flink-operator-webhook-secret") {
		t.Errorf("warnings:\n%v", plan.Warnings)
	}
	for _, release := range plan.Fleet.Releases {
		reports := plan.Template(release).Reports
		for i, object := range readUpstream(t, release.Source) {
			report := reports[i]
			if report.Object != object.GetKind()+" "+object.GetName() || report.Reason == "" {
				t.Fatalf("%s: %s has the report %v", release.Name, manifest.IDOf(object), report)
			}
			for _, rule := range manifest.Items(object.YNode(), "rules") {
				for _, resource := range manifest.Texts(rule, "resources") {
					if !slices.ContainsFunc(report.Parts,
						func(part operator.PartReport) bool { return strings.Contains(part.What, " "+resource) }) {
						t.Errorf("%s: %s does not report on %s", release.Name, report.Object, resource)
					}
				}
			}
		}
	}
}

func TestFlinksKeystorePasswordStaysAReference(t *testing.T) {
	const secret = "flink-operator-webhook-secret"
	install := readFile(t, testenv.Upstream(t, "operators/flink/install.slim.yaml"))
	chartDefault := "\n---\n" + object("v1", "Secret", "name: "+secret+", namespace: flink-operator",
		"stringData: {password: from-the-chart}")
	for name, c := range map[string]struct{ install, secret string }{
		"the chart's default":   {install + chartDefault, secret},
		"a Secret of one's own": {strings.ReplaceAll(install, secret, "own"), "own"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := prepare("operators: [{name: flink, source: install}], tenants: [{name: a}]",
				installs{"install": c.install})
			testenv.Must(t, err)
			if needed := plan.Template(plan.Fleet.Releases[0]).NeededSecrets; !slices.Equal(needed, []string{c.secret}) {
				t.Errorf("it needs the Secrets %v", needed)
			}
			objects, err := objectsOf(plan)
			testenv.Must(t, err)
			reference := "{key:password,name:" + c.secret + "}"
			scenario{want: wants{
				"Secret a/" + c.secret:                      nil,
				"Certificate a/flink-operator-serving-cert": {"passwordSecretRef:" + reference, "!password:"},
				"Deployment a/flink-kubernetes-operator":    {"WEBHOOK_KEYSTORE_PASSWORD,valueFrom:{secretKeyRef:" + reference},
			}}.checkObjects(t, objects)
		})
	}
}

func TestRealInstallsThatCannotBeCopiedAreRefused(t *testing.T) {
	for operator, c := range map[string]struct{ fields, want string }{
		"keda": {"watch: {env: WATCH_NAMESPACE}", "APIService v1beta1.external.metrics.k8s.io"},
		"opentelemetry": {
			"watch: {env: WATCH_NAMESPACE}", "CustomResourceDefinition opentelemetrycollectors.opentelemetry.io",
		},
		"kserve":         {"profile: mine", "has no watch field"},
		"cloudnative-pg": {"watch: {env: WATCH_NAMESPACE}", "gets its CA from the operator"},
	} {
		install := readFile(t, testenv.Upstream(t, "operators/"+operator+"/install.slim.yaml"))
		_, err := prepare(fmt.Sprintf("operators: [{name: %s, source: install, %s}], tenants: [{name: a}]", operator,
			c.fields), installs{"install": install})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", operator, err, c.want)
		}
	}
}

// difference is rights or settings that only one side has, and why that is right.
type difference struct{ pattern, reason string }

// knownDifferences gives patterns for lines that begin "ours" or "theirs".
func knownDifferences() map[string][]difference {
	return map[string][]difference{
		"kuberay": {
			{
				`theirs kuberay-operator \w+ ingressclasses.networking.k8s.io`,
				"IngressClasses are cluster-scoped, so upstream's Role grants nothing on them either",
			},
		},
		"spark": {
			{
				`theirs spark-operator-controller get customresourcedefinitions\S+ everywhere`,
				"only the Volcano scheduler reads a CRD; clusterReads can keep the right",
			},
			{
				`theirs spark-operator-webhook \w+ \w+webhookconfigurations.* everywhere`,
				"cert-manager injects the CA, so the operator neither reads nor writes them",
			},
		},
		"argo-workflows": {
			{
				`ours argo get namespaces`,
				"the cluster-wide install has it, and from a Role it reaches the tenant's own Namespace alone",
			},
			{
				`ours argo get secrets argo-workflows-agent-ca-certificates`,
				"the cluster-wide install has it, and no namespaced right is trimmed",
			},
			{
				`theirs argo-server \w+ cronworkflows/finalizers.argoproj.io`,
				"the cluster-wide install lacks it, and no right is added",
			},
		},
		"flink": {},
	}
}

func TestCopiesMatchUpstreamsOwnNamespacedMode(t *testing.T) {
	plan := realOperators(t)
	for _, release := range plan.Fleet.Releases {
		known, hasOracle := knownDifferences()[release.Name]
		if !hasOracle {
			continue
		}
		t.Run(release.Name, func(t *testing.T) {
			ours := factsOf(t, plan.Template(release).Instantiate(operator.Instance{Watches: []string{"tenant-a"}}).Objects)
			theirs := factsOf(t, readUpstream(t, strings.Replace(release.Source, "install", "upstream-namespaced", 1)))
			if !slices.ContainsFunc(slices.Collect(maps.Keys(ours)),
				func(fact string) bool { return strings.HasPrefix(fact, "watch ") && theirs[fact] }) {
				t.Error("the two have no watch setting in common")
			}
			unexplained := slices.Concat(onlyIn("ours", ours, theirs), onlyIn("theirs", theirs, ours))
			for _, entry := range known {
				before := len(unexplained)
				if unexplained = slices.DeleteFunc(unexplained,
					regexp.MustCompile("^("+entry.pattern+")$").MatchString); len(unexplained) == before {
					t.Errorf("no difference is left for the reason %q", entry.reason)
				}
			}
			if len(unexplained) > 0 {
				t.Errorf("differences without a reason:\n%s", strings.Join(unexplained, "\n"))
			}
		})
	}
}

func onlyIn(side string, facts, other map[string]bool) []string {
	var lines []string
	for _, fact := range slices.Sorted(maps.Keys(facts)) {
		if !other[fact] {
			lines = append(lines, side+" "+fact)
		}
	}
	return lines
}

var watchSetting = regexp.MustCompile(
	`(?m)^(--namespaced|--(namespaces|watch-namespace)[= ]\S+|kubernetes.operator.watched.namespaces: \S+)`)

// factsOf lists "watch OBJECT SETTING" and "ACCOUNT VERB RESOURCE", with "everywhere" after a right over the cluster.
func factsOf(t *testing.T, objects []*yaml.RNode) map[string]bool {
	facts := map[string]bool{}
	roles := map[string]rbacv1.Role{}
	var bindings []rbacv1.RoleBinding
	for _, object := range objects {
		var role rbacv1.Role
		var binding rbacv1.RoleBinding
		if manifest.Decode(object.YNode(), &role) != nil || manifest.Decode(object.YNode(), &binding) != nil {
			t.Fatalf("%s is malformed", manifest.IDOf(object))
		}
		roles[role.Kind+role.Name], bindings = role, append(bindings, binding)
		manifest.Walk(object.YNode(), func(node *yaml.Node) {
			text := node.Value + strings.ReplaceAll(strings.Join(manifest.Texts(node), " "), " -", "\n-")
			for _, setting := range watchSetting.FindAllString(text, -1) {
				facts["watch "+object.GetName()+" "+strings.ReplaceAll(setting, " ", "=")] = true
			}
		})
	}
	for _, binding := range bindings {
		where := map[bool]string{true: " everywhere"}[binding.Kind == "ClusterRoleBinding"]
		for _, subject := range binding.Subjects {
			for _, right := range rightsOf(roles[binding.RoleRef.Kind+binding.RoleRef.Name].Rules) {
				facts[subject.Name+" "+right+where] = true
			}
		}
	}
	return facts
}

// rightsOf lists "VERB RESOURCE.GROUP", with the names after a rule that has some.
func rightsOf(rules []rbacv1.PolicyRule) []string {
	var rights []string
	for _, rule := range rules {
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					rights = append(rights,
						strings.Join(append([]string{verb, strings.TrimSuffix(resource+"."+group, ".")}, rule.ResourceNames...), " "))
				}
			}
		}
	}
	return rights
}
