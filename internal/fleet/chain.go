package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// sharedLayers returns the layers that belong to no one tenant: the defaults, the cluster's, then every class.
func sharedLayers(spec *v1alpha1.TenantSetSpec) Layers {
	layers := Layers{
		{SpecLevel, &settings{Delegate: spec.Delegate}, diag.Spec()},
		{DefaultsLevel, &settings{TenantSettings: spec.Defaults}, diag.Spec("defaults")},
	}
	if i := slices.Index(clusterNames(spec), spec.ClusterID); i >= 0 {
		written := &settings{Name: spec.ClusterID, TenantSettings: spec.Clusters[i].Defaults}
		layers = append(layers, Layer{ClusterDefaultsLevel, written, diag.Spec("clusters").Index(i).Child("defaults")})
	}
	for i, class := range spec.Classes {
		written := &settings{Name: class.Name, TenantSettings: class.TenantSettings}
		layers = append(layers, Layer{ClassLevel, written, diag.Spec("classes").Index(i)})
	}
	return layers
}

// tenantLayers returns a tenant's chain on the resolver's cluster, or else the list of clusters that leaves it out.
func (r *resolver) tenantLayers(index int, at *diag.Path) (layers Layers, offClusterAt *diag.Path) {
	layers = slices.Concat(r.fleet.Defaults, Layers{{TenantLevel, &r.fleet.Spec.Tenants[index], at}})
	// The entry may choose another class, so the class whose clusters count is the one chosen without it.
	onCluster, offClusterAt := r.entryForCluster(r.withClass(layers))
	if offClusterAt != nil {
		return nil, offClusterAt
	}
	r.warnOfUndoneRetirement(&r.fleet.Spec.Tenants[index], onCluster, at)
	delegated, _ := nearestList(slices.Concat(layers, onCluster),
		func(s *settings) []v1alpha1.DelegatedField { return s.Delegate })
	for _, document := range r.fleet.Input.TenantDocuments[index] {
		written, problems := document.Delegated(delegated)
		r.Add(problems...)
		layers = append(layers, Layer{TenantDocumentLevel, &settings{TenantSettings: written}, document.At})
	}
	return r.withClass(append(layers, onCluster...)), nil
}

// entryForCluster returns the layer that a chain's list of clusters has for this one. Without a list, a tenant is on
// every cluster and has no such layer.
func (r *resolver) entryForCluster(layers Layers) (entry Layers, offClusterAt *diag.Path) {
	entries, at := nearestList(layers, func(s *settings) []v1alpha1.TenantCluster { return s.Clusters })
	if entries == nil || len(r.fleet.Spec.Clusters) == 0 {
		return nil, nil
	}
	for i := range entries {
		if entries[i].Name == r.fleet.Cluster() {
			return Layers{{TenantClusterLevel, (*settings)(&entries[i]), at.Child("clusters").Index(i)}}, nil
		}
	}
	return nil, at.Child("clusters")
}

// withClass adds to a chain the class that it chooses.
func (r *resolver) withClass(layers Layers) Layers {
	name, _ := nearest(layers, func(s *settings) string { return s.Class })
	if class, found := r.class(name); found {
		return slices.Concat(layers.below(ClassLevel), Layers{class}, layers.from(ClassLevel))
	}
	return layers
}

func namespaceLayers(tenant Layers, entry *v1alpha1.Namespace, at *diag.Path) Layers {
	written := &settings{Name: entry.Name, State: entry.State}
	written.NamespaceSettings = entry.NamespaceSettings
	return slices.Concat(tenant, Layers{{NamespaceLevel, written, at}})
}
