// Package netplan decides who may call whom. The generators only spell its plan as NetworkPolicies and Istio policies,
// so the two cannot disagree.
package netplan

import (
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Cluster is what the plan of every namespace depends on.
type Cluster struct {
	// Mesh has its defaults filled in.
	Mesh *v1alpha1.Mesh
	// ProfileOf returns the profile that the name of a release or a profile stands for.
	ProfileOf         func(name string) string
	IsTenantNamespace func(name string) bool
}

// Namespace is a tenant's namespace, with the values that its layers gave it.
type Namespace struct {
	Name, Tenant string
	State        v1alpha1.State
	Owner        v1alpha1.NamespaceOwner
	Fenced       bool
	Releases     []Release
	v1alpha1.NetworkSettings
	SharesAt *diag.Path

	// viaActivator is the namespaces of others that a share lets name this one to the activator.
	viaActivator []string
}

func (n *Namespace) ownedByKubeflow() bool { return n.Owner == v1alpha1.OwnedByKubeflow }

// Release is an entry of spec.operators, with its defaults and its built-in profile filled in.
type Release struct {
	*v1alpha1.Operator
	At *diag.Path
}

// ResolvedNetwork is what a namespace's fences let through.
type ResolvedNetwork struct {
	// Openings and Monitoring are empty unless the namespace is Active and Fenced.
	Openings   []Opening
	Monitoring []v1alpha1.Workload
	// GatewayProfiles is the profiles whose models are shared with Istio's ingress gateway.
	GatewayProfiles []string
	// ShareCallers is the namespaces that its shares name.
	ShareCallers []string
	// Egress is nil where the namespace's pods may call anything.
	Egress *Egress
}

// Admitted returns the namespaces that a namespace's fences admit: its tenant's that are not retired. A retired
// namespace's fences outlive its entry, so they name no namespace that another tenant could get later.
func Admitted(name string, state v1alpha1.State, ofTenant []string) []string {
	if state == v1alpha1.Retired {
		return []string{name}
	}
	return ofTenant
}

// Planner plans the calls of one cluster, and reports what the input asks for and no policy can enforce.
type Planner struct {
	Cluster
	*diag.Collector
	can        Capabilities
	namespaces []*Namespace
	// podOpenings is what openPods has worked out, by all that it depends on.
	podOpenings map[string][]Opening
}

// NewPlanner returns a planner that reports to problems.
func NewPlanner(cluster Cluster, problems *diag.Collector) *Planner {
	return &Planner{
		Cluster: cluster, Collector: problems, can: CapabilitiesOf(cluster.Mesh.Mode), podOpenings: map[string][]Opening{},
	}
}

// Open returns what a namespace's fences let through. It must be called for every namespace, in any state.
func (p *Planner) Open(namespace *Namespace) (network ResolvedNetwork) {
	p.namespaces = append(p.namespaces, namespace)
	if namespace.State != v1alpha1.Active {
		return network
	}
	network.ShareCallers = p.shareCallers(namespace)
	for _, share := range namespace.Shares {
		withGateway := slices.ContainsFunc(share.With, func(with v1alpha1.Recipient) bool { return with.Gateway })
		if withGateway && share.Operator != "" && p.can.L7 {
			network.GatewayProfiles = append(network.GatewayProfiles, p.ProfileOf(share.Operator))
		}
	}
	if !namespace.Fenced {
		return network
	}
	network.Monitoring = namespace.Monitoring
	network.Openings = slices.Concat(p.openPods(namespace), openModelStores(namespace.ModelStores))
	if namespace.ownedByKubeflow() {
		network.Openings = append(network.Openings, openToKubeflow(p.Mesh, namespace))
	}
	for i, share := range namespace.Shares {
		network.Openings = append(network.Openings, p.openShare(namespace, share, namespace.SharesAt.Index(i))...)
	}
	p.checkIdentitiesHold(network.Openings)
	return network
}
