package invariants_test

import (
	"path"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/internal/testenv/randomset"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// checkLocal adds, changes or removes one tenant, and compares the files of the others.
func checkLocal(t *rapid.T, base *rendering) {
	tenants := base.set.Spec.Tenants
	// No tenant names the last one, and any may name the first.
	last := len(tenants) - 1
	var others, after []v1alpha1.Tenant
	var touched v1alpha1.Tenant
	switch rapid.SampledFrom([]string{"change", "remove", "add"}).Draw(t, "edit") {
	case "change":
		others = tenants[1:]
		touched = randomset.Changed(t, withTenants(base.set, others...), tenants[0])
		after = append(slices.Clone(others), touched)
	case "remove":
		others, touched, after = tenants[:last], tenants[last], tenants[:last]
	case "add":
		others, touched = tenants, randomset.Tenant(t, base.set)
		after = append(slices.Clone(others), touched)
	}
	edited := render(t, withTenants(base.set, after...))
	for _, other := range others {
		// A move is a change to both of its tenants.
		if takesNamespaceFrom(touched, other.Name) {
			continue
		}
		before := filesOf(base, other.Name)
		if len(before) == 0 {
			t.Fatalf("tenant %s has no files", other.Name)
		}
		if diff := cmp.Diff(before, filesOf(edited, other.Name)); diff != "" {
			t.Fatalf("an edit to tenant %s changes tenant %s:\n%s", touched.Name, other.Name, diff)
		}
	}
}

func takesNamespaceFrom(tenant v1alpha1.Tenant, former string) bool {
	return slices.ContainsFunc(tenant.Namespaces, func(n v1alpha1.Namespace) bool { return n.MovingFrom == former })
}

// filesOf returns a tenant's unit, and its own file in the delivery unit.
func filesOf(r *rendering, tenant string) map[string]string {
	files := map[string]string{}
	for file, text := range r.files {
		inDelivery := path.Base(file) == "tenant-"+tenant+".yaml" || file == "delivery/apps-"+tenant+".yaml"
		if inDelivery || strings.HasPrefix(file, "tenants/"+tenant+"/") {
			files[file] = text
		}
	}
	return files
}
