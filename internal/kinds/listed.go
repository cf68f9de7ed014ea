package kinds

import (
	"slices"
	"strings"
)

// ScopeOfListedKind returns the scope of an object that a user lists. It knows more API groups than ScopeOfKind,
// which decides what an operator's Role keeps, so that a group added there changes what existing sets render.
func ScopeOfListedKind(group, kind string) Scope {
	kinds, known := otherClusterKinds(group)
	switch {
	case !known:
		return ScopeOfKind(group, kind)
	case slices.Contains(strings.Fields(kinds), kind):
		return ClusterScoped
	case group == "cilium.io" && kind != "CiliumNetworkPolicy", group == "k8s.ovn.org" && kind != "EgressFirewall":
		// These two often add kinds of either scope.
		return UnknownScope
	}
	return Namespaced
}

// otherClusterKinds returns the cluster-scoped kinds of the other API groups that tenantset writes or reads.
func otherClusterKinds(group string) (kinds string, known bool) {
	switch group {
	case "kueue.x-k8s.io":
		return `AdmissionCheck ClusterQueue Cohort MultiKueueCluster MultiKueueConfig ProvisioningRequestConfig
			ResourceFlavor Topology WorkloadPriorityClass`, true
	case "argoproj.io":
		return "ClusterAnalysisTemplate ClusterWorkflowTemplate", true
	case "capsule.clastix.io":
		return "CapsuleConfiguration GlobalProxySettings GlobalTenantResource ResourcePool Tenant TenantOwner", true
	case "cilium.io":
		return `CiliumBGPAdvertisement CiliumBGPClusterConfig CiliumBGPNodeConfig CiliumBGPNodeConfigOverride
			CiliumBGPPeerConfig CiliumBGPPeeringPolicy CiliumCIDRGroup CiliumClusterwideEnvoyConfig
			CiliumClusterwideNetworkPolicy CiliumEgressGatewayPolicy CiliumEndpointSlice CiliumIdentity
			CiliumL2AnnouncementPolicy CiliumLoadBalancerIPPool CiliumNode CiliumPodIPPool`, true
	case "k8s.ovn.org":
		return "AdminPolicyBasedExternalRoute ClusterUserDefinedNetwork EgressIP RouteAdvertisements", true
	case "kubeflow.org":
		return "Profile", true
	case "policy.networking.k8s.io":
		return "AdminNetworkPolicy BaselineAdminNetworkPolicy ClusterNetworkPolicy", true
	case "bitnami.com", "flink.apache.org", "inference.networking.k8s.io", "kustomize.toolkit.fluxcd.io", "ray.io",
		"serving.knative.dev", "source.toolkit.fluxcd.io", "sparkoperator.k8s.io":
		return "", true
	}
	return "", false
}
