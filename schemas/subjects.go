package schemas

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// joinSubjects returns the sorted union of two lists.
func joinSubjects(defaults, own []Subject) []Subject {
	joined := slices.Concat(defaults, own)
	slices.SortFunc(joined, func(a, b Subject) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(joined)
}

// checkSubjects refuses the admins and viewers that would let one tenant's pods into another tenant.
func (r *resolver) checkSubjects() {
	check := func(settings *TenantSettings, path *field.Path, tenant string) {
		for i, subject := range settings.Admins {
			r.checkSubject(subject, path.Child("admins").Index(i), tenant)
		}
		for i, subject := range settings.Viewers {
			r.checkSubject(subject, path.Child("viewers").Index(i), tenant)
		}
	}
	check(&r.fleet.Spec.Defaults, specPath("defaults"), "")
	for _, tenant := range r.fleet.Tenants {
		check(&tenant.Entry.TenantSettings, tenant.Path, tenant.Name)
	}
}

func (r *resolver) checkSubject(subject Subject, path *field.Path, tenant string) {
	name, namespace := path.Child("name"), path.Child("namespace")
	switch {
	case subject.Kind == "ServiceAccount":
		r.checkObjectName(name, subject.Name)
		if subject.Namespace == "" || !r.checkLabel(namespace, subject.Namespace) {
			return
		}
		if owner := r.owners[subject.Namespace]; owner != nil && owner.Name != tenant {
			r.fail(namespace, "use a ServiceAccount of the tenant's own or of the platform's",
				"a ServiceAccount of tenant %s may not have rights in another tenant", owner.Name)
		}
	case subject.Namespace != "":
		r.fail(namespace, "remove it", "only a ServiceAccount has a namespace")
	case subject.Name == "" || strings.TrimSpace(subject.Name) != subject.Name || strings.ContainsFunc(subject.Name, unicode.IsControl):
		r.fail(name, "write it as the API server knows it", "%.80q is empty, or has a control character or a space at an end", subject.Name)
	case strings.HasPrefix(subject.Name, "system:"):
		r.fail(name, "name a user or group of people, or use kind: ServiceAccount", "%.80q could let other tenants in", subject.Name)
	}
}
