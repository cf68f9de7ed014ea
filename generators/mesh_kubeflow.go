package generators

import (
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/netplan"
	"tenantset.dev/tenantset/schemas/v1alpha1"
)

// denyProfilePaths cancels the rule with which a Kubeflow Profile opens three
// paths on every pod to everyone. Only a DENY can, and a DENY also overrides our own
// ALLOWs, so it leaves out each opened port's callers on that port.
func denyProfilePaths(s namespaceScope, openings []netplan.Opening) *yaml.RNode {
	paths := []string{"/healthz", "/metrics", "/wait-for-drain"}
	callers := map[v1alpha1.Port][]netplan.Caller{}
	var onOtherPorts []netplan.Caller
	for _, opening := range openings {
		for _, grant := range opening.Grants {
			if len(grant.ExceptPorts) > 0 {
				onOtherPorts = append(onOtherPorts, grant.Callers...)
			}
			for _, port := range grant.Ports {
				callers[port] = append(callers[port], grant.Callers...)
			}
		}
	}
	ports := slices.Sorted(maps.Keys(callers))
	texts := portTexts(ports)
	rules := []meshRule{newMeshRule(deniedSources(s, onOtherPorts), meshOperation{NotPorts: texts, Paths: paths})}
	for i, port := range ports {
		source := deniedSources(s, slices.Concat(callers[port], onOtherPorts))
		same := slices.IndexFunc(rules[1:], func(r meshRule) bool { return reflect.DeepEqual(r.From[0].Source, source) })
		if same < 0 {
			same = len(rules) - 1
			rules = append(rules, newMeshRule(source, meshOperation{Paths: paths}))
		}
		operation := &rules[same+1].To[0].Operation
		operation.Ports = append(operation.Ports, texts[i])
	}
	return authorizationPolicy(s.meta(policyName("profile-paths")), nil, deny, rules...)
}

// deniedSources matches everyone but the tenant, the gateway that the Profile's owner comes through, and the callers.
func deniedSources(s namespaceScope, callers []netplan.Caller) meshSource {
	mesh := &s.fleet.Spec.Mesh
	principals, namespaces := identities(mesh, append([]netplan.Caller{{Workload: mesh.IngressGateway}}, callers...))
	source := meshSource{NotPrincipals: principals, NotNamespaces: netplan.Union(s.admitted, namespaces)}
	if (netplan.Grant{Callers: callers}).TakesPlaintext() {
		// On the pods that the opening is not for, STRICT mTLS stops those without an identity.
		source.Principals = []string{"*"}
	}
	return source
}
