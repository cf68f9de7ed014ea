package netplan

import (
	"maps"
	"slices"

	"tenantset.dev/tenantset/internal/manifest"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// Egress is all that the pods of a namespace may call, where the rest is denied.
type Egress struct {
	// DNS is the cluster's own DNS pods, which are also among the Destinations.
	DNS          Destination
	Destinations []Destination
}

// Destination is pods, addresses or hosts, and the ports that may be called there.
type Destination struct {
	// Namespaces or NamespaceLabels chooses namespaces, and PodLabels some of their pods.
	Namespaces                 []string
	NamespaceLabels, PodLabels map[string]string
	CIDRs                      []string
	// Internet is every address outside the private ranges of AddressFamilies.
	Internet bool
	Hosts    []string
	// MayBePrivate says that the Hosts must be reachable at a private address too.
	MayBePrivate bool
	// Ports is sorted. Empty means every port of every protocol.
	Ports []v1alpha1.Port
	// UDP opens the Ports for UDP as well as TCP.
	UDP bool
}

// AddressFamily is all of IPv4 or IPv6, and the ranges in it that are not the internet.
type AddressFamily struct {
	All     string
	Private []string
}

// AddressFamilies returns IPv4 and IPv6. The private ranges hold pods, nodes, the company's network and the clouds'
// metadata services.
func AddressFamilies() []AddressFamily {
	return []AddressFamily{
		{"0.0.0.0/0", []string{
			"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8",
			// Azure's host agent has a public address, and is as local as the link-local range.
			"168.63.129.16/32",
			"169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3",
		}},
		{"::/0", []string{"fc00::/7", "fe80::/10"}},
	}
}

// CallerLabel is the key that a Namespace has while it shares something with the calling namespace. The caller's
// egress policy selects by it, so that a new share changes no object of the caller's.
func CallerLabel(caller string) string {
	return manifest.TruncateWithHash(manifest.CallerLabelPrefix+caller, len(manifest.MarkPrefix)+manifest.MaxLabelLength)
}

// CallerLabelValue is the value of a CallerLabel.
const CallerLabelValue = "true"

// EgressRequest is a namespace whose egress is denied, with what it may call all the same.
type EgressRequest struct {
	*Namespace
	// Own is the namespaces of its tenant that are not retired.
	Own []string
	// Etcd is where its etcd is, if that is outside the namespace.
	Etcd   []Destination
	Listed []v1alpha1.Destination
}

// EgressPlanner plans the calls that leave namespaces. A plan depends on no other tenant.
type EgressPlanner struct {
	Set      string
	Platform v1alpha1.Platform
	// Network and Mesh have their defaults filled in.
	Network *v1alpha1.Network
	Mesh    *v1alpha1.Mesh
}

// Plan returns what a namespace may call. A retired one keeps what its remaining pods need to run.
func (p EgressPlanner) Plan(request EgressRequest) *Egress {
	dns := p.clusterDNS()
	destinations := []Destination{{Namespaces: Admitted(request.Name, request.State, request.Own)}, dns}
	if len(p.Network.DNS) > 0 {
		destinations = append(destinations, Destination{CIDRs: p.Network.DNS, Ports: []v1alpha1.Port{53}, UDP: true})
	}
	destinations = append(destinations, Destination{CIDRs: p.Network.APIServer, Ports: p.Network.APIServerPorts})
	if CapabilitiesOf(p.Mesh.Mode).Sidecars {
		destinations = append(destinations, Destination{
			Namespaces: []string{p.Network.IstiodNamespace}, PodLabels: map[string]string{"app": "istiod"},
			Ports: []v1alpha1.Port{15012},
		})
	}
	if request.State == v1alpha1.Active {
		shared := Destination{NamespaceLabels: map[string]string{CallerLabel(request.Name): CallerLabelValue}}
		destinations = slices.Concat(destinations, request.Etcd, p.knative(request.Owner), []Destination{shared})
		for _, listed := range request.Listed {
			destinations = append(destinations, p.destinationOf(listed))
		}
	}
	return &Egress{DNS: dns, Destinations: distinct(destinations)}
}

func (p EgressPlanner) clusterDNS() Destination {
	if p.Platform == v1alpha1.OpenShift {
		return Destination{Namespaces: []string{"openshift-dns"}, Ports: []v1alpha1.Port{5353}, UDP: true}
	}
	return Destination{
		Namespaces: []string{"kube-system"}, PodLabels: map[string]string{"k8s-app": "kube-dns"},
		Ports: []v1alpha1.Port{53}, UDP: true,
	}
}

// knative returns the activator and the local gateway, whose own guards decide who may use them.
func (p EgressPlanner) knative(owner v1alpha1.NamespaceOwner) []Destination {
	if p.Mesh.Knative == nil {
		return nil
	}
	pods := func(workload v1alpha1.Workload, ports []v1alpha1.Port) Destination {
		return Destination{Namespaces: []string{workload.Namespace}, PodLabels: workload.PodLabels, Ports: ports}
	}
	gateway := localGateway(p.Mesh, owner)
	return []Destination{pods(p.Mesh.Knative.Activator, activatorPorts()), pods(gateway.Workload, gateway.Ports)}
}

func (p EgressPlanner) destinationOf(listed v1alpha1.Destination) Destination {
	destination := Destination{
		PodLabels: listed.PodLabels, Internet: listed.Internet, Hosts: Union(listed.Hosts), Ports: Union(listed.Ports),
	}
	switch {
	case listed.CIDR != "":
		destination.CIDRs = []string{listed.CIDR}
	case listed.Namespace != "":
		destination.Namespaces = []string{listed.Namespace}
	case listed.Tenant != "":
		// By label, so that the other tenant can gain a namespace without a change here.
		destination.NamespaceLabels = map[string]string{manifest.SetLabel: p.Set, manifest.TenantLabel: listed.Tenant}
	}
	return destination
}

// distinct drops what a second layer or endpoint repeats.
func distinct(destinations []Destination) (kept []Destination) {
	for _, destination := range destinations {
		if !slices.ContainsFunc(kept, destination.equal) {
			kept = append(kept, destination)
		}
	}
	return kept
}

func (d Destination) equal(other Destination) bool {
	return slices.Equal(d.Namespaces, other.Namespaces) && maps.Equal(d.NamespaceLabels, other.NamespaceLabels) &&
		maps.Equal(d.PodLabels, other.PodLabels) && slices.Equal(d.CIDRs, other.CIDRs) && d.Internet == other.Internet &&
		slices.Equal(d.Hosts, other.Hosts) && d.MayBePrivate == other.MayBePrivate &&
		slices.Equal(d.Ports, other.Ports) && d.UDP == other.UDP
}

// NamesHosts reports whether the plan needs the network plugin's own object.
func (e *Egress) NamesHosts() bool {
	return slices.ContainsFunc(e.Destinations, func(destination Destination) bool { return len(destination.Hosts) > 0 })
}

// shareCallers returns the namespaces with which a namespace shares something, sorted.
func (p *Planner) shareCallers(namespace *Namespace) []string {
	var callers []string
	for _, share := range namespace.Shares {
		serves := func(release Release) bool { return release.ProfileName == p.ProfileOf(share.Operator) }
		if share.Operator == "" || slices.ContainsFunc(namespace.Releases, serves) {
			for _, with := range share.With {
				callers = append(callers, RecipientNamespaces(with)...)
			}
		}
	}
	return Union(callers)
}
