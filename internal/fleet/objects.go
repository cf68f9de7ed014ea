package fleet

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"tenantset.dev/tenantset/internal/diag"
)

// ObjectList is one layer's objects or clusterObjects, as written. Package objects reads it.
type ObjectList struct {
	// Entries is shared by all who have the layer, so an entry's address identifies it.
	Entries []runtime.RawExtension
	At      *diag.Path
	// ByTeam says that the layer is a Tenant document.
	ByTeam bool
}

// Objects returns the lists of objects that a namespace gets, the nearest last.
func (n *ResolvedNamespace) Objects() []ObjectList { return n.Layers.objects() }

// ClusterObjects returns the lists of clusterObjects that a tenant gets, the nearest last.
func (t *ResolvedTenant) ClusterObjects() []ObjectList { return t.Layers.clusterObjects() }

// ObjectLists returns the lists of all layers, also of a class that no tenant has. One may come several times.
func (f *Fleet) ObjectLists() []ObjectList {
	lists := slices.Concat(f.shared.objects(), f.shared.clusterObjects())
	for _, tenant := range f.Tenants {
		lists = append(append(lists, tenant.Layers.objects()...), tenant.ClusterObjects()...)
		for _, namespace := range tenant.Namespaces {
			lists = append(lists, namespace.Layers.from(NamespaceLevel).objects()...)
		}
	}
	return lists
}

func (layers Layers) objects() []ObjectList {
	return layers.objectLists("objects", func(s *settings) []runtime.RawExtension { return s.Objects })
}

func (layers Layers) clusterObjects() []ObjectList {
	return layers.objectLists("clusterObjects", func(s *settings) []runtime.RawExtension { return s.ClusterObjects })
}

func (layers Layers) objectLists(field string, get func(*settings) []runtime.RawExtension) (lists []ObjectList) {
	for _, layer := range layers {
		if entries := get(layer.Settings); len(entries) > 0 {
			lists = append(lists, ObjectList{entries, layer.At.Child(field), layer.Level == TenantDocumentLevel})
		}
	}
	return lists
}

// IsInTenantDocument reports whether a field of one of the tenant's layers is one that its team wrote.
func (t *ResolvedTenant) IsInTenantDocument(field *diag.Path) bool {
	for at := field; at != nil; at = at.Parent() {
		if slices.ContainsFunc(t.Layers, func(l Layer) bool { return l.Level == TenantDocumentLevel && l.At == at }) {
			return true
		}
	}
	return false
}
