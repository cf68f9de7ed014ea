package fleet

import (
	"net/netip"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

var egressHost = format{isEgressHost, "a host name",
	`write it like huggingface.co or "*.hf.co", in lower case and with no scheme, port or path; use cidr for an address`}

func isEgressHost(host string) bool {
	_, notAnAddress := netip.ParseAddr(host)
	return notAnAddress != nil && objectName.isValid(strings.TrimPrefix(host, "*."))
}

// checkEgressLayers checks layers as written, for the namespaces that they may cover.
func (r *resolver) checkEgressLayers(layers Layers, namespaces []*ResolvedNamespace) {
	for _, layer := range layers {
		listed := layer.Settings.Egress.To
		if len(listed) == 0 {
			continue
		}
		at := layer.At.Child("egress", "to")
		covered := slices.DeleteFunc(slices.Clone(namespaces), func(namespace *ResolvedNamespace) bool {
			return !slices.ContainsFunc(namespace.Layers, func(other Layer) bool { return other.Settings == layer.Settings })
		})
		denying := slices.DeleteFunc(slices.Clone(covered), func(n *ResolvedNamespace) bool { return !n.asksToDenyEgress() })
		if len(covered) > 0 && len(denying) == 0 {
			r.WarnUnused(at, "set egress.default: Deny, or remove the list", "has no effect, since all egress is allowed")
		}
		for i, destination := range listed {
			r.checkDestination(destination, at.Index(i), denying)
		}
	}
}

func (r *resolver) checkDestination(to v1alpha1.Destination, path *diag.Path, callers []*ResolvedNamespace) {
	switch {
	case countSet(to.CIDR != "", to.Hosts != nil, to.Namespace != "", to.Tenant != "", to.Internet) != 1:
		r.Fail(path, "set exactly one of cidr, hosts, namespace, tenant and internet", "must name one destination")
	case to.PodLabels != nil && to.Namespace == "" && to.Tenant == "":
		r.Fail(path.Child("podLabels"), "remove it", "can be used only with namespace or tenant")
	case to.CIDR != "":
		r.checkCIDR(path.Child("cidr"), to.CIDR)
	case to.Hosts != nil:
		r.checkEgressHosts(path.Child("hosts"), to.Hosts)
	case to.Namespace != "":
		r.check(dnsLabel, path.Child("namespace"), to.Namespace)
	case to.Tenant != "":
		r.checkCalledTenant(path.Child("tenant"), to.Tenant, callers)
	}
	if to.PodLabels != nil {
		r.checkSelector(path.Child("podLabels"), to.PodLabels)
	}
	if to.Ports != nil && len(to.Ports) == 0 {
		r.Fail(path.Child("ports"), "list at least one, or remove the field to open every port", "is empty")
	}
}

func (r *resolver) checkCIDR(path *diag.Path, text string) {
	address, notAnAddress := netip.ParseAddr(text)
	switch prefix, err := netip.ParsePrefix(text); {
	case notAnAddress == nil && address.Zone() == "":
		r.Fail(path, "write it as "+netip.PrefixFrom(address, address.BitLen()).String(),
			"%s is an address, not a CIDR", text)
	case err != nil || prefix.Addr().Is4In6():
		r.Fail(path, "write it like 10.0.0.0/28 or 2001:db8::/64", "%.80q is not a CIDR", text)
	case prefix != prefix.Masked():
		one := netip.PrefixFrom(prefix.Addr(), prefix.Addr().BitLen())
		r.Fail(path, "write "+prefix.Masked().String()+" for the range, or "+one.String()+" for the one address",
			"%s has bits set beyond its prefix length, and network plugins disagree on what that means", text)
	}
}

func (r *resolver) checkEgressHosts(path *diag.Path, hosts []string) {
	if r.fleet.Spec.Network.Plugin == "" {
		r.Fail(path, "set spec.network.plugin to Cilium or OVN if the cluster has it, or else use cidr or internet",
			"needs network.plugin, since a NetworkPolicy cannot match host names")
	}
	if len(hosts) == 0 {
		r.Fail(path, "list at least one", "is empty")
	}
	for i, host := range hosts {
		inCluster := strings.HasSuffix(host, ".svc") || strings.HasSuffix(host, ".svc.cluster.local")
		if r.check(egressHost, path.Index(i), host) && inCluster {
			r.Fail(path.Index(i), "use namespace and podLabels",
				"%s is a Service, and no network plugin can allow a Service by its host name", host)
		}
	}
}

// checkCalledTenant also warns of the tenant's namespaces that lack the labels by which the policy selects them.
func (r *resolver) checkCalledTenant(path *diag.Path, name string, callers []*ResolvedNamespace) {
	if r.failIfOffCluster(name, path) {
		return
	}
	tenant := r.fleet.Tenant(name)
	if tenant == nil {
		known := namesOf(r.fleet.Tenants, func(tenant *ResolvedTenant) string { return tenant.Name })
		r.Fail(path, diag.Suggest(name, known, "use namespace for pods that do not belong to a tenant"),
			"no tenant is named %.80q", name)
		return
	}
	for _, callee := range tenant.Namespaces {
		missesIt := func(caller *ResolvedNamespace) bool {
			return caller.Tenant != tenant && !caller.listsNamespace(callee.Name)
		}
		if callee.Owner != v1alpha1.OwnedByTenantSet && slices.ContainsFunc(callers, missesIt) {
			r.Warn(path, "add {namespace: "+callee.Name+"} to the list",
				"does not open %s, since the TenantSet does not own that Namespace and cannot label it", callee.Name)
		}
	}
}
