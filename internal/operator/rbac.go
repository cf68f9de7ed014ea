package operator

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// convertedSuffix tells a converted role or binding from a namespaced one of its name.
const convertedSuffix = "-from-cluster"

// rbacScoper turns an install's roles and bindings into ones that stay within a tenant.
type rbacScoper struct {
	*compiler
	// roles is every Role and ClusterRole as the install has it.
	roles map[*yaml.RNode]rbacv1.ClusterRole
	// converted gives the Role that stands for a ClusterRole, or "" where no rule was left.
	converted map[*yaml.RNode]string
	// readsGranted is the entries of clusterReads that the install has a right for.
	readsGranted map[string]bool
}

func (c *compiler) scopeRBAC() {
	s := rbacScoper{
		compiler: c, roles: map[*yaml.RNode]rbacv1.ClusterRole{}, converted: map[*yaml.RNode]string{},
		readsGranted: map[string]bool{},
	}
	for _, object := range ofKind(c.objects, "Role", "ClusterRole") {
		var role rbacv1.ClusterRole
		c.decode(object, &role)
		s.roles[object] = role
		c.writesWebhooks = c.writesWebhooks || slices.ContainsFunc(role.Rules, grantsWebhookWrites)
	}
	for _, role := range ofKind(c.objects, "Role") {
		setRules(role, c.namespacedRules(role, s.roles[role].Rules, Copied, "it is namespaced"))
	}
	for _, binding := range ofKind(c.objects, "RoleBinding", "ClusterRoleBinding") {
		s.scopeBinding(binding)
	}
	for _, role := range ofKind(c.objects, "ClusterRole") {
		if c.placement[role] != clusterScoped {
			s.placeClusterRole(role)
		}
	}
	s.checkProfile()
	s.checkControllersAreBound()
	s.bindInEachWatched()
}

func (c *compiler) decode(object *yaml.RNode, into any) bool {
	err := manifest.Decode(object.YNode(), into)
	if err != nil {
		c.refuse(object, "is malformed: "+err.Error(), "correct it in the source, or with a patch")
	}
	return err == nil
}

func setRules(role *yaml.RNode, rules []rbacv1.PolicyRule) {
	manifest.Set(role.YNode(), manifest.Value(append([]rbacv1.PolicyRule{}, rules...)), "rules")
}

func (s *rbacScoper) scopeBinding(object *yaml.RNode) {
	var binding rbacv1.RoleBinding
	if !s.decode(object, &binding) {
		return
	}
	subjects := s.installSubjects(object, binding.Subjects)
	if len(subjects) == 0 {
		s.discard(object, "none of its subjects belongs to the install")
		return
	}
	manifest.Set(object.YNode(), manifest.Value(subjects), "subjects")
	if binding.RoleRef.Kind != "ClusterRole" && binding.Kind == "RoleBinding" {
		return
	}
	role := find(s.objects, ref{"ClusterRole", binding.RoleRef.Name})
	if role == nil && binding.RoleRef.Name == "cluster-admin" {
		role = s.ownClusterAdmin()
	}
	if binding.Kind == "ClusterRoleBinding" {
		s.grantClusterReads(binding.Name, subjects, s.rulesOf(role, binding.RoleRef.Name))
		setName(object, s.convertedName(ref{"RoleBinding", binding.Name}))
		manifest.SetText(object.YNode(), "RoleBinding", "kind")
		s.record(object, Narrowed, "becomes a RoleBinding in each watched namespace")
	}
	s.placement[object] = inEachWatched
	switch name := binding.RoleRef.Name; {
	case role == nil && strings.HasPrefix(name, "system:"):
		s.drop(object, "ClusterRole "+name+" is the cluster's own; clusterReads can keep what it asks")
		if len(s.clusterReadRules(s.rulesOf(nil, name))) == 0 {
			s.lostRights.Insert("ClusterRole " + name)
		}
	case role == nil:
		s.lostRights.Insert("the cluster rights of ClusterRole " + name)
	case s.canBindDirectly(role):
	case s.convertToRole(role) == "":
		s.drop(object, "its role has no namespaced rule")
	default:
		manifest.Set(object.YNode(), manifest.Value(kinds.RoleRef("Role", s.converted[role])), "roleRef")
	}
}

// rulesOf returns a ClusterRole's rules, with those that it aggregates from the install.
func (s *rbacScoper) rulesOf(role *yaml.RNode, name string) []rbacv1.PolicyRule {
	if role == nil {
		return builtinClusterRules(name)
	}
	var rules []rbacv1.PolicyRule
	reached := []*yaml.RNode{role}
	for i := 0; i < len(reached); i++ {
		rules = append(rules, s.roles[reached[i]].Rules...)
		for _, other := range ofKind(s.objects, "ClusterRole") {
			if !slices.Contains(reached, other) && s.placement[other] != clusterScoped &&
				aggregates(s.roles[reached[i]], s.roles[other]) {
				reached = append(reached, other)
			}
		}
	}
	return rules
}

// builtinClusterRules returns the rules of the cluster's own roles that clusterReads can draw on.
func builtinClusterRules(name string) []rbacv1.PolicyRule {
	all, reviews := []string{"*"}, []string{"tokenreviews", "subjectaccessreviews"}
	return map[string][]rbacv1.PolicyRule{
		"cluster-admin":         {{APIGroups: all, Resources: all, Verbs: all}},
		"system:auth-delegator": {{APIGroups: all, Resources: reviews, Verbs: []string{"create"}}},
	}[name]
}

func aggregates(role, other rbacv1.ClusterRole) bool {
	matches := func(selector metav1.LabelSelector) bool {
		parsed, err := metav1.LabelSelectorAsSelector(&selector)
		return err == nil && parsed.Matches(labels.Set(other.Labels))
	}
	return role.AggregationRule != nil && slices.ContainsFunc(role.AggregationRule.ClusterRoleSelectors, matches)
}

// convertToRole adds the Role that stands for a ClusterRole, and returns its name.
func (s *rbacScoper) convertToRole(clusterRole *yaml.RNode) string {
	if name, done := s.converted[clusterRole]; done {
		return name
	}
	rules := s.namespacedRules(clusterRole, s.rulesOf(clusterRole, ""), Narrowed, "holds only in the watched namespaces")
	name := ""
	if len(rules) > 0 {
		name = s.convertedName(ref{"Role", nameOf(clusterRole)})
		role := kinds.Object(&rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: rules})
		s.origins[role], s.placement[role] = s.origins[clusterRole], inEachWatched
		s.objects = slices.Insert(slices.Clone(s.objects), slices.Index(s.objects, clusterRole), role)
	}
	s.converted[clusterRole] = name
	return name
}

func (s *rbacScoper) convertedName(wanted ref) string {
	wanted.name = s.withoutOldNamespace(wanted.name)
	for find(s.objects, wanted) != nil {
		wanted.name += convertedSuffix
	}
	return wanted.name
}

// withoutOldNamespace removes the suffix by which charts keep cluster-scoped names apart.
func (c *compiler) withoutOldNamespace(name string) string {
	for _, namespace := range c.oldNamespaces {
		if short, found := strings.CutSuffix(name, "-"+namespace); found && short != "" {
			return short
		}
	}
	return name
}

func (s *rbacScoper) grantClusterReads(binding string, subjects []rbacv1.Subject, rules []rbacv1.PolicyRule) {
	reads := s.clusterReadRules(rules)
	if len(reads) == 0 {
		return
	}
	for _, rule := range reads {
		s.readsGranted[qualified(rule.APIGroups[0], rule.Resources[0])] = true
	}
	for i := range subjects {
		subjects[i].Namespace = strings.Replace(subjects[i].Namespace, herePlaceholder, namespacePlaceholder, 1)
	}
	meta := metav1.ObjectMeta{
		Name:        s.withoutOldNamespace(binding) + "-reads",
		Annotations: map[string]string{manifest.IntendedAnnotation: "clusterReads names these"},
	}
	role := kinds.RoleRef("ClusterRole", meta.Name)
	for _, object := range []*yaml.RNode{
		kinds.Object(&rbacv1.ClusterRole{ObjectMeta: meta, Rules: reads}),
		kinds.Object(&rbacv1.ClusterRoleBinding{ObjectMeta: meta, Subjects: subjects, RoleRef: role}),
	} {
		s.add(object, "grants the reads that clusterReads names")
		s.placement[object] = clusterScoped
	}
}

// placeClusterRole shares a ClusterRole that something besides the copies may use.
func (s *rbacScoper) placeClusterRole(object *yaml.RNode) {
	role := s.roles[object]
	name, wasBound := s.converted[object]
	aggregated := role.AggregationRule != nil
	for key := range role.Labels {
		aggregated = aggregated || strings.Contains(key, "aggregate-to")
	}
	if role.AggregationRule != nil {
		// Kubernetes writes these rules, and a GitOps tool would keep reverting them.
		manifest.Delete(object.YNode(), "rules")
	}
	switch {
	case slices.Contains(s.release.KeepClusterRoles, role.Name):
		s.shareRole(object, "the operator's code names it; only RoleBindings refer to it")
	case aggregated:
		s.shareRole(object, "it takes part in aggregation")
	case !wasBound:
		s.shareRole(object, "no copy is bound to it, but users or the operator may refer to it")
	case name == "":
		s.drop(object, "it has no namespaced rule")
	default:
		s.record(object, Narrowed, "becomes Role "+name+" in each watched namespace")
		s.remove(object)
	}
}

func (s *rbacScoper) shareRole(object *yaml.RNode, reason string) {
	s.share(object, reason)
	for _, rule := range s.roles[object].Rules {
		s.recordPart(object, describeRule(rule), Shared, "it is in the ClusterRole, which no tenant holds over the cluster")
	}
}

func (s *rbacScoper) checkProfile() {
	builtin := s.release.Builtin
	for i, name := range s.release.ClusterReads {
		resource, path := schema.ParseGroupResource(name), s.entryPath("clusterReads", i, len(builtin.ClusterReads))
		switch scope := s.scopes.ofResource(resource.Group, resource.Resource); {
		case scope == kinds.Namespaced:
			s.Fail(path, "remove it: a copy can already read them in its own namespaces",
				"%s is namespaced, so this would read other tenants' objects", name)
		case scope == kinds.UnknownScope:
			s.Fail(path, "check the spelling, or add its CRD to the source",
				"it is not known whether %s is cluster-scoped", name)
		case !s.readsGranted[name] && i >= len(builtin.ClusterReads):
			s.Fail(path, "remove the entry", "the install gives the operator no cluster-wide read of %s", name)
		}
	}
	var names []string
	for _, role := range ofKind(s.shared, "ClusterRole") {
		names = append(names, nameOf(role))
	}
	for i, name := range s.release.KeepClusterRoles {
		if !slices.Contains(names, name) && i >= len(builtin.KeepClusterRoles) {
			s.Fail(s.entryPath("keepClusterRoles", i, len(builtin.KeepClusterRoles)),
				diag.Suggest(name, names, "remove the entry"), "the install has no ClusterRole %s", name)
		}
	}
}

// canBindDirectly reports whether a copy can be bound to a shared ClusterRole itself.
// Through a RoleBinding, a right to change Namespaces would still reach the tenant's own.
func (s *rbacScoper) canBindDirectly(role *yaml.RNode) bool {
	rules := s.rulesOf(role, "")
	writesNamespaces := func(rule rbacv1.PolicyRule) bool {
		return kinds.Grants(rule, "", "namespaces", "update", "patch", "delete")
	}
	if !slices.Contains(s.release.KeepClusterRoles, nameOf(role)) || slices.ContainsFunc(rules, writesNamespaces) {
		return false
	}
	s.reportEscalation(role, rules)
	return true
}

// ownClusterAdmin stands in for cluster-admin, so that it is narrowed as the install's own roles are.
func (s *rbacScoper) ownClusterAdmin() *yaml.RNode {
	name := s.release.ProfileName + "-cluster-admin"
	object := find(s.objects, ref{"ClusterRole", name})
	if object == nil {
		role := rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: builtinClusterRules("cluster-admin")}
		object = kinds.Object(&role)
		s.add(object, "stands in for cluster-admin")
		s.roles[object] = role
	}
	return object
}
