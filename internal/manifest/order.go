package manifest

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Stage is an object's place in apply order.
type Stage int

// The stages, first to last.
const (
	// StageFoundation is what other objects live in or are instances of.
	StageFoundation Stage = iota
	// StageFence is what must hold before any pod runs.
	StageFence
	// StageConfiguration is identities, rights, settings and Services.
	StageConfiguration
	// StageCertificate follows the Secrets that cert-manager adds its keys to.
	StageCertificate
	StageWorkload
	// StageWebhook follows the workloads that serve the webhooks.
	StageWebhook
	// StageCustom is the resources that those controllers and webhooks act on.
	StageCustom
)

// StageOf returns the stage in which an object is applied.
func StageOf(object *yaml.RNode) Stage { return IDOf(object).Stage() }

// Stage returns the stage in which the object with this identity is applied.
func (id ID) Stage() Stage {
	switch id.Kind {
	case "Namespace", "CustomResourceDefinition", "PriorityClass":
		return StageFoundation
	case "NetworkPolicy", "AuthorizationPolicy", "PeerAuthentication", "ResourceQuota", "LimitRange",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "CiliumNetworkPolicy", "EgressFirewall":
		return StageFence
	case "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod":
		return StageWorkload
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		return StageWebhook
	case "Certificate":
		return StageCertificate
	case "Issuer", "ClusterIssuer", "ExternalSecret":
		return StageConfiguration
	}
	if id.isBuiltin() {
		return StageConfiguration
	}
	return StageCustom
}
