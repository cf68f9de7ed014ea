package live

import (
	"encoding/json"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// pageSize is kubectl's.
	pageSize = 500
	// metadataOnly has no fallback, so a server that cannot leave the data out refuses the request.
	metadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

// Query asks for the objects of one kind, in all namespaces.
type Query struct {
	schema.GroupKind
	// Version is used if the cluster serves it, and otherwise the one that the server prefers.
	Version string
	// Labels and Fields are selectors.
	Labels, Fields string
	// withValues asks for whole Secrets. Only a Dump does, so no other reader of a cluster can get their data.
	withValues bool
}

func (q Query) isRedacted() bool {
	return q.GroupKind == schema.GroupKind{Kind: "Secret"} && !q.withValues
}

// List is the answer to a Query, in the server's order.
type List struct {
	Objects []*Object

	byNamespace map[string][]*Object
	byName      map[[2]string]*Object
}

// In returns the objects of one namespace.
func (l *List) In(namespace string) []*Object { return l.byNamespace[namespace] }

// Get returns one object, or nil.
func (l *List) Get(namespace, name string) *Object { return l.byName[[2]string{namespace, name}] }

// List answers a query. The list is empty for a kind that the cluster does not serve. An error is an *Error.
func (s *Snapshot) List(query Query) (*List, error) {
	resources, err := s.Resources(query.Group)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(resources, func(resource Resource) bool { return resource.Kind == query.Kind })
	if i < 0 {
		return &List{}, nil
	}
	if !slices.Contains(resources[i].Versions, query.Version) {
		query.Version = resources[i].Versions[0]
	}
	return s.lists.get(query, func() (*List, error) {
		list, err := s.readPages(query, resources[i].Name)
		if err != nil {
			return nil, &Error{Group: query.Group, Resource: resources[i].Name, Err: err}
		}
		return list, nil
	})
}

func (s *Snapshot) readPages(query Query, resource string) (*List, error) {
	list := &List{byNamespace: map[string][]*Object{}, byName: map[[2]string]*Object{}}
	for next := ""; ; {
		request := s.client.rest.Get().AbsPath(apiPath(query.Group, query.Version), resource)
		for name, value := range map[string]string{
			"limit": strconv.Itoa(pageSize), "continue": next, "labelSelector": query.Labels, "fieldSelector": query.Fields,
		} {
			if value != "" {
				request.Param(name, value)
			}
		}
		if query.isRedacted() {
			request.SetHeader("Accept", metadataOnly)
		}
		var page struct {
			Metadata *metav1.ListMeta  `json:"metadata"`
			Items    []json.RawMessage `json:"items"`
		}
		if err := s.client.get(s.ctx, request, &page); err != nil {
			return nil, err
		}
		if page.Metadata == nil || page.Metadata.ResourceVersion == "" && page.Items == nil {
			return nil, errNoList
		}
		for _, item := range page.Items {
			object, err := newObject(query, item)
			if err != nil {
				return nil, err
			}
			list.Objects = append(list.Objects, object)
			list.byNamespace[object.Namespace] = append(list.byNamespace[object.Namespace], object)
			list.byName[[2]string{object.Namespace, object.Name}] = object
		}
		if next = page.Metadata.Continue; next == "" {
			return list, nil
		}
	}
}
