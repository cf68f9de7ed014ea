package operator

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// scopeTable knows the scope of the well-known API groups and of an install's own CRDs.
type scopeTable struct {
	byKind     map[schema.GroupKind]kinds.Scope
	byResource map[schema.GroupResource]kinds.Scope
}

func newScopeTable(objects []*yaml.RNode) scopeTable {
	t := scopeTable{byKind: map[schema.GroupKind]kinds.Scope{}, byResource: map[schema.GroupResource]kinds.Scope{}}
	for _, crd := range ofKind(objects, "CustomResourceDefinition") {
		spec := manifest.Get(crd.YNode(), "spec")
		group, scope := manifest.Text(spec, "group"), kinds.Namespaced
		if manifest.Text(spec, "scope") == "Cluster" {
			scope = kinds.ClusterScoped
		}
		t.byKind[schema.GroupKind{Group: group, Kind: manifest.Text(spec, "names", "kind")}] = scope
		t.byResource[schema.GroupResource{Group: group, Resource: manifest.Text(spec, "names", "plural")}] = scope
	}
	return t
}

func (t scopeTable) ofKind(id manifest.ID) kinds.Scope {
	if found, ok := t.byKind[schema.GroupKind{Group: id.Group, Kind: id.Kind}]; ok {
		return found
	}
	return kinds.ScopeOfKind(id.Group, id.Kind)
}

// ofResource gives a subresource the scope of its parent. A wildcard counts as
// namespaced, which is all that it can reach from a Role.
func (t scopeTable) ofResource(group, resource string) kinds.Scope {
	resource, _, _ = strings.Cut(resource, "/")
	if found, ok := t.byResource[schema.GroupResource{Group: group, Resource: resource}]; ok {
		return found
	}
	if group == "*" {
		// These groups hold the cluster-scoped resources that a Role can confer something on.
		return max(kinds.ScopeOfResource("", resource), kinds.ScopeOfResource(rbacv1.GroupName, resource),
			kinds.ScopeOfResource("security.openshift.io", resource))
	}
	if found := kinds.ScopeOfResource(group, resource); found != kinds.UnknownScope || resource != "*" {
		return found
	}
	return kinds.Namespaced
}
