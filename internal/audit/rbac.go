package audit

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// rbacCheck judges bindings. A tenant's identities are the ServiceAccounts of
// its namespaces and the people who are bound in them.
type rbacCheck struct {
	*auditor
	public   *rbac.Role
	riskiest cache[roleUse, *rbac.Request]
	people   map[rbac.Subject]*person
	// firstUse has the first binding of each role that the input lacks.
	firstUse cache[manifest.ID, cluster.Place]
	tenants  int
}

type roleUse struct {
	role        *rbac.Role
	clusterWide bool
}

// person is a user or a group with rights in tenants' namespaces.
type person struct {
	// first is the binding that ties the person to a tenant: a declared one if there is any.
	first    *rbac.Binding
	declared map[tenant]bool
	// bound has the bindings in each tenant, and order those tenants as they were met.
	bound map[tenant][]*rbac.Binding
	order []tenant
}

func (a *auditor) checkRBAC() {
	c := &rbacCheck{auditor: a, public: rbac.Public(), tenants: a.tenancy.count(), people: map[rbac.Subject]*person{}}
	for _, binding := range a.rbac.Bindings {
		c.notePeople(binding)
	}
	for subject, known := range c.people {
		c.findHome(subject, known)
	}
	labelUse := a.describeTrustedLabel()
	for _, binding := range a.rbac.Bindings {
		for _, subject := range binding.Subjects {
			c.checkSubject(binding, subject)
		}
		if a.tenancy.has(binding.Namespace) {
			c.checkNamespaceEdits(binding, labelUse)
		}
	}
}

// isDeclared reports a binding that a tool made from its list of a tenant's people.
func isDeclared(binding *rbac.Binding) bool {
	return binding.Set() != "" || binding.Label(capsuleLabel) != "" ||
		binding.Annotation("user") != "" && binding.Annotation("role") != ""
}

func (c *rbacCheck) notePeople(binding *rbac.Binding) {
	owner := c.tenancy.of[binding.Namespace]
	for _, subject := range binding.Subjects {
		if !owner.exists() || strings.HasPrefix(subject.Name, "system:") {
			continue
		}
		known := c.people[subject]
		if known == nil {
			known = &person{first: binding, declared: map[tenant]bool{}, bound: map[tenant][]*rbac.Binding{}}
			c.people[subject] = known
		}
		if known.bound[owner] = append(known.bound[owner], binding); len(known.bound[owner]) == 1 {
			known.order = append(known.order, owner)
		}
		if isDeclared(binding) {
			if len(known.declared) == 0 {
				known.first = binding
			}
			known.declared[owner] = true
		}
	}
}

// findHome ties a person whom no tool declares to the tenant that it is named after, or else has most bindings in.
// Its bindings elsewhere are the ones to report.
func (c *rbacCheck) findHome(subject rbac.Subject, p *person) {
	if len(p.declared) > 0 {
		return
	}
	sharedName := func(t tenant) int {
		if strings.Contains(subject.Name, t.name) || strings.HasPrefix(t.name, subject.Name) {
			return min(len(t.name), len(subject.Name))
		}
		return 0
	}
	home := slices.MaxFunc(p.order, func(x, y tenant) int {
		const shortest = 3 // A letter or two are in any name.
		return cmp.Or(max(sharedName(x), shortest-1)-max(sharedName(y), shortest-1), len(p.bound[x])-len(p.bound[y]))
	})
	p.first = p.bound[home][0]
}

// isPlatformUser reports someone who is in every tenant. With only two tenants, a tool must have declared both.
func (c *rbacCheck) isPlatformUser(p *person) bool {
	return c.tenants > 1 && len(p.declared) == c.tenants ||
		c.tenants > 2 && len(p.bound) == c.tenants && len(p.declared) == 0
}

func (c *rbacCheck) checkSubject(binding *rbac.Binding, subject rbac.Subject) {
	here := c.tenancy.of[binding.Namespace]
	owner, who := c.tenancy.of[subject.Namespace()], subject.String()
	known := c.people[subject]
	switch {
	case subject.IsEveryone():
		c.checkGrant(binding, "every tenant, as "+who+",", subject, false)
	case owner.exists() && owner != here:
		c.checkGrant(binding, who, subject, false)
	case known == nil || c.tenancy.of[known.first.Namespace] == here:
	case known.declared[here]:
		c.record(draft{rule: rbacSharedPerson, at: known.first.At(nil), variant: who},
			"%s has rights in %d tenants, such as %s and %s", who, len(known.declared), known.first.Namespace, binding.Namespace)
	case c.isPlatformUser(known) && here.exists():
		c.record(draft{rule: rbacSharedPerson, at: known.first.At(nil), variant: who},
			"%s has rights in all %d tenants", who, c.tenants)
	default:
		home := c.tenancy.describe(known.first.Namespace)
		c.checkGrant(binding, who+", who is bound in "+home+",", subject, c.isPlatformUser(known))
	}
}

// checkGrant judges a binding that names a tenant's identity outside that tenant.
func (c *rbacCheck) checkGrant(binding *rbac.Binding, who string, subject rbac.Subject, isPlatformUser bool) {
	found := draft{rule: rbacOutsideNamespace, at: binding.At(binding.Get("subjects")), warnOnly: isPlatformUser}
	where := "in " + c.tenancy.describe(binding.Namespace)
	if binding.Namespace == "" {
		found.rule, where = rbacCluster, "over the whole cluster"
	} else if c.tenancy.has(binding.Namespace) {
		found.rule = rbacOtherTenant
	}
	found.variant, found.cause = causeOfGrant(found.rule, binding, subject)
	if found.variant == "person" {
		found.remedy = found.rule.Remedy + "; if it is the platform's own, pass --trust " +
			strings.Replace(subject.String(), " ", ":", 1)
	}
	use := roleUse{binding.Role, binding.Namespace == ""}
	request := c.riskiest.get(use, func() *rbac.Request { return c.riskiestRequest(use) })
	switch role := binding.Role; {
	case role == nil || request == nil && role.Aggregates && len(role.Rules) == 0:
		// In another tenant's namespace, any right is one too many. Elsewhere the role may only publish something.
		mayBeHarmless := found.rule != rbacOtherTenant || subject.IsEveryone()
		found.warnOnly = found.warnOnly || mayBeHarmless && c.hasGaps && c.mayLack(binding.Object)
		found.rule, found.remedy, found.cause = rbacUnknownRole, "", rbacUnknownRole.ID+" "+binding.RoleRef.String()
		c.record(found,
			"%s holds %s %s, by %s, and the input does not say what that role allows", who, binding.RoleRef, where, binding)
	case request != nil && subject.Namespace() != "" && isOnlyItself(role, subject):
	case request != nil:
		found.right = request
		// Capsule's webhooks hold an owner to the tenant's own namespaces.
		found.warnOnly = found.warnOnly ||
			request.Resource == "namespaces" && strings.HasPrefix(binding.RoleRef.Name, capsuleRoles)
		if request.IsRead() {
			found.intended = cmp.Or(intent(binding.Object), intent(role.Object))
			// Clusters publish a few named objects to all, such as kube-public's cluster-info.
			isPublished := subject.IsEveryone() && found.rule == rbacOutsideNamespace && request.Name != ""
			found.warnOnly = found.warnOnly || isPublished
		}
		c.record(found, "%s may %s %s, by %s to %s", who, request, where, binding, binding.RoleRef)
	}
}

// isOnlyItself reports a role by which an account impersonates itself, as Flux does behind Capsule's proxy.
func isOnlyItself(role *rbac.Role, account rbac.Subject) bool {
	return !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return !slices.Equal(rule.Verbs, []string{"impersonate"}) || !slices.Equal(rule.Resources, []string{"users"}) ||
			!slices.Equal(rule.ResourceNames, []string{account.Name})
	})
}

// causeOfGrant makes one cause of a person's rights, however many bindings give them, and one of the copies that a
// base or a default makes of an account's binding. A binding gets a finding for each sort of subject.
func causeOfGrant(rule *Rule, binding *rbac.Binding, subject rbac.Subject) (sort, cause string) {
	switch home := subject.Namespace(); {
	case subject.IsEveryone():
		return "everyone", rule.ID + " " + subject.String() + " " + binding.RoleRef.Name
	case home != "":
		return "account", rule.ID + " " + withoutName(subject.String()+" "+binding.RoleRef.Name, home)
	case rule == rbacOtherTenant:
		return "person", rule.ID + " " + subject.String()
	}
	return "person", "platform " + subject.String()
}

// riskiestRequest returns the worst thing that a role allows, or nil if it
// allows nothing that every ServiceAccount may not do anyway.
func (c *rbacCheck) riskiestRequest(use roleUse) (riskiest *rbac.Request) {
	if use.role == nil {
		return nil
	}
	highest := -1
	for _, request := range use.role.Requests() {
		if rank := risk(request); rank > highest && c.takesEffect(request, use.clusterWide) {
			riskiest, highest = &request, rank
		}
	}
	return riskiest
}

func (c *rbacCheck) takesEffect(request rbac.Request, clusterWide bool) bool {
	// A role may list any word as a verb, such as describe, and the core API asks for only these.
	const coreVerbs = "* get list watch create update patch delete deletecollection proxy"
	if request.Group == "" && request.Path == "" && !strings.Contains(request.Verb, "impersonate") &&
		!slices.Contains(strings.Fields(coreVerbs), request.Verb) {
		return false
	}
	if clusterWide {
		return !c.public.Allows(request)
	}
	name, _, _ := strings.Cut(request.Resource, "/")
	resource := cluster.Resource{Group: request.Group, Name: name}
	isOwnNamespace := resource == cluster.Resource{Name: "namespaces"}
	return request.Path == "" && (c.index.ScopeOf(resource) != cluster.ClusterScoped || isOwnNamespace)
}

// checkNamespaceEdits judges a binding in a tenant's namespace by the one cluster-scoped
// object that it can reach: the Namespace itself.
func (c *rbacCheck) checkNamespaceEdits(binding *rbac.Binding, labelUse string) {
	if binding.Role == nil {
		// Once for each role: a RoleBinding confines it, whatever it allows.
		at := c.firstUse.get(binding.RoleRef, func() cluster.Place { return binding.At(nil) })
		c.record(draft{rule: rbacUnknownRole, at: at, variant: "own namespace", warnOnly: true},
			"%s is bound in tenants' namespaces, as by %s, and the input does not say what it allows", binding.RoleRef, binding)
		return
	}
	isTenants := func(s rbac.Subject) bool {
		return s.IsEveryone() || c.people[s] != nil || c.tenancy.has(s.Namespace())
	}
	i := slices.IndexFunc(binding.Subjects, isTenants)
	if i < 0 {
		return
	}
	for _, verb := range [...]string{"patch", "update"} {
		if binding.Role.Allows(rbac.Request{Verb: verb, Resource: "namespaces", Name: binding.Namespace}) {
			c.record(draft{rule: rbacNamespaceLabels, at: binding.At(nil), warnOnly: labelUse == "" && binding.Set() == ""},
				"%s may %s Namespace %s, by %s, and so edit the labels that others trust%s",
				binding.Subjects[i], verb, binding.Namespace, binding, labelUse)
		}
	}
	if verb := escalationVerb(binding.Role); verb != "" {
		c.warn(rbacNamespaceLabels, binding.At(nil),
			"%s may %s roles, by %s, and so give itself the right to edit the labels of Namespace %s",
			binding.Subjects[i], verb, binding, binding.Namespace)
	}
}

// escalationVerb returns the verb with which a role's holder can get rights that it lacks, or "".
func escalationVerb(role *rbac.Role) string {
	allows := func(verb, resource, name string) bool {
		return role.Allows(rbac.Request{Verb: verb, Group: cluster.Roles.Group, Resource: resource, Name: name})
	}
	onRoles := func(verb string) bool { return allows(verb, "roles", "") }
	switch {
	case allows("bind", "clusterroles", "cluster-admin") && allows("create", "rolebindings", ""):
		return "bind"
	case onRoles("escalate") && slices.ContainsFunc([]string{"create", "update", "patch"}, onRoles):
		return "escalate"
	}
	return ""
}

// describeTrustedLabel names a NetworkPolicy that admits namespaces by an editable label, as the end of a sentence.
func (a *auditor) describeTrustedLabel() string {
	for _, namespace := range a.tenancy.audited() {
		for _, policy := range a.reach.NetworkPolicies(namespace.Name) {
			for _, rule := range policy.Rules[reach.Ingress] {
				for _, peer := range rule.Peers {
					if key := peer.Namespaces.EditableKey(); key != "" && key != capsuleLabel { // Capsule guards its own.
						return ", as " + rule.String() + " trusts " + key
					}
				}
			}
		}
	}
	return ""
}
