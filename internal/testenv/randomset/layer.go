package randomset

import (
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// layer is one of the places that set a namespace's values: the defaults, a tenant or a namespace.
type layer struct {
	set *v1alpha1.TenantSet
	// tenant is empty in the defaults. namespace is empty unless the layer covers exactly one.
	tenant, namespace string
	settings          *v1alpha1.NamespaceSettings
	// tenantSettings is nil in a namespace's layer.
	tenantSettings *v1alpha1.TenantSettings
	// operators is the choice that holds here, the layer's own or an outer one's.
	operators []v1alpha1.OperatorChoice
}

// layerSteps fill in a layer. Each may read what those before it drew.
func layerSteps() []func(*rapid.T, *layer) {
	return []func(*rapid.T, *layer){
		drawOperatorChoices,
		drawEtcdChoice,
		drawNamespaceObject,
		drawAllow,
		drawGPUs,
		drawShares,
		drawEgress,
		drawMonitoringAndStores,
		drawAccess,
		drawLabels,
		drawPatches,
		drawObjects,
		drawSharedApps,
	}
}

func (l *layer) draw(t *rapid.T) {
	for _, step := range layerSteps() {
		step(t, l)
	}
}

func drawDefaults(t *rapid.T, set *v1alpha1.TenantSet) {
	defaults := &set.Spec.Defaults
	(&layer{set: set, settings: &defaults.NamespaceSettings, tenantSettings: defaults}).draw(t)
}

// drawTenantLayers gives the first namespace no layer, so that what the tenant's says holds somewhere.
func drawTenantLayers(t *rapid.T, set *v1alpha1.TenantSet, tenant *v1alpha1.Tenant) {
	outer := &layer{
		set: set, tenant: tenant.Name, operators: inheritedOperators(set, tenant.Class),
		settings: &tenant.NamespaceSettings, tenantSettings: &tenant.TenantSettings,
	}
	if tenant.Namespaces == nil {
		outer.namespace = tenant.Name
	}
	outer.draw(t)
	for i := 1; i < len(tenant.Namespaces); i++ {
		namespace := &tenant.Namespaces[i]
		(&layer{
			set: set, tenant: tenant.Name, namespace: namespace.Name, operators: outer.operators,
			settings: &namespace.NamespaceSettings,
		}).draw(t)
	}
}

func drawNamespaceObject(t *rapid.T, l *layer) {
	name := drawPlaceholder(t)
	l.settings.Quota = rarely(t, amount(corev1.ResourceRequestsCPU, oneOf(t, "20", "0.5", "1e3")))
	l.settings.NamespaceLabels = rarely(t, map[string]string{"example.com/tier": oneOf(t, awkwardLabel(t), name)})
	l.settings.NamespaceAnnotations = rarely(t, map[string]string{"example.com/note": oneOf(t, awkwardText(t), name)})
	if rarely(t, true) {
		l.settings.NamespaceOwner = oneOf(t, v1alpha1.OwnedByTenantSet, v1alpha1.OwnedExternally, v1alpha1.OwnedByKubeflow)
		l.settings.FenceLabelSet = new(true)
	}
}

// PlatformAccounts is the namespace of the only ServiceAccounts from outside a tenant that are drawn as its viewers.
const PlatformAccounts = "ci"

func drawAccess(t *rapid.T, l *layer) {
	if l.tenantSettings == nil {
		return
	}
	team := l.tenant
	if team == "" {
		team = "platform"
	}
	l.tenantSettings.Admins = maybe(t, []v1alpha1.Subject{
		{Kind: "Group", Name: team}, {Kind: "ServiceAccount", Name: "deployer"},
	})
	l.tenantSettings.Viewers = oneOf(t, nil,
		[]v1alpha1.Subject{{Kind: "User", Name: team + "@example.com"}},
		[]v1alpha1.Subject{{Kind: "ServiceAccount", Name: "reporter", Namespace: PlatformAccounts}},
	)
	l.tenantSettings.Isolation = rarely(t, oneOf(t, v1alpha1.Enforced, v1alpha1.Open))
}
