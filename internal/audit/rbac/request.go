package rbac

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"k8s.io/component-helpers/auth/rbac/validation"

	"tenantset.dev/tenantset/internal/audit/cluster"
)

// Request is what a caller asks of the API server: a resource, or else a Path.
type Request struct {
	Verb, Group string
	// Resource may have a subresource, as in "pods/log".
	Resource, Name string
	Path           string
}

// Requests returns one request for each verb and resource or path of the role, without expanding wildcards.
// Unlike validation.BreakdownRule it goes verb by verb, and that order decides which request a finding names.
func (r *Role) Requests() []Request {
	var requests []Request
	for _, rule := range r.Rules {
		name := ""
		if len(rule.ResourceNames) > 0 {
			name = rule.ResourceNames[0]
		}
		for _, verb := range slices.Compact(slices.Sorted(slices.Values(rule.Verbs))) {
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					requests = append(requests, Request{Verb: verb, Group: group, Resource: resource, Name: name})
				}
			}
			for _, path := range rule.NonResourceURLs {
				requests = append(requests, Request{Verb: verb, Path: path})
			}
		}
	}
	return requests
}

// IsRead reports a request that changes nothing and shows no Secret.
func (r Request) IsRead() bool {
	if r.Verb == "create" {
		// One rule often names both groups and both resources.
		return (r.Group == "authentication.k8s.io" || r.Group == "authorization.k8s.io") &&
			(r.Resource == "tokenreviews" || r.Resource == "subjectaccessreviews")
	}
	// A GET of these subresources opens a stream that does much more than read.
	_, subresource, _ := strings.Cut(r.Resource, "/")
	core := r.Group == "" || r.Group == "*"
	return slices.Contains([]string{"get", "list", "watch"}, r.Verb) &&
		(!core || r.Resource != "secrets" && r.Resource != "*") &&
		!slices.Contains([]string{"exec", "attach", "portforward", "proxy"}, subresource)
}

func (r Request) String() string {
	verb := r.Verb
	if verb == "*" {
		verb = "do anything to"
	}
	resource := cluster.Resource{Group: r.Group, Name: r.Resource}.String()
	switch {
	case r.Path != "":
		return verb + " " + r.Path
	case resource == "*.*":
		resource = "every resource"
	}
	return strings.TrimSpace(verb + " " + resource + " " + r.Name)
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
