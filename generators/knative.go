package generators

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/fleet"
	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// targetHeader is where the activator looks first for the namespace to forward to.
const targetHeader = "request.headers[Knative-Serving-Namespace]"

// activatorPorts take HTTP/1, HTTP/2 and Knative's own TLS.
func activatorPorts() []v1alpha1.Port { return []v1alpha1.Port{8012, 8013, 8112} }

// sharedPolicies guards the activator and the local gateways. Every model admits
// them and sees only them, so whoever reaches them reaches every model.
func sharedPolicies(resolved *fleet.Fleet) []*yaml.RNode {
	mesh, plan := &resolved.Spec.Mesh, &resolved.LocalCalls
	knative := mesh.Knative
	if knative == nil || !anyNamespaceIsFenced(resolved) {
		return nil
	}
	platform := mesh.KnativePlatform()
	callers := sortedUnion(platform, plan.Callers)
	activator := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: policyName(name), Namespace: knative.Activator.Namespace}
	}
	objects := []*yaml.RNode{restrictPorts(resolved, "activator", knative.Activator, activatorPorts(), callers)}
	if *knative.Meshed {
		objects = append(objects, authorizationPolicy(activator("activator"), knative.Activator.PodLabels, deny,
			newMeshRule(meshSource{NotNamespaces: callers}, meshOperation{Ports: portTexts(activatorPorts())})))
	}
	// A local gateway's listener is plain HTTP. It sees no identity, so an Istio policy would stop
	// the ingress gateway as well, and nothing there can hold a tenant to its own models.
	gatewayCallers := platform
	if knative.LocalCalls == v1alpha1.AnyTenant {
		gatewayCallers = callers
	}
	for _, gateway := range plan.Gateways {
		objects = append(objects, restrictPorts(resolved, gateway.Name, gateway.Workload, gateway.Ports, gatewayCallers))
	}
	for _, object := range objects {
		preventPruning(withIntent(object, knative.Intent()))
	}
	// These are pruned as usual: when one goes, the policies above stop admitting its namespace.
	for _, route := range plan.Routes {
		policy := authorizationPolicy(activator("activator."+route.Namespace), knative.Activator.PodLabels, deny, routeRules(knative, route, platform)...)
		objects = append(objects, policy)
	}
	return objects
}

// anyNamespaceIsFenced is false while a whole fleet is moving in. A guard would then cut off callers and protect no model.
func anyNamespaceIsFenced(resolved *fleet.Fleet) bool {
	for namespace := range resolved.Namespaces() {
		if namespace.Fenced() {
			return true
		}
	}
	return false
}

// routeRules holds a namespace to the models that it may name, by header and by
// Host, which the activator falls back to. The last rule is for a repeated header, of which Envoy may match any value.
func routeRules(knative *v1alpha1.Knative, route netplan.ActivatorRoute, platform []string) []meshRule {
	ports := portTexts(activatorPorts())
	var hosts []string
	for _, namespace := range route.MayName {
		for _, suffix := range []string{"", ".svc", ".svc." + knative.ClusterDomain} {
			hosts = append(hosts, "*."+namespace+suffix, "*."+namespace+suffix+":80")
		}
	}
	caller := meshSource{Namespaces: []string{route.Namespace}}
	rules := []meshRule{
		newMeshRule(caller, meshOperation{Ports: ports}, meshCondition{Key: targetHeader, NotValues: route.MayName}),
		newMeshRule(caller, meshOperation{Ports: ports, NotHosts: hosts}),
	}
	if len(route.NamedBy) > 0 {
		rules = append(rules, newMeshRule(meshSource{NotNamespaces: sortedUnion(platform, route.NamedBy)},
			meshOperation{Ports: ports}, meshCondition{Key: targetHeader, Values: []string{route.Namespace}}))
	}
	return rules
}

// restrictPorts is NetworkPolicy's nearest thing to a DENY. A policy isolates every
// port of its pods, so the others stay closed unless it opens them again.
func restrictPorts(resolved *fleet.Fleet, name string, pods v1alpha1.Workload, ports []v1alpha1.Port, callers []string) *yaml.RNode {
	rules := []networkingv1.NetworkPolicyIngressRule{{From: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: namespacesNamed(callers...)}}, Ports: tcpPorts(ports)}}
	if resolved.OpensOtherPorts(pods) {
		rules = append(rules, networkingv1.NetworkPolicyIngressRule{Ports: allPortsBut(ports)})
	} else if resolved.Spec.Mesh.Knative.OtherPorts == "" {
		rules = append(rules, scrapeRules(resolved, ports)...)
	}
	meta := metav1.ObjectMeta{Name: policyName(name), Namespace: pods.Namespace}
	return networkPolicy(meta, metav1.LabelSelector{MatchLabels: pods.PodLabels}, rules...)
}

// scrapeRules keeps the platform's Prometheus on pods whose other ports are closed by default. That default counts
// on Kubeflow's own policies to admit what the pods need, and before 26.03 it has none there.
func scrapeRules(resolved *fleet.Fleet, guarded []v1alpha1.Port) []networkingv1.NetworkPolicyIngressRule {
	const knativeMetrics, mergedMetrics, envoyMetrics = 9090, 15020, 15090
	ports := slices.DeleteFunc([]v1alpha1.Port{knativeMetrics, mergedMetrics, envoyMetrics}, func(port v1alpha1.Port) bool {
		return slices.Contains(guarded, port)
	})
	// A tenant's own entries are left out, since what a tenant sets reaches only its namespaces.
	var scrapers []netplan.Caller
	for _, server := range resolved.Spec.Defaults.Monitoring {
		scrapers = append(scrapers, netplan.Caller{Workload: server})
	}
	peers, _ := networkPeers(scrapers)
	if len(peers) == 0 || len(ports) == 0 {
		return nil
	}
	return []networkingv1.NetworkPolicyIngressRule{{From: peers, Ports: tcpPorts(ports)}}
}

// allPortsBut takes sorted TCP ports. A network plugin that ignores endPort opens
// only the first port of a range, so a range begins at each of a gateway's usual ports.
func allPortsBut(guarded []v1alpha1.Port) []networkingv1.NetworkPolicyPort {
	starts := []v1alpha1.Port{1, 80, 443, 8080, 8443, 15021, math.MaxUint16 + 1}
	for _, port := range guarded {
		starts = append(starts, port, port+1)
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	var entries []networkingv1.NetworkPolicyPort
	for i, start := range starts[:len(starts)-1] {
		if !slices.Contains(guarded, start) {
			entry := tcpPort(start)
			entry.EndPort = new(int32(starts[i+1] - 1))
			entries = append(entries, entry)
		}
	}
	return append(entries, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolUDP)}, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolSCTP)})
}
