package harness

import (
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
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

// Granted returns those of the accesses that SubjectAccessReview allows.
func (c *Cluster) Granted(t testing.TB, who Identity, accesses []Access) []Access {
	t.Helper()
	return slices.DeleteFunc(slices.Clone(accesses), func(access Access) bool { return !c.Allowed(t, who, access) })
}

// Rules returns every rule that applies to someone in a namespace, as the API server lists them.
func (c *Cluster) Rules(t testing.TB, who Identity, namespace string) []authorizationv1.ResourceRule {
	t.Helper()
	review := &authorizationv1.SelfSubjectRulesReview{
		Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace},
	}
	Must(t, c.As(t, who).Create(t.Context(), review))
	if review.Status.Incomplete || review.Status.EvaluationError != "" {
		t.Fatalf("the rules of %s in %s are incomplete: %s", who.Name, namespace, review.Status.EvaluationError)
	}
	return review.Status.ResourceRules
}

// Discover returns every verb of every resource and subresource that the API server serves.
func (c *Cluster) Discover(t testing.TB) (namespaced, clusterScoped []Access) {
	t.Helper()
	server, err := discovery.NewDiscoveryClientForConfig(c.Config)
	Must(t, err)
	_, lists, err := server.ServerGroupsAndResources()
	Must(t, err)
	seen := map[Access]bool{}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		Must(t, err)
		for _, resource := range list.APIResources {
			for _, verb := range resource.Verbs {
				access := Access{Verb: verb, Group: version.Group, Resource: resource.Name}
				switch {
				case seen[access]:
				case resource.Namespaced:
					namespaced = append(namespaced, access)
				default:
					clusterScoped = append(clusterScoped, access)
				}
				seen[access] = true
			}
		}
	}
	return namespaced, clusterScoped
}

// AllIn returns the same accesses in another namespace.
func AllIn(accesses []Access, namespace string) []Access {
	moved := make([]Access, len(accesses))
	for i, access := range accesses {
		moved[i] = access.In(namespace)
	}
	return moved
}
