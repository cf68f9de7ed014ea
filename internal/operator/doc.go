// Package operator turns an operator's cluster-wide install into a copy for each tenant.
//
// Compile runs once for a release. It sorts the install's objects into those
// that a cluster needs once and those that each copy needs, and confines the
// latter. Where a copy's namespace belongs it leaves a placeholder. Tune applies
// what a tenant may vary, and Instantiate fills in the placeholders.
//
// This package knows no operator. What it cannot see in the YAML comes from the
// release's profile, and it finds what to edit by an object's structure, since
// a namespace called "argo" is also a word in images and API groups.
package operator

// The placeholders. Profiles and patches may use them too.
const (
	placeholderStart = "$(tenantset."
	// namespacePlaceholder stands for the namespace that the copy runs in.
	namespacePlaceholder = placeholderStart + "namespace)"
	// herePlaceholder stands for the object's own namespace, which differs where each watched one has it.
	herePlaceholder = placeholderStart + "here)"
	// watchedPlaceholder stands for the namespaces that it watches, separated by commas.
	watchedPlaceholder = placeholderStart + "watched)"
)
