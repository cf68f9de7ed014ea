package fleet

import "tenantset.dev/tenantset/schemas/v1alpha1"

// EnforcePodSecurityLabel is the Namespace label that names the level of Pod Security which the API server enforces.
const EnforcePodSecurityLabel = "pod-security.kubernetes.io/enforce"

// resolveCapabilities grants allow.capabilities. Pod Security must give way for them, so they are granted only where
// enforced guardrails keep pods off the node in its place.
func (r *resolver) resolveCapabilities(namespace *ResolvedNamespace) {
	listed, at := nearestList(namespace.Layers, func(s *settings) []v1alpha1.Capability { return s.Allow.Capabilities })
	if len(listed) == 0 {
		return
	}
	at = at.Child("allow", "capabilities")
	if r.fleet.Spec.Guardrails.Mode != v1alpha1.EnforceGuardrails {
		r.WarnOnce(at, "set guardrails.mode: Enforce",
			"has no effect while guardrails only warn, since they must keep pods off the node in Pod Security's place")
		return
	}
	if level := namespace.Labels[EnforcePodSecurityLabel]; level != "" && level != "privileged" {
		r.WarnOnce(at, "remove "+EnforcePodSecurityLabel+" from namespaceLabels, or set allow.capabilities: [] there",
			"has no effect in %s, which enforces Pod Security's level %s", namespace.Name, level)
	}
	for _, capability := range listed {
		namespace.Allow.Capabilities = append(namespace.Allow.Capabilities, string(capability))
	}
}
