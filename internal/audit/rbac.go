package audit

import (
	"slices"
	"strings"

	"cmp"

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
	first           *rbac.Binding
	declared, bound map[tenant]bool
}

func (a *auditor) checkRBAC() {
	c := &rbacCheck{auditor: a, public: rbac.Public(), tenants: a.tenancy.count(), people: map[rbac.Subject]*person{}}
	for _, binding := range a.rbac.Bindings {
		c.notePeople(binding)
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
			known = &person{first: binding, declared: map[tenant]bool{}, bound: map[tenant]bool{}}
			c.people[subject] = known
		}
		known.bound[owner] = true
		if isDeclared(binding) {
			if len(known.declared) == 0 {
				known.first = binding
			}
			known.declared[owner] = true
		}
	}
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
		c.checkGrant(binding, who+", who is bound in "+known.first.Namespace+",", subject, c.isPlatformUser(known))
	}
}

// checkGrant judges a binding that names a tenant's identity outside that tenant.
func (c *rbacCheck) checkGrant(binding *rbac.Binding, who string, subject rbac.Subject, isPlatformUser bool) {
	found := draft{rule: rbacOutsideNamespace, at: binding.At(binding.Get("subjects")), warnOnly: isPlatformUser}
	where := "in " + binding.Namespace
	if binding.Namespace == "" {
		found.rule, where = rbacCluster, "over the whole cluster"
	} else if c.tenancy.has(binding.Namespace) {
		found.rule = rbacOtherTenant
	}
	use := roleUse{binding.Role, binding.Namespace == ""}
	request := c.riskiest.get(use, func() *rbac.Request { return c.riskiestRequest(use) })
	switch role := binding.Role; {
	case role == nil || request == nil && role.Aggregates && len(role.Rules) == 0:
		found.rule = rbacUnknownRole
		c.record(found,
			"%s holds %s %s, by %s, and the input does not say what that role allows", who, binding.RoleRef, where, binding)
	case request != nil:
		if request.IsRead() {
			found.intended = cmp.Or(intent(binding.Object), intent(role.Object))
			// Clusters publish a few named objects to all, such as kube-public's cluster-info.
			isPublished := subject.IsEveryone() && found.rule == rbacOutsideNamespace && request.Name != ""
			found.warnOnly = found.warnOnly || isPublished
		}
		c.record(found, "%s may %s %s, by %s to %s", who, request, where, binding, binding.RoleRef)
	}
}

// riskiestRequest returns the worst thing that a role allows, or nil if it
// allows nothing that every ServiceAccount may not do anyway.
func (c *rbacCheck) riskiestRequest(use roleUse) (riskiest *rbac.Request) {
	if use.role == nil {
		return nil
	}
	for _, request := range use.role.Requests() {
		if c.takesEffect(request, use.clusterWide) && (riskiest == nil || risk(request) > risk(*riskiest)) {
			riskiest = &request
		}
	}
	return riskiest
}

func (c *rbacCheck) takesEffect(request rbac.Request, clusterWide bool) bool {
	if clusterWide {
		return !c.public.Allows(request)
	}
	name, _, _ := strings.Cut(request.Resource, "/")
	resource := cluster.Resource{Group: request.Group, Name: name}
	isOwnNamespace := resource == cluster.Resource{Name: "namespaces"}
	return request.Path == "" && (c.index.ScopeOf(resource) != cluster.ClusterScoped || isOwnNamespace)
}

// risk ranks requests. Each trait outweighs all of those after it.
func risk(request rbac.Request) int {
	rank := 0
	for _, hasTrait := range [...]bool{
		!request.IsRead(), request.Resource == "*", request.Resource == "secrets",
		request.Name == "", request.Verb == "*", request.Verb == "get",
	} {
		if rank *= 2; hasTrait {
			rank++
		}
	}
	return rank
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
					if key := peer.Namespaces.EditableKey(); key != "" {
						return ", as " + rule.String() + " trusts " + key
					}
				}
			}
		}
	}
	return ""
}
