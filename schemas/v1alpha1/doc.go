// Package v1alpha1 holds the types of the TenantSet API. Their comments and markers are the source of the JSON Schema,
// the CRDs and the field reference.
//
// +groupName=tenantset.dev
// +versionName=v1alpha1
// +kubebuilder:validation:Optional
package v1alpha1
