package fleet

import (
	"maps"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/placeholder"
)

// Placeholders returns what placeholders stand for in one of the tenant's namespaces, or with "" in none of them.
func (t *ResolvedTenant) Placeholders(namespace string) placeholder.Values {
	return placeholder.Values{Set: t.set, Cluster: t.cluster, Tenant: t.Name, Namespace: namespace, Labels: t.Labels}
}

// withoutPlaceholders checks the placeholders in a layer's labels or annotations, and returns the entries that have
// none. The others can be judged only once they are filled.
func (r *resolver) withoutPlaceholders(at *diag.Path, written map[string]string) map[string]string {
	plain := written
	for key, value := range sortedEntries(written) {
		if !placeholder.In(value) {
			continue
		}
		r.checkKey(at.Child(key), key)
		if err := placeholder.Check(value); err != nil {
			r.Add(placeholder.ProblemAt(at.Child(key), err))
		}
		plain = maps.Clone(plain)
		delete(plain, key)
	}
	return plain
}

// fillMetadata fills the placeholders in a Namespace's labels and annotations.
func (r *resolver) fillMetadata(namespace *ResolvedNamespace) {
	namespace.Labels = r.fillMap(namespace, "namespaceLabels", namespace.Labels,
		func(s *settings) map[string]string { return s.NamespaceLabels }, r.checkNamespaceLabels)
	namespace.Annotations = r.fillMap(namespace, "namespaceAnnotations", namespace.Annotations,
		func(s *settings) map[string]string { return s.NamespaceAnnotations }, func(*diag.Path, map[string]string) {})
}

// fillMap returns a copy if it changes anything, since namespaces share the maps of their layers.
func (r *resolver) fillMap(
	namespace *ResolvedNamespace, field string, merged map[string]string,
	get func(*settings) map[string]string, check func(*diag.Path, map[string]string),
) map[string]string {
	filled := map[string]string{}
	for key, written := range sortedEntries(merged) {
		if !placeholder.In(written) {
			continue
		}
		at := namespace.Layers.find(func(s *settings) bool { return get(s)[key] == written }).At.Child(field)
		value, err := namespace.Tenant.Placeholders(namespace.Name).Fill(written)
		if err != nil {
			r.Add(placeholder.ProblemAt(at.Child(key), err))
			continue
		}
		filled[key] = value
		check(at, map[string]string{key: value})
	}
	return overlay(merged, filled)
}
