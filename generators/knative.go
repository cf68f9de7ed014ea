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

// sharedPolicies guards the activator and the local gateways.
func sharedPolicies(resolved *fleet.Fleet) []*yaml.RNode {
	mesh, knative := &resolved.Spec.Mesh, resolved.Spec.Mesh.Knative
	if knative == nil || !anyNamespaceIsFenced(resolved) {
		return nil
	}
	activator, gateways := resolved.LocalCalls.Guards(mesh)
	ports := portTexts(activator.Ports)
	denyAtActivator := func(name string, rules ...meshRule) *yaml.RNode {
		meta := metav1.ObjectMeta{Name: policyName(name), Namespace: activator.Pods.Namespace}
		return authorizationPolicy(meta, activator.Pods.PodLabels, deny, rules...)
	}
	objects := []*yaml.RNode{restrictPorts(resolved, activator)}
	if *knative.Meshed {
		others := newMeshRule(meshSource{NotNamespaces: activator.Namespaces}, meshOperation{Ports: ports})
		objects = append(objects, denyAtActivator("activator", others))
	}
	for _, gateway := range gateways {
		objects = append(objects, restrictPorts(resolved, gateway))
	}
	for _, object := range objects {
		preventPruning(markIntended(object, knative.Intent()))
	}
	// These are pruned as usual: when one goes, the policies above stop admitting its namespace.
	for _, route := range resolved.LocalCalls.Routes {
		objects = append(objects, denyAtActivator("activator."+route.Namespace, routeRules(mesh, route, ports)...))
	}
	return objects
}

// anyNamespaceIsFenced is false while a fleet is migrating. A guard would then cut off callers and protect no model.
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
func routeRules(mesh *v1alpha1.Mesh, route netplan.ActivatorRoute, ports []string) []meshRule {
	var hosts []string
	for _, namespace := range route.MayName {
		for _, suffix := range []string{"", ".svc", ".svc." + mesh.Knative.ClusterDomain} {
			hosts = append(hosts, "*."+namespace+suffix, "*."+namespace+suffix+":80")
		}
	}
	caller := meshSource{Namespaces: []string{route.Namespace}}
	rules := []meshRule{
		newMeshRule(caller, meshOperation{Ports: ports}, meshCondition{Key: targetHeader, NotValues: route.MayName}),
		newMeshRule(caller, meshOperation{Ports: ports, NotHosts: hosts}),
	}
	if len(route.NamedBy) > 0 {
		rules = append(rules, newMeshRule(meshSource{NotNamespaces: netplan.Union(mesh.KnativePlatform(), route.NamedBy)},
			meshOperation{Ports: ports}, meshCondition{Key: targetHeader, Values: []string{route.Namespace}}))
	}
	return rules
}

// restrictPorts is NetworkPolicy's nearest thing to a DENY. A policy isolates every
// port of its pods, so the others stay closed unless it opens them again.
func restrictPorts(resolved *fleet.Fleet, guard netplan.Guard) *yaml.RNode {
	rules := []networkRule{ingressRule(guard.Ports, namespacesNamed(guard.Namespaces...))}
	// A tenant's own monitoring is left out, since what a tenant sets reaches only its namespaces.
	scrapers, _ := networkPeers(netplan.Callers(resolved.Monitoring()...))
	if resolved.OpensOtherPorts(guard.Pods) {
		rules = append(rules, networkRule{Ports: allPortsBut(guard.Ports)})
	} else if ports := guard.ScrapedPorts(&resolved.Spec.Mesh); len(scrapers) > 0 && len(ports) > 0 {
		rules = append(rules, ingressRule(ports, scrapers...))
	}
	meta := metav1.ObjectMeta{Name: policyName(guard.Name), Namespace: guard.Pods.Namespace}
	return networkPolicy(meta, metav1.LabelSelector{MatchLabels: guard.Pods.PodLabels}, rules...)
}

// allPortsBut takes sorted TCP ports. A network plugin that ignores endPort opens
// only the first port of a range, so a range begins at each of a gateway's usual ports.
func allPortsBut(guarded []v1alpha1.Port) []networkingv1.NetworkPolicyPort {
	starts := []v1alpha1.Port{1, 80, 443, 8080, 8443, 15021, math.MaxUint16 + 1}
	for _, port := range guarded {
		starts = append(starts, port, port+1)
	}
	starts = netplan.Union(starts)
	var entries []networkingv1.NetworkPolicyPort
	for i, start := range starts[:len(starts)-1] {
		if !slices.Contains(guarded, start) {
			entry := tcpPort(start)
			entry.EndPort = new(int32(starts[i+1] - 1))
			entries = append(entries, entry)
		}
	}
	return append(entries, networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolUDP)},
		networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolSCTP)})
}
