package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// sharedLayers returns the layers that belong to no one tenant: the defaults, then every class.
func sharedLayers(spec *v1alpha1.TenantSetSpec) Layers {
	layers := Layers{{DefaultsLevel, &settings{TenantSettings: spec.Defaults}, diag.Spec("defaults")}}
	for i, class := range spec.Classes {
		written := &settings{Name: class.Name, TenantSettings: class.TenantSettings}
		layers = append(layers, Layer{ClassLevel, written, diag.Spec("classes").Index(i)})
	}
	return layers
}

func (r *resolver) tenantLayers(index int, at *diag.Path) Layers {
	own := Layers{{TenantLevel, &r.fleet.Spec.Tenants[index], at}}
	for _, document := range r.fleet.Input.TenantDocuments[index] {
		own = append(own, Layer{TenantDocumentLevel, &settings{TenantSettings: document.Settings}, document.At})
	}
	return r.withClass(slices.Concat(r.shared.below(ClassLevel), own))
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
