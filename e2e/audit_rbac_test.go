package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tenantset.dev/tenantset/e2e/harness"
	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/manifest"
)

// randomCases draws the seeded cases of audit's agreement tests.
type randomCases struct{ *rand.Rand }

func (d randomCases) one(from ...string) string { return from[d.IntN(len(from))] }

func (d randomCases) some(from ...string) []string {
	return slices.Compact([]string{d.one(from...), d.one(from...)})
}

func indexOf(t *testing.T, objects ...any) *cluster.Index {
	t.Helper()
	var documents []manifest.Document
	for _, object := range objects {
		documents = append(documents, manifest.Document{Object: manifest.From(object)})
	}
	index, err := cluster.New(documents, "")
	harness.Must(t, err)
	return index
}

func TestAuditAgreesWithTheAPIServer(t *testing.T) {
	t.Parallel()
	server := harness.StartCluster(t, harness.Options{})
	t.Run("on the built-in roles", func(t *testing.T) { compareBuiltInRoles(t, server) })
	t.Run("that a dump of a sound cluster has no error", func(t *testing.T) { auditDump(t, server) })
	t.Run("on random roles and bindings", func(t *testing.T) { compareRandomAccess(t, server) })
}

// compareBuiltInRoles requires audit's copy of each role and the server's to cover each other.
func compareBuiltInRoles(t *testing.T, server *harness.Cluster) {
	var roles rbacv1.ClusterRoleList
	harness.Must(t, server.Client.List(t.Context(), &roles))
	compared := 0
	for _, role := range roles.Items {
		model, err := rbac.New(indexOf(t, &rbacv1.ClusterRoleBinding{
			TypeMeta:   rbacKind("ClusterRoleBinding"),
			ObjectMeta: metav1.ObjectMeta{Name: "b"},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		}))
		harness.Must(t, err)
		ours, theirs := model.Bindings[0].Role, &rbac.Role{Rules: role.Rules}
		if ours == nil {
			continue
		}
		compared++
		for _, request := range slices.Concat(ours.Requests(), theirs.Requests()) {
			if ours.Allows(request) != theirs.Allows(request) {
				t.Errorf("%s: the server says %t of %s", role.Name, theirs.Allows(request), request)
			}
		}
	}
	if compared < 10 {
		t.Errorf("only %d roles were compared", compared)
	}
}

func auditDump(t *testing.T, server *harness.Cluster) {
	const set = `apiVersion: tenantset.dev/v1alpha1
kind: TenantSet
metadata: {name: dumped}
spec:
  guardrails: {mode: Enforce}
  mesh: {mode: Sidecar}
  operators: [{name: seldon, profile: seldon-core}]
  tenants:
    - {name: one, admins: [{kind: Group, name: ones}]}
    - {name: two}
`
	server.Apply(t, suite.Render(t, set)...)
	dir := t.TempDir()
	const resources = "namespaces,clusterroles,clusterrolebindings,roles,rolebindings," +
		"validatingwebhookconfigurations,mutatingwebhookconfigurations," +
		"validatingadmissionpolicies,validatingadmissionpolicybindings," +
		"crds,apiservices,services,deployments,statefulsets,pods,configmaps,secrets," +
		"networkpolicies,certificates.cert-manager.io,authorizationpolicies,peerauthentications"
	listed := harness.Command{}.Output(t, harness.Program(t, "kubectl"),
		"--kubeconfig", server.Kubeconfig, "get", "-A", "-o", "yaml", resources)
	dump := harness.WriteFile(t, dir, "dump.yaml", listed)
	for _, commands := range []string{
		blocksRunBy(t, "TestAuditAgreesWithTheAPIServer", "audit.md", 1)[0],
		"tenantset audit " + dump,
		"tenantset audit " + dump + " " + harness.WriteFile(t, dir, "set.yaml", set),
	} {
		result := runBlock(t, harness.Command{Env: []string{"KUBECONFIG=" + server.Kubeconfig}}, commands)
		clean := strings.Contains(result.Stdout, "0 errors, 0 warnings")
		if result.Code != 0 || !strings.HasPrefix(result.Stdout, "2 tenants") || !clean {
			t.Errorf("%s\nexit %d\n%s%s", commands, result.Code, result.Stdout, result.Stderr)
		}
	}
}

func rbacKind(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}

func (d randomCases) rules(clusterWide bool) (rules []rbacv1.PolicyRule) {
	for range 1 + d.IntN(2) {
		rule := rbacv1.PolicyRule{
			Verbs: d.some("get", "list", "create", "delete", "*"), APIGroups: d.some("", "", "apps", "example.com", "*"),
			Resources: d.some("pods", "secrets", "deployments", "pods/log", "*/log", "pods/*", "namespaces", "widgets", "*"),
		}
		if d.IntN(4) == 0 {
			rule.ResourceNames = d.some("x", "z", "*")
		} else if clusterWide && d.IntN(4) == 0 {
			rule = rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: d.some("/logs", "/logs/*", "/debug/*", "*")}
		}
		rules = append(rules, rule)
	}
	return rules
}

// rbacObjects returns roles and bindings whose names all begin with a prefix, so that cases can share a server.
func (d randomCases) rbacObjects(prefix string, namespaces []string) (objects []client.Object) {
	name := func(suffixes ...string) string { return prefix + d.one(suffixes...) }
	subjects := func() (subjects []rbacv1.Subject) {
		for range 2 {
			subjects = append(subjects, []rbacv1.Subject{
				{Kind: "User", Name: name("u", "v")}, {Kind: "Group", Name: name("u", "g")},
				{Kind: "ServiceAccount", Namespace: d.one(namespaces...), Name: d.one("s", "t")},
				{Kind: "User", Name: "system:serviceaccount:" + d.one(namespaces...) + ":s"},
				{Kind: "Group", Name: "system:serviceaccounts:" + d.one(namespaces...)},
			}[d.IntN(5)])
		}
		return subjects
	}
	clusterRole := func() rbacv1.RoleRef {
		drawn := d.one(name("0", "1", "2", "3", "4", "5"), name("4", "5", "absent"), d.one("view", "edit", "admin"))
		return rbacv1.RoleRef{Kind: "ClusterRole", Name: drawn}
	}
	for i := range 6 {
		role := &rbacv1.ClusterRole{
			TypeMeta:   rbacKind("ClusterRole"),
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(prefix, i)},
			Rules:      d.rules(true),
		}
		role.Labels = map[string]string{name("4", "5"): d.one("yes", "yes", "no")}
		if i >= 4 {
			role.Rules = nil
			role.AggregationRule = &rbacv1.AggregationRule{
				ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{role.Name: "yes"}}},
			}
		}
		objects = append(objects, role)
	}
	objects = append(objects, &rbacv1.ClusterRoleBinding{
		TypeMeta:   rbacKind("ClusterRoleBinding"),
		ObjectMeta: metav1.ObjectMeta{Name: prefix},
		RoleRef:    clusterRole(),
		Subjects:   subjects(),
	})
	for _, namespace := range namespaces {
		objects = append(objects, &rbacv1.Role{
			TypeMeta:   rbacKind("Role"),
			ObjectMeta: metav1.ObjectMeta{Name: "view", Namespace: namespace},
			Rules:      d.rules(false),
		})
		for i, role := range []rbacv1.RoleRef{clusterRole(), clusterRole(), {Kind: "Role", Name: "view"}} {
			// In a ClusterRoleBinding, subjects that include everyone or name no namespace would affect the other
			// random cases.
			local := []rbacv1.Subject{
				{Kind: "ServiceAccount", Name: "t"},
				{Kind: "Group", Name: d.one("system:serviceaccounts", "system:authenticated", "nobody", "nobody")},
			}
			objects = append(objects, &rbacv1.RoleBinding{
				TypeMeta:   rbacKind("RoleBinding"),
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i), Namespace: namespace},
				RoleRef:    role,
				Subjects:   append(subjects(), local[d.IntN(2)]),
			})
		}
	}
	return objects
}

// accessQuestion is one review, and audit's answer to it.
type accessQuestion struct {
	authorizationv1.SubjectAccessReviewSpec
	allowed bool
}

func (d randomCases) question(model *rbac.Model, prefix string, namespaces []string) accessQuestion {
	who := harness.User(prefix+d.one("u", "v", "g"), prefix+d.one("g", "h"))
	subjects := []rbac.Subject{{Name: who.Name}, {Group: true, Name: who.Groups[0]}, {Group: true, Name: who.Groups[1]}}
	if d.IntN(3) > 0 {
		namespace, name := d.one(namespaces...), d.one("s", "t")
		who, subjects = harness.ServiceAccount(namespace, name), rbac.Account(namespace, name)
	}
	spec := authorizationv1.SubjectAccessReviewSpec{User: who.Name, Groups: who.Groups}
	verb := d.one("get", "get", "list", "create", "delete")
	if d.IntN(10) == 0 {
		path := d.one("/logs", "/logs/x", "/debug", "/debug/")
		spec.NonResourceAttributes = &authorizationv1.NonResourceAttributes{Verb: verb, Path: path}
		return accessQuestion{spec, model.Allows(subjects, "", rbac.Request{Verb: verb, Path: path})}
	}
	groupResource := d.one(":pods", ":pods/log", ":pods/exec", ":secrets", ":namespaces",
		"apps:deployments", "apps:pods", "example.com:widgets", "example.com:widgets/log")
	group, full, _ := strings.Cut(groupResource, ":")
	resource, subresource, _ := strings.Cut(full, "/")
	asked := &authorizationv1.ResourceAttributes{
		Verb:        verb,
		Group:       group,
		Resource:    resource,
		Subresource: subresource,
		Name:        d.one("", "x", "other"),
		Namespace:   d.one(d.one(namespaces...), d.one(namespaces...), ""),
	}
	spec.ResourceAttributes = asked
	request := rbac.Request{Verb: verb, Group: group, Resource: full, Name: asked.Name}
	return accessQuestion{spec, model.Allows(subjects, asked.Namespace, request)}
}

func compareRandomAccess(t *testing.T, server *harness.Cluster) {
	d := randomCases{rand.New(rand.NewPCG(5, 1))}
	var questions []accessQuestion
	for i := range 20 {
		prefix := fmt.Sprintf("w%d-", i)
		namespaces := []string{prefix + "a", prefix + "b"}
		server.CreateNamespaces(t, namespaces...)
		var files []any
		for _, object := range d.rbacObjects(prefix, namespaces) {
			files = append(files, object.DeepCopyObject())
			harness.Must(t, server.Client.Create(t.Context(), object))
		}
		model, err := rbac.New(indexOf(t, files...))
		harness.Must(t, err)
		for range 75 {
			questions = append(questions, d.question(model, prefix, namespaces))
		}
	}
	// Aggregation takes a moment and only adds rights, so one whole pass without a disagreement is the settled answer.
	harness.Eventually(t, "the server gives every answer that audit gave", func() error {
		for _, question := range slices.Backward(questions) {
			review := &authorizationv1.SubjectAccessReview{Spec: question.SubjectAccessReviewSpec}
			if harness.Must(t, server.Client.Create(t.Context(), review)); review.Status.Allowed != question.allowed {
				return fmt.Errorf("it says %t of %s", review.Status.Allowed, review.Spec.String())
			}
		}
		return nil
	})
	allowed := len(slices.DeleteFunc(slices.Clone(questions), func(q accessQuestion) bool { return !q.allowed }))
	if t.Logf("%d of %d were allowed", allowed, len(questions)); allowed < 200 || len(questions)-allowed < 200 {
		t.Error("too few of one outcome were compared")
	}
}
