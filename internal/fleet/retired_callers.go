package fleet

import (
	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// warnOfRetiredCallers reports the entries that still let a retired namespace in. They stay in force, since
// retiring one tenant must not change another's unit.
func (r *resolver) warnOfRetiredCallers() {
	retired := map[string]bool{}
	for namespace := range r.fleet.Namespaces() {
		if namespace.State == v1alpha1.Retired {
			retired[namespace.Name] = true
		}
	}
	warn := func(at *diag.Path, callers ...string) {
		for _, caller := range callers {
			if retired[caller] {
				r.WarnOnce(at, "remove that caller here", "still admits the pods of namespace %s, which is retired", caller)
			}
		}
	}
	for namespace := range r.fleet.Namespaces() {
		if len(retired) == 0 || namespace.State != v1alpha1.Active || !namespace.Fenced() {
			continue
		}
		shares, at := nearestList(namespace.Layers, func(s *settings) []v1alpha1.Share { return s.Shares })
		for i, share := range shares {
			for j, with := range share.With {
				warn(at.Child("shares").Index(i).Child("with").Index(j), netplan.RecipientNamespaces(with)...)
			}
		}
		servers, at := nearestList(namespace.Layers, func(s *settings) []v1alpha1.Workload { return s.Monitoring })
		for i, server := range servers {
			warn(at.Child("monitoring").Index(i), server.Namespace)
		}
	}
}
