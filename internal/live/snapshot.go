package live

import (
	"context"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Snapshot is one look at a cluster. It asks each question once, when that is first needed, and is safe for
// concurrent use.
type Snapshot struct {
	ctx    context.Context
	client *Client

	groups    func() ([]metav1.APIGroup, error)
	resources memo[string, []Resource]
	lists     memo[Query, *List]
}

// Resource is a kind that the cluster serves.
type Resource struct {
	schema.GroupKind
	// Name is the plural, as roles have it.
	Name string
	// Versions begins with the one that the server prefers.
	Versions []string
}

// String gives the form that kubectl takes: "deployments.apps".
func (r Resource) String() string {
	return schema.GroupResource{Group: r.Group, Resource: r.Name}.String()
}

// Snapshot begins a new look at the cluster, which lasts as long as ctx.
func (c *Client) Snapshot(ctx context.Context) *Snapshot {
	return &Snapshot{ctx: ctx, client: c, groups: sync.OnceValues(func() ([]metav1.APIGroup, error) {
		var list metav1.APIGroupList
		err := c.get(ctx, c.rest.Get().AbsPath("/apis"), &list)
		if err == nil && list.Kind != "APIGroupList" {
			err = errNoList
		}
		return list.Groups, err
	})}
}

// Resources returns the kinds of an API group. It returns none for a group that the cluster lacks.
func (s *Snapshot) Resources(group string) ([]Resource, error) {
	return s.resources.get(group, func() ([]Resource, error) {
		resources, err := s.discover(group)
		if err != nil {
			return nil, &Error{Group: group, Err: err}
		}
		return resources, nil
	})
}

func (s *Snapshot) discover(group string) ([]Resource, error) {
	versions, err := s.versionsOf(group)
	if err != nil {
		return nil, err
	}
	var resources []Resource
	for _, version := range versions {
		var list metav1.APIResourceList
		if err := s.client.get(s.ctx, s.client.rest.Get().AbsPath(apiPath(group, version)), &list); err != nil {
			return nil, err
		} else if list.Kind != "APIResourceList" {
			return nil, errNoList
		}
		for _, served := range list.APIResources {
			switch i := slices.IndexFunc(resources, func(known Resource) bool { return known.Name == served.Name }); {
			case strings.Contains(served.Name, "/"):
			case i >= 0:
				resources[i].Versions = append(resources[i].Versions, version)
			default:
				kind := schema.GroupKind{Group: group, Kind: served.Kind}
				resources = append(resources, Resource{kind, served.Name, []string{version}})
			}
		}
	}
	return resources, nil
}

// versionsOf keeps the server's order, which is by priority.
func (s *Snapshot) versionsOf(group string) (versions []string, _ error) {
	if group == "" {
		return []string{"v1"}, nil
	}
	groups, err := s.groups()
	for _, served := range groups {
		for _, version := range served.Versions {
			if served.Name == group {
				versions = append(versions, version.Version)
			}
		}
	}
	return versions, err
}

func apiPath(group, version string) string {
	if group == "" {
		return "/api/" + version
	}
	return "/apis/" + group + "/" + version
}

// memo computes each key's value once, however many goroutines ask for it.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mutex.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	value := m.values[key]
	if value == nil {
		value = sync.OnceValues(compute)
		m.values[key] = value
	}
	m.mutex.Unlock()
	return value()
}
