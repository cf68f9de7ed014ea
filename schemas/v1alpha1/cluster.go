package v1alpha1

// Cluster is one Kubernetes cluster. It can override any field of spec except clusters and tenants. Maps are merged by
// key, and spec's lists of named entries by name. Any other list replaces the one in spec, and null removes a field.
// Its defaults override spec.defaults.
type Cluster struct {
	// The cluster's name. It is used as its clusterID, and as the name of its folder under render --out.
	// +required
	Name string `json:"name"`

	TenantSetSpec `json:",inline"`
}

// TenantCluster puts a tenant on the cluster of that name. It can override any field of the tenant except clusters and
// file.
type TenantCluster Tenant
