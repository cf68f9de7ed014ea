package randomset

import (
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

func appForAll() []v1alpha1.App {
	return []v1alpha1.App{{Name: "all", RepoURL: "https://git.example.com/all.git", Path: "$(tenantset.namespace)"}}
}

func drawSharedApps(t *rapid.T, l *layer) {
	if l.tenant == "" && l.set.Spec.Delivery != nil {
		l.tenantSettings.Apps = rarely(t, appForAll())
	}
}

// drawApps always gives a tenant with several namespaces its own apps, since those must name one.
func drawApps(t *rapid.T, set *v1alpha1.TenantSet, tenant *v1alpha1.Tenant) {
	delivery := set.Spec.Delivery
	if delivery == nil || tenant.Namespaces == nil && maybe(t, true) {
		return
	}
	for _, name := range oneOf(t, []string{"models"}, []string{"no", "1e3"}) {
		app := v1alpha1.App{
			Name: name, RepoURL: "https://git.example.com/$(tenantset.tenant).git",
			Path:     oneOf(t, "", "deploy", drawPlaceholder(t)),
			Revision: oneOf(t, "", "1.10", "refs/tags/v1", "0123456789012345678901234567890123456789"),
		}
		if tenant.Namespaces != nil {
			app.Namespace = oneOf(t, Namespaces(*tenant)...)
		}
		if delivery.Flux != nil {
			app.SecretRef = maybe(t, &v1alpha1.NameReference{Name: "git"})
		}
		tenant.Apps = append(tenant.Apps, app)
	}
}
