package audit

import (
	"cmp"
	"slices"
	"strings"

	"tenantset.dev/tenantset/internal/audit/admission"
	"tenantset.dev/tenantset/internal/audit/cluster"
)

const injectCAFrom = "cert-manager.io/inject-ca-from"

func (a *auditor) checkWebhooks() {
	for _, webhook := range a.webhooks {
		owner := cmp.Or(a.tenancy.of[webhook.Server.Namespace], labelledTenant(webhook.Object))
		if owner.exists() {
			a.checkWebhookNamespaces(webhook, owner)
			a.checkWebhookScope(webhook)
		} else if !a.canBlockTenants(webhook) {
			continue
		}
		if webhook.Server.Name != "" {
			a.checkWebhookService(webhook, owner)
			a.checkWebhookCertificate(webhook, owner)
		}
	}
	for _, object := range a.index.Of(cluster.CRDs, cluster.APIServices) {
		a.checkSharedObject(object)
	}
}

func (a *auditor) canBlockTenants(webhook *admission.Webhook) bool {
	return !webhook.FailsOpen && len(a.tenancy.selected(webhook.Namespaces, tenant{})) > 0
}

// foreignNamespacesOf returns namespaces outside a tenant whose objects its webhook may be called for.
func (a *auditor) foreignNamespacesOf(webhook *admission.Webhook, owner tenant) (namespaces []*cluster.Namespace) {
	names, confined := webhook.FixedNamespaces()
	for _, name := range names {
		if a.tenancy.of[name] != owner {
			// Its other labels can change, so being named is enough.
			namespaces = append(namespaces, matchingNamespace(webhook, name))
		}
	}
	if confined {
		return namespaces
	}
	namespaces = a.tenancy.selected(webhook.Namespaces, owner)
	if len(namespaces) == 0 && webhook.Namespaces.EditableKey() == "" {
		return []*cluster.Namespace{a.tenancy.next}
	}
	return namespaces
}

// matchingNamespace returns a namespace of that name, with the other labels that a webhook selects.
func matchingNamespace(webhook *admission.Webhook, name string) *cluster.Namespace {
	labels, _ := webhook.Namespaces.Example()
	labels[cluster.NameLabel] = name
	return &cluster.Namespace{Name: name, Labels: labels}
}

// checkWebhookNamespaces asks whose objects a tenant's webhook is called for.
func (a *auditor) checkWebhookNamespaces(webhook *admission.Webhook, owner tenant) {
	_, confined := webhook.FixedNamespaces()
	testsNamespace := func(condition string) bool { return strings.Contains(condition, "namespace") }
	candidates := a.foreignNamespacesOf(webhook, owner)
	for _, namespace := range candidates {
		request, matches := webhook.Example(a.index, cluster.Namespaced, namespace)
		if !matches {
			continue
		}
		if !confined && slices.ContainsFunc(webhook.Conditions, testsNamespace) {
			a.report(webhookUnjudged, webhook.Place,
				"only a CEL condition keeps %s from a %s in %s", webhook, request, namespace.Name)
		} else {
			a.report(webhookOtherTenant, webhook.Place,
				"a %s in %s calls %s, which belongs to tenant %s", request, namespace.Name, webhook, owner.name)
		}
	}
	if key := webhook.Namespaces.EditableKey(); !confined && key != "" {
		a.report(webhookEditableLabel, webhook.Place,
			"%s chooses namespaces by the label %s: whoever can edit it on a Namespace sends that namespace's objects to "+
				"tenant %s, or escapes the check",
			webhook, key, owner.name)
	}
	if len(candidates) == 0 {
		a.checkWebhookMatches(webhook, owner)
	}
}

func (a *auditor) checkWebhookMatches(webhook *admission.Webhook, owner tenant) {
	names, confined := webhook.FixedNamespaces()
	for _, namespace := range a.tenancy.selected(webhook.Namespaces, tenant{}) {
		names = append(names, namespace.Name)
	}
	for _, name := range names {
		namespace := a.index.Namespace(name)
		if namespace.Object == nil && confined {
			namespace = matchingNamespace(webhook, name)
		}
		if _, matches := webhook.Example(a.index, cluster.Namespaced, namespace); matches {
			return
		}
	}
	a.report(webhookMatchesNothing, webhook.Place,
		"no write in the namespaces of tenant %s, as the input labels them, calls %s, so its check is silently off",
		owner.name, webhook)
}

func (a *auditor) checkWebhookScope(webhook *admission.Webhook) {
	if request, matches := webhook.Example(a.index, cluster.ClusterScoped, nil); matches {
		a.report(webhookClusterScoped, webhook.Place, "a %s, which is cluster-scoped, calls a tenant's %s", request, webhook)
	} else if request, matches := webhook.Example(a.index, cluster.UnknownScope, nil); matches {
		a.report(webhookUnjudged, webhook.Place,
			"a %s calls a tenant's %s, and the input does not say whether that kind is cluster-scoped", request, webhook)
	}
}

// checkSharedObject asks whether an API that everyone uses depends on one tenant.
func (a *auditor) checkSharedObject(object *cluster.Object) {
	config := cmp.Or(object.Get("spec", "conversion", "webhook", "clientConfig"), object.Get("spec"))
	server := admission.ServerOf(config)
	source := cmp.Or(object.Annotation(injectCAFrom), object.Annotation(injectCAFrom+"-secret"))
	namespace, _, _ := strings.Cut(source, "/")
	if a.tenancy.has(server.Namespace) {
		a.report(webhookSharedIntoTenant, object.At(config),
			"every tenant's use of %s passes through Service %s/%s, which a tenant controls",
			object, server.Namespace, server.Name)
	} else if a.tenancy.has(namespace) {
		a.report(webhookSharedIntoTenant, object.At(nil),
			"%s, which all tenants share, takes its CA from %s, in a tenant's namespace", object, source)
	}
}
