package audit

// The rules on what a tenant can do with its own rights.
var (
	podNodeAccess = &Rule{"pod-node-access", Error,
		"A tenant's pod or model has hostPID, hostIPC, a hostPath, a hostPort, a privileged container or a capability " +
			"that reaches the node. It is a warning on a TenantSet's own object.",
		"remove that field, or run the workload in a non-tenant namespace"}
	podSecurityOff = &Rule{"pod-security-off", Error,
		"Neither Pod Security nor an admission policy keeps a tenant's pods off the node. " +
			"It is a warning unless a Namespace that no TenantSet manages enforces the level privileged, " +
			"since the cluster may have a default level.",
		"set guardrails: {mode: Enforce} in the TenantSet, " +
			"or label the Namespace pod-security.kubernetes.io/enforce=baseline"}
	podCapabilities = &Rule{"pod-capabilities", Warning,
		"A TenantSet lets a namespace's pods add capabilities beyond Pod Security's level baseline.",
		"remove them from allow.capabilities once no workload needs them"}

	routeOtherTenant = &Rule{"route-other-tenant", Error,
		"Routes of two tenants claim the same requests on one gateway. It is a warning on a TenantSet's own object, " +
			"like the other rules of this family.",
		"give each tenant hosts of its own, or paths of its own on a common host"}
	routeCatchAll = &Rule{"route-catch-all", Error,
		"A tenant's route on a shared gateway names no host and no path.",
		"give it a host, or a path that begins with the namespace's name"}
	routeMeshHost = &Rule{"route-mesh-host", Error,
		"A tenant's VirtualService redirects every sidecar's calls to a Service that is not the tenant's.",
		`list only the tenant's own Services in hosts, or set exportTo: ["."]`}
	routeExternalIP = &Rule{"route-external-ip", Error,
		"A tenant's Service has externalIPs, with which it can take the traffic for any address.",
		"remove externalIPs, and use a route or a LoadBalancer"}

	guardrailMissing = &Rule{"guardrail-missing", Warning,
		"A tenant's admins can undo its isolation or claim another tenant's traffic, " +
			"and no ValidatingAdmissionPolicy checks those requests.",
		"set guardrails: {mode: Enforce} in the TenantSet; if a webhook such as Kyverno's refuses them, waive the finding"}
	guardrailWarnOnly = &Rule{"guardrail-warn-only", Warning,
		"A TenantSet's guardrails report what they would refuse, and admit it.",
		"set guardrails.mode: Enforce once tenants get no more warnings"}
	guardrailNotEnforced = &Rule{"guardrail-not-enforced", Error,
		"A namespace asks for guardrails, and one of their policies is missing, is not bound to it or fails open. " +
			"It is a warning where the input has none of the policies.",
		"apply the TenantSet's shared unit as it was rendered, and add it to the input"}
	guardrailParametersWrong = &Rule{"guardrail-parameters", Error,
		"The guardrails' parameters give a tenant another's namespace or hosts, or let it remove its egress limits.",
		"apply the tenant's unit as it was rendered; between two TenantSets, keep their allow.hosts apart"}
)
