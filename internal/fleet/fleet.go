// Package fleet resolves a TenantSet into the model of one cluster: it lays the layers over each other, fills in
// defaults, follows references and checks the values.
package fleet

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/input"
	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Fleet is a valid TenantSet on one cluster, with every default applied and every reference followed.
type Fleet struct {
	Name string
	// Spec has the set-wide defaults filled in. For operators and tenants, use the fields below.
	Spec v1alpha1.TenantSetSpec
	// Releases and Tenants are sorted by name, so that the input's order cannot reach the output.
	Releases []*Release
	Tenants  []*ResolvedTenant
	// OffCluster is the tenants that are only on other clusters, each with the list of clusters that leaves this one out.
	OffCluster map[string]*diag.Path
	// Rollouts is those that hold on this cluster, in the order written.
	Rollouts []*Rollout
	// Defaults is the layers that every tenant's chain begins with.
	Defaults Layers
	// ManagedEtcds is sorted by name.
	ManagedEtcds []*ManagedEtcd
	// GPUPools is sorted by name.
	GPUPools []*GPUPool
	// LocalCalls is empty without Knative.
	LocalCalls netplan.LocalCallPlan
	// Warnings is what Load found that does not stop a render.
	Warnings diag.Problems
	// Input is what the fleet was resolved from.
	Input *input.Set

	// shared is the defaults and all classes, as the resolver has them.
	shared Layers
	// namespaceOwners is by name, and hostOwners by entry of allow.hosts.
	namespaceOwners, hostOwners map[string]*ResolvedTenant
}

// BuiltinProfile is a profile that ships with tenantset.
type BuiltinProfile struct {
	v1alpha1.Profile
	// HasInstall says that it brings an install, so that a release needs no source.
	HasInstall bool
	Upstream   Upstream
}

// Release is an entry of spec.operators, joined with its built-in profile.
type Release struct {
	// Operator has its ProfileName and Install defaulted, and the joined Profile.
	v1alpha1.Operator
	// Builtin is the built-in part of the profile, whose list entries come first.
	Builtin BuiltinProfile
	At      *diag.Path
	// ReviewedHere says that the release itself sets reviewed, and not only its built-in profile.
	ReviewedHere bool

	// Deprecated: Use At. Only schemas.Load fills this in.
	Path *field.Path
}

// ResolvedTenant is a tenant with the defaults applied.
type ResolvedTenant struct {
	Name string
	// Entry is the tenant as the TenantSet has it.
	Entry *v1alpha1.Tenant
	// RenamedFrom is the tenant's former name, or "".
	RenamedFrom string
	// Labels is for selectors and placeholders.
	Labels          map[string]string
	Admins, Viewers []v1alpha1.Subject
	Isolation       v1alpha1.Isolation
	Patches         []v1alpha1.Patch
	Apps            []ResolvedApp
	// GPUs is in the order written, without the entries that give none. A retired tenant has none.
	GPUs []GPUQuota
	// Namespaces is in the order written.
	Namespaces []*ResolvedNamespace
	// Layers is where its values come from.
	Layers Layers
	// At is the tenant's place in the input, and PatchesAt that of its patches.
	At, PatchesAt *diag.Path

	// Deprecated: Use At and PatchesAt. Only schemas.Load fills these in.
	Path, PatchesPath *field.Path

	// delegated is the fields that the TenantSet lists for the tenant's own document.
	delegated []v1alpha1.DelegatedField
	// set and cluster are the fleet's names, for placeholders.
	set, cluster string
	// handsOver says that one of its namespaces is moving to another tenant.
	handsOver bool
}

// ResolvedNamespace is a namespace with its tenant's values and the defaults applied.
type ResolvedNamespace struct {
	Name   string
	Tenant *ResolvedTenant
	// Entry is the namespace as written, or what stands for a tenant's only one.
	Entry               *v1alpha1.Namespace
	State               v1alpha1.State
	Owner               v1alpha1.NamespaceOwner
	Labels, Annotations map[string]string
	Quota               corev1.ResourceList
	// Operators is sorted by profile, then instance id. It is filled in every state.
	Operators []*ResolvedOperator
	// Etcd is nil where no operator of ours needs one.
	Etcd    *EtcdPlacement
	Network netplan.ResolvedNetwork
	// Allow is empty without guardrails.
	Allow Allowed
	// FormerEtcd is the place that the TenantSet says the namespace has left.
	FormerEtcd v1alpha1.FormerEtcd
	// Layers is where its values come from: its tenant's, and its own entry if it has one.
	Layers Layers
	At     *diag.Path

	// Deprecated: Use At. Only schemas.Load fills this in.
	Path *field.Path

	// formerUnit is the tenant that still holds the namespace during a move.
	formerUnit string
}

// ResolvedOperator is one release as one namespace chose it.
type ResolvedOperator struct {
	Release *Release
	// Rollouts is those that led from the release that was chosen to this one, in order.
	Rollouts []*Rollout
	// Tuning is the release's, with the choice's laid over it.
	Tuning  v1alpha1.Tuning
	Patches []v1alpha1.Patch
	// Watches is the namespaces that the copy in this namespace serves, this one
	// first. It is empty where no copy runs here: the release is External, the
	// namespace is not Active, or a copy in another of the tenant's namespaces serves it.
	Watches []string
	At      *diag.Path

	// Deprecated: Use At. Only schemas.Load fills this in.
	Path *field.Path
}

// Namespaces yields every namespace, tenant by tenant.
func (f *Fleet) Namespaces() iter.Seq[*ResolvedNamespace] {
	return func(yield func(*ResolvedNamespace) bool) {
		for _, tenant := range f.Tenants {
			for _, namespace := range tenant.Namespaces {
				if !yield(namespace) {
					return
				}
			}
		}
	}
}

// Tenant returns the tenant of that name, or nil.
func (f *Fleet) Tenant(name string) *ResolvedTenant {
	if i, found := slices.BinarySearchFunc(f.Tenants, name, compareTenantToName); found {
		return f.Tenants[i]
	}
	return nil
}

// File is where the TenantSet was read from, if that is known.
func (f *Fleet) File() string { return f.Input.File() }

// Locate gives problems their file and line, drops repeats, and sorts them as the files read.
func (f *Fleet) Locate(problems diag.Problems) diag.Problems { return f.Input.Locate(problems) }

// Position returns the file and line where a field is written.
func (f *Fleet) Position(at *diag.Path) (file string, line int) {
	located := f.Locate(diag.Problems{{At: at}})[0]
	return located.File, located.Line
}

// TenantOwning returns the tenant whose team may write the file that a document came from, or "".
func (f *Fleet) TenantOwning(document manifest.Document) string {
	return f.Input.TenantOwning(document)
}

// Mesh returns what the cluster's mesh can do.
func (f *Fleet) Mesh() netplan.Capabilities { return netplan.CapabilitiesOf(f.Spec.Mesh.Mode) }

// OpensOtherPorts reports whether the guard on one of Knative's workloads leaves its other ports open.
func (f *Fleet) OpensOtherPorts(guarded v1alpha1.Workload) bool {
	return f.LocalCalls.OpensOtherPorts(&f.Spec.Mesh, guarded)
}

// NamespaceNames returns the tenant's namespaces, sorted.
func (t *ResolvedTenant) NamespaceNames() []string {
	names := namesOf(t.Namespaces, func(namespace *ResolvedNamespace) string { return namespace.Name })
	slices.Sort(names)
	return names
}

// UnretiredNamespaceNames returns the tenant's namespaces that are not retired, sorted.
func (t *ResolvedTenant) UnretiredNamespaceNames() []string {
	var names []string
	for _, namespace := range t.Namespaces {
		if namespace.State != v1alpha1.Retired {
			names = append(names, namespace.Name)
		}
	}
	slices.Sort(names)
	return names
}

// FenceLabels returns the Namespace labels that keep cluster-wide operators away
// from the ones that run here. A retired namespace keeps them, or a cluster-wide
// operator would adopt the models that it left.
func (n *ResolvedNamespace) FenceLabels() []string {
	var labels []string
	for _, operator := range n.Operators {
		release := operator.Release
		if n.State != v1alpha1.Staged && release.Install == v1alpha1.Namespaced &&
			release.FenceLabel != "" && !slices.Contains(labels, release.FenceLabel) {
			labels = append(labels, release.FenceLabel)
		}
	}
	return labels
}

func (n *ResolvedNamespace) usesEtcd() bool {
	return slices.ContainsFunc(n.Operators, func(o *ResolvedOperator) bool {
		return o.Release.UsesEtcd && o.Release.Install == v1alpha1.Namespaced
	})
}

// Fenced reports whether the namespace has network and mesh fences.
func (n *ResolvedNamespace) Fenced() bool {
	return n.State != v1alpha1.Staged && n.Tenant.Isolation == v1alpha1.Enforced
}

// Monitoring returns the defaults' monitoring, which alone may scrape what is no tenant's.
func (f *Fleet) Monitoring() (servers []v1alpha1.Workload) {
	for _, layer := range f.Defaults {
		servers = replace(servers, layer.Settings.Monitoring)
	}
	return servers
}

// Scrapers returns the namespace's monitoring as callers.
func (n *ResolvedNamespace) Scrapers() []netplan.Caller {
	return netplan.Callers(n.Network.Monitoring...)
}
