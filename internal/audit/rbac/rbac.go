// Package rbac resolves roles and bindings as the API server's authorizer does,
// aggregation and the built-in roles included.
package rbac

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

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

// IsEveryone reports a subject that takes in every tenant.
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

// Account returns the subjects that a pod acts as.
func Account(namespace, name string) []Subject {
	return []Subject{{Name: AccountPrefix + namespace + ":" + name}, {true, AllAccounts + ":" + namespace}, {true, AllAccounts}, {true, Authenticated}}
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
	if err := object.Decode(manifest.Get(object.Node, "subjects"), &subjects); err != nil {
		return nil, err
	}
	binding := &Binding{Object: object, RoleRef: manifest.ID{
		Group: rbacv1.GroupName, Kind: manifest.Text(object.Node, "roleRef", "kind"), Name: manifest.Text(object.Node, "roleRef", "name"),
	}}
	if binding.RoleRef.Kind == cluster.Roles.Kind {
		binding.RoleRef.Namespace = object.Namespace
	}
	for _, subject := range subjects {
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			binding.Subjects = append(binding.Subjects, Subject{Name: AccountPrefix + cmp.Or(subject.Namespace, object.Namespace) + ":" + subject.Name})
		case rbacv1.UserKind, rbacv1.GroupKind:
			binding.Subjects = append(binding.Subjects, Subject{Group: subject.Kind == rbacv1.GroupKind, Name: subject.Name})
		default:
			return nil, object.Problem(manifest.Get(object.Node, "subjects"), "has a subject of an unknown kind", "use User, Group or ServiceAccount")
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

// Request is what a caller asks of the API server: a resource, or else a Path.
type Request struct {
	Verb, Group string
	// Resource may have a subresource, as in "pods/log".
	Resource, Name string
	Path           string
}

// Allows reports whether any of the subjects may make the request in a
// namespace, or with "" over the whole cluster.
func (m *Model) Allows(subjects []Subject, namespace string, request Request) bool {
	return slices.ContainsFunc(m.BindingsOf(subjects...), func(binding *Binding) bool {
		return (binding.Namespace == "" || binding.Namespace == namespace) && binding.Role.Allows(request)
	})
}

// Allows reports whether the role covers a request. An unknown role covers none.
func (r *Role) Allows(request Request) bool {
	// Few roles have the verbs that audit asks for, and the library builds maps for each rule.
	hasVerb := func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.Verbs, request.Verb) || slices.Contains(rule.Verbs, rbacv1.VerbAll)
	}
	if r == nil || !slices.ContainsFunc(r.Rules, hasVerb) {
		return false
	}
	wanted := rbacv1.PolicyRule{Verbs: []string{request.Verb}}
	if request.Path != "" {
		wanted.NonResourceURLs = []string{request.Path}
	} else {
		wanted.APIGroups, wanted.Resources = []string{request.Group}, []string{request.Resource}
		wanted.ResourceNames = []string{request.Name}
	}
	covered, _ := validation.Covers(r.Rules, []rbacv1.PolicyRule{wanted})
	return covered
}
