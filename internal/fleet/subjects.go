package fleet

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// sortedSubjects sorts subjects in place and drops repeats.
func sortedSubjects(subjects []v1alpha1.Subject) []v1alpha1.Subject {
	slices.SortFunc(subjects, func(a, b v1alpha1.Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(subjects)
}

// checkSubjects refuses the admins and viewers that would let one tenant's pods into another tenant.
func (r *resolver) checkSubjects() {
	check := func(layers Layers, tenant string) {
		for _, layer := range layers {
			for i, subject := range layer.Settings.Admins {
				r.checkSubject(subject, layer.At.Child("admins").Index(i), tenant)
			}
			for i, subject := range layer.Settings.Viewers {
				r.checkSubject(subject, layer.At.Child("viewers").Index(i), tenant)
			}
		}
	}
	check(r.shared, "")
	for _, tenant := range r.fleet.Tenants {
		check(tenant.Layers.from(TenantLevel), tenant.Name)
	}
}

func (r *resolver) checkSubject(subject v1alpha1.Subject, path *diag.Path, tenant string) {
	name, namespace := path.Child("name"), path.Child("namespace")
	switch {
	case subject.Kind == "ServiceAccount":
		r.check(objectName, name, subject.Name)
		if !r.checkIfGiven(dnsLabel, namespace, subject.Namespace) {
			return
		}
		if owner := r.owners[subject.Namespace]; owner != nil && owner.Name != tenant {
			r.Fail(namespace, "use a ServiceAccount from this tenant's namespaces, or from a non-tenant namespace",
				"a ServiceAccount of tenant %s may not have rights in another tenant", owner.Name)
		}
	case subject.Namespace != "":
		r.Fail(namespace, "remove it", "only a ServiceAccount has a namespace")
	case subject.Name == "" || strings.TrimSpace(subject.Name) != subject.Name ||
		strings.ContainsFunc(subject.Name, unicode.IsControl):
		r.Fail(name, "write it as the API server knows it",
			"%.80q is empty, or has a control character or a space at an end", subject.Name)
	case strings.HasPrefix(subject.Name, "system:"):
		r.Fail(name, "name a user or group of people, or use kind: ServiceAccount",
			"%.80q could let other tenants in", subject.Name)
	}
}
