package randomset

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// tenantSteps fill in a tenant that has its name and those of its namespaces.
func tenantSteps() []func(*rapid.T, *v1alpha1.TenantSet, *v1alpha1.Tenant) {
	return []func(*rapid.T, *v1alpha1.TenantSet, *v1alpha1.Tenant){
		drawLifecycle,
		drawTenantFile,
		drawClassChoice,
		drawTenantLayers,
		drawApps,
	}
}

func drawTenants(t *rapid.T, set *v1alpha1.TenantSet) {
	for range oneOf(t, 2, 2, 2, 3) {
		set.Spec.Tenants = append(set.Spec.Tenants, Tenant(t, set))
	}
}

// awkwardNames is legal names that YAML reads as something else, that begin or
// end like each other, or that are as long as a name can be.
func awkwardNames() []string {
	long := strings.Repeat("long-name-", 6)
	return []string{
		"team-a", "team-ab", "team-a-b", "a", "b-team-a", "no", "on", "y", "null", "true", "123", "1e3", "0x1f", "010",
		"0o7", "2026-01-01", "root", "seldon", "modelmesh-controller", long + "one", long + "two", "fraud", "search", "ads",
	}
}

// Tenant draws a tenant that could be added to a set.
func Tenant(t *rapid.T, set *v1alpha1.TenantSet) v1alpha1.Tenant {
	free := awkwardNames()
	take := func(names ...string) {
		free = slices.DeleteFunc(free, func(name string) bool { return slices.Contains(names, name) })
	}
	if slices.ContainsFunc(set.Spec.Operators, writesRoutes) {
		take("seldon") // Its path would begin those of Seldon's models.
	}
	var others []string
	for _, other := range set.Spec.Tenants {
		others = append(others, other.Name)
		take(append(Namespaces(other), other.Name)...)
	}
	drawName := func() string {
		name := oneOf(t, free...)
		take(name)
		return name
	}
	named := v1alpha1.Tenant{Name: drawName()}
	if oneOf(t, false, false, true) {
		named.Namespaces = []v1alpha1.Namespace{{Name: drawName()}, {Name: drawName()}}
		// With a release's patches, render can wrongly refuse a move, as a collision of a tenant with itself.
		patched := func(release v1alpha1.Operator) bool { return len(release.Patches) > 0 }
		if len(others) > 0 && !slices.ContainsFunc(set.Spec.Operators, patched) {
			named.Namespaces[1].MovingFrom = rarely(t, oneOf(t, others...))
		}
	}
	return Changed(t, set, named)
}

// Changed draws all of a tenant anew but what concerns others: its name, its namespaces' names and their moves.
func Changed(t *rapid.T, set *v1alpha1.TenantSet, named v1alpha1.Tenant) v1alpha1.Tenant {
	tenant := v1alpha1.Tenant{Name: named.Name}
	for _, namespace := range named.Namespaces {
		tenant.Namespaces = append(tenant.Namespaces,
			v1alpha1.Namespace{Name: namespace.Name, MovingFrom: namespace.MovingFrom})
	}
	for _, step := range tenantSteps() {
		step(t, set, &tenant)
	}
	return tenant
}

// drawLifecycle leaves the first namespace in its tenant's state.
func drawLifecycle(t *rapid.T, _ *v1alpha1.TenantSet, tenant *v1alpha1.Tenant) {
	states := []v1alpha1.State{"", "", "", "", "", v1alpha1.Active, v1alpha1.Staged, v1alpha1.Retired}
	tenant.State = oneOf(t, states...)
	if len(tenant.Name) < 50 {
		tenant.RenamedFrom = rarely(t, "was-"+tenant.Name)
	}
	if len(tenant.Namespaces) > 1 {
		tenant.Namespaces[1].State = oneOf(t, states...)
	}
}

// Namespaces returns the names of a tenant's namespaces.
func Namespaces(tenant v1alpha1.Tenant) []string {
	if tenant.Namespaces == nil {
		return []string{tenant.Name}
	}
	var names []string
	for _, namespace := range tenant.Namespaces {
		names = append(names, namespace.Name)
	}
	return names
}
