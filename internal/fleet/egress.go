package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// DeniesEgress reports whether the namespace has an egress fence.
func (n *ResolvedNamespace) DeniesEgress() bool { return n.Network.Egress != nil }

// resolveEgress checks each layer's egress, and has netplan work out what the namespaces that deny it may call.
func (r *resolver) resolveEgress() {
	spec := &r.fleet.Spec
	r.defaultNetwork()
	planner := netplan.EgressPlanner{Set: r.fleet.Name, Platform: spec.Platform, Network: &spec.Network, Mesh: &spec.Mesh}
	r.checkEgressLayers(r.shared, slices.Collect(r.fleet.Namespaces()))
	for _, tenant := range r.fleet.Tenants {
		r.checkEgressLayers(tenant.Layers.from(TenantLevel), tenant.Namespaces)
		for i, namespace := range tenant.Namespaces {
			r.checkEgressLayers(namespace.Layers.from(NamespaceLevel), tenant.Namespaces[i:i+1])
			if namespace.asksToDenyEgress() {
				r.denyEgress(planner, namespace)
			}
		}
	}
	for namespace := range r.fleet.Namespaces() {
		if namespace.Owner != v1alpha1.OwnedByTenantSet {
			r.checkUnlabelledCallee(namespace)
		}
	}
}

func (n *ResolvedNamespace) asksToDenyEgress() bool {
	choice, _ := nearest(n.Layers, func(s *settings) v1alpha1.EgressDefault { return s.Egress.Default })
	return choice == v1alpha1.DenyEgress
}

func (n *ResolvedNamespace) listedDestinations() []v1alpha1.Destination {
	return joinedList(n.Layers, func(s *settings) []v1alpha1.Destination { return s.Egress.To })
}

func (r *resolver) denyEgress(planner netplan.EgressPlanner, namespace *ResolvedNamespace) {
	if len(planner.Network.APIServer) == 0 {
		r.FailOnce(diag.Spec("network", "apiServer"),
			"list the CIDRs that hold the addresses from `kubectl get endpointslice kubernetes -n default`",
			"is required once egress is denied, since controllers must reach the API server")
	}
	if namespace.Tenant.Isolation == v1alpha1.Open {
		_, at := nearest(namespace.Layers, func(s *settings) v1alpha1.EgressDefault { return s.Egress.Default })
		r.WarnOnce(at.Child("egress", "default"), "set isolation: Enforced on that tenant, or egress: {default: Allow}",
			"has no effect on tenant %s, since isolation: Open generates no policies", namespace.Tenant.Name)
	}
	if namespace.Fenced() {
		namespace.Network.Egress = planner.Plan(netplan.EgressRequest{
			Namespace: namespace.forPlanner(), Own: namespace.Tenant.UnretiredNamespaceNames(),
			Etcd: r.etcdDestinations(namespace), Listed: namespace.listedDestinations(),
		})
	}
}

// etcdDestinations returns where a namespace's etcd is. NetworkPolicy knows no host names, so without a plugin
// the namespace must list the addresses behind one.
func (r *resolver) etcdDestinations(namespace *ResolvedNamespace) []netplan.Destination {
	if namespace.Etcd == nil || namespace.State != v1alpha1.Active {
		return nil
	}
	cluster := namespace.Etcd.Cluster
	return slices.DeleteFunc(netplan.EtcdDestinations(cluster.Endpoints), func(etcd netplan.Destination) bool {
		if len(etcd.Hosts) == 0 || r.fleet.Spec.Network.Plugin != "" {
			return false
		}
		mayHoldIt := func(listed v1alpha1.Destination) bool {
			return listed.CIDR != "" && (listed.Ports == nil || slices.Contains(listed.Ports, etcd.Ports[0]))
		}
		if !slices.ContainsFunc(namespace.listedDestinations(), mayHoldIt) {
			i := slices.IndexFunc(r.fleet.Spec.Etcd, func(c v1alpha1.EtcdCluster) bool { return c.Name == cluster.Name })
			r.FailOnce(diag.Spec("etcd").Index(i).Child("endpoints"),
				fmt.Sprintf("add its addresses to egress.to as {cidr: CIDR, ports: [%d]}, or set network.plugin; "+
					"for a Service, write SERVICE.NAMESPACE.svc", etcd.Ports[0]),
				"namespace %s denies egress, and a NetworkPolicy cannot open the host %s by name",
				namespace.Name, etcd.Hosts[0])
		}
		return true
	})
}

// checkUnlabelledCallee warns where a caller's egress policy would find a Namespace by a label that we cannot set.
func (r *resolver) checkUnlabelledCallee(callee *ResolvedNamespace) {
	for _, name := range callee.Network.ShareCallers {
		tenant := r.owners[name]
		if tenant == nil || tenant == callee.Tenant {
			continue
		}
		caller := tenant.Namespaces[slices.IndexFunc(tenant.Namespaces,
			func(namespace *ResolvedNamespace) bool { return namespace.Name == name })]
		if caller.DeniesEgress() && caller.State == v1alpha1.Active && !caller.listsNamespace(callee.Name) {
			r.Warn(callee.forPlanner().SharesAt,
				fmt.Sprintf("add {namespace: %s} to the egress.to of %s", callee.Name, name),
				"%s denies egress and cannot call what %s shares, since the TenantSet does not own that Namespace "+
					"and cannot label it", name, callee.Name)
		}
	}
}

func (n *ResolvedNamespace) listsNamespace(name string) bool {
	return slices.ContainsFunc(n.listedDestinations(), func(d v1alpha1.Destination) bool { return d.Namespace == name })
}

// CallerLabels returns the Namespace labels by which the egress policies of its shares' callers find it. They
// depend on the cluster, and not on what those callers deny, so that no tenant changes another's objects.
func (f *Fleet) CallerLabels(namespace *ResolvedNamespace) map[string]string {
	if len(f.Spec.Network.APIServer) == 0 {
		return nil
	}
	labels := map[string]string{}
	for _, caller := range namespace.Network.ShareCallers {
		labels[netplan.CallerLabel(caller)] = netplan.CallerLabelValue
	}
	return labels
}

func (r *resolver) defaultNetwork() {
	network, at := &r.fleet.Spec.Network, diag.Spec("network")
	for i, text := range network.APIServer {
		r.checkCIDR(at.Child("apiServer").Index(i), text)
	}
	for i, text := range network.DNS {
		r.checkCIDR(at.Child("dns").Index(i), text)
	}
	network.DNS = replace([]string{"169.254.20.10/32"}, network.DNS)
	network.APIServerPorts = netplan.Union(replace([]v1alpha1.Port{443, 6443}, network.APIServerPorts))
	r.checkCount(at.Child("apiServerPorts"), len(network.APIServerPorts), 1)
	r.checkIfGiven(dnsLabel, at.Child("istiodNamespace"), network.IstiodNamespace)
	network.IstiodNamespace = cmp.Or(network.IstiodNamespace, "istio-system")
}
