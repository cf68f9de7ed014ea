package schemas

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/manifest"
)

// Fleet is a valid TenantSet with every default applied and every reference followed.
type Fleet struct {
	Name string
	// Spec has the set-wide defaults filled in. For operators and tenants, use the fields below.
	Spec TenantSetSpec
	// Releases and Tenants are sorted by name, so that the input's order cannot reach the output.
	Releases []*Release
	Tenants  []*ResolvedTenant
	// LocalCalls is empty without Knative.
	LocalCalls LocalCallPlan
	// Warnings is what Load found that does not stop a render.
	Warnings diag.Problems

	document manifest.Document
	// origins is the fields that Tenant documents set, and declaredFiles the tenant of each `file`.
	origins       map[string]origin
	declaredFiles map[string]string
}

// Release is an entry of spec.operators, joined with its built-in profile.
type Release struct {
	// Operator has its ProfileName and Install defaulted, and the joined Profile.
	Operator
	// Builtin is the built-in part of the profile, whose list entries come first.
	Builtin BuiltinProfile
	Path    *field.Path
	// ReviewedHere says that the release itself sets reviewed, and not only its built-in profile.
	ReviewedHere bool
}

// ResolvedTenant is a tenant with the defaults applied.
type ResolvedTenant struct {
	Name string
	// Entry is the tenant as written.
	Entry           *Tenant
	Admins, Viewers []Subject
	Isolation       Isolation
	Patches         []Patch
	// Namespaces is in the order written.
	Namespaces []*ResolvedNamespace
	// Path is the tenant's place in the input, and PatchesPath that of its patches.
	Path, PatchesPath *field.Path
}

// ResolvedNamespace is a namespace with its tenant's values and the defaults applied.
type ResolvedNamespace struct {
	Name   string
	Tenant *ResolvedTenant
	// Entry is the namespace as written, or what stands for a tenant's only one.
	Entry               *Namespace
	State               State
	Owner               NamespaceOwner
	Labels, Annotations map[string]string
	Quota               corev1.ResourceList
	// Operators is sorted by profile, then instance id. It is filled in every state.
	Operators []*ResolvedOperator
	// Etcd is nil where no operator of ours needs one.
	Etcd    *EtcdPlacement
	Network ResolvedNetwork
	// FormerEtcd is the place that the TenantSet says the namespace has left.
	FormerEtcd FormerEtcd
	Path       *field.Path

	// formerUnit is the tenant that still holds the namespace during a move.
	formerUnit string
}

// ResolvedOperator is one release as one namespace chose it.
type ResolvedOperator struct {
	Release *Release
	// Tuning is the release's, with the choice's laid over it.
	Tuning  Tuning
	Patches []Patch
	// Watches is the namespaces that the copy in this namespace serves, this one
	// first. It is empty where no copy runs here: the release is External, the
	// namespace is not Active, or a copy in another of the tenant's namespaces serves it.
	Watches []string
	Path    *field.Path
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
func (f *Fleet) File() string { return f.document.File }

// Locate fills in the file and line of problems that name a field of the TenantSet.
func (f *Fleet) Locate(problems diag.Problems) diag.Problems {
	problems = slices.Clone(problems)
	for i, problem := range problems {
		problems[i] = inOwnFile(f.origins, problem)
	}
	return locate(f.document, problems)
}

// NamespaceNames returns the tenant's namespaces, sorted.
func (t *ResolvedTenant) NamespaceNames() []string {
	names := make([]string, len(t.Namespaces))
	for i, namespace := range t.Namespaces {
		names[i] = namespace.Name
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
		if n.State != Staged && release.Install == Namespaced && release.FenceLabel != "" && !slices.Contains(labels, release.FenceLabel) {
			labels = append(labels, release.FenceLabel)
		}
	}
	return labels
}

func (n *ResolvedNamespace) usesEtcd() bool {
	return slices.ContainsFunc(n.Operators, func(o *ResolvedOperator) bool {
		return o.Release.UsesEtcd && o.Release.Install == Namespaced
	})
}
