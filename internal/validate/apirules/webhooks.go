package apirules

import (
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tenantset.dev/tenantset/internal/diag"
)

func (c *checker) mutatingWebhooks(at *diag.Path, webhooks []admissionv1.MutatingWebhook) {
	var common []admissionv1.ValidatingWebhook
	for at, hook := range each(at, webhooks) {
		mustBeOneOf(c, at.Child("reinvocationPolicy"), hook.ReinvocationPolicy, "Never", "IfNeeded")
		common = append(common, admissionv1.ValidatingWebhook{
			Name: hook.Name, ClientConfig: hook.ClientConfig, Rules: hook.Rules,
			FailurePolicy: hook.FailurePolicy, MatchPolicy: hook.MatchPolicy, SideEffects: hook.SideEffects,
			NamespaceSelector: hook.NamespaceSelector, ObjectSelector: hook.ObjectSelector,
			TimeoutSeconds: hook.TimeoutSeconds, AdmissionReviewVersions: hook.AdmissionReviewVersions,
		})
	}
	c.webhooks(at, common)
}

func (c *checker) webhooks(at *diag.Path, webhooks []admissionv1.ValidatingWebhook) {
	names := seen{}
	for at, hook := range each(at, webhooks) {
		c.failEach(at.Child("name"), "write it like check.example.com", validation.IsFullyQualifiedName(nil, hook.Name))
		c.unique(at.Child("name"), names, hook.Name)
		mustBeOneOf(c, at.Child("failurePolicy"), hook.FailurePolicy, "Fail", "Ignore")
		mustBeOneOf(c, at.Child("matchPolicy"), hook.MatchPolicy, "Exact", "Equivalent")
		c.required(at.Child("sideEffects"), hook.SideEffects != nil)
		mustBeOneOf(c, at.Child("sideEffects"), hook.SideEffects, "None", "NoneOnDryRun")
		between(c, at.Child("timeoutSeconds"), hook.TimeoutSeconds, 1, 30)
		c.selector(at.Child("namespaceSelector"), hook.NamespaceSelector)
		c.selector(at.Child("objectSelector"), hook.ObjectSelector)
		c.webhookClient(at.Child("clientConfig"), hook.ClientConfig)
		versions := seen{}
		for at, version := range each(at.Child("admissionReviewVersions"), hook.AdmissionReviewVersions) {
			c.text(at, serviceName, *version)
			c.unique(at, versions, *version)
		}
		if !versions["v1"] && !versions["v1beta1"] {
			c.Fail(at.Child("admissionReviewVersions"), "list v1", "has no version that the API server speaks")
		}
		for at, rule := range each(at.Child("rules"), hook.Rules) {
			c.webhookRule(at, rule)
		}
	}
}

func (c *checker) webhookClient(at *diag.Path, client admissionv1.WebhookClientConfig) {
	c.exactlyOne(at, client)
	if client.URL != nil {
		address, err := url.Parse(*client.URL)
		if err != nil || address.Scheme != "https" || address.Host == "" ||
			address.User != nil || address.RawQuery != "" || address.Fragment != "" {
			c.Fail(at.Child("url"), "write it like https://example.com/check, with no user or query", "is not a webhook's URL")
		}
	}
	service, at := client.Service, at.Child("service")
	if service == nil {
		return
	}
	c.required(at.Child("name"), service.Name != "")
	c.required(at.Child("namespace"), service.Namespace != "")
	between(c, at.Child("port"), service.Port, 1, 65535)
	if path := service.Path; path != nil && *path != "" && *path != "/" {
		c.absolutePath(at.Child("path"), *path)
		for segment := range strings.SplitSeq(strings.TrimSuffix((*path)[1:], "/"), "/") {
			c.text(at.Child("path"), subdomain, segment)
		}
	}
}

func (c *checker) webhookRule(at *diag.Path, rule *admissionv1.RuleWithOperations) {
	var operations []string
	for at, operation := range each(at.Child("operations"), rule.Operations) {
		mustBeOneOf(c, at, operation, "CREATE", "UPDATE", "DELETE", "CONNECT", "*")
		operations = append(operations, string(*operation))
	}
	c.allOrSome(at.Child("operations"), operations, "*")
	c.allOrSome(at.Child("apiGroups"), rule.APIGroups, "*")
	c.allOrSome(at.Child("apiVersions"), rule.APIVersions, "*")
	c.allOrSome(at.Child("resources"), rule.Resources, "*/*")
	c.required(at.Child("apiVersions"), !slices.Contains(rule.APIVersions, ""))
	c.required(at.Child("resources"), !slices.Contains(rule.Resources, ""))
	mustBeOneOf(c, at.Child("scope"), rule.Scope, "Cluster", "Namespaced", "*")
}

func (c *checker) allOrSome(at *diag.Path, values []string, wildcard string) {
	if c.required(at, len(values) > 0) && len(values) > 1 && slices.Contains(values, wildcard) {
		c.Fail(at, "keep "+wildcard+" or the others", "has %s beside other entries", wildcard)
	}
}
