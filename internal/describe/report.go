package describe

import (
	"io"

	"tenantset.dev/tenantset/internal/operator"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Report is a TenantSet on one cluster. Every format prints it and nothing else, so scripts get all that people see.
// Scripts rely on its JSON, so fields are only ever added, and a list that is always there is never null.
type Report struct {
	Name string `json:"name"`
	// Cluster is empty in a set that lists no clusters.
	Cluster string `json:"cluster,omitempty"`
	// The next three are counts.
	Tenants    int `json:"tenants"`
	Namespaces int `json:"namespaces"`
	Objects    int `json:"objects"`
	// Inactive is the namespaces in each state other than Active.
	Inactive      map[v1alpha1.State][]string `json:"inactive"`
	Releases      []Release                   `json:"releases"`
	Etcd          []Etcd                      `json:"etcd"`
	Requests      Requests                    `json:"requests"`
	Images        []string                    `json:"images"`
	Prerequisites []string                    `json:"prerequisites"`
	FailureGroups []*FailureGroup             `json:"failureGroups"`
	// Classes is the tenants of each class.
	Classes  map[string][]string `json:"classes"`
	Rollouts []Rollout           `json:"rollouts"`
	// GPUPools is left out of a set that has none.
	GPUPools []GPUPool `json:"gpuPools,omitempty"`
}

// Release is an entry of spec.operators.
type Release struct {
	Name    string           `json:"name"`
	Profile string           `json:"profile"`
	Version string           `json:"version,omitempty"`
	Install v1alpha1.Install `json:"install"`
	// Source is empty for a built-in install.
	Source  string   `json:"source,omitempty"`
	Tenants []Tenant `json:"tenants"`
	// Objects says what became of each object of the install.
	Objects []operator.ObjectReport `json:"objects"`
}

// Etcd is an entry of spec.etcd, or the dedicated etcd of a set that has none.
type Etcd struct {
	Name      string    `json:"name"`
	Placement Placement `json:"placement"`
	Endpoints []string  `json:"endpoints,omitempty"`
	// Members is known only of an etcd that the set runs. A dedicated one has that many in each namespace.
	Members int32    `json:"members,omitempty"`
	Tenants []Tenant `json:"tenants"`
}

// Placement is who runs an etcd, and where.
type Placement string

// The placements.
const (
	Existing  Placement = "Existing"
	Dedicated Placement = "Dedicated"
	Managed   Placement = "Managed"
)

// Tenant is a tenant, with those of its namespaces that use something.
type Tenant struct {
	Name       string   `json:"name"`
	Namespaces []string `json:"namespaces"`
	// hasOthers says that it has more namespaces than these.
	hasOthers bool
}

// Requests is what the controllers and etcds request.
type Requests struct {
	// Workloads is by the release or etcd that the pods belong to.
	Workloads map[string]Cost `json:"workloads"`
	Total     Cost            `json:"total"`
	// EtcdSaving is there once a managed etcd would cost less than the dedicated ones.
	EtcdSaving *EtcdSaving `json:"etcdSaving,omitempty"`
}

// EtcdSaving compares all dedicated etcds with one managed etcd of the default size in their place.
type EtcdSaving struct {
	// Namespaces counts those that run a dedicated etcd.
	Namespaces int  `json:"namespaces"`
	Dedicated  Cost `json:"dedicated"`
	Managed    Cost `json:"managed"`
}

// Cost is what some pods request.
type Cost struct {
	Pods    int64 `json:"pods"`
	CPU     int64 `json:"cpuMillicores"`
	Memory  int64 `json:"memoryBytes"`
	Storage int64 `json:"volumeBytes"`
	// Unsized is the pods with a container that requests no CPU or no memory.
	Unsized int64 `json:"unsizedPods"`
}

// FailureGroup is the namespaces that depend on the same components, and so fail together.
type FailureGroup struct {
	Namespaces []string `json:"namespaces"`
	// Shared is what serves other tenants too, and Own what serves each namespace alone.
	Shared []string `json:"shared"`
	Own    []string `json:"own"`
}

// WriteJSON writes the report for scripts.
func (r *Report) WriteJSON(out io.Writer) error { return writeJSON(out, r) }

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
