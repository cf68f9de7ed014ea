package input

import (
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// ArgoPluginFile is the file in which the Argo CD plugin's ApplicationSet looks for the tenants.
const ArgoPluginFile = "tenantset.yaml"

// MisreadByArgoCD warns where the plugin's ApplicationSet would miss a tenant.
// Argo CD reads the first document of one file, as YAML 1.1.
func (s *Set) MisreadByArgoCD() diag.Problems {
	if delivery := s.Spec.Delivery; delivery == nil || delivery.ArgoCD == nil || !delivery.ArgoCD.Plugin {
		return nil
	}
	// With clusters, the ApplicationSet lists its tenants itself.
	if len(s.Spec.Clusters) > 0 {
		return nil
	}
	// Standard input and a pipe cannot be read again.
	if info, _ := os.Stat(s.File()); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	var found diag.Collector
	first := firstDocument(s.File())
	if filepath.Base(s.File()) != ArgoPluginFile || manifest.Text(first, "kind") != v1alpha1.TenantSetKind {
		found.Warn(diag.Spec("delivery", "argocd", "plugin"), "put the TenantSet there",
			"Argo CD looks for the tenants in the first document of %s", ArgoPluginFile)
		return s.Locate(found.Problems)
	}
	booleans := []string{"y", "n", "yes", "no", "on", "off"}
	for i, tenant := range manifest.Items(first, "spec", "tenants") {
		if name := manifest.Get(tenant, "name"); name != nil && name.Style == 0 && slices.Contains(booleans, name.Value) {
			found.Warn(diag.Spec("tenants").Index(i).Child("name"), "put it in quotes",
				"Argo CD reads %s as a boolean, and would make no Application for this tenant", name.Value)
		}
	}
	return s.Locate(found.Problems)
}

// firstDocument returns what Argo CD reads of a file, or nil.
// manifest.Read would skip an empty document and unwrap a List.
func firstDocument(file string) *yaml.Node {
	_, data, err := manifest.ReadFile(file, nil, manifest.MaxFileBytes)
	var document yaml.Node
	if err != nil || yaml.Unmarshal(data, &document) != nil || len(document.Content) == 0 {
		return nil
	}
	first, _ := manifest.Expand(file, document.Content[0]) // It was expanded a moment ago.
	return first
}
