package v1alpha1

// Cluster is one Kubernetes cluster, and the fields of spec that differ on it: any but clusters and tenants.
// Maps merge by key, spec's lists of named entries merge by name, any other list replaces, and null removes a field.
// Its defaults are a layer of their own, after spec.defaults.
type Cluster struct {
	// The cluster's name, which is its clusterID and the folder of its tree.
	// +required
	Name string `json:"name"`

	TenantSetSpec `json:",inline"`
}

// TenantCluster puts a tenant on the cluster of that name. It may set any field of a tenant but clusters and file.
type TenantCluster Tenant
