// Package rbac resolves roles and bindings as the API server's authorizer does,
// aggregation and the built-in roles included.
package rbac

import (
	"cmp"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// The names by which the API server knows ServiceAccounts and callers at large.
const (
	AccountPrefix   = "system:serviceaccount:"
	AllAccounts     = "system:serviceaccounts"
	Authenticated   = "system:authenticated"
	Unauthenticated = "system:unauthenticated"
	Anonymous       = "system:anonymous"
)

// Role is a Role or a ClusterRole.
type Role struct {
	// Object is nil for a built-in role that the input does not define.
	Object *cluster.Object
	Rules  []rbacv1.PolicyRule
	// Aggregates marks a role that takes rules from others, which the input may lack.
	Aggregates bool

	labels    map[string]string
	selectors []cluster.Selector
}

// Subject is a user or a group. A ServiceAccount is the user that it authenticates as.
type Subject struct {
	Group bool
	Name  string
}

// Namespace returns the namespace of a ServiceAccount or of a namespace's group of them, or "".
func (s Subject) Namespace() string {
	prefix := AccountPrefix
	if s.Group {
		prefix = AllAccounts + ":"
	}
	rest, ok := strings.CutPrefix(s.Name, prefix)
	if !ok {
		return ""
	}
	namespace, _, _ := strings.Cut(rest, ":")
	return namespace
}

// IsEveryone reports a subject that includes every tenant.
func (s Subject) IsEveryone() bool {
	if s.Group {
		return s.Name == AllAccounts || s.Name == Authenticated || s.Name == Unauthenticated
	}
	return s.Name == Anonymous
}

func (s Subject) String() string {
	if s.Group {
		return "Group " + s.Name
	}
	if account, ok := strings.CutPrefix(s.Name, AccountPrefix); ok {
		return "ServiceAccount " + strings.Replace(account, ":", "/", 1)
	}
	return "User " + s.Name
}

// AccountUser returns the user that a ServiceAccount authenticates as.
func AccountUser(namespace, name string) Subject {
	return Subject{Name: AccountPrefix + namespace + ":" + name}
}

// Account returns the subjects that a pod acts as: its user, and the groups that the user is in.
func Account(namespace, name string) []Subject {
	return []Subject{
		AccountUser(namespace, name), {true, AllAccounts + ":" + namespace}, {true, AllAccounts}, {true, Authenticated},
	}
}

// Binding is a RoleBinding, or with no namespace a ClusterRoleBinding.
type Binding struct {
	*cluster.Object
	Subjects []Subject
	RoleRef  manifest.ID
	// Role is nil if it is neither in the input nor built in.
	Role *Role
}

// Model is all roles and bindings of one input.
type Model struct {
	Bindings  []*Binding
	bySubject map[Subject][]*Binding
}

// New resolves the bindings of an index. An error is diag.Problems.
func New(index *cluster.Index) (*Model, error) {
	roles, problems := readRoles(index)
	model := &Model{bySubject: map[Subject][]*Binding{}}
	for _, object := range index.Of(cluster.ClusterRoleBindings, cluster.RoleBindings) {
		binding, err := newBinding(object)
		if err != nil {
			problems = append(problems, diag.ProblemsOf(err)...)
			continue
		}
		binding.Role = roles[binding.RoleRef]
		model.Bindings = append(model.Bindings, binding)
		for _, subject := range binding.Subjects {
			model.bySubject[subject] = append(model.bySubject[subject], binding)
		}
	}
	return model, problems.Err()
}

func newBinding(object *cluster.Object) (*Binding, error) {
	var subjects []rbacv1.Subject
	if err := object.Decode(object.Get("subjects"), &subjects); err != nil {
		return nil, err
	}
	binding := &Binding{Object: object, RoleRef: manifest.ID{
		Group: rbacv1.GroupName, Kind: object.Text("roleRef", "kind"), Name: object.Text("roleRef", "name"),
	}}
	if binding.RoleRef.Kind == cluster.Roles.Kind {
		binding.RoleRef.Namespace = object.Namespace
	}
	for _, subject := range subjects {
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			binding.Subjects = append(binding.Subjects, AccountUser(cmp.Or(subject.Namespace, object.Namespace), subject.Name))
		case rbacv1.UserKind, rbacv1.GroupKind:
			binding.Subjects = append(binding.Subjects, Subject{Group: subject.Kind == rbacv1.GroupKind, Name: subject.Name})
		default:
			return nil, object.Problem(object.Get("subjects"), "has a subject of an unknown kind",
				"use User, Group or ServiceAccount")
		}
	}
	return binding, nil
}

// BindingsOf returns the bindings that name any of the subjects.
func (m *Model) BindingsOf(subjects ...Subject) []*Binding {
	var bindings []*Binding
	for _, subject := range subjects {
		bindings = append(bindings, m.bySubject[subject]...)
	}
	return bindings
}
