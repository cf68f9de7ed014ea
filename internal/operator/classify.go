package operator

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/diag"
	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// classifyObjects takes out what no copy has. Roles, bindings and webhooks have passes of their own.
func (c *compiler) classifyObjects() {
	for _, object := range c.objects {
		c.makeRuntimeNamespaced(object)
		id := manifest.IDOf(object)
		scope := c.scopes.ofKind(id)
		if scope == kinds.ClusterScoped {
			manifest.Delete(object.YNode(), "metadata", "namespace")
		}
		helmOnly := isHelmOnly(object)
		// An unknown kind in a group that grants or admits would be output without being narrowed.
		grantsOrAdmits := id.Group == rbacv1.GroupName || id.Group == admissionv1.GroupName
		removeHookAnnotations(object)
		switch kind := kinds.Of(object); {
		case helmOnly:
			c.drop(object, "Helm runs it only to test, roll back or uninstall")
		case grantsOrAdmits && !slices.Contains(kinds.InGroup(id.Group), id.Kind):
			c.refuse(object, "is of a kind that "+id.Group+" does not have",
				diag.Suggest(id.Kind, kinds.InGroup(id.Group), "list it under drop"))
		case kind == "Namespace" && c.origins[object].listedAt != nil:
			c.discard(object, "each copy runs in its tenant's namespace")
		case kind == "Namespace":
			c.drop(object, "each copy runs in its tenant's namespace")
		case kind == "APIService":
			c.refuse(object, "serves an API group for the whole cluster, so only one copy could exist",
				"install the operator once and use install: External, "+
					"or list the object under drop if the operator works without it")
		case kind == "CustomResourceDefinition":
			c.shareCRD(object)
		case kind == "ClusterRole", kind == "ClusterRoleBinding",
			kind == "MutatingWebhookConfiguration", kind == "ValidatingWebhookConfiguration":
		case scope == kinds.ClusterScoped:
			c.share(object, "it is cluster-scoped")
		case scope == kinds.UnknownScope && id.Namespace == "":
			c.refuse(object, "is of a kind whose scope is unknown",
				"add its CRD to the source, give it a namespace there, or list it under drop")
		case !c.isOldNamespace(id.Namespace):
			c.discardAsLoss(object, id.String(), "it is in "+id.Namespace+", which is not the operator's namespace")
		case kind == "NetworkPolicy" || kind == "AuthorizationPolicy" || kind == "PeerAuthentication":
			c.discard(object, "the tenant's own policies decide who may call")
		case kind == "LimitRange" || kind == "ResourceQuota" && manifest.Get(object.YNode(), "spec", "scopeSelector") == nil:
			c.discard(object, "it is sized for the operator, and would limit all of the tenant's pods")
		default:
			c.checkRepeatable(object)
		}
	}
}

// placeListed puts the objects that the profile lists under perNamespace into each watched namespace.
func (c *compiler) placeListed() {
	for i, entry := range c.release.PerNamespace {
		for _, object := range c.listed(entry, c.entryPath("perNamespace", i, len(c.release.Builtin.PerNamespace))) {
			c.placement[object] = inEachWatched
		}
	}
}

func (c *compiler) makeRuntimeNamespaced(object *yaml.RNode) {
	if runtime := c.release.RuntimeKind; runtime != nil && kinds.Of(object) == runtime.ClusterKind {
		manifest.SetText(object.YNode(), runtime.Kind, "kind")
		manifest.SetText(object.YNode(), namespacePlaceholder, "metadata", "namespace")
		c.record(object, Narrowed, "becomes a "+runtime.Kind)
	}
}

// isHelmOnly finds the hooks that `helm template` prints although an install never runs them.
func isHelmOnly(object *yaml.RNode) bool {
	hooks := manifest.Annotation(object, "helm.sh/hook")
	return hooks != "" && !strings.Contains(hooks, "install") && !strings.Contains(hooks, "upgrade")
}

// removeHookAnnotations makes a hook an ordinary object. Argo CD would run it before the Namespace exists, and then
// delete it. A sync wave goes too, since Argo CD takes no new commit while it waits for a wave to be healthy.
func removeHookAnnotations(object *yaml.RNode) {
	deleteAnnotations(object, "helm.sh/hook", "helm.sh/hook-weight", "helm.sh/hook-delete-policy",
		manifest.ArgoHookAnnotation, "argocd.argoproj.io/hook-delete-policy", manifest.ArgoSyncWaveAnnotation)
}

// checkRepeatable deals with what would be one for the cluster although its object is namespaced.
func (c *compiler) checkRepeatable(object *yaml.RNode) {
	if kinds.Of(object) == "Service" {
		removeFixedAddresses(manifest.Get(object.YNode(), "spec"))
	}
	if host := publicHost(object); host != "" && !strings.Contains(host, placeholderStart) {
		c.discardAsLoss(object, c.origins[object].report.Object,
			"every copy would claim the host "+host+"; a patch can put "+namespacePlaceholder+" into it")
	}
	// A Role loses its rules on cluster-scoped kinds in a later pass.
	if access := kinds.NodeAccess(object); access != "" && kinds.Of(object) != "Role" {
		c.refuse(object, "uses "+access+", which would give each tenant access to the node",
			"remove that with a patch, list the object under drop, or install the operator once and use install: External")
	}
}

func removeFixedAddresses(serviceSpec *yaml.Node) {
	for _, port := range manifest.Items(serviceSpec, "ports") {
		manifest.Delete(port, "nodePort")
	}
	deleteKeys(serviceSpec, "externalIPs", "loadBalancerIP")
	if manifest.Text(serviceSpec, "clusterIP") != "None" {
		deleteKeys(serviceSpec, "clusterIP", "clusterIPs")
	}
}

// publicHost returns the first host name that an object claims at an ingress, or "".
func publicHost(object *yaml.RNode) string {
	spec := manifest.Get(object.YNode(), "spec")
	var hosts []string
	switch kinds.Of(object) {
	case "Ingress":
		for _, rule := range manifest.Items(spec, "rules") {
			hosts = append(hosts, manifest.Text(rule, "host"))
		}
	case "HTTPRoute":
		hosts = manifest.Texts(spec, "hostnames")
	}
	return cmp.Or(hosts...)
}

// checkSecrets keeps secret values out of the output.
func (c *compiler) checkSecrets() {
	for _, secret := range ofKind(c.objects, "Secret") {
		if holdsValue(secret) {
			c.refuse(secret, "holds a value that would be committed to Git and be the same for every tenant",
				"list it under drop and create it in each namespace; for a webhook's key, set webhookCertificate")
		}
		deleteKeys(secret.YNode(), "data", "stringData")
		kind := manifest.Text(secret.YNode(), "type")
		if strings.HasPrefix(kind, "kubernetes.io/") && kind != "kubernetes.io/service-account-token" {
			// Those types cannot be created without their keys.
			manifest.Delete(secret.YNode(), "type")
		}
		c.record(secret, Copied, "created empty and never overwritten")
	}
}

func holdsValue(secret *yaml.RNode) bool {
	for _, section := range []string{"data", "stringData"} {
		for _, value := range manifest.Fields(secret.YNode(), section) {
			if manifest.Text(value) != "" {
				return true
			}
		}
	}
	return false
}

func (c *compiler) neededSecrets() []string {
	made := madeNames(c.objects)
	needed := sets.New[string]()
	for _, object := range c.objects {
		eachReference(object, func(use reference) {
			if use.kind == "Secret" && use.required && !slices.Contains(made, use.ref()) {
				needed.Insert(use.name.Value)
			}
		})
	}
	return sets.List(needed)
}
