package operator

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"tenantset.dev/tenantset/internal/kinds"
	"tenantset.dev/tenantset/internal/manifest"
)

// notBeingDeleted lets finalizers be removed while the operator is down or gone.
const notBeingDeleted = "object == null || !has(object.metadata) || !has(object.metadata.deletionTimestamp)"

// aksEnforcerOff keeps AKS from adding to each namespaceSelector, which has one owner, so that the next apply would
// conflict. What AKS adds spares its own namespaces, and a copy's selector names only the tenant's.
const aksEnforcerOff = "admissions.enforcer/disabled"

// scopeWebhooks prepares each webhook for the namespace selector that Instantiate adds.
func (c *compiler) scopeWebhooks() {
	for _, configuration := range webhookConfigurations(c.objects) {
		// The two kinds have the same shape, as far as it is used here.
		if !c.decode(configuration, &admissionv1.ValidatingWebhookConfiguration{}) {
			continue
		}
		nothingLeft := func(webhook *yaml.Node) bool { return !c.scopeWebhook(configuration, webhook) }
		removeItems(configuration.YNode(), nothingLeft, "webhooks")
		if manifest.Get(configuration.YNode(), "webhooks") == nil {
			c.discard(configuration, "it checks nothing that is namespaced")
			continue
		}
		setName(configuration, c.withoutOldNamespace(nameOf(configuration)))
		manifest.PutAnnotation(configuration, aksEnforcerOff, "true")
		c.placement[configuration] = clusterScoped
		c.record(configuration, Narrowed, "each copy has one, named after its namespace")
	}
	c.provideCertificate()
}

// scopeWebhook reports whether anything is left of the webhook.
func (c *compiler) scopeWebhook(configuration *yaml.RNode, webhook *yaml.Node) bool {
	what := "webhook " + manifest.Text(webhook, "name")
	var rules []admissionv1.RuleWithOperations
	_ = manifest.Decode(manifest.Get(webhook, "rules"), &rules) // the whole configuration has decoded
	rules = c.namespacedWebhookRules(configuration, what, rules)
	if len(rules) == 0 {
		c.recordPart(configuration, what, Dropped, "it checks nothing that is namespaced")
		return false
	}
	c.recordPart(configuration, what, Narrowed, "is called only for the watched namespaces")
	manifest.Set(webhook, manifest.Value(rules), "rules")
	if manifest.Get(webhook, "clientConfig", "url") == nil {
		// cert-manager writes it, and a GitOps tool would keep reverting it to the placeholder.
		manifest.Delete(webhook, "clientConfig", "caBundle")
	}
	c.clearSelectors(webhook)

	// A GitOps tool dry-runs our objects too, and with the operator down could never apply the fix.
	addRequirement(webhook, "objectSelector", manifest.SetLabel, metav1.LabelSelectorOpDoesNotExist)
	if slices.ContainsFunc(rules, matchesPods) {
		// Otherwise a webhook that is down would block the pod that serves it.
		addRequirement(webhook, "objectSelector", OperatorLabel, metav1.LabelSelectorOpDoesNotExist)
	}
	condition := admissionv1.MatchCondition{Name: manifest.MarkPrefix + "not-being-deleted", Expression: notBeingDeleted}
	manifest.Add(webhook, []*yaml.Node{manifest.Value(condition)}, "matchConditions")
	return true
}

// namespacedWebhookRules takes out cluster-scoped kinds, to which no namespace selector applies.
func (c *compiler) namespacedWebhookRules(
	configuration *yaml.RNode, webhook string, rules []admissionv1.RuleWithOperations,
) []admissionv1.RuleWithOperations {
	var kept []admissionv1.RuleWithOperations
	for _, rule := range rules {
		rule.Resources = slices.DeleteFunc(rule.Resources, func(resource string) bool {
			isNamespaced := func(group string) bool { return c.scopes.ofResource(group, resource) != kinds.ClusterScoped }
			if slices.ContainsFunc(rule.APIGroups, isNamespaced) &&
				(rule.Scope == nil || *rule.Scope != admissionv1.ClusterScope) {
				return false
			}
			c.recordPart(configuration, webhook+" on "+resource, Dropped,
				"a namespace selector does not apply to cluster-scoped objects")
			return true
		})
		if len(rule.Resources) > 0 {
			rule.Scope = new(admissionv1.NamespacedScope)
			kept = append(kept, rule)
		}
	}
	return kept
}

func matchesPods(rule admissionv1.RuleWithOperations) bool {
	inCoreGroup := slices.Contains(rule.APIGroups, "") || slices.Contains(rule.APIGroups, "*")
	return inCoreGroup && slices.ContainsFunc(rule.Resources, func(resource string) bool {
		return resource == "pods" || strings.HasPrefix(resource, "*")
	})
}

// clearSelectors removes the requirements that our own replace: which namespaces
// are watched, the fence that a tenant's namespace carries, and the instance id.
func (c *compiler) clearSelectors(webhook *yaml.Node) {
	removeRequirement(webhook, "namespaceSelector", corev1.LabelMetadataName)
	if c.release.FenceLabel != "" {
		removeRequirement(webhook, "namespaceSelector", c.release.FenceLabel)
	}
	if c.release.Instances != nil {
		removeRequirement(webhook, "objectSelector", c.release.Instances.Label)
	}
}

// addRequirement ANDs one requirement with a webhook's selector.
func addRequirement(webhook *yaml.Node, selector, key string, operator metav1.LabelSelectorOperator, values ...string) {
	requirement := manifest.Map()
	manifest.SetText(requirement, key, "key")
	manifest.SetText(requirement, string(operator), "operator")
	if len(values) > 0 {
		manifest.Set(requirement, manifest.Strings(values...), "values")
	}
	manifest.Add(webhook, []*yaml.Node{requirement}, selector, "matchExpressions")
}

func removeRequirement(webhook *yaml.Node, selector, key string) {
	hasKey := func(requirement *yaml.Node) bool { return manifest.Text(requirement, "key") == key }
	removeItems(webhook, hasKey, selector, "matchExpressions")
	manifest.Delete(webhook, selector, "matchLabels", key)
	deleteIfEmpty(webhook, selector, "matchLabels")
	deleteIfEmpty(webhook, selector)
}

// calledServices returns the references to a Service in an object's webhooks.
func calledServices(object *yaml.RNode) []*yaml.Node {
	var services []*yaml.Node
	for _, webhook := range manifest.Items(object.YNode(), "webhooks") {
		if service := manifest.Get(webhook, "clientConfig", "service"); service != nil {
			services = append(services, service)
		}
	}
	return services
}
