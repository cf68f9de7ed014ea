package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/testenv"
)

// realOperator is an operator whose real cluster-wide install is the source.
type realOperator struct {
	// name is that of its release in realReleases.
	name string
	// install is its name for upstreamInstall.
	install string
	// clusterReads is all that its controllers may do outside their namespace.
	clusterReads []string
}

// realReleases is a TenantSet with a release of each real operator, inline profiles included.
const realReleases = "internal/scope/testdata/upstream-operators.yaml"

func realOperators() []realOperator {
	return []realOperator{
		{name: "modelmesh", install: "modelmesh"},
		{name: "seldon-core", install: "seldon"},
		{name: "kuberay", install: "kuberay"},
		{name: "spark", install: "spark-operator"},
		{name: "argo-workflows", install: "argo-workflows"},
		{name: "flink", install: "flink"},
		{name: "strimzi", install: "strimzi"},
		{name: "cloudnative-pg", install: "cloudnative-pg", clusterReads: []string{"nodes", "clusterimagecatalogs"}},
	}
}

// release returns the operator's entry for spec.operators, on one line.
func (o realOperator) release(t *testing.T) string {
	t.Helper()
	type tenantSet struct {
		Spec struct {
			Operators []map[string]any `json:"operators"`
		} `json:"spec"`
	}
	releases := harness.As[tenantSet](t, harness.ParseOne(t, harness.ReadFile(t, filepath.Join(testenv.Root(t), realReleases)))).Spec.Operators
	i := slices.IndexFunc(releases, func(release map[string]any) bool { return release["name"] == o.name })
	if i < 0 {
		t.Fatalf("%s has no release %s", realReleases, o.name)
	}
	releases[i]["source"] = "vendor/" + o.install + ".yaml"
	text, err := json.Marshal(releases[i])
	harness.Must(t, err)
	return string(text)
}

func TestRealInstallsBecomeACopyPerTenant(t *testing.T) {
	cluster := harness.StartCluster(t, harness.Options{})
	var names, installs, releases []string
	for _, operator := range realOperators() {
		names, installs, releases = append(names, operator.name), append(installs, operator.install), append(releases, operator.release(t))
		t.Run(operator.name, func(t *testing.T) {
			tenants := []string{operator.name + "-a", operator.name + "-b", operator.name + "-c"}
			spec := fmt.Sprintf("operators: [%s]\ntenants: [{name: %s}]", operator.release(t), strings.Join(tenants, "}, {name: "))
			objects := renderAudited(t, writeWithUpstream(t, tenantSetOf(operator.name, spec), operator.install))
			cluster.Apply(t, objects...)
			operator.checkRights(t, cluster, objects, tenants, tenants)
		})
	}

	t.Run("all at once", func(t *testing.T) {
		spec := fmt.Sprintf("operators: [%s]\ndefaults: {operators: [{name: %s}]}\ntenants: [{name: all}, {name: none, operators: []}]",
			strings.Join(releases, ", "), strings.Join(names, "}, {name: "))
		objects := renderAudited(t, writeWithUpstream(t, tenantSetOf("all", spec), installs...))
		cluster.Apply(t, objects...)
		for _, operator := range realOperators() {
			operator.checkRights(t, cluster, objects, []string{"all"}, []string{"none"})
		}
	})
}

// renderAudited renders a TenantSet in whose output audit must find no error.
func renderAudited(t *testing.T, path string) harness.Objects {
	t.Helper()
	output := harness.Command{}.Output(t, suite.Binary(t), "render", path)
	harness.Command{Stdin: output}.Output(t, suite.Binary(t), "audit", "-")
	return harness.Parse(t, output)
}

// checkRights checks that each copy of each controller has upstream's namespaced rights at home, and none elsewhere.
func (o realOperator) checkRights(t *testing.T, cluster *harness.Cluster, objects harness.Objects, homes, others []string) {
	t.Helper()
	upstream := harness.Upstream(t, upstreamInstall(o.install)...)
	namespaced, _ := cluster.Discover(t)
	for _, controller := range upstream.Kind("Deployment") {
		rules := rulesGivenTo(t, upstream, harness.As[appsv1.Deployment](t, controller).Spec.Template.Spec.ServiceAccountName)
		rights := namespacedRights(rules, namespaced)
		if len(rights) == 0 {
			t.Fatalf("found no rights of %s", harness.Describe(controller))
		}
		t.Logf("upstream gives %s %d namespaced rights", controller.GetName(), len(rights))
		for i, home := range homes {
			who := accountOf(t, objects.In(home), controller.GetName())
			// The namespace "" asks for all namespaces at once.
			elsewhere := slices.Concat(harness.AllIn(rights, others[(i+1)%len(others)]), harness.AllIn(rights, ""))
			checkAccess(t, cluster, who, harness.AllIn(rights, home), elsewhere)
			for _, namespace := range append(without(others, []string{home}), cmp.Or(controller.GetNamespace(), "default"), "kube-system") {
				for _, rule := range rulesBeyondAnyones(t, cluster, who, namespace) {
					if len(without(rule.Verbs, []string{"get", "list", "watch"}))+len(without(rule.Resources, o.clusterReads)) > 0 {
						t.Errorf("%s has in %s the rule %v", who.Name, namespace, rule)
					}
				}
			}
		}
	}
}

// rulesGivenTo returns the rules that an install binds to its ServiceAccount, anywhere.
func rulesGivenTo(t *testing.T, install harness.Objects, account string) []rbacv1.PolicyRule {
	t.Helper()
	var rules []rbacv1.PolicyRule
	for _, object := range install.Kind("RoleBinding", "ClusterRoleBinding") {
		binding := harness.As[rbacv1.RoleBinding](t, object)
		if slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return s.Kind == "ServiceAccount" && s.Name == account }) {
			role := install.Kind(binding.RoleRef.Kind).Named(binding.RoleRef.Name).One(t)
			rules = append(rules, harness.As[rbacv1.Role](t, role).Rules...)
		}
	}
	return rules
}

// namespacedRights spells out the part of rules that concerns resources which the server serves as namespaced.
func namespacedRights(rules []rbacv1.PolicyRule, served []harness.Access) []harness.Access {
	rights := map[harness.Access]bool{}
	for _, rule := range rules {
		names := rule.ResourceNames
		if len(names) == 0 {
			names = []string{""}
		}
		for _, access := range served {
			for _, right := range rightsOn(rule, access) {
				for _, right.Name = range names {
					rights[right] = true
				}
			}
		}
	}
	return slices.Collect(maps.Keys(rights))
}

// rightsOn returns what a rule grants on a served resource. Discovery lists
// neither subresources such as finalizers nor verbs such as bind, so those come from the rule.
func rightsOn(rule rbacv1.PolicyRule, served harness.Access) []harness.Access {
	if !slices.Contains(rule.APIGroups, served.Group) && !slices.Contains(rule.APIGroups, "*") {
		return nil
	}
	var rights []harness.Access
	for _, resource := range rule.Resources {
		if resource == "*" {
			resource = served.Resource
		}
		if resource != served.Resource && !strings.HasPrefix(resource, served.Resource+"/") {
			continue
		}
		for _, verb := range rule.Verbs {
			if verb == "*" {
				verb = served.Verb
			}
			rights = append(rights, harness.Access{Verb: verb, Group: served.Group, Resource: resource})
		}
	}
	return rights
}
