package randomset

import (
	"cmp"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func drawClasses(t *rapid.T, set *v1alpha1.TenantSet) {
	for _, name := range oneOf(t, nil, []string{"small"}, []string{"small", "1e3"}) {
		class := v1alpha1.Class{Name: name}
		(&layer{
			set: set, operators: set.Spec.Defaults.Operators,
			settings: &class.NamespaceSettings, tenantSettings: &class.TenantSettings,
		}).draw(t)
		set.Spec.Classes = append(set.Spec.Classes, class)
	}
	set.Spec.Defaults.Class = rarely(t, drawClassName(t, set))
}

func drawClassName(t *rapid.T, set *v1alpha1.TenantSet) string {
	if len(set.Spec.Classes) == 0 {
		return ""
	}
	return oneOf(t, set.Spec.Classes...).Name
}

func drawClassChoice(t *rapid.T, set *v1alpha1.TenantSet, tenant *v1alpha1.Tenant) {
	tenant.Class = maybe(t, drawClassName(t, set))
}

// inheritedOperators returns the choice that holds for a tenant that makes none.
func inheritedOperators(set *v1alpha1.TenantSet, className string) []v1alpha1.OperatorChoice {
	for _, class := range set.Spec.Classes {
		if class.Name == cmp.Or(className, set.Spec.Defaults.Class) && class.Operators != nil {
			return class.Operators
		}
	}
	return set.Spec.Defaults.Operators
}

func drawLabels(t *rapid.T, l *layer) {
	if l.tenantSettings != nil {
		l.tenantSettings.Labels = maybe(t, map[string]string{oneOf(t, "ring", "example.com/ring"): oneOf(t, "canary", "no")})
	}
}
