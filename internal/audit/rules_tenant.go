package audit

// The rules on what a tenant can do with its own rights.
var (
	podNodeAccess = &Rule{"pod-node-access", Error,
		"A tenant's pod or model has hostPID, hostIPC, a hostPath, a hostPort, a privileged container or a capability " +
			"that reaches the node. It is a warning on a TenantSet's own object.",
		"remove that field, or run the workload in a namespace of the platform's"}
	podSecurityOff = &Rule{"pod-security-off", Error,
		"Neither Pod Security nor an admission policy keeps a tenant's pods off the node. It is a warning unless a " +
			"Namespace that is no TenantSet's enforces the level privileged, since the cluster may have a default level.",
		"set guardrails: {mode: Enforce} in the TenantSet, " +
			"or label the Namespace pod-security.kubernetes.io/enforce=baseline"}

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
)
