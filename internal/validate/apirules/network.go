package apirules

import (
	"cmp"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) ip(at *diag.Path, address string) {
	if len(validation.IsValidIPForLegacyField(nil, address, false, nil)) > 0 {
		c.Fail(at, "write it like 10.0.0.1", "%.80q is not an IP address", address)
	}
}

func (c *checker) cidr(at *diag.Path, block string) {
	if len(validation.IsValidCIDRForLegacyField(nil, block, false, nil)) > 0 {
		c.Fail(at, "write it like 10.0.0.0/16", "%.80q is not a CIDR", block)
	}
}

func (c *checker) service(at *diag.Path, spec *corev1.ServiceSpec) {
	oneOf(c, at.Child("type"), spec.Type, "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
	oneOf(c, at.Child("sessionAffinity"), spec.SessionAffinity, "None", "ClientIP")
	oneOf(c, at.Child("externalTrafficPolicy"), spec.ExternalTrafficPolicy, "Cluster", "Local")
	mustBeOneOf(c, at.Child("internalTrafficPolicy"), spec.InternalTrafficPolicy, "Cluster", "Local")
	mustBeOneOf(c, at.Child("ipFamilyPolicy"), spec.IPFamilyPolicy, "SingleStack", "PreferDualStack", "RequireDualStack")
	mustBeOneOf(c, at.Child("trafficDistribution"), spec.TrafficDistribution,
		"PreferClose", "PreferSameZone", "PreferSameNode")
	c.labels(at.Child("selector"), spec.Selector)
	headless, balanced := spec.ClusterIP == corev1.ClusterIPNone, spec.Type == corev1.ServiceTypeLoadBalancer
	onNodes := balanced || spec.Type == corev1.ServiceTypeNodePort
	withType := "with type: " + string(cmp.Or(spec.Type, corev1.ServiceTypeClusterIP))
	if spec.Type == corev1.ServiceTypeExternalName {
		c.text(at.Child("externalName"), subdomain, strings.TrimSuffix(spec.ExternalName, "."))
		c.forbidden(at.Child("clusterIP"), spec.ClusterIP != "", withType)
	} else if !headless {
		c.required(at.Child("ports"), len(spec.Ports) > 0)
	}
	if spec.ClusterIP != "" && !headless {
		c.ip(at.Child("clusterIP"), spec.ClusterIP)
	}
	c.forbidden(at.Child("clusterIP"), headless && onNodes, "to None "+withType)
	c.forbidden(at.Child("externalTrafficPolicy"),
		spec.ExternalTrafficPolicy != "" && !onNodes && len(spec.ExternalIPs) == 0, withType)
	c.forbidden(at.Child("loadBalancerClass"), spec.LoadBalancerClass != nil && !balanced, withType)
	c.forbidden(at.Child("loadBalancerSourceRanges"), len(spec.LoadBalancerSourceRanges) > 0 && !balanced, withType)
	for at, block := range each(at.Child("loadBalancerSourceRanges"), spec.LoadBalancerSourceRanges) {
		c.cidr(at, strings.TrimSpace(*block))
	}
	for at, address := range each(at.Child("externalIPs"), spec.ExternalIPs) {
		c.ip(at, *address)
	}
	c.servicePorts(at.Child("ports"), spec)
}

func (c *checker) servicePorts(at *diag.Path, spec *corev1.ServiceSpec) {
	names, numbers := seen{}, seen{}
	for at, port := range each(at, spec.Ports) {
		if (port.Name != "" || len(spec.Ports) > 1) && c.text(at.Child("name"), dnsLabel, port.Name) {
			c.unique(at.Child("name"), names, port.Name)
		}
		c.port(at.Child("port"), port.Port)
		c.protocol(at, numbers, port.Port, port.Protocol)
		if port.TargetPort.IntVal != 0 || port.TargetPort.StrVal != "" {
			c.portOrName(at.Child("targetPort"), port.TargetPort)
		}
		if port.AppProtocol != nil {
			c.text(at.Child("appProtocol"), labelKey, *port.AppProtocol)
		}
		if port.NodePort != 0 {
			c.port(at.Child("nodePort"), port.NodePort)
			c.forbidden(at.Child("nodePort"), spec.Type == "" || spec.Type == corev1.ServiceTypeClusterIP,
				"with type: ClusterIP")
		}
	}
}

func (c *checker) networkPolicy(at *diag.Path, spec *networkingv1.NetworkPolicySpec) {
	c.selector(at.Child("podSelector"), &spec.PodSelector)
	for at, direction := range each(at.Child("policyTypes"), spec.PolicyTypes) {
		mustBeOneOf(c, at, direction, "Ingress", "Egress")
	}
	if len(spec.PolicyTypes) > 2 {
		c.Fail(at.Child("policyTypes"), "list each type once", "has %d entries", len(spec.PolicyTypes))
	}
	for at, rule := range each(at.Child("ingress"), spec.Ingress) {
		c.policyPorts(at.Child("ports"), rule.Ports)
		c.peers(at.Child("from"), rule.From)
	}
	for at, rule := range each(at.Child("egress"), spec.Egress) {
		c.policyPorts(at.Child("ports"), rule.Ports)
		c.peers(at.Child("to"), rule.To)
	}
}

func (c *checker) policyPorts(at *diag.Path, ports []networkingv1.NetworkPolicyPort) {
	for at, port := range each(at, ports) {
		mustBeOneOf(c, at.Child("protocol"), port.Protocol, "TCP", "UDP", "SCTP")
		if port.Port != nil {
			c.portOrName(at.Child("port"), *port.Port)
		}
		if port.Port != nil && port.Port.Type == intstr.Int {
			between(c, at.Child("endPort"), port.EndPort, int64(port.Port.IntVal), 65535)
		} else {
			c.forbidden(at.Child("endPort"), port.EndPort != nil, "unless port is a number")
		}
	}
}

func (c *checker) peers(at *diag.Path, peers []networkingv1.NetworkPolicyPeer) {
	for at, peer := range each(at, peers) {
		c.selector(at.Child("podSelector"), peer.PodSelector)
		c.selector(at.Child("namespaceSelector"), peer.NamespaceSelector)
		selects := peer.PodSelector != nil || peer.NamespaceSelector != nil
		if peer.IPBlock == nil {
			if !selects {
				c.Fail(at, "set podSelector, namespaceSelector or ipBlock", "names no peer")
			}
			continue
		}
		c.forbidden(at.Child("ipBlock"), selects, "beside a selector")
		c.cidr(at.Child("ipBlock", "cidr"), peer.IPBlock.CIDR)
		outer, _ := netip.ParsePrefix(peer.IPBlock.CIDR)
		for at, block := range each(at.Child("ipBlock", "except"), peer.IPBlock.Except) {
			c.cidr(at, *block)
			inner, _ := netip.ParsePrefix(*block)
			if outer.IsValid() && inner.IsValid() && (!outer.Contains(inner.Addr()) || inner.Bits() <= outer.Bits()) {
				c.Fail(at, "give a smaller range inside it", "%s is not a part of %s", inner, outer)
			}
		}
	}
}

func (c *checker) ingress(at *diag.Path, spec *networkingv1.IngressSpec) {
	c.required(at.Child("rules"), len(spec.Rules) > 0 || spec.DefaultBackend != nil)
	if spec.DefaultBackend != nil {
		c.backend(at.Child("defaultBackend"), spec.DefaultBackend)
	}
	if spec.IngressClassName != nil {
		c.text(at.Child("ingressClassName"), subdomain, *spec.IngressClassName)
	}
	for at, tls := range each(at.Child("tls"), spec.TLS) {
		c.textIfGiven(at.Child("secretName"), subdomain, tls.SecretName)
		for at, host := range each(at.Child("hosts"), tls.Hosts) {
			c.text(at, subdomain, strings.TrimPrefix(*host, "*."))
		}
	}
	for at, rule := range each(at.Child("rules"), spec.Rules) {
		c.textIfGiven(at.Child("host"), subdomain, strings.TrimPrefix(rule.Host, "*."))
		if _, err := netip.ParseAddr(rule.Host); err == nil {
			c.Fail(at.Child("host"), "use a DNS name", "is an IP address")
		}
		if rule.HTTP != nil {
			c.ingressPaths(at.Child("http", "paths"), rule.HTTP.Paths)
		}
	}
}

func (c *checker) ingressPaths(at *diag.Path, paths []networkingv1.HTTPIngressPath) {
	c.required(at, len(paths) > 0)
	for at, path := range each(at, paths) {
		c.backend(at.Child("backend"), &path.Backend)
		mustBeOneOf(c, at.Child("pathType"), path.PathType, "Prefix", "Exact", "ImplementationSpecific")
		if c.required(at.Child("pathType"), path.PathType != nil) &&
			(path.Path != "" || *path.PathType != networkingv1.PathTypeImplementationSpecific) {
			c.absolutePath(at.Child("path"), path.Path)
		}
	}
}

func (c *checker) backend(at *diag.Path, backend *networkingv1.IngressBackend) {
	c.exactlyOne(at, *backend)
	if backend.Service == nil {
		return
	}
	c.text(at.Child("service", "name"), serviceName, backend.Service.Name)
	if port, at := backend.Service.Port, at.Child("service", "port"); port.Name == "" {
		c.port(at.Child("number"), port.Number)
	} else {
		c.text(at.Child("name"), portName, port.Name)
		c.forbidden(at.Child("number"), port.Number != 0, "beside name")
	}
}
