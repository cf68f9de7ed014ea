package harness

import (
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Identity is someone who calls the API server, with the groups that authentication would give them.
type Identity struct {
	Name   string
	Groups []string
}

// User returns an authenticated person.
func User(name string, groups ...string) Identity {
	return Identity{Name: name, Groups: append([]string{"system:authenticated"}, groups...)}
}

// ServiceAccount returns the identity of a pod.
func ServiceAccount(namespace, name string) Identity {
	return User("system:serviceaccount:"+namespace+":"+name, "system:serviceaccounts", "system:serviceaccounts:"+namespace)
}

// Access is one thing that RBAC allows or denies.
type Access struct {
	Verb, Group string
	// Resource may have a subresource, as in "pods/log".
	Resource string
	// Namespace is empty for a cluster-scoped resource, or for all namespaces at once.
	Namespace string
	Name      string
}

// In returns the same access in another namespace.
func (a Access) In(namespace string) Access {
	a.Namespace = namespace
	return a
}

// Allowed asks the API server by SubjectAccessReview.
func (c *Cluster) Allowed(t testing.TB, who Identity, access Access) bool {
	t.Helper()
	resource, subresource, _ := strings.Cut(access.Resource, "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   who.Name,
		Groups: who.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: access.Verb, Group: access.Group, Resource: resource, Subresource: subresource,
			Namespace: access.Namespace, Name: access.Name,
		},
	}}
	Must(t, c.Client.Create(t.Context(), review))
	return review.Status.Allowed
}

// As returns a client that impersonates someone.
func (c *Cluster) As(t testing.TB, who Identity) client.Client {
	t.Helper()
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: who.Name, Groups: who.Groups}
	impersonating, err := client.New(config, client.Options{Mapper: c.Client.RESTMapper()})
	Must(t, err)
	return impersonating
}
