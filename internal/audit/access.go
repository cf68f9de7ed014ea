package audit

import (
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/audit/rbac"
	"tenantset.dev/tenantset/internal/audit/reach"
	"tenantset.dev/tenantset/internal/manifest"
)

// accessCheck judges bindings. A tenant's identities are the ServiceAccounts of
// its namespaces and the people who are bound in them.
type accessCheck struct {
	*auditor
	public  *rbac.Role
	gravest map[roleUse]*rbac.Request
	people  map[rbac.Subject]*person
	unknown map[manifest.ID]*rbac.Binding
	tenants int
}

type roleUse struct {
	role        *rbac.Role
	clusterWide bool
}

// person is a user or a group with rights in tenants' namespaces.
type person struct {
	// home is the binding that ties the person to a tenant: a declared one if there is any.
	home            *rbac.Binding
	declared, bound map[tenant]bool
}

func (a *auditor) checkRBAC() {
	c := &accessCheck{
		auditor: a, public: rbac.Public(), tenants: a.tenancy.count(),
		gravest: map[roleUse]*rbac.Request{}, people: map[rbac.Subject]*person{}, unknown: map[manifest.ID]*rbac.Binding{},
	}
	for _, binding := range a.rbac.Bindings {
		c.notePeople(binding)
	}
	trusted := a.trustedNamespaceLabel()
	for _, binding := range a.rbac.Bindings {
		for _, subject := range binding.Subjects {
			c.checkSubject(binding, subject)
		}
		if a.tenancy.of[binding.Namespace].exists() {
			c.checkAtHome(binding, trusted)
		}
	}
}

// isDeclared reports a binding that a tool made from its list of a tenant's people.
func isDeclared(binding *rbac.Binding) bool {
	return binding.Set() != "" || binding.Label(capsuleLabel) != "" || binding.Annotation("user") != "" && binding.Annotation("role") != ""
}

func (c *accessCheck) notePeople(binding *rbac.Binding) {
	owner := c.tenancy.of[binding.Namespace]
	for _, subject := range binding.Subjects {
		if !owner.exists() || strings.HasPrefix(subject.Name, "system:") {
			continue
		}
		if c.people[subject] == nil {
			c.people[subject] = &person{home: binding, declared: map[tenant]bool{}, bound: map[tenant]bool{}}
		}
		c.people[subject].bound[owner] = true
		if known := c.people[subject]; isDeclared(binding) {
			if len(known.declared) == 0 {
				known.home = binding
			}
			known.declared[owner] = true
		}
	}
}

func (c *accessCheck) checkSubject(binding *rbac.Binding, subject rbac.Subject) {
	here := c.tenancy.of[binding.Namespace]
	owner, who := c.tenancy.of[subject.Namespace()], subject.String()
	known := c.people[subject]
	switch {
	case subject.IsEveryone():
		c.checkGrant(binding, "every tenant, as "+who+",", subject, false)
	case owner.exists() && owner != here:
		c.checkGrant(binding, who, subject, false)
	case known == nil || c.tenancy.of[known.home.Namespace] == here:
	case known.declared[here]:
		c.record(claim{rule: rbacSharedPerson, at: known.home.At(nil), variant: who},
			"%s has rights in %d tenants, such as %s and %s", who, len(known.declared), known.home.Namespace, binding.Namespace)
	default:
		// Whoever is in every tenant is the platform's. Of two tenants, that takes a tool's word.
		isStaff := c.tenants > 1 && len(known.declared) == c.tenants || c.tenants > 2 && len(known.bound) == c.tenants && len(known.declared) == 0
		if isStaff && here.exists() {
			c.record(claim{rule: rbacSharedPerson, at: known.home.At(nil), variant: who}, "%s has rights in all %d tenants", who, c.tenants)
			return
		}
		c.checkGrant(binding, who+", who is bound in "+known.home.Namespace+",", subject, isStaff)
	}
}

// checkGrant judges a binding that names a tenant's identity away from home.
func (c *accessCheck) checkGrant(binding *rbac.Binding, who string, subject rbac.Subject, isStaff bool) {
	found := claim{rule: rbacOutsideNamespace, at: binding.At(manifest.Get(binding.Node, "subjects")), mild: isStaff}
	where := "in " + binding.Namespace
	if binding.Namespace == "" {
		found.rule, where = rbacCluster, "over the whole cluster"
	} else if c.tenancy.of[binding.Namespace].exists() {
		found.rule = rbacOtherTenant
	}
	request := c.gravestRequest(binding)
	switch role := binding.Role; {
	case role == nil || request == nil && role.Aggregates && len(role.Rules) == 0:
		found.rule = rbacUnknownRole
		c.record(found, "%s holds %s %s, by %s, and the input does not say what that role allows", who, binding.RoleRef, where, binding)
	case request != nil:
		if request.IsRead() {
			found.intended = intent(binding.Object, role.Object)
			// Clusters publish a few named objects to all, such as kube-public's cluster-info.
			found.mild = found.mild || subject.IsEveryone() && found.rule == rbacOutsideNamespace && request.Name != ""
		}
		c.record(found, "%s may %s %s, by %s to %s", who, request, where, binding, binding.RoleRef)
	}
}

// gravestRequest returns the worst thing that a binding allows, or nil if it
// allows nothing that every ServiceAccount may not do anyway.
func (c *accessCheck) gravestRequest(binding *rbac.Binding) *rbac.Request {
	use := roleUse{binding.Role, binding.Namespace == ""}
	gravest, known := c.gravest[use]
	if known || use.role == nil {
		return gravest
	}
	for _, request := range use.role.Requests() {
		if c.takesEffect(request, use.clusterWide) && (gravest == nil || gravity(request) > gravity(*gravest)) {
			gravest = &request
		}
	}
	c.gravest[use] = gravest
	return gravest
}

func (c *accessCheck) takesEffect(request rbac.Request, clusterWide bool) bool {
	if clusterWide {
		return !c.public.Allows(request)
	}
	name, _, _ := strings.Cut(request.Resource, "/")
	resource := cluster.Resource{Group: request.Group, Name: name}
	return request.Path == "" && (c.index.ScopeOf(resource) != cluster.ClusterScoped || resource == cluster.Resource{Name: "namespaces"})
}

func gravity(request rbac.Request) int {
	gravity := 0
	for _, graver := range [...]bool{
		!request.IsRead(), request.Resource == "*", request.Resource == "secrets", request.Name == "", request.Verb == "*", request.Verb == "get",
	} {
		if gravity *= 2; graver {
			gravity++
		}
	}
	return gravity
}

// checkAtHome judges a binding in a tenant's namespace by the one cluster-scoped
// object that it can reach: the Namespace itself.
func (c *accessCheck) checkAtHome(binding *rbac.Binding, trusted string) {
	if binding.Role == nil {
		// Once for each role: a RoleBinding confines it, whatever it allows.
		c.record(claim{rule: rbacUnknownRole, at: c.firstUse(binding), variant: "at home", mild: true},
			"%s is bound in tenants' namespaces, as by %s, and the input does not say what it allows", binding.RoleRef, binding)
		return
	}
	isTenants := func(s rbac.Subject) bool {
		return s.IsEveryone() || c.people[s] != nil || c.tenancy.of[s.Namespace()].exists()
	}
	i := slices.IndexFunc(binding.Subjects, isTenants)
	for _, verb := range [...]string{"patch", "update"} {
		if i >= 0 && binding.Role.Allows(rbac.Request{Verb: verb, Resource: "namespaces", Name: binding.Namespace}) {
			c.record(claim{rule: rbacNamespaceLabels, at: binding.At(nil), mild: trusted == "" && binding.Set() == ""},
				"%s may %s Namespace %s, by %s, and so edit the labels that others trust%s", binding.Subjects[i], verb, binding.Namespace, binding, trusted)
		}
	}
	if verb := selfGrant(binding.Role); i >= 0 && verb != "" {
		c.record(claim{rule: rbacNamespaceLabels, at: binding.At(nil), mild: true},
			"%s may %s roles, by %s, and so give itself the right to edit the labels of Namespace %s", binding.Subjects[i], verb, binding, binding.Namespace)
	}
}

// selfGrant returns the verb with which a role's holder can get rights that it lacks, or "".
func selfGrant(role *rbac.Role) string {
	allows := func(verb, resource, name string) bool {
		return role.Allows(rbac.Request{Verb: verb, Group: cluster.Roles.Group, Resource: resource, Name: name})
	}
	switch {
	case allows("bind", "clusterroles", "cluster-admin") && allows("create", "rolebindings", ""):
		return "bind"
	case allows("escalate", "roles", "") && (allows("create", "roles", "") || allows("update", "roles", "") || allows("patch", "roles", "")):
		return "escalate"
	}
	return ""
}

func (c *accessCheck) firstUse(binding *rbac.Binding) cluster.Place {
	if c.unknown[binding.RoleRef] == nil {
		c.unknown[binding.RoleRef] = binding
	}
	return c.unknown[binding.RoleRef].At(nil)
}

// trustedNamespaceLabel names a NetworkPolicy that admits namespaces by an editable label, as the end of a sentence.
func (a *auditor) trustedNamespaceLabel() string {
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
