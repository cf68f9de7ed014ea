package fleet

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/placeholder"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Cluster returns the name of the cluster that the fleet is on, which is its clusterID. It is "" if there is none.
func (f *Fleet) Cluster() string { return f.Spec.ClusterID }

// ListedCluster is Cluster for a set that has spec.clusters, and "" for any other.
func (f *Fleet) ListedCluster() string {
	if len(f.Spec.Clusters) == 0 {
		return ""
	}
	return f.Cluster()
}

// Mark returns problems as those of the fleet's cluster, if the set lists clusters.
func (f *Fleet) Mark(problems diag.Problems) diag.Problems {
	return problems.OnCluster(f.ListedCluster())
}

func clusterNames(spec *v1alpha1.TenantSetSpec) []string {
	return namesOf(spec.Clusters, func(cluster v1alpha1.Cluster) string { return cluster.Name })
}

// checkClusters checks spec.clusters, and every list that names its entries, whichever cluster is chosen:
// a misspelt name would take a tenant off the cluster that was meant.
func checkClusters(set *input.Set) diag.Problems {
	spec := &set.Spec
	r := &resolver{fleet: &Fleet{Spec: *spec, Input: set}}
	if r.checkClusterList(); slices.Contains(clusterNames(spec), "") {
		return r.Problems
	}
	check := func(spec *v1alpha1.TenantSetSpec, at *diag.Path) {
		r.checkTenantClusters(spec.Defaults.Clusters, at.Child("defaults", "clusters"))
		for i, class := range spec.Classes {
			r.checkTenantClusters(class.Clusters, at.Child("classes").Index(i).Child("clusters"))
		}
		for i := range spec.Tenants {
			if listed := spec.Tenants[i].Clusters; listed != nil {
				r.checkTenantClusters(listed, at.Child("tenants").Index(i).Child("clusters"))
			}
		}
		for i, rollout := range spec.Rollouts {
			for j, name := range rollout.Clusters {
				r.checkClusterName(name, at.Child("rollouts").Index(i).Child("clusters").Index(j))
			}
		}
	}
	check(spec, diag.Spec())
	for i := range spec.Clusters {
		check(&spec.Clusters[i].TenantSetSpec, diag.Spec("clusters").Index(i))
	}
	return r.Problems
}

func (r *resolver) checkClusterList() {
	spec := &r.fleet.Spec
	switch {
	case spec.Clusters != nil && len(spec.Clusters) == 0:
		r.Fail(diag.Spec("clusters"), "list at least one, or leave the field out", "is empty")
	case spec.Clusters != nil && spec.ClusterID != "":
		r.Fail(diag.Spec("clusterID"), "remove it, and keep its value as the name of that cluster",
			"cannot be used with spec.clusters, since each cluster's name is its clusterID")
	}
	names := r.newNames("cluster")
	for i, cluster := range spec.Clusters {
		at := diag.Spec("clusters").Index(i)
		names.claim(at.Child("name"), cluster.Name)
		if slices.Contains([]string{manifest.SharedUnit, manifest.DeliveryUnit, manifest.TenantsFolder}, cluster.Name) {
			r.Fail(at.Child("name"), "choose another name",
				"%q is reserved for a folder in the rendered output", cluster.Name)
		}
		if cluster.ClusterID != "" && cluster.ClusterID != cluster.Name {
			r.Fail(at.Child("clusterID"), "remove it, or give the cluster this name",
				"differs from the cluster's name, which is its clusterID")
		}
	}
}

func (r *resolver) checkTenantClusters(entries []v1alpha1.TenantCluster, at *diag.Path) {
	if entries != nil && len(entries) == 0 && len(r.fleet.Spec.Clusters) == 0 {
		r.Fail(at, "remove it, or list the clusters in spec.clusters", "has no meaning without spec.clusters")
	}
	names := r.newNames("cluster")
	for i := range entries {
		if path := at.Index(i).Child("name"); r.checkClusterName(entries[i].Name, path) {
			names.claim(path, entries[i].Name)
		}
	}
}

func (r *resolver) checkClusterName(name string, at *diag.Path) bool {
	known := clusterNames(&r.fleet.Spec)
	found := slices.Contains(known, name)
	if !found {
		r.Fail(at, diag.Suggest(name, known, "declare it in spec.clusters"), "no cluster is named %.80q", name)
	}
	return found
}

// checkPlacement reports a cluster without tenants, and tenants without a cluster.
func (r *resolver) checkPlacement() {
	spec := &r.fleet.Spec
	if len(r.fleet.Tenants) == 0 && len(spec.Tenants) > 0 {
		r.Fail(diag.Spec("clusters").Index(slices.Index(clusterNames(spec), r.fleet.Cluster())),
			"put a tenant on it, or remove the cluster once its tenants are retired",
			"has no tenants, and a GitOps tool would take empty output as an order to delete them all")
	}
	for tenant, at := range sortedEntries(r.fleet.OffCluster) {
		r.ifEverywhere = append(r.ifEverywhere, diag.Warningf(at, "list a cluster here, or remove the tenant",
			"puts tenant %s on no cluster, so nothing is rendered for it", tenant))
	}
}

// warnOfUndoneRetirement finds a retired tenant that an entry for the cluster in the defaults or a class keeps going.
func (r *resolver) warnOfUndoneRetirement(tenant *v1alpha1.Tenant, onCluster Layers, at *diag.Path) {
	if tenant.State != v1alpha1.Retired || tenant.Clusters != nil || len(onCluster) == 0 {
		return
	}
	if entry := onCluster[0]; entry.Settings.State != "" && entry.Settings.State != v1alpha1.Retired {
		r.Warn(at.Child("state"), "give the tenant a list of `clusters` of its own",
			"has no effect, since %s wins and keeps the tenant %s",
			r.fleet.Input.WrittenAt(entry.At.Child("state")), entry.Settings.State)
	}
}

// failIfOffCluster reports a reference to a tenant that is only on other clusters, and returns whether it is one.
func (r *resolver) failIfOffCluster(tenant string, at *diag.Path) bool {
	isOff := r.fleet.OffCluster[tenant] != nil
	if isOff {
		r.Fail(at, "write this in the entry of `clusters` for each cluster that has both tenants",
			"tenant %s is not on this cluster", tenant)
	}
	return isOff
}

// fillForCluster fills the placeholders in a value that belongs to no tenant.
func (r *resolver) fillForCluster(at *diag.Path, text string) string {
	filled, err := placeholder.Replace(text, func(name string) (string, error) {
		if name != "set" && name != "cluster" {
			return "", diag.Errorf(nil, "use "+placeholder.Start+"cluster) or "+placeholder.Start+"set)",
				"%.80q is not a placeholder that this field takes", placeholder.Start+name+")")
		}
		return placeholder.Values{Set: r.fleet.Name, Cluster: r.fleet.Cluster()}.Of(name)
	})
	if err != nil {
		r.Add(placeholder.ProblemAt(at, err))
		return text
	}
	return filled
}
