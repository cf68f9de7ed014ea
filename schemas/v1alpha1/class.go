package v1alpha1

// Class is a named group of values, such as a size, that tenants choose with `class`.
type Class struct {
	// The name by which tenants choose the class. It appears in no generated object, so renaming it is safe.
	// +required
	Name string `json:"name"`

	TenantSettings `json:",inline"`
}
