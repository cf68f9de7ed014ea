package randomset

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// SetOnClusters draws a Set, and then spreads it over two or three clusters that differ. Its last tenant may be on
// only some of them. A new field needs nothing here: layers are drawn as anywhere, and spec's fields move by
// reflection.
func SetOnClusters() *rapid.Generator[*v1alpha1.TenantSet] {
	return rapid.Custom(func(t *rapid.T) *v1alpha1.TenantSet {
		set := Set().Draw(t, "set")
		names := oneOf(t, []string{"dev", "no"}, []string{"prod-eu", "dev"}, []string{"dev", "1e3", "prod-eu"})
		set.Spec.ClusterID = ""
		for _, name := range names {
			set.Spec.Clusters = append(set.Spec.Clusters, drawCluster(t, set, name))
		}
		drawPlacement(t, set)
		drawUpgrade(t, set, names)
		dropSharesOfOperators(set)
		moveFieldsToClusters(t, &set.Spec)
		return set
	})
}

func drawCluster(t *rapid.T, set *v1alpha1.TenantSet, name string) v1alpha1.Cluster {
	cluster := v1alpha1.Cluster{Name: name}
	cluster.Platform = oneOf(t, "", v1alpha1.Kubernetes, v1alpha1.OpenShift)
	cluster.Images.Mirrors = rarely(t, []v1alpha1.Mirror{{From: "docker.io", To: "mirror.example.com/" + name}})
	cluster.Mesh.TrustDomain = rarely(t, name+".example.com")
	cluster.Defaults = maybe(t, drawSettings(t, set, ""))
	if release := oneOf(t, set.Spec.Operators...); !isExternal(release) && maybe(t, true) {
		tuning := v1alpha1.Tuning{Replicas: new(int32(3)), Env: map[string]string{"CLUSTER": name}}
		cluster.Operators = []v1alpha1.Operator{{Name: release.Name, Tuning: tuning}}
	}
	if class := maybe(t, drawClassName(t, set)); class != "" {
		settings := v1alpha1.TenantSettings{Viewers: []v1alpha1.Subject{{Kind: "Group", Name: name}}}
		settings.Quota = amount(corev1.ResourcePods, "500")
		cluster.Classes = []v1alpha1.Class{{Name: class, TenantSettings: settings}}
	}
	return cluster
}

// drawSettings draws a layer of a tenant's, or with "" one for all of them. It names no other tenant.
func drawSettings(t *rapid.T, set *v1alpha1.TenantSet, tenant string) (settings v1alpha1.TenantSettings) {
	alone := *set
	alone.Spec.Tenants = nil
	(&layer{
		set: &alone, tenant: tenant, operators: set.Spec.Defaults.Operators,
		settings: &settings.NamespaceSettings, tenantSettings: &settings,
	}).draw(t)
	settings.Class = rarely(t, drawClassName(t, set))
	return settings
}

func drawPlacement(t *rapid.T, set *v1alpha1.TenantSet) {
	everywhere := func() (entries []v1alpha1.TenantCluster) {
		for _, cluster := range set.Spec.Clusters {
			entries = append(entries, v1alpha1.TenantCluster{Name: cluster.Name})
			entries[len(entries)-1].Class = rarely(t, drawClassName(t, set))
		}
		return entries
	}
	set.Spec.Defaults.Clusters = rarely(t, everywhere())
	for i := range set.Spec.Classes {
		set.Spec.Classes[i].Clusters = rarely(t, everywhere())
	}
	for i := range set.Spec.Tenants {
		tenant, isLast := &set.Spec.Tenants[i], i == len(set.Spec.Tenants)-1
		if !isLast && maybe(t, true) {
			continue
		}
		tenant.Clusters = everywhere()
		for j := range tenant.Clusters {
			if maybe(t, true) {
				drawTenantCluster(t, set, tenant, &tenant.Clusters[j])
			}
		}
		// No tenant names the last one, so it alone may lack a cluster or a namespace.
		if isLast && tenant.Etcd.Prefix == "" && tenant.Etcd.User == "" {
			tenant.Clusters[0].Namespaces = rarely(t, []v1alpha1.Namespace{{Name: "elsewhere"}})
			if tenant.Clusters[0].Namespaces != nil && tenant.Apps != nil {
				tenant.Clusters[0].Apps = appForAll()
			}
		}
		if isLast && maybe(t, true) {
			tenant.Clusters = tenant.Clusters[:len(tenant.Clusters)-1]
		}
	}
}

func drawTenantCluster(t *rapid.T, set *v1alpha1.TenantSet, tenant *v1alpha1.Tenant, entry *v1alpha1.TenantCluster) {
	entry.TenantSettings = drawSettings(t, set, tenant.Name)
	entry.State = rarely(t, oneOf(t, v1alpha1.Active, v1alpha1.Staged, v1alpha1.Retired))
	// A user goes with one etcd.
	if tenant.Etcd.User != "" {
		entry.Etcd = v1alpha1.EtcdChoice{}
	}
}

// drawUpgrade adds one or two later versions of a release, and rollouts that lead through them.
func drawUpgrade(t *rapid.T, set *v1alpha1.TenantSet, clusters []string) {
	from := set.Spec.Operators[slices.IndexFunc(set.Spec.Operators, func(release v1alpha1.Operator) bool {
		return release.Name == set.Spec.Defaults.Operators[0].Name
	})]
	if set.Spec.Rollouts != nil || isExternal(from) {
		return
	}
	for _, version := range oneOf(t, []string{"9.1"}, []string{"9.1", "9.2"}) {
		to := from
		to.Name, to.ProfileName = from.Name+"-next", cmp.Or(from.ProfileName, from.Name)
		to.Version, to.OwnsCRDs = version, nil
		set.Spec.Operators = append(set.Spec.Operators, to)
		set.Spec.Rollouts = append(drawWaves(t, from.Name, to.Name, clusters), set.Spec.Rollouts...)
		from = to
	}
}

// dropSharesOfOperators removes the shares that would be wrong on a cluster where a tenant has other operators.
func dropSharesOfOperators(set *v1alpha1.TenantSet) {
	drop := func(settings *v1alpha1.NamespaceSettings) {
		settings.Shares = slices.DeleteFunc(settings.Shares, func(share v1alpha1.Share) bool { return share.Operator != "" })
	}
	for i := range set.Spec.Classes {
		drop(&set.Spec.Classes[i].NamespaceSettings)
	}
	for i := range set.Spec.Tenants {
		tenant := &set.Spec.Tenants[i]
		drop(&tenant.NamespaceSettings)
		for j := range tenant.Namespaces {
			drop(&tenant.Namespaces[j].NamespaceSettings)
		}
		for j := range tenant.Clusters {
			drop(&tenant.Clusters[j].NamespaceSettings)
		}
	}
}

// moveFieldsToClusters moves some fields of spec that no cluster sets yet into every cluster's entry.
func moveFieldsToClusters(t *rapid.T, spec *v1alpha1.TenantSetSpec) {
	for declared, field := range reflect.ValueOf(spec).Elem().Fields() {
		ofCluster := func(i int) reflect.Value {
			return reflect.ValueOf(&spec.Clusters[i].TenantSetSpec).Elem().FieldByIndex(declared.Index)
		}
		isFree := declared.Name != "Clusters" && declared.Name != "Tenants"
		for i := range spec.Clusters {
			isFree = isFree && ofCluster(i).IsZero()
		}
		if !isFree || !rarely(t, true) {
			continue
		}
		for i := range spec.Clusters {
			ofCluster(i).Set(field)
		}
		field.SetZero()
	}
}
