package randomset

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// A drawn set holds all of each tenant in its entry. Where it says what is delegated, or
// names a tenant's file, those fields move to a Tenant document as the set is written.

// drawDelegatedFields leaves out about a quarter of what may be delegated.
func drawDelegatedFields(t *rapid.T) []v1alpha1.DelegatedField {
	fields := []v1alpha1.DelegatedField{
		"admins", "viewers", "operators", "quota", "patches", "namespaceLabels", "namespaceAnnotations",
		"shares", "monitoring", "modelStores", "objects",
	}
	return slices.DeleteFunc(fields, func(v1alpha1.DelegatedField) bool { return rarely(t, true) })
}

func drawDelegation(t *rapid.T, set *v1alpha1.TenantSet) {
	set.Spec.Delegate = rarely(t, drawDelegatedFields(t))
}

func drawTenantFile(t *rapid.T, _ *v1alpha1.TenantSet, tenant *v1alpha1.Tenant) {
	tenant.Delegate = rarely(t, drawDelegatedFields(t))
	tenant.File = rarely(t, "teams/risk/"+tenant.Name+".yaml")
}

// tenantFile is a Tenant document and its path.
type tenantFile struct {
	path     string
	document *yaml.RNode
}

// split returns a set's own document, and its Tenant documents.
func split(set *v1alpha1.TenantSet) (*yaml.RNode, []tenantFile) {
	document := manifest.From(set)
	var files []tenantFile
	for i, entry := range manifest.Items(document.YNode(), "spec", "tenants") {
		tenant := set.Spec.Tenants[i]
		delegated := tenant.Delegate
		if len(delegated) == 0 {
			delegated = set.Spec.Delegate
		}
		if len(delegated) == 0 && len(set.Spec.Clusters) > 0 {
			// A field of spec moves to all clusters or to none.
			delegated = set.Spec.Clusters[0].Delegate
		}
		if len(delegated) == 0 && tenant.File != "" {
			delegated = []v1alpha1.DelegatedField{"admins", "viewers"}
		}
		if len(delegated) == 0 {
			continue
		}
		own := manifest.From(&v1alpha1.TenantDocument{
			TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.TenantKind},
			ObjectMeta: metav1.ObjectMeta{
				Name: tenant.Name, Namespace: set.Namespace, Labels: set.Labels, Annotations: set.Annotations,
			},
		})
		for _, field := range delegated {
			if value := manifest.Get(entry, string(field)); value != nil {
				manifest.Set(own.YNode(), value, "spec", string(field))
				manifest.Delete(entry, string(field))
			}
		}
		files = append(files, tenantFile{cmp.Or(tenant.File, "tenants/"+tenant.Name+".yaml"), own})
	}
	return document, files
}
