package reach

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tenantset.dev/tenantset/internal/audit/cluster"
	"tenantset.dev/tenantset/internal/manifest"
)

// Mesh is Istio's mesh-wide settings. What is empty comes from the ConfigMap
// "istio" if the input has it, and otherwise from Istio's defaults.
type Mesh struct {
	RootNamespace      string
	TrustDomain        string
	TrustDomainAliases []string
	// AssumeAliases takes every domain in a principal for an alias of the mesh's, unless the trust domain is known.
	AssumeAliases bool
}

const defaultTrustDomain = "cluster.local"

func (m Mesh) withDefaults(index *cluster.Index) Mesh {
	namespace := cmp.Or(m.RootNamespace, "istio-system")
	// Only the control plane's own namespace is believed: a tenant can make a ConfigMap of any name.
	for _, configMap := range index.Namespace(namespace).Of(cluster.ConfigMaps) {
		if configMap.Name != "istio" && !strings.HasPrefix(configMap.Name, "istio-") {
			continue
		}
		if config, err := manifest.ParseValue(configMap.Text("data", "mesh")); err == nil {
			m.RootNamespace = cmp.Or(m.RootNamespace, manifest.Text(config, "rootNamespace"))
			m.TrustDomain = cmp.Or(m.TrustDomain, manifest.Text(config, "trustDomain"))
			m.TrustDomainAliases = slices.Concat(m.TrustDomainAliases, manifest.Texts(config, "trustDomainAliases"))
		}
	}
	m.AssumeAliases = m.AssumeAliases && m.TrustDomain == ""
	m.RootNamespace, m.TrustDomain = cmp.Or(m.RootNamespace, namespace), cmp.Or(m.TrustDomain, defaultTrustDomain)
	return m
}

// Mesh returns the settings in force.
func (e *Evaluator) Mesh() Mesh { return e.mesh }

// Proxy is how a pod takes part in the mesh.
type Proxy int

// The ways to take part.
const (
	NoProxy Proxy = iota
	// AssumedSidecar is for a pod whose Namespace is missing from an input that has Istio policies.
	AssumedSidecar
	Sidecar
	Ambient
)

// IsSidecar reports whether a sidecar is known or assumed.
func (p Proxy) IsSidecar() bool { return p == Sidecar || p == AssumedSidecar }

// ProxyOf follows the rules of Istio's injector.
func (e *Evaluator) ProxyOf(pod cluster.Pod) Proxy {
	const inject, revision, dataplane = "sidecar.istio.io/inject", "istio.io/rev", "istio.io/dataplane-mode"
	namespace := e.index.Namespace(pod.Namespace)
	injection, labelled := namespace.Labels["istio-injection"]
	wanted := pod.Sidecar == cluster.SidecarByLabels && cmp.Or(pod.Labels[inject], pod.Annotations[inject]) != "false"
	optsIn := namespace.Labels[revision] != "" || pod.Labels[revision] != "" || pod.Labels[inject] == "true"
	switch {
	case pod.Namespace == "":
		return NoProxy
	case pod.Sidecar == cluster.SidecarPresent || pod.Gateway:
		return Sidecar
	case pod.HostNetwork:
		return NoProxy
	case wanted && (injection == "enabled" || !labelled && optsIn):
		return Sidecar
	case cmp.Or(pod.Labels[dataplane], namespace.Labels[dataplane]) == "ambient":
		return Ambient
	case wanted && namespace.Object == nil && len(e.authorization)+len(e.authentication) > 0:
		return AssumedSidecar
	}
	return NoProxy
}

// The pod annotations that take ports away from the sidecar.
const (
	excludeInbound  = "traffic.sidecar.istio.io/excludeInboundPorts"
	includeInbound  = "traffic.sidecar.istio.io/includeInboundPorts"
	excludeOutbound = "traffic.sidecar.istio.io/excludeOutboundPorts"
)

func portList(list string) []int {
	var ports []int
	for text := range strings.SplitSeq(list, ",") {
		if port, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			ports = append(ports, port)
		}
	}
	return ports
}

// IsProxyPort reports a port of the sidecar itself, which no Istio policy covers.
func IsProxyPort(port int) bool { return port == 15020 || port == 15021 || port == 15090 }

// Bypass says why Istio's policies never see a call, or returns "" if they do.
func (e *Evaluator) Bypass(call Call) string {
	included, listed := call.To.Annotations[includeInbound]
	switch listed = listed && strings.TrimSpace(included) != "*"; {
	case e.ProxyOf(call.To) == NoProxy:
		return "the pod has no sidecar"
	case call.Protocol == UDP || call.Protocol == SCTP:
		return "the sidecar does not see " + string(call.Protocol)
	case IsProxyPort(call.Port),
		listed && !slices.Contains(portList(included), call.Port),
		!listed && slices.Contains(portList(call.To.Annotations[excludeInbound]), call.Port),
		call.To.Annotations["sidecar.istio.io/interceptionMode"] == "NONE":
		return fmt.Sprintf("port %d bypasses the sidecar", call.Port)
	}
	return ""
}

func (e *Evaluator) evaluateMesh(call Call) (mtls, authorization Decision) {
	both := func(outcome Outcome, reason string) (Decision, Decision) {
		return Decision{Layer: MTLS, Outcome: outcome, Reason: reason},
			Decision{Layer: Authorization, Outcome: outcome, Reason: reason}
	}
	if reason := e.Bypass(call); reason != "" {
		return both(Allowed, reason+", so no Istio policy applies")
	}
	if e.ProxyOf(call.To) == Ambient {
		return both(Unknown, "the pod is in ambient mode, which is not modelled")
	}
	mtls, principal := e.authenticate(call)
	authorization = e.authorize(e.newRequest(call, principal))
	if e.ProxyOf(call.To) == AssumedSidecar {
		mtls.Reason += fmt.Sprintf(" (Namespace %s is not in the input, so a sidecar is assumed)", call.To.Namespace)
	}
	return mtls, authorization
}

// isOpaque reports whether a Service declares the port as something other than HTTP.
func (e *Evaluator) isOpaque(pod cluster.Pod, port int) bool {
	for _, service := range e.services[pod.Namespace] {
		for _, declared := range service.Items("spec", "ports") {
			name, _, _ := strings.Cut(cmp.Or(manifest.Text(declared, "appProtocol"), manifest.Text(declared, "name")), "-")
			isTCP := slices.Contains([]string{"tcp", "tls", "https", "mongo", "mysql", "redis"}, strings.ToLower(name))
			if isTCP && pod.TargetPort(declared) == port && pod.IsBackendOf(service) {
				return true
			}
		}
	}
	return false
}
