// Package schemas holds the TenantSet API: its types, the JSON Schema generated
// from them, and Load, which checks, defaults and resolves a TenantSet into a Fleet.
//
// The YAML is the stable interface. Go programs should call package fn.
//
// +groupName=tenantset.dev
// +versionName=v1alpha1
// +kubebuilder:validation:Optional
package schemas

//go:generate go run -C ../tools ./schemagen ../schemas
