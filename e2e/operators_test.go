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
	// hardened says that its profile makes its pods pass Pod Security restricted.
	hardened bool
	// oneNamespace says that a controller cannot watch several.
	oneNamespace bool
}

// realReleases is a TenantSet with a release of each real operator, inline profiles included.
const realReleases = "internal/operator/testdata/upstream-operators.yaml"

func realOperators() []realOperator {
	return []realOperator{
		{name: "modelmesh", install: "modelmesh", hardened: true, oneNamespace: true},
		{name: "seldon-core", install: "seldon", hardened: true, oneNamespace: true},
		{name: "kuberay", install: "kuberay"},
		{name: "spark", install: "spark-operator"},
		{name: "argo-workflows", install: "argo-workflows", oneNamespace: true},
		{name: "flink", install: "flink"},
		{name: "strimzi", install: "strimzi"},
		{name: "cloudnative-pg", install: "cloudnative-pg", clusterReads: []string{"nodes", "clusterimagecatalogs"}},
	}
}

func (o realOperator) upstream(t *testing.T) harness.Objects {
	t.Helper()
	return harness.Upstream(t, upstreamInstall(o.install)...)
}

// release returns the operator's entry for spec.operators, on one line.
func (o realOperator) release(t *testing.T) string {
	t.Helper()
	type tenantSet struct {
		Spec struct {
			Operators []map[string]any `json:"operators"`
		} `json:"spec"`
	}
	set := harness.ParseOne(t, harness.ReadFile(t, filepath.Join(testenv.Root(t), realReleases)))
	releases := harness.As[tenantSet](t, set).Spec.Operators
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
	t.Parallel()
	cluster := harness.StartCluster(t, harness.Options{})
	var names, installs, releases []string
	var crds harness.Objects
	for _, operator := range realOperators() {
		names = append(names, operator.name)
		installs = append(installs, operator.install)
		releases = append(releases, operator.release(t))
		t.Run(operator.name, func(t *testing.T) {
			crds = append(crds, operator.checkThreeTenants(t, cluster).Kind("CustomResourceDefinition")...)
		})
	}

	t.Run("all at once", func(t *testing.T) {
		spec := fmt.Sprintf(`operators: [%s]
defaults: {operators: [{name: %s}]}
tenants: [{name: all}, {name: none, operators: []}]`,
			strings.Join(releases, ", "), strings.Join(names, "}, {name: "))
		objects := renderAudited(t, writeWithUpstream(t, tenantSetOf("all", spec), installs...))
		// CRDs are nearly all of the bytes, so those that a subtest above has applied are not sent again.
		cluster.Apply(t, objects.Where(func(o *harness.Object) bool { return len(crds.Named(o.GetName())) == 0 })...)
		for _, operator := range realOperators() {
			operator.checkRights(t, cluster, operator.upstream(t), objects, []string{"all"}, []string{"none"})
		}
	})
}

// checkThreeTenants gives the second tenant the longest name that a namespace can
// have, and the third two namespaces, with one controller if the operator can do that.
func (o realOperator) checkThreeTenants(t *testing.T, cluster *harness.Cluster) (applied harness.Objects) {
	t.Helper()
	a, b, c, d := o.name+"-a", (o.name + "-" + strings.Repeat("b", 63))[:63], o.name+"-c", o.name+"-d"
	copies, per := [][]string{{a}, {b}, {c, d}}, "Tenant"
	if o.oneNamespace {
		copies, per = [][]string{{a}, {b}, {c}, {d}}, "Namespace"
	}
	objects := renderAudited(t, writeWithUpstream(t, tenantSetOf(o.name, fmt.Sprintf(`
operators: [%s]
tenants:
  - {name: %s}
  - {name: %s}
  - {name: third, namespaces: [{name: %s}, {name: %s}], operators: [{name: %s, controllerPer: %s}]}
`, o.release(t), a, b, c, d, o.name, per)), o.install))
	cluster.Apply(t, objects...)
	upstream := o.upstream(t)
	for _, watched := range copies {
		o.checkRights(t, cluster, upstream, objects, watched, without([]string{a, b, c, d}, watched))
	}
	if o.hardened {
		checkRestricted(t, cluster, objects.In(a))
	}
	return objects
}

// renderAudited renders a TenantSet in whose output audit must find no error.
func renderAudited(t *testing.T, path string) harness.Objects {
	t.Helper()
	output := harness.Command{}.Output(t, suite.Binary(t), "render", path)
	harness.Command{Stdin: output}.Output(t, suite.Binary(t), "audit", "-")
	return harness.Parse(t, output)
}

// checkRights checks that the controllers in the first watched namespace have
// upstream's namespaced rights in all that they watch, and none elsewhere.
func (o realOperator) checkRights(
	t *testing.T, cluster *harness.Cluster, upstream, objects harness.Objects, watched, others []string,
) {
	t.Helper()
	namespaced, _ := cluster.Discover(t)
	for _, controller := range upstream.Kind("Deployment") {
		account := harness.As[appsv1.Deployment](t, controller).Spec.Template.Spec.ServiceAccountName
		rights := namespacedRights(rulesGivenTo(t, upstream, account, "RoleBinding", "ClusterRoleBinding"), namespaced)
		if len(rights) == 0 {
			t.Fatalf("found no rights of %s", harness.Describe(controller))
		}
		allowed := harness.AllIn(rights, watched[0])
		for _, namespace := range watched[1:] {
			clusterRules := rulesGivenTo(t, upstream, account, "ClusterRoleBinding")
			allowed = append(allowed, harness.AllIn(namespacedRights(clusterRules, namespaced), namespace)...)
		}
		who := accountOf(t, objects.In(watched[0]), controller.GetName())
		checkAccess(t, cluster, who, allowed, harness.AllIn(rights, others[0]))
		// These lists hold cluster-wide rules too, and whatever no review thought to ask.
		upstreamNamespace := cmp.Or(controller.GetNamespace(), "default")
		for _, namespace := range slices.Concat(others, []string{upstreamNamespace, "kube-system"}) {
			for _, rule := range rulesBeyondAnyones(t, cluster, who, namespace) {
				otherVerbs := without(rule.Verbs, []string{"get", "list", "watch"})
				if len(otherVerbs)+len(without(rule.Resources, o.clusterReads)) > 0 {
					t.Errorf("%s has in %s the rule %v", who.Name, namespace, rule)
				}
			}
		}
	}
}

// rulesGivenTo returns the rules that an install gives its ServiceAccount through the given kinds of binding.
func rulesGivenTo(t *testing.T, install harness.Objects, account string, kinds ...string) []rbacv1.PolicyRule {
	t.Helper()
	var rules []rbacv1.PolicyRule
	for _, object := range install.Kind(kinds...) {
		binding := harness.As[rbacv1.RoleBinding](t, object)
		isAccount := func(s rbacv1.Subject) bool { return s.Kind == "ServiceAccount" && s.Name == account }
		if slices.ContainsFunc(binding.Subjects, isAccount) {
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
