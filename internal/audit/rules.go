package audit

//go:generate go run ./rulespage ../../docs/reference/audit-rules.md

// Rule is one thing that audit looks for. Its ID never changes, and begins with its family.
type Rule struct {
	ID string
	// Severity is the usual one. A finding is a warning instead where it is
	// intended or waived, or where the input may just be incomplete.
	Severity Severity
	Summary  string
	Remedy   string
}

var (
	webhookOtherTenant = &Rule{"webhook-other-tenant", Error,
		"A tenant's webhook is called for objects outside the tenant, so it can read, change or block them.",
		"give it a namespaceSelector on kubernetes.io/metadata.name that lists the tenant's namespaces alone"}
	webhookClusterScoped = &Rule{"webhook-cluster-scoped", Error,
		"A tenant's webhook matches a cluster-scoped kind, which no namespaceSelector exempts.",
		"remove that resource, and set scope: Namespaced on each rule"}
	webhookMatchesNothing = &Rule{"webhook-matches-nothing", Error,
		"A tenant's webhook is called for nothing, so its check is silently off.",
		"select the tenant's namespaces by kubernetes.io/metadata.name, and check the rules and the objectSelector"}
	webhookEditableLabel = &Rule{"webhook-editable-label", Error,
		"A tenant's webhook chooses namespaces by a label that can be edited.",
		"select on kubernetes.io/metadata.name, which the API server sets and nobody can edit"}
	webhookServiceMissing = &Rule{"webhook-service-missing", Error,
		"A webhook's Service, its port or its pods are gone, so every call to it fails.",
		"delete the configuration if its operator is gone; otherwise restore the Service, or add it to the input"}
	webhookSharedIntoTenant = &Rule{"webhook-shared-into-tenant", Error,
		"A CRD's conversion, an APIService or the CA of either comes from a tenant's namespace.",
		"serve it from a non-tenant namespace, or remove the reference if nothing uses it"}
	webhookSelfRegistered = &Rule{"webhook-self-registered", Error,
		"A tenant's Seldon operator registers its own webhook, which matches every namespace.",
		"run it without --create-resources, and apply a scoped configuration"}
	webhookUnjudged = &Rule{"webhook-unjudged", Error,
		"A tenant's webhook is confined only by a CEL condition, or names a kind of unknown scope.",
		"select on kubernetes.io/metadata.name and set scope: Namespaced, or add the CRD to the input"}

	rbacOtherTenant = &Rule{"rbac-other-tenant", Error,
		"A tenant's identity has rights in another tenant's namespace.",
		"remove the subject from the binding"}
	rbacCluster = &Rule{"rbac-cluster", Error,
		"A tenant's identity has rights over the whole cluster, beyond those that Kubernetes gives every ServiceAccount.",
		"bind the role with a RoleBinding in the tenant's own namespaces"}
	rbacOutsideNamespace = &Rule{"rbac-outside-namespace", Error,
		"A tenant's identity has rights in a non-tenant namespace.",
		"remove the subject from the binding"}
	rbacNamespaceLabels = &Rule{"rbac-namespace-labels", Error,
		"A tenant can edit its own Namespace, whose labels policies and operators trust. " +
			"It is a warning where the tenant must first use escalate or bind.",
		"remove update and patch on namespaces, and escalate and bind, from the role; a wildcard includes them"}
	rbacSharedPerson = &Rule{"rbac-shared-person", Warning,
		"One user or group is a declared member of several tenants, or is bound in all of three or more.",
		"check that this is intended: that user or group can carry data between them"}
	rbacUnknownRole = &Rule{"rbac-unknown-role", Error,
		"A binding names a role that is neither in the input nor built in. " +
			"It is a warning where a RoleBinding confines the role to the tenant. Where part of a repository was not " +
			"built, it is an error only in another tenant's namespace.",
		"add the role to the input: kubectl get clusterroles,roles -A -o yaml"}

	controllerConflict = &Rule{"controller-conflict", Error,
		"Two controllers reconcile one namespace.",
		"stop one, or limit what it watches; for Seldon, label the Namespace seldon.io/controller-id=NAME"}
	controllerClusterScope = &Rule{"controller-cluster-scope", Error,
		"A cluster-scope ModelMesh reconciles every namespace, and none can opt out.",
		"stop it, and run a controller with NAMESPACE_SCOPE=true in each namespace"}
	controllerUnfenced = &Rule{"controller-unfenced", Error,
		"A namespace with its own Seldon operator lacks the label that keeps a cluster-wide one out.",
		"label the Namespace seldon.io/controller-id=NAME"}
	controllerWatchScope = &Rule{"controller-watch-scope", Error,
		"A tenant's controller watches namespaces that are not the tenant's.",
		"set its flag or variable to the tenant's own namespaces"}

	etcdRootCredentials = &Rule{"etcd-root-credentials", Error,
		"A tenant's namespace holds the credentials of a shared etcd's root.",
		"give the namespace an etcd user of its own, and change root's credentials"}
	etcdSharedCredentials = &Rule{"etcd-shared-credentials", Error,
		"A tenant holds an etcd credential that another tenant or the platform uses too.",
		"give each namespace an etcd user whose role covers its prefix alone"}
	etcdNoCredentials = &Rule{"etcd-no-credentials", Error,
		"A tenant uses an etcd outside its namespaces without logging in.",
		"enable etcd's authentication, and give each namespace a user"}
	etcdPrefixOverlap = &Rule{"etcd-prefix-overlap", Error,
		"Two namespaces have equal or nested prefixes on one etcd.",
		"give each a root_prefix that neither equals nor encloses another"}
	etcdUnguardedIssuer = &Rule{"etcd-unguarded-issuer", Error,
		"A tenant may be able to get an etcd client certificate for any name, " +
			"since audit found no admission policy that prevents it. It is a warning if a policy of your own restricts all " +
			"but host names, usages or the lifetime.",
		"use a ClusterIssuer with a ValidatingAdmissionPolicy that ties commonName to the namespace, lists the fields " +
			"that a Certificate may have and admits only cert-manager's CertificateRequests; " +
			"check one that audit cannot read by hand, and waive the finding"}
	etcdUnjudged = &Rule{"etcd-unjudged", Error,
		"The input does not show a tenant's etcd user or prefix. It is a warning unless the value is there and is malformed.",
		"add the Secret to the input, with an etcd_connection that is valid JSON; audit prints no value of it"}

	secretMissingKey = &Rule{"secret-missing-key", Error,
		"An etcd_connection names a key that nothing supplies.",
		"keep the JSON and every key that it names in one Secret, or have a Certificate write to that Secret"}
	secretCertificateName = &Rule{"secret-certificate-name", Error,
		"A webhook's certificate lacks the name of its Service.",
		"add SERVICE.NAMESPACE.svc to dnsNames"}
	secretCAInjection = &Rule{"secret-ca-injection", Error,
		"A webhook does not trust the CA of the certificate that its pods serve.",
		"point cert-manager.io/inject-ca-from at the Certificate whose Secret the pods mount"}

	meshOtherTenant = &Rule{"mesh-other-tenant", Error,
		"An ALLOW rule admits another tenant's identity.",
		"limit the rule's source to the tenant's own namespaces"}
	meshAnonymous = &Rule{"mesh-anonymous", Error,
		"An ALLOW rule admits any caller, with or without an identity.",
		"give the rule a source, a selector and ports; where a controller owns the policy, cancel the rule with a DENY"}
	meshNoPolicy = &Rule{"mesh-no-policy", Error,
		"No ALLOW policy selects a pod with a sidecar, so Istio admits everyone.",
		"add a policy without a selector that allows the tenant's own namespaces"}
	meshNoSidecar = &Rule{"mesh-no-sidecar", Error,
		"A policy selects a pod that has no sidecar, or a port that bypasses it, so nothing enforces the policy.",
		"inject a sidecar, or guard the pod with a NetworkPolicy"}
	meshDeputy = &Rule{"mesh-deputy", Error,
		"Another tenant reaches a pod by way of Knative's activator or a local gateway, which hide the caller.",
		"keep tenants off the activator's ports and the gateway's local ones, with a DENY policy or a NetworkPolicy, " +
			"and add those to the input"}
	meshDeputyBestEffort = &Rule{"mesh-deputy-best-effort", Warning,
		"The activator's policy checks the host's suffix. That is best effort: " +
			"it stops accidents but perhaps not a crafted Host header.",
		"keep tenants off the activator if they may be hostile"}
	meshKnativeSetting = &Rule{"mesh-knative-setting", Warning,
		"Models admit Knative's activator by its identity, " +
			"which it presents only with certain settings of Knative and Istio.",
		"set mesh-compatibility-mode: enabled in Knative's config-network, " +
			"on Kubeflow add a Sidecar with egress */* to Knative's namespace, and add both to the input"}
	meshIntended = &Rule{"mesh-intended", Warning,
		"A policy says that it opens a tenant's pods on purpose, to callers that are not tenants.",
		"check that it is still wanted; calls through an ingress gateway need end-user authentication"}
	meshUnjudged = &Rule{"mesh-unjudged", Error,
		"The answer depends on ambient mode, a CUSTOM policy, a waypoint, an address, a token or a missing Namespace. " +
			"It is a warning where the rules that audit can read stop other tenants.",
		"add what is missing to the input, or check it by hand and waive the finding"}

	networkUnfenced = &Rule{"network-unfenced", Error,
		"No NetworkPolicy isolates a pod that nothing else guards. " +
			"It is a warning where the input has nothing in the namespace, " +
			"or has neither its pods nor any tenant's NetworkPolicy. It is also one where a network plugin, Kyverno or " +
			"something that was not built may isolate the pod.",
		"add a NetworkPolicy with an empty podSelector that admits the tenant's own namespaces"}
	networkOtherTenant = &Rule{"network-other-tenant", Error,
		"A NetworkPolicy lets another tenant reach a pod that nothing else guards. A webhook's port is exempt, " +
			"since no pod selector can match the API server.",
		"add a from field to the rule that selects namespaces by kubernetes.io/metadata.name"}
	networkHost = &Rule{"network-host", Error,
		"A tenant's pod uses the node's network, where no policy applies.",
		"remove hostNetwork"}
	networkCutOff = &Rule{"network-cut-off", Error,
		"A policy keeps an operator from the API server, DNS, its etcd, istiod or its own pods, or the API server from " +
			"its webhook. It is a warning unless a TenantSet denies the namespace's egress, and always for a webhook.",
		"allow that call in the policy; to limit a tenant's egress, use egress in the TenantSet, which keeps these open"}
	networkEgressLifted = &Rule{"network-egress-lifted", Error,
		"A TenantSet denies a namespace's egress, and another policy, or a change to the generated one, " +
			"lets pods call more.",
		"remove that rule, and list the destination in the tenant's egress.to"}
	networkReopened = &Rule{"network-reopened", Warning,
		"A TenantSet's NetworkPolicy on the activator or a local gateway opens ports that another NetworkPolicy " +
			"keeps closed.",
		"set mesh.knative.otherPorts: Closed, once the cluster's own policies admit all that those pods need"}
	networkIntended = &Rule{"network-intended", Warning,
		"A NetworkPolicy says that it opens a tenant's pods on purpose, to callers that are not tenants.",
		"check that it is still wanted"}
	networkUnjudged = &Rule{"network-unjudged", Error,
		"The answer depends on pods' addresses, on a missing Namespace's labels, or on a network plugin's own kind of " +
			"policy. It is a warning unless an ipBlock is as wide as a private range, or the policy is a TenantSet's.",
		"select peers by kubernetes.io/metadata.name, or check it by hand"}

	collisionObject = &Rule{"collision-object", Error,
		"Two sources define one object. It is a warning where nothing in the repository puts both on one cluster.",
		"define it once, or give each its own name"}
	collisionNamespace = &Rule{"collision-namespace", Error,
		"Two tenants, or two TenantSets, claim one namespace.",
		"leave the namespace to one of them"}
	collisionSecret = &Rule{"collision-secret", Error,
		"Two writers fill the same keys of one Secret.",
		"give each a Secret of its own"}
	collisionIssuer = &Rule{"collision-issuer", Error,
		"Two TenantSets take etcd certificates from one issuer.",
		"give each set a ClusterIssuer of its own"}
	collisionKnative = &Rule{"collision-knative", Error,
		"Two TenantSets put policies on one Knative install, and each shuts the other's tenants out or lets its own in.",
		"keep all tenants of one Knative install in one TenantSet"}
	collisionLive = &Rule{"collision-live", Warning,
		"An object in a dump differs from its file. Both are checked, unless a TenantSet is about to take the object over.",
		"apply the file, or correct it"}
	collisionNoNamespace = &Rule{"collision-no-namespace", Warning,
		"Objects name no namespace, so audit had to guess where they go.",
		"pass --namespace, or write the namespace into them"}
)

// Rules returns every rule, family by family.
func Rules() []*Rule {
	return []*Rule{
		webhookOtherTenant, webhookClusterScoped, webhookMatchesNothing, webhookEditableLabel, webhookServiceMissing,
		webhookSharedIntoTenant, webhookSelfRegistered, webhookUnjudged,
		rbacOtherTenant, rbacCluster, rbacOutsideNamespace, rbacNamespaceLabels, rbacSharedPerson, rbacUnknownRole,
		controllerConflict, controllerClusterScope, controllerUnfenced, controllerWatchScope,
		etcdRootCredentials, etcdSharedCredentials, etcdNoCredentials, etcdPrefixOverlap, etcdUnguardedIssuer, etcdUnjudged,
		secretMissingKey, secretCertificateName, secretCAInjection,
		meshOtherTenant, meshAnonymous, meshNoPolicy, meshNoSidecar, meshDeputy, meshDeputyBestEffort, meshKnativeSetting,
		meshIntended, meshUnjudged,
		networkUnfenced, networkOtherTenant, networkHost, networkCutOff, networkEgressLifted, networkReopened,
		networkIntended, networkUnjudged,
		podNodeAccess, podSecurityOff, podCapabilities,
		routeOtherTenant, routeCatchAll, routeMeshHost, routeExternalIP,
		guardrailMissing, guardrailWarnOnly, guardrailNotEnforced, guardrailParametersWrong,
		collisionObject, collisionNamespace, collisionSecret, collisionIssuer, collisionKnative, collisionLive,
		collisionNoNamespace,
	}
}
